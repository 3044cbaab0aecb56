//! Builds the engine's tables from a grammar.
//!
//! The passes, in order: `lower` the rules to productions, `analysis` of those, the LR(0)
//! automaton, its lookaheads, the pruning of reductions that never win, and the rows. The lexer
//! is built beside them. Every pass is deterministic, so one grammar always gives one image.

#![forbid(unsafe_code)]

mod analysis;
mod brackets;
mod cfg;
mod chains;
mod chart;
mod closure;
mod codes;
mod descent;
mod hooks;
mod inline;
mod labels;
mod lexer;
mod lower;
mod parser;
mod units;

use analysis::Analysis;
use brackets::Brackets;
use cfg::{Cfg, Step};
use chains::Chains;
use codes::Codes;
use hooks::HookTables;
use labels::Labels;
use umbel_engine::Tables;
use umbel_engine::tables::{
    ImageWord, N_RESERVED_TERMINALS, Production, Shape, SymbolInfo, TEMPLATE_CHILD, TEMPLATE_END,
};
use umbel_grammar::{Grammar, Problem, RuleId, TokenId};
use units::Units;

type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

/// What tables are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Finding the preferred tree as fast as can be.
    OneTree,
    /// Seeing every derivation that precedence allows, step by step. Any token may have any length,
    /// so these tables also take tokens from another lexer.
    EveryStep,
    /// The same, with any one token allowed after the start rule, so that the rule is reduced
    /// wherever it can end.
    Prefixes,
    /// The same as `EveryStep`, but with the conflicts that Bison would settle by default.
    Conflicts,
}

/// The usual limit on parser states times symbols. A dense table of this many cells takes 512 MiB.
pub const MAX_CELLS: usize = 1 << 27;

/// The image of the tables for `grammar`, starting from the rule `start` or else its own.
pub fn build(
    grammar: &Grammar,
    start: Option<&str>,
    purpose: Purpose,
    max_cells: usize,
) -> Result<Vec<ImageWord>, Problem> {
    let start =
        match start {
            None => grammar.start.map(|rule| rule.0),
            Some(name) => {
                let index = grammar.rules.iter().position(|rule| rule.name == name);
                Some(index.ok_or_else(|| {
                    Problem::new(format!("the grammar has no parser rule `{name}`"))
                })?)
            }
        };
    let (start, max_cells) = (start.map(RuleId), max_cells.min(1 << 31));
    let brackets = match start.filter(|_| purpose == Purpose::OneTree && grammar.bison.is_none()) {
        Some(start) => useful_brackets(grammar, start, max_cells)?,
        None => Brackets::default(),
    };
    let mut cfg = lower::lower(grammar, start, purpose, &brackets, max_cells)?;
    let lexer_rules = lexer::Lexer::new(grammar);
    let dfa = lexer::Dfa::new(&lexer_rules)?;
    let codes = Codes::new(&lexer_rules, grammar, &cfg, purpose)?;
    let lexer = lexer::Rows::new(&lexer_rules, &dfa, &grammar.code, &codes)?;
    // Bison resolves conflicts by lookahead, so its grammars must keep the ones that they have.
    let is_antlr_tree = purpose == Purpose::OneTree && !cfg.is_bison;
    let units =
        Units::new(&cfg, is_antlr_tree && analysis::cyclic(&cfg).is_clear(), stored_rules(grammar));
    let chains = Chains::new(&cfg, &units);
    let counts_nodes = !is_antlr_tree || inline::inline_token_rules(&mut cfg, &units);
    let analysis = Analysis::new(&cfg);
    let parser = parser::build(grammar, purpose, &cfg, &analysis, &units, &codes)?;
    let (productions, templates) = productions(&cfg, &units);
    let mut symbols = symbols(&cfg, &units, &chains, &codes);
    for &(token, shown) in grammar.hooks.iter().flat_map(|hooks| &hooks.renamings) {
        symbols[terminal_of(token)].name = terminal_of(shown) as u16;
    }
    for &(variant, token) in &grammar.code.variants {
        symbols[terminal_of(variant)].name = symbols[terminal_of(token)].name;
    }
    let labels = Labels::new(grammar, cfg.n_terminals);
    let names = names(grammar, &labels);
    let first_message = cfg.n_terminals + grammar.rules.len() + 1 + labels.names.len();
    let hooks = grammar
        .hooks
        .as_ref()
        .map(|it| {
            HookTables::new(
                it,
                &grammar.code,
                &lexer_rules.later_deeds,
                &codes,
                cfg.n_terminals,
                first_message,
            )
        })
        .unwrap_or_default();
    // ANTLR's choice of a tree cannot be read off a chart.
    let has_chart = grammar.code.guards.is_empty()
        && (purpose == Purpose::EveryStep || cfg.is_bison)
        && parser.is_plainly_ambiguous;
    let chart = has_chart.then(|| chart::ChartTables::new(&cfg)).flatten().unwrap_or_default();
    let descent = match is_antlr_tree && parser.can_dominate {
        true => descent::DescentTables::new(&cfg),
        false => Default::default(),
    };
    let has_context = lexer_rules.has_context();

    let tables = Tables {
        shape: Shape {
            guess_tiers: parser.guesses.tiers,
            n_terminals: cfg.n_terminals as u32,
            n_symbols: cfg.n_symbols() as u32,
            row_width: parser.layout.row_width,
            counts_nodes: counts_nodes.into(),
            lex_width: lexer.width,
            has_context: has_context.into(),
            lex_sink: lexer.sink,
            slots_per_byte: 1
                + u64::from(lexer.has_empty_tokens)
                + u64::from(grammar.code.indentation.is_some()),
            lexer_has_state: lexer_rules.has_state.into(),
            indents_later: (!lexer_rules.has_state && grammar.code.indentation.is_some()).into(),
            has_imports: grammar.code.asks_about_imports().into(),
            classifies: (!grammar.code.classified.is_empty()).into(),
            max_token_len: codes.max_token_len,
            unmatched_tag: codes.tag(umbel_engine::tables::UNMATCHED),
            eof_tag: codes.tag(umbel_engine::tables::EOF),
            first_production_code: codes.first_production.into(),
            first_plain_code: (codes.infos.len() - cfg.nonterminals.len()) as u32,
            can_dominate: parser.can_dominate.into(),
            can_tape: parser.can_tape.into(),
            start_state: parser.start_state,
            root_symbol: cfg.symbol(Cfg::ROOT).into(),
            is_bison: cfg.is_bison.into(),
            error_terminal: if cfg.is_bison { terminal_of(TokenId(1)) as u32 } else { u32::MAX },
            conflicts: parser.conflicts,
            n_chart_leaves: chart.n_leaves.into(),
            is_cyclic: analysis.is_cyclic().into(),
        },
        byte_columns: lexer.byte_columns[..].into(),
        char_ranges: lexer.char_ranges[..].into(),
        modes: lexer.modes[..].into(),
        lex_effects: lexer.effects[..].into(),
        lex_cells: lexer.cells[..].into(),
        skim_states: lexer.skim_states[..].into(),
        lex_nodes: lexer.nodes[..].into(),
        lex_sets: lexer.sets[..].into(),
        lex_threads: lexer.threads[..].into(),
        token_hooks: hooks.tokens[..].into(),
        retypings: hooks.retypings[..].into(),
        delimiters: hooks.delimiters[..].into(),
        directive_words: hooks.words[..].into(),
        tests: hooks.tests[..].into(),
        indentation: hooks.indentation[..].into(),
        cells: parser.layout.cells[..].into(),
        patterns: parser.layout.patterns[..].into(),
        action_ids: parser.layout.action_ids[..].into(),
        gotos: parser.layout.gotos[..].into(),
        actions: parser.actions[..].into(),
        forks: parser.forks[..].into(),
        brackets: cfg.brackets[..].into(),
        class_lists: parser.class_lists[..].into(),
        kernel_bounds: parser.kernels.bounds[..].into(),
        kernels: parser.kernels.items[..].into(),
        restrictions: parser.restrictions[..].into(),
        barred: parser.barred[..].into(),
        productions: productions[..].into(),
        right_sides: codes.right_sides[..].into(),
        templates: templates[..].into(),
        symbols: symbols[..].into(),
        chain_starts: chains.starts[..].into(),
        chains: chains.pool[..].into(),
        codes: codes.infos[..].into(),
        guesses: parser.guesses.guesses[..].into(),
        row_guesses: parser.guesses.of_row[..].into(),
        cut_masks: parser.guesses.masks[..].into(),
        chart_symbols: chart.symbols[..].into(),
        chart_terms: chart.terms[..].into(),
        chart_sets: chart.sets[..].into(),
        chart_parts: chart.parts[..].into(),
        descent_nodes: descent.nodes[..].into(),
        descent_words: descent.words[..].into(),
        labelled_rules: labels.rules[..].into(),
        label_nodes: labels.nodes[..].into(),
        label_kinds: labels.kinds[..].into(),
        names: names.as_bytes().into(),
    };
    let mut n_bytes = 0;
    tables.write_image(&mut |bytes| n_bytes += bytes.len());
    let mut image = vec![ImageWord::default(); n_bytes / size_of::<ImageWord>()];
    let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut image);
    tables.write_image(&mut |bytes| {
        let (written, after) = std::mem::take(&mut rest).split_at_mut(bytes.len());
        written.copy_from_slice(bytes);
        rest = after;
    });
    Ok(image)
}

fn stored_rules(grammar: &Grammar) -> &[RuleId] {
    grammar.hooks.as_ref().map_or(&[], |hooks| &hooks.stored)
}

/// The brackets of an ANTLR grammar, if it has conflicts that could step over them. A grammar with none is faster
/// without their classes. With hidden left recursion, a choice can depend on what lies within a group.
fn useful_brackets(
    grammar: &Grammar,
    start: RuleId,
    max_cells: usize,
) -> Result<Brackets, Problem> {
    let (brackets, none) = (Brackets::find(grammar, start), Brackets::default());
    if brackets.sides.is_empty() {
        return Ok(none);
    }
    let mut cfg = lower::lower(grammar, Some(start), Purpose::OneTree, &none, max_cells)?;
    if !analysis::cyclic(&cfg).is_clear() {
        return Ok(none);
    }
    let units = Units::new(&cfg, true, stored_rules(grammar));
    inline::inline_token_rules(&mut cfg, &units);
    let analysis = Analysis::new(&cfg);
    let is_useful =
        !analysis.has_hidden_left_recursion() && parser::has_conflicts(&cfg, &analysis)?;
    Ok(if is_useful { brackets } else { none })
}

/// The terminal of a token of the grammar.
pub fn terminal_of(token: TokenId) -> usize {
    if token == TokenId::EOF { 0 } else { token.0 - 1 + usize::from(N_RESERVED_TERMINALS) }
}

fn too_large(what: &str) -> Problem {
    Problem::new(format!("the grammar is too large: it needs {what}"))
}

fn productions(cfg: &Cfg, units: &Units) -> (Vec<Production>, Vec<u32>) {
    let (mut productions, mut templates) = (Vec::new(), Vec::new());
    for (index, production) in cfg.productions.iter().enumerate() {
        productions.push(Production {
            template: templates.len() as u32,
            dprec: production.ranking.dprec,
            merger: production.ranking.merger,
            is_stored: units.is_stored(index).into(),
        });
        templates.extend(production.steps.iter().map(|&step| match step {
            Step::Decision(decision) => decision,
            Step::Child(part) => TEMPLATE_CHILD | u32::from(cfg.representative(part)),
        }));
        templates.push(TEMPLATE_END);
    }
    (productions, templates)
}

/// Terminals are named by their own lines of `names`, and rules by the lines after those.
fn symbols(cfg: &Cfg, units: &Units, chains: &Chains, codes: &Codes) -> Vec<SymbolInfo> {
    let terminals =
        (0..cfg.n_terminals as u16).map(|name| SymbolInfo { chain_row: 0, name, item_code: 0 });
    let nonterminals = cfg.nonterminals.iter().enumerate().map(|(index, nonterminal)| SymbolInfo {
        chain_row: chains.rows[index],
        name: nonterminal.rule.map_or(SymbolInfo::HIDDEN, |rule| (cfg.n_terminals + rule.0) as u16),
        item_code: if units.flat_lists[index] {
            codes.first_production + nonterminal.productions[0] as u16
        } else {
            0
        },
    });
    terminals.chain(nonterminals).collect()
}

fn names(grammar: &Grammar, labels: &Labels) -> String {
    let mut names = String::from("EOF\n<long>\n<unmatched>\n");
    for token in &grammar.tokens[1..] {
        let fields = std::iter::once(&token.name).chain(&token.literal);
        names += &fields.map(|field| field.replace('\t', "\\t")).collect::<Vec<_>>().join("\t");
        names.push('\n');
    }
    let messages =
        grammar.hooks.iter().flat_map(|hooks| &hooks.errors).map(|(_, message)| &**message);
    let rules = grammar.rules.iter().map(|rule| &*rule.name);
    for name in rules.chain(["ERROR"]).chain(labels.names.iter().copied()).chain(messages) {
        names += name;
        names.push('\n');
    }
    names
}
