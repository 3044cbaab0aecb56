//! ANTLR's choice between two parses of the same tokens: the one whose decisions, read top-down
//! and left to right, come first.
//!
//! In a Bison grammar a production's one decision is its rank, and between two uses of the same
//! production the one with the longer child wins, leftmost first.
//!
//! Each parse is read as a stream of decisions. While the streams agree, both stand at the same
//! point of the grammar and of the input, so a subtree that both reach there is skipped whole.

use super::graph::{Derivation, Graph, NONE};
use crate::arena::{Allocator, ArenaVec};
use crate::tables::{Symbol, TEMPLATE_CHILD, TEMPLATE_END};
use crate::{Ending, Tables};

/// A production that is being read.
#[derive(Clone, Copy)]
struct Reading {
    /// The next step of its template.
    step: u32,
    /// Its next child, and the item with the children after that.
    child: u32,
    rest: u32,
}

/// The next thing in a stream. Where two cannot be told apart any further, the smaller wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Next {
    End,
    Child { expected: Symbol, tree: u32 },
    Decision(u32),
}

#[derive(Default)]
struct Stream<'a> {
    readings: ArenaVec<'a, Reading>,
}

/// The depth of a stream, and the step of its innermost reading.
type Place = (usize, u32);

impl<'a> Stream<'a> {
    fn place(&self) -> Place {
        (self.readings.len(), self.readings.last().map_or(0, |reading| reading.step))
    }

    /// Whether the child that was next at `place` has been read to its end.
    fn has_passed(&self, place: Place) -> bool {
        self.readings.len() <= place.0 && self.place() != place
    }

    fn peek(&mut self, tables: &Tables, graph: &Graph) -> Next {
        while let Some(&reading) = self.readings.last() {
            match tables.templates[reading.step as usize] {
                TEMPLATE_END => _ = self.readings.pop(),
                decision @ ..TEMPLATE_CHILD => return Next::Decision(decision),
                child if tables.is_terminal(child as Symbol) => self.skip(tables, graph),
                child => return Next::Child { expected: child as Symbol, tree: reading.child },
            }
        }
        Next::End
    }

    fn skip(&mut self, tables: &Tables, graph: &Graph) {
        let Some(reading) = self.readings.last_mut() else { return };
        if tables.templates[reading.step as usize] >= TEMPLATE_CHILD && reading.rest != NONE {
            Derivation { child: reading.child, rest: reading.rest, .. } =
                graph.items[reading.rest as usize].derivation;
        }
        reading.step += 1;
    }
}

/// What reading into a child takes, and how urgent that is. Unstored unit steps come first and
/// then newer trees, which lets the two streams meet at the subtrees that they share.
fn opening(tables: &Tables, graph: &Graph, next: Next) -> Option<(u32, Reading)> {
    let Next::Child { expected, tree } = next else { return None };
    let item = &graph.items[tree as usize];
    if item.symbol() != expected {
        let step = tables.production(tables.first_unit(expected, item.symbol())).template;
        return Some((u32::MAX, Reading { step, child: tree, rest: NONE }));
    }
    // A frame from before the conflict is in both parses, so it never decides between them.
    (!item.is_leaf()).then(|| (tree, reading_of(tables, item.derivation, 0)))
}

/// Reads a derivation that lacks its first `n_left` children.
fn reading_of(tables: &Tables, derivation: Derivation, n_left: u16) -> Reading {
    let mut step = tables.production(derivation.code as u16).template;
    let mut n_passed = 0;
    while n_passed < n_left {
        n_passed += u16::from(tables.templates[step as usize] >= TEMPLATE_CHILD);
        step += 1;
    }
    Reading { step, child: derivation.child, rest: derivation.rest }
}

#[derive(Default)]
pub(super) struct Comparer<'a> {
    streams: [Stream<'a>; 2],
}

impl<'a> Comparer<'a> {
    pub fn prefers_first(
        &mut self,
        tables: &Tables,
        graph: &mut Graph,
        derivations: [Derivation; 2],
        n_left: u16,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<bool, Ending> {
        for (stream, derivation) in self.streams.iter_mut().zip(derivations) {
            stream.readings.clear();
            stream.readings.push(reading_of(tables, derivation, n_left), allocator)?;
        }
        Ok(self.read(tables, graph, work_left, allocator)?.0)
    }

    /// Whether the first of two trees with one start and symbol is preferred, if they differ in a
    /// decision that both have.
    pub fn rank_trees(
        &mut self,
        tables: &Tables,
        graph: &mut Graph,
        trees: [u32; 2],
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<bool>, Ending> {
        let items = trees.map(|tree| graph.items[tree as usize]);
        if items[0].is_leaf() || items[1].is_leaf() || items[0].symbol() != items[1].symbol() {
            return Ok(None);
        }
        for (stream, item) in self.streams.iter_mut().zip(items) {
            stream.readings.clear();
            stream.readings.push(reading_of(tables, item.derivation, 0), allocator)?;
        }
        let (verdict, is_decision) = self.read(tables, graph, work_left, allocator)?;
        Ok(is_decision.then_some(verdict))
    }

    /// Whether the first stream is the smaller, and whether two decisions showed that.
    #[inline(always)]
    fn read(
        &mut self,
        tables: &Tables,
        graph: &mut Graph,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<(bool, bool), Ending> {
        let mut is_decision = true;
        // In dense ambiguity the same two children decide at every later token, and reading them
        // again each time would make the work quartic. So a verdict reached within two is kept.
        let mut within: Option<([u32; 2], [Place; 2])> = None;
        let verdict = loop {
            *work_left = work_left.checked_sub(1).ok_or(Ending::Spent)?;
            let (first, second) =
                (self.streams[0].peek(tables, graph), self.streams[1].peek(tables, graph));
            within = within.filter(|(_, places)| {
                self.streams.iter().zip(places).all(|(stream, &place)| !stream.has_passed(place))
            });
            if first == second && first != Next::End {
                self.streams.iter_mut().for_each(|stream| stream.skip(tables, graph));
                continue;
            }
            if let (Next::Child { tree, expected }, Next::Child { tree: other, expected: also }) =
                (first, second)
                && let [item, rival] = [tree, other].map(|tree| &graph.items[tree as usize])
                && item.end != rival.end
                && expected == also
            {
                if tables.shape.is_bison != 0 {
                    return Ok((item.end > rival.end, false));
                } else if let Some(&(_, verdict)) =
                    item.verdicts.iter().find(|&&(known, _)| known == other)
                {
                    break verdict != 0;
                }
                within =
                    within.or(Some(([tree, other], self.streams.each_ref().map(Stream::place))));
            }
            let (side, reading) =
                match (opening(tables, graph, first), opening(tables, graph, second)) {
                    (None, None) => {
                        is_decision =
                            matches!((first, second), (Next::Decision(_), Next::Decision(_)));
                        break first < second;
                    }
                    (Some((urgency, reading)), Some((other, _))) if urgency >= other => {
                        (0, reading)
                    }
                    (Some((_, reading)), None) => (0, reading),
                    (_, Some((_, reading))) => (1, reading),
                };
            self.streams[side].skip(tables, graph);
            self.streams[side].readings.push(reading, allocator)?;
        };
        if let Some(([tree, other], places)) = within.filter(|_| is_decision)
            && self
                .streams
                .iter()
                .zip(places)
                .all(|(stream, (depth, _))| stream.readings.len() > depth)
        {
            let item = &mut graph.items[tree as usize];
            if item.verdicts[0].0 != other {
                item.verdicts = [(other, verdict.into()), item.verdicts[0]];
            }
        }
        Ok((verdict, is_decision))
    }
}
