//! Runs the engine over the edited tokens, a stretch at a time.

use super::Recovery;
use super::tokens::Edit;
use crate::Error;
use umbel_engine::{Ending, Frame};

const FIRST_STRETCH: usize = 256;
const USUAL_STRETCH: usize = 1 << 16;

/// The parser's one stack before a token. An empty one is that at the start.
#[derive(Clone, Default)]
pub(super) struct Checkpoint {
    pub stack: Vec<Frame>,
    pub position: usize,
}

impl Recovery<'_> {
    /// Where the next error would be after an edit, counted as before it; or `None` if there would be none.
    pub(super) fn reach(&self, start: &Checkpoint, edit: &Edit) -> Result<Option<usize>, Error> {
        let (ending, last) =
            self.advance(start, edit, self.line.len() + edit.inserted.len() - edit.n_deleted)?;
        let error = (last.position + edit.n_deleted).saturating_sub(edit.inserted.len());
        Ok((ending != Ending::Accepted).then_some(error.min(self.line.len() - 1)))
    }

    /// The last checkpoint up to `position`, before which there is no error.
    pub(super) fn pause(&self, start: &Checkpoint, position: usize) -> Result<Checkpoint, Error> {
        Ok(self.advance(start, &Edit::default(), position)?.1)
    }

    fn advance(
        &self,
        start: &Checkpoint,
        edit: &Edit,
        end: usize,
    ) -> Result<(Ending, Checkpoint), Error> {
        let (mut at, mut len, mut tokens) = (start.clone(), FIRST_STRETCH, Vec::new());
        while at.position < end {
            let (line, stop) = (&self.line, end.min(at.position + len.max(2 * at.stack.len())));
            let terminal = |index: usize| match index.checked_sub(edit.at) {
                None => line.terminal(index),
                Some(rank) if rank < edit.inserted.len() => edit.inserted[rank],
                Some(_) => line.terminal(index + edit.n_deleted - edit.inserted.len()),
            };
            tokens.clear();
            tokens.extend((at.position..stop).map(|index| line.engine_token(terminal(index), 0)));
            let mut stack = Vec::new();
            let (ending, n_parsed, _) =
                self.job.parse_on(&at.stack, &mut tokens, |_| {}, |it| stack = it.to_vec())?;
            self.spend((tokens.len() + stack.len()) / 4);
            at = Checkpoint { stack, position: at.position + n_parsed };
            if ending != Ending::Paused || stop == end {
                return Ok((ending, at));
            }
            // A conflict that outlasts the stretch needs a longer one.
            len = if len < USUAL_STRETCH || n_parsed < len / 2 { 2 * len } else { len };
        }
        Ok((Ending::Paused, at))
    }
}
