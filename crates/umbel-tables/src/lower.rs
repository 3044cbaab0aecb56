//! Lowers rules to productions. Bison's are productions already; the rest of this is about ANTLR's.
//!
//! A rule's body is spelled out as its paths, so that optional parts need no early reduction.
//! Loops become shared, hidden, left-recursive lists. Where there would be too many paths, their
//! ends become a hidden nonterminal, which is reduced no earlier than the rule itself.
//!
//! Each stretch between two [brackets](crate::brackets) becomes a hidden nonterminal too, which all stretches with
//! the same contents share. That leaves the order of decisions as it is.
//!
//! A left-recursive rule becomes one nonterminal for each precedence level that is used. Each is
//! exactly ANTLR's rewrite: a primary, then any number of the operators that the level allows.

use crate::brackets::Brackets;
use crate::cfg::{Cfg, Nonterminal, NonterminalId, Part, Production, Step, children};
use crate::{IndexSet, Purpose, terminal_of, too_large};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use umbel_engine::tables::{Bracket, LONG_TOKEN_END, UNMATCHED};
use umbel_grammar::{
    Alternative, Element, Grammar, Pattern, Problem, Quantifier, Ranking, RuleAtom, RuleId, TokenId,
};

/// The most paths that a sequence is spelled out to.
const MAX_PATHS: usize = 24;
/// The longest path, a little under the 127 frames that an action can pop.
const MAX_PATH_LEN: usize = 100;
/// Terminals share 16 bits with a flag.
const MAX_TERMINALS: usize = 1 << 15;
const MAX_SYMBOLS: usize = 60_000;

const ENTER: Step = Step::Decision(0);
const LEAVE: Step = Step::Decision(1);

type Path = Vec<Step>;

pub(crate) fn lower(
    grammar: &Grammar,
    start: Option<RuleId>,
    purpose: Purpose,
    brackets: &Brackets,
    max_cells: usize,
) -> Result<Cfg, Problem> {
    let n_terminals = terminal_of(TokenId(grammar.tokens.len()));
    let cfg = Cfg {
        is_bison: grammar.bison.is_some(),
        n_terminals,
        max_cells,
        sets: IndexSet::default(),
        nonterminals: Vec::new(),
        productions: Vec::new(),
        brackets: by_terminal(grammar, brackets, n_terminals),
        classes: Vec::new(),
    };
    let mut lowering = Lowering {
        grammar,
        brackets,
        cfg,
        levels: Default::default(),
        pending: Vec::new(),
        helpers: Default::default(),
    };
    lowering.add_nonterminal(None);
    if let Some(start) = start {
        let mut paths = vec![lowering.reference(start, 0)];
        if purpose == Purpose::Prefixes {
            let mut any = FixedBitSet::with_capacity(n_terminals);
            any.insert_range(usize::from(UNMATCHED)..);
            paths.push([paths[0].clone(), lowering.tokens(any).concat()].concat());
        }
        lowering.define(Cfg::ROOT, paths);
    }
    while let Some((rule, level, nonterminal)) = lowering.pending.pop() {
        match grammar.bison {
            Some(_) => lowering.define_bison_rule(rule, nonterminal),
            None => lowering.define_rule(rule, level, nonterminal),
        }
    }
    // Error nodes are shown as one more rule.
    lowering.add_nonterminal(Some(RuleId(grammar.rules.len())));
    let mut cfg = lowering.cfg;
    if n_terminals > MAX_TERMINALS
        || cfg.n_symbols().max(n_terminals + grammar.rules.len()) > MAX_SYMBOLS
    {
        return Err(too_large(&format!(
            "more than {MAX_TERMINALS} tokens or {MAX_SYMBOLS} symbols"
        )));
    }

    let productive = cfg.deriving(|set| !set.is_clear());
    if let Some(rule) =
        start.map(|start| &grammar.rules[start.0]).filter(|_| !productive[Cfg::ROOT.0])
    {
        let message =
            format!("rule `{}` matches no text: every way through it recurses forever", rule.name);
        return Err(rule.span.problem(message));
    }
    cfg.productions.retain(|production| {
        production.rhs.iter().all(|part| match *part {
            Part::Tokens(set) => !cfg.sets[set].is_clear(),
            Part::Nonterminal(nonterminal) => productive[nonterminal.0],
        })
    });
    for (index, production) in cfg.productions.iter().enumerate() {
        cfg.nonterminals[production.lhs.0].productions.push(index);
    }
    cfg.classes.retain(|class| productive[class.0]);
    Ok(cfg)
}

fn by_terminal(grammar: &Grammar, brackets: &Brackets, n_terminals: usize) -> Vec<Bracket> {
    let mut all = vec![Bracket::NONE; if brackets.sides.is_empty() { 0 } else { n_terminals }];
    for (token, side) in &brackets.sides {
        for token in grammar.code.with_variants(std::slice::from_ref(token)) {
            all[terminal_of(token)] = Bracket::new(side.pair as u8, side.closes);
        }
    }
    all
}

#[derive(PartialEq, Eq, Hash)]
enum Helper {
    Guard(usize),
    Choice(Vec<Path>),
    Bracketed(Vec<Path>),
    List { items: Vec<Path>, is_greedy: bool },
}

struct Lowering<'a> {
    grammar: &'a Grammar,
    brackets: &'a Brackets,
    cfg: Cfg,
    /// A rule's nonterminals, by the number of its operators that they allow.
    levels: FxHashMap<(RuleId, usize), NonterminalId>,
    pending: Vec<(RuleId, usize, NonterminalId)>,
    helpers: FxHashMap<Helper, NonterminalId>,
}

fn is_reference(element: Option<&Pattern<Element>>, rule: RuleId) -> bool {
    matches!(element, Some(Pattern::Atom(Element { atom: RuleAtom::Rule(target), .. })) if *target == rule)
}

pub(crate) fn is_operator(alternative: &Alternative, rule: RuleId) -> bool {
    is_reference(alternative.elements.first(), rule)
}

pub(crate) fn has_right_operand(alternative: &Alternative, rule: RuleId) -> bool {
    alternative.elements.len() > 1 && is_reference(alternative.elements.last(), rule)
}

impl<'a> Lowering<'a> {
    fn add_nonterminal(&mut self, rule: Option<RuleId>) -> NonterminalId {
        self.cfg.nonterminals.push(Nonterminal { rule, ..Nonterminal::default() });
        NonterminalId(self.cfg.nonterminals.len() - 1)
    }

    fn define(&mut self, lhs: NonterminalId, paths: Vec<Path>) {
        let productions = distinct(paths).into_iter().map(|steps| Production {
            lhs,
            rhs: children(&steps).collect(),
            n_inlined_nodes: 0,
            ranking: Ranking::default(),
            steps,
        });
        self.cfg.productions.extend(productions);
    }

    /// The alternatives of a rule, each with its precedence.
    fn alternatives(
        &self,
        rule: RuleId,
    ) -> impl Iterator<Item = (&'a Alternative, usize)> + use<'a> {
        let alternatives = &self.grammar.rules[rule.0].alternatives;
        alternatives.iter().zip((1..=alternatives.len()).rev())
    }

    fn operators(&self, rule: RuleId) -> impl Iterator<Item = (&'a Alternative, usize)> + use<'a> {
        let has_levels = self.grammar.bison.is_none();
        self.alternatives(rule).filter(move |(it, _)| has_levels && is_operator(it, rule))
    }

    /// The steps that parse `rule` with only its operators of at least precedence `level`.
    fn reference(&mut self, rule: RuleId, level: usize) -> Path {
        let n_allowed = self.operators(rule).filter(|&(_, precedence)| precedence >= level).count();
        let nonterminal = self.levels.get(&(rule, n_allowed)).copied().unwrap_or_else(|| {
            let nonterminal = self.add_nonterminal(Some(rule));
            self.levels.insert((rule, n_allowed), nonterminal);
            self.pending.push((rule, level, nonterminal));
            nonterminal
        });
        let child = Step::Child(Part::Nonterminal(nonterminal));
        if n_allowed == 0 { vec![child] } else { vec![child, LEAVE] }
    }

    /// Each alternative is one production, whose one decision is its rank.
    fn define_bison_rule(&mut self, rule: RuleId, lhs: NonterminalId) {
        let mut alternatives: Vec<_> = self.grammar.rules[rule.0].alternatives.iter().collect();
        alternatives.sort_by_key(|alternative| std::cmp::Reverse(alternative.ranking.dprec));
        for (alternative, rank) in alternatives.into_iter().zip(0..) {
            let parts =
                alternative.elements.iter().flat_map(|element| self.paths(element).concat());
            let steps: Path = std::iter::once(Step::Decision(rank)).chain(parts).collect();
            let (rhs, ranking) = (children(&steps).collect(), alternative.ranking);
            self.cfg.productions.push(Production { lhs, rhs, steps, n_inlined_nodes: 0, ranking });
        }
    }

    fn define_rule(&mut self, rule: RuleId, level: usize, nonterminal: NonterminalId) {
        let is_left_recursive = self.operators(rule).next().is_some();
        let has_right_operand =
            |alternative: &Alternative| is_left_recursive && has_right_operand(alternative, rule);
        let lower = |this: &mut Self, alternative: &Alternative, n_skipped, operand_level| {
            let elements = &alternative.elements[n_skipped..];
            match elements.split_last().filter(|_| has_right_operand(alternative)) {
                Some((_, before)) => {
                    let operand = this.reference(rule, operand_level);
                    this.sequence(before, vec![operand])
                }
                None => this.sequence(elements, vec![Path::new()]),
            }
        };

        let primaries = self.alternatives(rule).filter(|(it, _)| !is_operator(it, rule));
        let primaries = primaries.map(|(it, precedence)| lower(self, it, 0, precedence)).collect();
        let mut paths = self.choice(primaries);
        if self.alternatives(rule).any(|(alternative, _)| has_right_operand(alternative)) {
            // Every level starts with the same primaries.
            paths = vec![vec![self.helper(Helper::Choice(paths))]];
        }

        let mut operators: Vec<_> = self.operators(rule).collect();
        operators.sort_by_key(|(alternative, _)| !has_right_operand(alternative));
        for (rank, (alternative, precedence)) in operators.into_iter().enumerate() {
            if precedence >= level {
                let operand_level = precedence + usize::from(!alternative.is_right_associative);
                let head = [
                    Step::Child(Part::Nonterminal(nonterminal)),
                    ENTER,
                    Step::Decision(rank as u32),
                ];
                paths.extend(prefixed(&head, lower(self, alternative, 1, operand_level)));
            }
        }
        self.define(nonterminal, paths);
    }

    fn helper(&mut self, helper: Helper) -> Step {
        let nonterminal = self.helpers.get(&helper).copied().unwrap_or_else(|| {
            let nonterminal = self.add_nonterminal(None);
            let paths = match &helper {
                &Helper::Guard(index) => {
                    self.cfg.nonterminals[nonterminal.0].guard =
                        Some(self.set_of(self.grammar.code.guards[index].iter().copied()));
                    vec![Path::new()]
                }
                Helper::Choice(paths) => paths.clone(),
                Helper::Bracketed(paths) => {
                    self.cfg.classes.push(nonterminal);
                    paths.clone()
                }
                Helper::List { items, is_greedy } => {
                    let head =
                        [Step::Child(Part::Nonterminal(nonterminal)), decisions(*is_greedy).0];
                    items.iter().cloned().chain(prefixed(&head, items.clone())).collect()
                }
            };
            self.define(nonterminal, paths);
            self.helpers.insert(helper, nonterminal);
            nonterminal
        });
        Step::Child(Part::Nonterminal(nonterminal))
    }

    fn paths(&mut self, pattern: &Pattern<Element>) -> Vec<Path> {
        match pattern {
            Pattern::Atom(Element { atom: RuleAtom::Rule(rule), .. }) => {
                vec![self.reference(*rule, 0)]
            }
            Pattern::Atom(Element { atom: RuleAtom::Tokens(tokens), .. }) => {
                self.tokens(self.set_of(self.grammar.code.with_variants(tokens)))
            }
            Pattern::Atom(Element { atom: RuleAtom::Guard(index), .. }) => {
                vec![vec![self.helper(Helper::Guard(*index))]]
            }
            Pattern::Sequence(elements) => self.sequence(elements, vec![Path::new()]),
            Pattern::Choice(alternatives) => {
                let alternatives =
                    alternatives.iter().map(|alternative| self.paths(alternative)).collect();
                self.choice(alternatives)
            }
            &Pattern::Repeat { ref body, quantifier, is_greedy } => {
                let (enter, leave) = decisions(is_greedy);
                let mut paths = self.paths(body);
                if quantifier != Quantifier::Optional {
                    paths =
                        vec![vec![self.helper(Helper::List { items: paths, is_greedy }), leave]];
                }
                if quantifier != Quantifier::Plus {
                    paths = prefixed(&[enter], paths).collect();
                    paths.push(vec![leave]);
                }
                paths
            }
        }
    }

    fn set_of(&self, tokens: impl Iterator<Item = TokenId>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.cfg.n_terminals);
        set.extend(tokens.map(terminal_of));
        set
    }

    fn tokens(&mut self, mut set: FixedBitSet) -> Vec<Path> {
        // An empty set would take its rule out of the grammar. No token starts with this terminal.
        set.extend(set.is_clear().then_some(LONG_TOKEN_END.into()));
        vec![vec![Step::Child(Part::Tokens(self.cfg.sets.insert_full(set).0))]]
    }

    /// Neighbouring alternatives of one token each become one set.
    fn choice(&mut self, alternatives: Vec<Vec<Path>>) -> Vec<Path> {
        let as_set = |paths: &[Path]| match paths {
            [path] if let [Step::Child(Part::Tokens(set))] = path[..] => Some(set),
            _ => None,
        };
        let mut merged = Vec::new();
        for run in alternatives.chunk_by(|left, right| as_set(left).and(as_set(right)).is_some()) {
            let mut union = FixedBitSet::with_capacity(self.cfg.n_terminals);
            run.iter()
                .filter_map(|paths| as_set(paths))
                .for_each(|set| union |= &self.cfg.sets[set]);
            merged.push(if run.len() > 1 { self.tokens(union) } else { run[0].clone() });
        }
        if merged.len() == 1 {
            return merged.remove(0);
        }
        let ranked = merged.into_iter().zip(0..);
        ranked
            .flat_map(|(paths, rank)| prefixed(&[Step::Decision(rank)], paths).collect::<Vec<_>>())
            .collect()
    }

    /// The paths through `elements` and then through one of `ends`.
    fn sequence(&mut self, elements: &[Pattern<Element>], mut ends: Vec<Path>) -> Vec<Path> {
        let longest =
            |paths: &[Path]| paths.iter().map(|path| children(path).count()).max().unwrap_or(0);
        let exceeds = |starts: &[Path], ends: &[Path], max_paths: usize| {
            let multiplies = starts.len() > 1 && ends.len() > 1;
            (multiplies && starts.len() * ends.len() > max_paths)
                || longest(starts) + longest(ends) > MAX_PATH_LEN
        };
        let (mut stretches, mut rest) = (Vec::new(), elements);
        while let Some(stretch) = rest.split_off(..self.brackets.stretch_len(rest)) {
            stretches.push(stretch);
        }
        for stretch in stretches.into_iter().rev() {
            let mut starts = match stretch {
                [opener, contents @ .., closer] => self.bracketed(opener, contents, closer),
                _ => self.paths(&stretch[0]),
            };
            if exceeds(&starts, &ends, MAX_PATHS) {
                ends = self.group(ends);
            }
            // Grouping the starts costs an early reduction, and so perhaps a conflict.
            if exceeds(&starts, &ends, 4 * MAX_PATHS) {
                starts = self.group(starts);
            }
            ends =
                distinct(starts.iter().flat_map(|start| prefixed(start, ends.clone())).collect());
        }
        ends
    }

    fn bracketed(
        &mut self,
        opener: &Pattern<Element>,
        contents: &[Pattern<Element>],
        closer: &Pattern<Element>,
    ) -> Vec<Path> {
        let ends = self.paths(closer);
        let (ends, starts) = (self.sequence(contents, ends), self.paths(opener));
        let paths = starts.iter().flat_map(|start| prefixed(start, ends.clone())).collect();
        vec![vec![self.helper(Helper::Bracketed(paths))]]
    }

    /// Replaces all but the empty path by one nonterminal.
    fn group(&mut self, paths: Vec<Path>) -> Vec<Path> {
        let (empty, nonempty): (Vec<_>, Vec<_>) =
            distinct(paths).into_iter().partition(|path| children(path).next().is_none());
        match &nonempty[..] {
            [] => empty,
            [path] if children(path).count() == 1 => [nonempty, empty].concat(),
            _ => [vec![vec![self.helper(Helper::Choice(nonempty))]], empty].concat(),
        }
    }
}

/// The decisions that enter and leave a loop.
fn decisions(is_greedy: bool) -> (Step, Step) {
    if is_greedy { (ENTER, LEAVE) } else { (LEAVE, ENTER) }
}

fn prefixed(head: &[Step], paths: Vec<Path>) -> impl Iterator<Item = Path> {
    paths.into_iter().map(move |path| [head, &path].concat())
}

/// Of paths with the same symbols, only the one with the smallest decisions can ever win. Paths
/// that differ first where a group stands cannot be ranked here, and are both kept.
fn distinct(paths: Vec<Path>) -> Vec<Path> {
    let mut kept: Vec<Path> = Vec::new();
    let mut indices = FxHashMap::default();
    for path in paths {
        let index = *indices.entry(children(&path).collect::<Vec<_>>()).or_insert(kept.len());
        match kept.get(index).map(|known| known.iter().zip(&path).find(|(old, new)| old != new)) {
            Some(Some((Step::Decision(old), Step::Decision(new)))) if new < old => {
                kept[index] = path
            }
            Some(Some((Step::Decision(_), Step::Decision(_))) | None) => {}
            _ => kept.push(path),
        }
    }
    kept
}
