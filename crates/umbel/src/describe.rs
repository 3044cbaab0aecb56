//! A grammar's symbols, productions and actions, in its own words.

use crate::Grammar;
use umbel_engine::tables::{Action, Symbol, SymbolInfo};

impl Grammar {
    pub(crate) fn describe(&self, action: &Action) -> String {
        match action.kind {
            Action::SHIFT => "shift".into(),
            _ => format!("reduce {}", self.production(action.node.code())),
        }
    }

    /// The production with this code, as `lhs: rhs`. Hidden helpers are numbered, and a set of
    /// tokens is shown by its first.
    pub(crate) fn production(&self, code: u16) -> String {
        let (tables, info) = (self.tables(), self.tables().codes[usize::from(code)]);
        let spell = |&symbol: &Symbol| match tables.symbols[usize::from(symbol)].name {
            SymbolInfo::HIDDEN if u32::from(symbol) == tables.shape.root_symbol => "$accept".into(),
            SymbolInfo::HIDDEN => format!("<{}>", u32::from(symbol) - tables.shape.n_terminals),
            _ if tables.is_terminal(symbol) => self.spelling(symbol).to_owned(),
            _ => self.name(symbol).to_owned(),
        };
        let rhs: Vec<_> = tables.right_sides[info.right_side as usize..][..info.len.into()]
            .iter()
            .map(spell)
            .collect();
        format!(
            "{}: {}",
            spell(&info.symbol),
            if rhs.is_empty() { "%empty".into() } else { rhs.join(" ") }
        )
    }

    /// Terminals as messages list them. One that is shown as another need not stand beside it.
    pub(crate) fn spellings(&self, terminals: &[Symbol]) -> Vec<String> {
        let is_listed = |&&terminal: &&Symbol| {
            let shown = self.tables().symbols[usize::from(terminal)].name;
            shown == terminal || !terminals.contains(&shown)
        };
        let mut seen = std::collections::HashSet::new();
        let spellings = terminals.iter().filter(is_listed).map(|&it| self.spelling(it));
        spellings.filter(|&it| seen.insert(it)).map(String::from).collect()
    }

    /// The message for an error at this token, where hooks know better than the usual one.
    pub(crate) fn hooked_message(&self, terminal: Symbol, expected: &[String]) -> Option<String> {
        let tables = self.tables();
        let (shown, spelling) =
            (tables.symbols[usize::from(terminal)].name, self.spelling(terminal));
        if let Some(message) = self.error_of(terminal) {
            Some(message.into())
        } else if tables.indentation.iter().any(|it| it.terminals.contains(&shown)) {
            Some(format!("{}found {spelling}", crate::SyntaxError::wanted(expected)))
        } else if tables.shape.classifies != 0 && expected.iter().any(|it| it == spelling) {
            let others: Vec<_> = expected.iter().filter(|&it| it != spelling).cloned().collect();
            Some(format!(
                "{}found {spelling}, which a predicate rules out here",
                crate::SyntaxError::wanted(&others)
            ))
        } else {
            None
        }
    }

    /// The name of a rule, or of one that a hidden helper is part of.
    fn owner(&self, mut symbol: Symbol) -> Option<&str> {
        let (tables, mut seen) = (self.tables(), Vec::new());
        while tables.symbols[usize::from(symbol)].name == SymbolInfo::HIDDEN {
            seen.push(symbol);
            let uses_it = |&code: &u16| {
                tables.right_side(code).contains(&symbol)
                    && !seen.contains(&tables.symbol_of_code(code))
            };
            symbol = tables.symbol_of_code(tables.production_codes().find(uses_it)?);
        }
        Some(self.name(symbol))
    }

    /// The rules that the branches of a fork belong to.
    pub(crate) fn rules_of_fork(&self, fork: &Action) -> Vec<String> {
        let tables = self.tables();
        let codes =
            tables.branches(fork).map(|id| &tables.actions[id as usize]).filter_map(|action| {
                match action.kind {
                    Action::REDUCE => Some(action.node.code()),
                    _ => tables.kernel(action.target).first().map(|item| item.code),
                }
            });
        let mut rules: Vec<_> = codes
            .filter_map(|code| self.owner(tables.symbol_of_code(code)))
            .map(String::from)
            .collect();
        rules.sort();
        rules.dedup();
        rules
    }
}
