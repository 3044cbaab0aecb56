//! Turns a regular expression into the engine's table.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::primitives::StateID;
use regex_automata::{Anchored, util::start};
use regex_syntax::hir::{Capture, Hir, HirKind, Look, Repetition};
use rustc_hash::FxHashMap;

const MAX_BYTES: usize = 8 << 20;

/// The bytes, with zeros up to a whole word.
pub(super) fn as_words(bytes: &[u8]) -> Vec<u32> {
    let mut words = vec![0; bytes.len().div_ceil(4)];
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    words
}

/// The layout is that of [`Test::Matches`](umbel_engine::query::Test::Matches).
pub(super) fn compile(pattern: &str) -> Result<Vec<u32>, String> {
    let hir =
        regex_syntax::ParserBuilder::new().utf8(false).build().parse(pattern).map_err(|error| {
            let cause = error.to_string();
            format!(
                "this is no regular expression: {}",
                cause.rsplit("error: ").next().unwrap_or_default()
            )
        })?;
    let too_large = || "this regular expression is too large".to_owned();
    let config = thompson::Config::new().utf8(false).nfa_size_limit(Some(MAX_BYTES));
    let config = config.which_captures(thompson::WhichCaptures::None);
    let nfa = thompson::Compiler::new()
        .configure(config)
        .build_from_hir(&with_ascii_words(hir))
        .map_err(|_| too_large())?;
    let config = dense::Config::new().start_kind(StartKind::Unanchored).accelerate(false);
    let config = config.dfa_size_limit(Some(MAX_BYTES)).determinize_size_limit(Some(MAX_BYTES));
    let dfa =
        dense::Builder::new().configure(config).build_from_nfa(&nfa).map_err(|_| too_large())?;
    let start = dfa
        .start_state(&start::Config::new().anchored(Anchored::No))
        .map_err(|it| it.to_string())?;

    let classes = dfa.byte_classes();
    let mut words = vec![0, classes.alphabet_len() as u32 - 1];
    words.extend(as_words(&(0..=255).map(|byte| classes.get(byte)).collect::<Vec<_>>()));
    let (first_row, mut offsets, mut order) = (words.len(), FxHashMap::default(), Vec::new());
    let mut offset_of = |state: StateID, order: &mut Vec<StateID>| match () {
        () if dfa.is_match_state(state) => 1,
        () if dfa.is_dead_state(state) => 0,
        () => *offsets.entry(state).or_insert_with(|| {
            order.push(state);
            (first_row + (order.len() - 1) * classes.alphabet_len()) as u32
        }),
    };
    words[0] = offset_of(start, &mut order);
    while let Some(&state) = order.get((words.len() - first_row) / classes.alphabet_len()) {
        for unit in classes.representatives(..) {
            let next = unit
                .as_u8()
                .map_or_else(|| dfa.next_eoi_state(state), |byte| dfa.next_state(state, byte));
            words.push(offset_of(next, &mut order));
        }
    }
    Ok(words)
}

/// A DFA cannot look back over a whole character, so word boundaries go by ASCII.
fn with_ascii_words(hir: Hir) -> Hir {
    let all = |parts: Vec<Hir>| parts.into_iter().map(with_ascii_words).collect();
    match hir.into_kind() {
        HirKind::Look(look) => Hir::look(match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => other,
        }),
        HirKind::Repetition(it) => {
            Hir::repetition(Repetition { sub: with_ascii_words(*it.sub).into(), ..it })
        }
        HirKind::Capture(Capture { sub, .. }) => with_ascii_words(*sub),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(parts) => Hir::alternation(all(parts)),
        HirKind::Class(class) => Hir::class(class),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Empty => Hir::empty(),
    }
}
