//! Shares the 16-bit codes of tree entries among tokens and productions.
//!
//! A kind of token gets a code for each length that it can have, so a tree needs no column of
//! lengths. Most kinds have just one.

use crate::cfg::Cfg;
use crate::lexer::Lexer;
use crate::{Purpose, terminal_of, too_large};
use umbel_engine::tables::{CodeInfo, EOF, Symbol, UNMATCHED};
use umbel_grammar::{CharAtom, Effect, Grammar, Pattern, Problem, Quantifier};

/// Leaves room for the lexer to add any length to any code.
const MAX_CODES: usize = (1 << 16) - 258;
/// The limits on the lengths that get codes, tried in turn.
const MAX_TOKEN_LENS: [usize; 4] = [255, 63, 15, 4];

pub(crate) struct Codes {
    pub infos: Vec<CodeInfo>,
    pub right_sides: Vec<Symbol>,
    /// For each terminal, whether a token can be longer than its code can say.
    pub can_be_long: Vec<bool>,
    pub max_token_len: u32,
    pub first_production: u16,
    /// For each terminal, the code that it would have at length zero.
    bases: Vec<usize>,
}

/// The least and the greatest length in bytes.
type Lengths = (usize, usize);

impl Codes {
    pub fn new(
        lexer: &Lexer,
        grammar: &Grammar,
        cfg: &Cfg,
        purpose: Purpose,
    ) -> Result<Self, Problem> {
        let mut lengths: Vec<Option<Lengths>> = vec![None; cfg.n_terminals];
        lengths[usize::from(EOF)] = Some((0, 0));
        // The first kind takes every length, so that no later kind's base is negative.
        lengths[usize::from(UNMATCHED)] = Some((0, usize::MAX));
        let continued = modes_after_more(lexer);
        let mut of_rules = vec![None; lexer.rules.len()];
        for rule in lexer.rules.iter().filter(|rule| !rule.is_fragment) {
            let is_continued = rule.modes.iter().any(|&mode| continued[mode]);
            for alternative in &rule.alternatives {
                let (least, greatest) = lengths_of(&alternative.pattern, lexer, &mut of_rules);
                let is_delimited = matches!(alternative.effects[..], [Effect::Delimit(_), ..]);
                let greatest = if is_continued || is_delimited { usize::MAX } else { greatest };
                let least = if alternative.effects.is_empty() { least } else { 0 };
                let known = &mut lengths[terminal_of(alternative.token)];
                *known = known.iter().copied().chain([(least, greatest)]).reduce(either);
            }
        }
        for &token in lexer.modes.iter().flatten() {
            let known = &mut lengths[terminal_of(token)];
            *known = Some((0, known.map_or(0, |(_, greatest)| greatest)));
        }
        if let Some(hooks) = &grammar.hooks {
            for token in hooks.made_tokens().chain(hooks.retypings.iter().map(|it| it.token)) {
                lengths[terminal_of(token)] = Some((0, usize::MAX));
            }
        }
        for token in grammar.code.indentation.iter().flat_map(|it| it.0) {
            lengths[terminal_of(token)] = Some((0, usize::MAX));
        }
        for &(variant, token) in &grammar.code.variants {
            lengths[terminal_of(variant)] = lengths[terminal_of(token)];
        }
        if purpose != Purpose::OneTree {
            lengths[usize::from(UNMATCHED)..].fill(Some((0, usize::MAX)));
        }
        let fitting =
            MAX_TOKEN_LENS.into_iter().find_map(|max_len| Self::assign(&lengths, max_len, cfg));
        fitting.ok_or_else(|| too_large(&format!("more than {MAX_CODES} productions and tokens")))
    }

    fn assign(lengths: &[Option<Lengths>], max_len: usize, cfg: &Cfg) -> Option<Self> {
        let (mut infos, mut bases) = (Vec::new(), vec![0; lengths.len()]);
        for (terminal, lengths) in lengths.iter().enumerate() {
            let Some((least, greatest)) = *lengths else { continue };
            let symbol = terminal as Symbol;
            bases[terminal] = infos.len() - least.min(max_len);
            infos.extend((least.min(max_len)..=greatest.min(max_len)).map(|len| CodeInfo {
                symbol,
                len: len as u16,
                right_side: 0,
            }));
            infos.extend((greatest > max_len).then_some(CodeInfo {
                symbol,
                len: CodeInfo::LONG,
                right_side: 0,
            }));
        }
        let bare = |symbol: usize| CodeInfo { symbol: symbol as Symbol, len: 0, right_side: 0 };
        infos.extend((0..cfg.n_terminals).map(bare));
        let (first_production, mut right_sides) = (infos.len() as u16, Vec::new());
        for production in &cfg.productions {
            let (symbol, len) = (cfg.symbol(production.lhs), production.rhs.len() as u16);
            infos.push(CodeInfo { symbol, len, right_side: right_sides.len() as u32 });
            right_sides.extend(production.rhs.iter().map(|&part| cfg.representative(part)));
        }
        infos.extend((cfg.n_terminals..cfg.n_symbols()).map(bare));
        (infos.len() <= MAX_CODES).then_some(Self {
            infos,
            right_sides,
            can_be_long: lengths
                .iter()
                .map(|it| it.is_some_and(|(_, greatest)| greatest > max_len))
                .collect(),
            max_token_len: max_len as u32,
            first_production,
            bases,
        })
    }

    /// The tag of `terminal` before its length is added.
    pub fn tag(&self, terminal: Symbol) -> u32 {
        u32::from(terminal) << 16 | self.bases[usize::from(terminal)] as u32
    }
}

/// For each mode, whether a match there can be the end of a longer token.
fn modes_after_more(lexer: &Lexer) -> Vec<bool> {
    let mut continued = vec![false; lexer.modes.len()];
    for rule in lexer.rules.iter().filter(|rule| !rule.is_fragment) {
        for alternative in rule.alternatives.iter().filter(|it| it.effects.contains(&Effect::More))
        {
            let modes =
                alternative.effects.iter().fold(
                    rule.modes.clone(),
                    |modes, effect| match *effect {
                        Effect::SetMode(mode) | Effect::PushMode(mode) => vec![mode],
                        Effect::PopMode => (0..lexer.modes.len()).collect(),
                        _ => modes,
                    },
                );
            modes.into_iter().for_each(|mode| continued[mode] = true);
        }
    }
    continued
}

fn either(left: Lengths, right: Lengths) -> Lengths {
    (left.0.min(right.0), left.1.max(right.1))
}

/// The lexer's automaton has been built by now, which bounds this recursion.
fn lengths_of(
    pattern: &Pattern<CharAtom>,
    lexer: &Lexer,
    of_rules: &mut [Option<Lengths>],
) -> Lengths {
    match pattern {
        Pattern::Atom(CharAtom::Eof | CharAtom::Test(_)) => (0, 0),
        // A stray byte counts as a character, so one byte is always possible.
        Pattern::Atom(CharAtom::Chars(ranges)) => {
            (1, ranges.last().map_or(1, |range| range.1.len_utf8()))
        }
        &Pattern::Atom(CharAtom::Rule(rule)) => of_rules[rule].unwrap_or_else(|| {
            // This is what a recursive reference finds.
            of_rules[rule] = Some((0, usize::MAX));
            let alternatives = lexer.rules[rule].alternatives.iter();
            let lengths =
                alternatives.map(|it| lengths_of(&it.pattern, lexer, of_rules)).reduce(either);
            *of_rules[rule].insert(lengths.unwrap_or_default())
        }),
        Pattern::Choice(parts) => parts
            .iter()
            .map(|part| lengths_of(part, lexer, of_rules))
            .reduce(either)
            .unwrap_or_default(),
        Pattern::Sequence(parts) => parts
            .iter()
            .map(|part| lengths_of(part, lexer, of_rules))
            .fold((0, 0), |sum, part| (sum.0.saturating_add(part.0), sum.1.saturating_add(part.1))),
        Pattern::Repeat { body, quantifier, .. } => {
            let (least, greatest) = lengths_of(body, lexer, of_rules);
            match quantifier {
                Quantifier::Optional => (0, greatest),
                Quantifier::Star => (0, usize::MAX),
                Quantifier::Plus => (least, usize::MAX),
            }
        }
    }
}
