//! Runs the engine's matcher on an executor.

use super::cpu::Cpu;
use super::{Buffer, Executor, Failure, Job};
use crate::query::Program;
use crate::{Error, Tree};
use std::sync::atomic::Ordering::Relaxed;
use umbel_engine::query::{Hit, Matching, STRETCH_ENTRIES, Subject};
use umbel_engine::{ArenaWord, Batch, Counters, Stage, View};

/// The most matches and captures of one input.
const MAX_HITS: usize = 100_000_000;
/// On the CPU, the most steps from one node: so many, and so many more for each entry of its tree.
const FREE_STEPS: u64 = 1 << 27;
const STEPS_PER_ENTRY: u64 = 1 << 10;
const FIRST_ARENA_BYTES: usize = 64 << 10;
const FIRST_HITS: usize = 1 << 10;

/// Trees in an executor's memory.
pub(super) struct Trees<'t> {
    /// In the order of their entries.
    pub subjects: Vec<Subject<'t>>,
    pub codes: View<'t, u16>,
    pub values: View<'t, u32>,
}

impl Job<'_> {
    pub fn match_tree(&self, program: &Program, tree: &Tree) -> Result<Vec<Hit>, Error> {
        let (entries, text) = (tree.entries(), tree.source());
        let subject = Subject {
            text: text.into(),
            entries: [0, entries.codes.len() as u32],
            number: 0,
            is_spent: 0.into(),
        };
        let mut trees = Trees {
            subjects: vec![subject],
            codes: entries.codes.into(),
            values: entries.values.into(),
        };
        let job = Job { grammar: tree.grammar(), ..*self };
        let hits = job.match_trees(&mut Cpu::new(&job, text.len()), program, &mut trees)?;
        if trees.subjects[0].is_spent.load(Relaxed) != 0 {
            return Err(Error::Limit(
                "the query fits this input in too many ways; add anchors or labels".into(),
            ));
        }
        Ok(hits)
    }

    /// The hits, in any order of matches. A subject whose hits are not all there is marked as spent.
    pub(super) fn match_trees(
        &self,
        executor: &mut impl Executor,
        program: &Program,
        trees: &mut Trees,
    ) -> Result<Vec<Hit>, Failure> {
        let (sizes, n_entries) = (executor.sizes(), trees.codes.count());
        let mut batch = Batch::default();
        executor.set_tables(self.grammar, &mut batch)?;
        let mut matching = Matching {
            steps: executor.lend(Buffer::Steps, &program.steps)?,
            words: executor.lend(Buffer::Words, &program.words)?,
            codes: trees.codes,
            values: trees.values,
            work_limit: sizes.work_limit.min(FREE_STEPS + STEPS_PER_ENTRY * n_entries as u64),
            ..Matching::default()
        };
        let mut arena_bytes = executor.capacity(Buffer::Arena).max(FIRST_ARENA_BYTES);
        let mut n_hits = (executor.capacity(Buffer::Hits) / size_of::<Hit>()).max(FIRST_HITS);
        // Earlier batches may have left more room than this one is allowed to ask for.
        let max_arena_bytes = arena_bytes.max(64 * n_entries + sizes.max_extra_arena_bytes);
        while arena_bytes <= max_arena_bytes {
            matching.subjects = executor.upload(Buffer::Parts, &trees.subjects)?;
            matching.hits = executor.scratch(Buffer::Hits, n_hits)?;
            let arena = executor.scratch(Buffer::Arena, arena_bytes / size_of::<ArenaWord>())?;
            let counters = executor.upload(Buffer::Counters, &[Counters::default()])?;
            (batch.matching, batch.arena, batch.counters) = (matching, arena, counters);
            let address = executor.lend(Buffer::Batch, std::slice::from_ref(&batch))?.address();
            // SAFETY: the program was compiled for these tables, and the host wrote the counters.
            let counters: Counters = self.runtime.timed("match", || unsafe {
                executor.run(Stage::Match, 0, address, n_entries.div_ceil(STRETCH_ENTRIES))?;
                executor.download(counters.address(), 1).map(|mut all| all.remove(0))
            })?;
            let n_found = counters.n_entries.load(Relaxed) as usize;
            if counters.arena_words.load(Relaxed) > arena.count() as u64 {
                arena_bytes *= sizes.arena_growth;
            } else if n_found > MAX_HITS {
                break;
            } else if n_found > n_hits {
                n_hits = n_found;
            } else {
                // SAFETY: the host wrote the subjects, and the stage that many hits.
                unsafe {
                    trees.subjects =
                        executor.download(matching.subjects.address(), trees.subjects.len())?;
                    return executor.download(matching.hits.address(), n_found);
                }
            }
        }
        trees.subjects.iter().for_each(|subject| subject.is_spent.store(1, Relaxed));
        Ok(Vec::new())
    }
}
