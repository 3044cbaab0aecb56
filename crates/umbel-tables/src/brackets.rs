//! Finds a grammar's brackets: the tokens that pair up, properly nested, wherever its rules use them.
//!
//! A pair has one closing token and any number of opening ones, as `}` closes both `{` and `${`. The engine relies on
//! this: in a text whose brackets nest properly, whatever a rule opens ends at the matching bracket.
//!
//! A *stray* use, as in `~';'`, would break that, and rules the pair out. The exception is a stray directly within
//! a pair that has none, as in `'(' ~('(' | ')')* ')'`, since the text between those two is then balanced too.

use rustc_hash::FxHashMap;
use umbel_grammar::{Element, Grammar, Pattern, RuleAtom, RuleId, TokenId};

/// Each pair makes the trees a little larger, so only the most used ones are taken.
const MAX_PAIRS: usize = 8;
/// A choice of more tokens than this is a wildcard, and says nothing about which tokens pair up.
const MAX_NAMED_TOKENS: usize = 8;

/// Which pair a token belongs to, and on which side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Side {
    pub pair: usize,
    pub closes: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Brackets {
    pub sides: FxHashMap<TokenId, Side>,
}

/// The tokens of an element that is always one token.
fn tokens_of(pattern: &Pattern<Element>) -> Option<Vec<TokenId>> {
    match pattern {
        Pattern::Atom(Element { atom: RuleAtom::Tokens(tokens), .. }) => Some(tokens.clone()),
        Pattern::Sequence(parts) if parts.len() == 1 => tokens_of(&parts[0]),
        Pattern::Choice(parts) => {
            parts.iter().map(tokens_of).collect::<Option<Vec<_>>>().map(|sets| sets.concat())
        }
        _ => None,
    }
}

/// The sequences directly within an element.
fn sequences_in(pattern: &Pattern<Element>) -> Vec<&[Pattern<Element>]> {
    match pattern {
        Pattern::Atom(_) => Vec::new(),
        Pattern::Sequence(parts) => vec![parts],
        Pattern::Choice(parts) => parts.iter().map(std::slice::from_ref).collect(),
        Pattern::Repeat { body, .. } => vec![std::slice::from_ref(body)],
    }
}

fn add_references(elements: &[Pattern<Element>], rules: &mut Vec<RuleId>) {
    for element in elements {
        if let Pattern::Atom(Element { atom: RuleAtom::Rule(rule), .. }) = element {
            rules.push(*rule);
        }
        sequences_in(element).into_iter().for_each(|inner| add_references(inner, rules));
    }
}

/// One sequence of a rule.
struct Sequence<'g> {
    rule: RuleId,
    elements: &'g [Pattern<Element>],
    /// For each element, the tokens that it names.
    named: Vec<Vec<TokenId>>,
}

/// The rules that the start rule can reach.
struct Survey<'g> {
    grammar: &'g Grammar,
    references: Vec<Vec<RuleId>>,
    rules: Vec<RuleId>,
    sequences: Vec<Sequence<'g>>,
    /// For each token, the index of the sequence of each element that names it.
    uses: Vec<Vec<usize>>,
}

impl<'g> Survey<'g> {
    fn new(grammar: &'g Grammar, start: RuleId) -> Self {
        let references = grammar.rules.iter().map(|rule| {
            let mut rules = Vec::new();
            rule.alternatives.iter().for_each(|it| add_references(&it.elements, &mut rules));
            rules
        });
        let mut this = Self {
            grammar,
            references: references.collect(),
            rules: Vec::new(),
            sequences: Vec::new(),
            uses: vec![Vec::new(); grammar.tokens.len()],
        };
        this.rules = this.reached_from(vec![start]);
        for rule in this.rules.clone() {
            grammar.rules[rule.0].alternatives.iter().for_each(|it| this.add(rule, &it.elements));
        }
        this
    }

    fn reached_from(&self, mut pending: Vec<RuleId>) -> Vec<RuleId> {
        let (mut is_reached, mut reached) = (vec![false; self.references.len()], Vec::new());
        while let Some(rule) = pending.pop() {
            if !std::mem::replace(&mut is_reached[rule.0], true) {
                reached.push(rule);
                pending.extend(&self.references[rule.0]);
            }
        }
        reached
    }

    fn add(&mut self, rule: RuleId, elements: &'g [Pattern<Element>]) {
        let mut named = Vec::new();
        for element in elements {
            let tokens = tokens_of(element);
            if tokens.is_none() {
                sequences_in(element).into_iter().for_each(|inner| self.add(rule, inner));
            }
            named.push(tokens.filter(|it| it.len() <= MAX_NAMED_TOKENS).unwrap_or_default());
        }
        named.iter().flatten().for_each(|token| self.uses[token.0].push(self.sequences.len()));
        self.sequences.push(Sequence { rule, elements, named });
    }

    fn sequences_with(&self, token: TokenId) -> impl Iterator<Item = &Sequence<'g>> {
        self.uses[token.0].iter().map(|&index| &self.sequences[index])
    }

    /// The most used tokens that are always followed by a `closer` of their own.
    fn openers_of(&self, closer: TokenId, known: &Brackets) -> Vec<TokenId> {
        let mut candidates: Vec<TokenId> =
            self.sequences_with(closer).flat_map(|it| it.named.concat()).collect();
        candidates
            .retain(|&it| it != closer && it != TokenId::EOF && !known.sides.contains_key(&it));
        candidates.sort_by_key(|token| (std::cmp::Reverse(self.uses[token.0].len()), *token));
        candidates.dedup();
        let mut openers = Vec::new();
        for candidate in candidates {
            openers.push(candidate);
            let is_closed = |sequence: &Sequence| {
                let mut n_closers = 0;
                sequence.named.iter().rev().all(|tokens| {
                    n_closers += i32::from(tokens[..] == [closer]);
                    n_closers -= i32::from(tokens.iter().any(|it| openers.contains(it)));
                    n_closers >= 0
                })
            };
            if !self.sequences_with(candidate).all(is_closed) {
                openers.pop();
            }
        }
        openers
    }

    /// Whether the pair that `closer` ends can hold itself. What cannot is a fixed phrase rather than a bracket.
    fn nests(&self, closer: TokenId, brackets: &Brackets) -> bool {
        let (mut within, mut owners) = (Vec::new(), Vec::new());
        for sequence in self.sequences_with(closer) {
            owners.push(sequence.rule);
            for start in 0..sequence.elements.len() {
                let len = brackets.stretch_len(&sequence.elements[start..]);
                if sequence.named[start + len - 1] == [closer] {
                    add_references(&sequence.elements[start..start + len], &mut within);
                }
            }
        }
        self.reached_from(within).iter().any(|rule| owners.contains(rule))
    }

    fn allows(&self, brackets: &Brackets) -> bool {
        let mut strays = Strays::default();
        let mut alternatives =
            self.rules.iter().flat_map(|it| &self.grammar.rules[it.0].alternatives);
        alternatives.all(|it| brackets.balance(&it.elements, None, &mut strays).is_some())
            && strays.of_pairs & strays.within_pairs == 0
    }
}

/// A bit for each pair that has a stray use, and for each that directly holds one.
#[derive(Default)]
struct Strays {
    of_pairs: u32,
    within_pairs: u32,
}

impl Brackets {
    pub fn find(grammar: &Grammar, start: RuleId) -> Self {
        let survey = Survey::new(grammar, start);
        let mut closers: Vec<TokenId> = (1..grammar.tokens.len()).map(TokenId).collect();
        closers.sort_by_key(|token| std::cmp::Reverse(survey.uses[token.0].len()));
        let (mut this, mut pair) = (Self::default(), 0);
        for closer in closers {
            if pair == MAX_PAIRS || this.sides.contains_key(&closer) {
                continue;
            }
            let openers = survey.openers_of(closer, &this);
            let mut more = this.clone();
            more.sides.extend(openers.iter().map(|&it| (it, Side { pair, closes: false })));
            more.sides.insert(closer, Side { pair, closes: true });
            if !openers.is_empty() && survey.nests(closer, &more) && survey.allows(&more) {
                (this, pair) = (more, pair + 1);
            }
        }
        this
    }

    /// The side that an element is, whichever token it takes.
    fn side_of(&self, element: &Pattern<Element>) -> Option<Side> {
        let tokens = tokens_of(element)?;
        let side = *self.sides.get(tokens.first()?)?;
        tokens.iter().all(|token| self.sides.get(token) == Some(&side)).then_some(side)
    }

    /// The number of elements up to the bracket that closes the first; one if that opens none.
    pub fn stretch_len(&self, elements: &[Pattern<Element>]) -> usize {
        let mut depth = 0;
        let last = elements.iter().position(|element| {
            depth += self.side_of(element).map_or(0, |side| if side.closes { -1 } else { 1 });
            depth <= 0
        });
        last.map_or(1, |last| last + 1)
    }

    /// `None` unless the brackets nest properly. `outer` is the innermost pair around the elements.
    fn balance(
        &self,
        elements: &[Pattern<Element>],
        outer: Option<usize>,
        strays: &mut Strays,
    ) -> Option<()> {
        let mut open = Vec::new();
        for element in elements {
            let innermost = open.last().copied().or(outer);
            match (self.side_of(element), tokens_of(element)) {
                (Some(Side { pair, closes: false }), _) => open.push(pair),
                (Some(Side { pair, closes: true }), _) => _ = open.pop_if(|it| *it == pair)?,
                (None, Some(tokens)) => {
                    for side in tokens.iter().filter_map(|token| self.sides.get(token)) {
                        strays.of_pairs |= 1 << side.pair;
                        strays.within_pairs |= 1 << innermost?;
                    }
                }
                (None, None) => sequences_in(element)
                    .into_iter()
                    .try_for_each(|inner| self.balance(inner, innermost, strays))?,
            }
        }
        open.is_empty().then_some(())
    }
}
