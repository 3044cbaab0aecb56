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

/// In place of a step: the reading stands for the spine of `child`, from the height `rest` up.
const SPINE: u32 = u32::MAX;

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
    /// A leaf at which the stream ends.
    horizon: Option<u32>,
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

    #[inline(always)]
    fn peek(&mut self, tables: &Tables, graph: &Graph) -> Next {
        while let Some(&reading) = self.readings.last() {
            if reading.step == SPINE {
                self.readings.pop();
                self.open_spine(tables, graph, reading.child, reading.rest);
                // Its first child has just been read.
                self.skip(tables, graph);
                continue;
            }
            match tables.templates[reading.step as usize] {
                TEMPLATE_END => _ = self.readings.pop(),
                decision @ ..TEMPLATE_CHILD => return Next::Decision(decision),
                _ if Some(reading.child) == self.horizon => break,
                child if tables.is_terminal(child as Symbol) => self.skip(tables, graph),
                child => return Next::Child { expected: child as Symbol, tree: reading.child },
            }
        }
        Next::End
    }

    /// Starts on the tree at `height` on the spine of `top`. There must be room for two readings.
    #[inline(always)]
    fn open_spine(&mut self, tables: &Tables, graph: &Graph, top: u32, height: u32) {
        if height < graph.height(top) {
            self.readings.push_in_room(Reading { step: SPINE, child: top, rest: height + 1 });
        }
        let tree = &graph.items[graph.on_spine(top, height) as usize];
        self.readings.push_in_room(reading_of(tables, tree.derivation, 0));
    }

    #[inline(always)]
    fn skip(&mut self, tables: &Tables, graph: &Graph) {
        let Some(reading) = self.readings.last_mut() else { return };
        if tables.templates[reading.step as usize] >= TEMPLATE_CHILD && reading.rest != NONE {
            Derivation { child: reading.child, rest: reading.rest, .. } =
                graph.items[reading.rest as usize].derivation;
        }
        reading.step += 1;
    }
}

/// What reading into a child takes. The greater of two is done first: unstored unit steps, and then
/// the spine with the newer foot, which lets the two streams meet at the subtrees that they share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Opening {
    /// A frame from before the conflict is in both parses, so it never decides between them.
    Nothing,
    Spine {
        foot: u32,
        height: u32,
        top: u32,
    },
    Unit {
        step: u32,
        tree: u32,
    },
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
    scratch: ArenaVec<'a, u32>,
}

impl<'a> Comparer<'a> {
    pub fn prefers_first(
        &mut self,
        tables: &Tables,
        graph: &mut Graph<'a>,
        derivations: [Derivation; 2],
        n_left: u16,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<bool, Ending> {
        for (stream, derivation) in self.streams.iter_mut().zip(derivations) {
            stream.readings.clear();
            stream.horizon = None;
            stream.readings.push(reading_of(tables, derivation, n_left), allocator)?;
        }
        Ok(self.read(tables, graph, work_left, allocator)?.0)
    }

    /// Whether the first of two trees with one start and symbol is preferred, if they differ in a
    /// decision that both have before the `horizon` leaf.
    pub fn rank_trees(
        &mut self,
        tables: &Tables,
        graph: &mut Graph<'a>,
        trees: [u32; 2],
        horizon: Option<u32>,
        work_left: &mut u64,
        allocator: &mut Allocator<'a>,
    ) -> Result<Option<bool>, Ending> {
        let items = trees.map(|tree| graph.items[tree as usize]);
        if items[0].is_leaf() || items[1].is_leaf() || items[0].symbol() != items[1].symbol() {
            return Ok(None);
        }
        for (stream, item) in self.streams.iter_mut().zip(items) {
            stream.readings.clear();
            stream.horizon = horizon;
            stream.readings.push(reading_of(tables, item.derivation, 0), allocator)?;
        }
        let (verdict, is_decision) = self.read(tables, graph, work_left, allocator)?;
        Ok(is_decision.then_some(verdict))
    }

    #[inline(always)]
    fn opening(
        &mut self,
        tables: &Tables,
        graph: &mut Graph<'a>,
        next: Next,
        allocator: &mut Allocator<'a>,
    ) -> Result<Opening, Ending> {
        let Next::Child { expected, tree } = next else { return Ok(Opening::Nothing) };
        let item = &graph.items[tree as usize];
        if item.symbol() != expected {
            let step = tables.production(tables.first_unit(expected, item.symbol())).template;
            return Ok(Opening::Unit { step, tree });
        } else if item.is_leaf() {
            return Ok(Opening::Nothing);
        } else if tables.shape.is_cyclic != 0 {
            // A tree on a cycle may be read before it is settled, so its spine may yet change.
            return Ok(Opening::Spine { foot: tree, height: 0, top: tree });
        }
        graph.index_spine(tables, tree, &mut self.scratch, allocator)?;
        Ok(Opening::Spine { foot: graph.on_spine(tree, 0), height: graph.height(tree), top: tree })
    }

    /// Whether the first stream is the smaller, and whether two decisions showed that.
    #[inline(always)]
    fn read(
        &mut self,
        tables: &Tables,
        graph: &mut Graph<'a>,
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
            let openings = (
                self.opening(tables, graph, first, allocator)?,
                self.opening(tables, graph, second, allocator)?,
            );
            let stream = &mut self.streams[usize::from(openings.0 < openings.1)];
            let (opening, other) = (openings.0.max(openings.1), openings.0.min(openings.1));
            if opening == Opening::Nothing {
                is_decision = matches!((first, second), (Next::Decision(_), Next::Decision(_)));
                break first < second;
            }
            stream.skip(tables, graph);
            stream.readings.reserve(2, allocator)?;
            match (opening, other) {
                (
                    Opening::Spine { foot, top, .. },
                    Opening::Spine { foot: also, top: lower, .. },
                ) if foot == also => {
                    stream.open_spine(tables, graph, top, graph.shared_height(top, lower) + 1);
                }
                (Opening::Spine { top, .. }, _) => stream.open_spine(tables, graph, top, 0),
                (Opening::Unit { step, tree }, _) => {
                    stream.readings.push_in_room(Reading { step, child: tree, rest: NONE })
                }
                (Opening::Nothing, _) => {}
            }
        };
        // Trees that reach a horizon are about to be dropped, and their numbers used again.
        if let Some(([tree, other], places)) =
            within.filter(|_| is_decision && self.streams[0].horizon.is_none())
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
