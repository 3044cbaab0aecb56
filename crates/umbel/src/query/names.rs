//! What the names in a query stand for.

use super::pattern::Symbols;
use crate::Grammar;
use umbel_engine::tables::{EOF, LONG_TOKEN_END, Symbol, SymbolInfo, UNMATCHED};

#[derive(Clone, Copy)]
pub(super) struct Names<'g>(pub &'g Grammar);

/// The text that a quoted literal of a grammar stands for.
fn unquoted(literal: &str) -> String {
    let (mut text, mut chars) = (String::new(), literal[1..literal.len() - 1].chars());
    while let Some(c) = chars.next() {
        text.extend(if c == '\\' { chars.next().map(unescaped) } else { Some(c) });
    }
    text
}

/// What `c` means after a backslash.
pub(super) fn unescaped(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        own => own,
    }
}

/// The message for a name that is none of `known`.
pub(super) fn unknown(
    what: &str,
    name: &str,
    known: impl Iterator<Item = impl AsRef<str>>,
) -> String {
    let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.min_by_key(|other| distance(other.as_ref()));
    let hint = nearest.map_or(String::new(), |it| format!("; the nearest is `{}`", it.as_ref()));
    format!("there is no {what} `{name}`{hint}")
}

impl Names<'_> {
    fn visible(self) -> impl Iterator<Item = Symbol> {
        (0..self.0.tables().shape.n_symbols as Symbol).filter(move |&it| self.is_visible(it))
    }

    fn is_visible(self, symbol: Symbol) -> bool {
        self.shown(symbol) != SymbolInfo::HIDDEN && symbol != LONG_TOKEN_END && symbol != UNMATCHED
    }

    fn shown(self, symbol: Symbol) -> u16 {
        self.0.tables().symbols[usize::from(symbol)].name
    }

    pub fn set(self, has: impl Fn(Symbol) -> bool) -> Symbols {
        Symbols::new(self.0.tables().shape.n_symbols as usize, |it| self.is_visible(it) && has(it))
    }

    fn literal(self, symbol: Symbol) -> Option<String> {
        let spelling = self.0.tables().is_terminal(symbol).then(|| self.0.spelling(symbol))?;
        (spelling.len() > 2 && spelling.starts_with(['\'', '"'])).then(|| unquoted(spelling))
    }

    /// Whether it is a token that is shown as one with a fixed text, or the end of the input.
    pub fn is_anonymous(self, symbol: Symbol) -> bool {
        symbol == EOF
            || (self.0.tables().is_terminal(symbol) && self.literal(self.shown(symbol)).is_some())
    }

    pub fn kind(self, name: &str) -> Result<Symbols, String> {
        if !self.visible().any(|it| self.0.name(it) == name) {
            if self.label(name, false).is_ok() {
                return Err(format!("`{name}` labels an alternative: write `(_/{name})`"));
            }
            let names = self.visible().map(|it| self.0.name(it));
            return Err(unknown("rule or token", name, names));
        }
        self.if_in_trees(self.set(|it| self.0.name(it) == name))
    }

    pub fn token(self, text: &str) -> Result<Symbols, String> {
        let is_it = |symbol| self.literal(symbol).is_some_and(|own| own == text);
        if !self.visible().any(is_it) {
            let message =
                unknown("literal token", text, self.visible().filter_map(|it| self.literal(it)));
            return Err(format!("{message}. To match any text, capture a node and use `#eq?`"));
        }
        self.if_in_trees(
            self.set(|it| is_it(it) || (self.0.tables().is_terminal(it) && is_it(self.shown(it)))),
        )
    }

    fn if_in_trees(self, symbols: Symbols) -> Result<Symbols, String> {
        let tables = self.0.tables();
        let states = || (0..tables.cells.len() as u32).step_by(tables.shape.row_width as usize);
        let is_in_trees = |it: Symbol| {
            !tables.is_terminal(it) || states().any(|state| tables.action_id(state, it) != 0)
        };
        let can_match = self.visible().any(|it| symbols.has(it) && is_in_trees(it));
        can_match.then_some(symbols).ok_or(
            "no tree has this token: it is skipped, unused, or split into smaller ones".into(),
        )
    }

    /// The label of a child, or else of an alternative.
    pub fn label(self, name: &str, is_of_child: bool) -> Result<u32, String> {
        let nodes = self
            .0
            .tables()
            .label_nodes
            .iter()
            .filter(|node| (node.kinds[0] < node.kinds[1]) == is_of_child);
        let labels = nodes.filter_map(|node| Some((node.label, self.0.label(node.label)?)));
        let (found, what) = (
            labels.clone().find(|&(_, own)| own == name),
            if is_of_child { "label" } else { "alternative" },
        );
        found.map(|(line, _)| line).ok_or_else(|| unknown(what, name, labels.map(|(_, own)| own)))
    }
}
