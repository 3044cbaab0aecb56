//! Looks things up in the tables.

use super::{
    Action, Bracket, COMPACT_ROW_WIDTH, KernelItem, LabelledRule, N_RESERVED_TERMINALS, Production,
    Shape, Symbol, Tables,
};

impl<'a> Tables<'a> {
    #[inline(always)]
    fn cell(&self, state: u32, column: Symbol, half: usize, values: &[u32]) -> u32 {
        let (state, column) = (state as usize, usize::from(column));
        if self.shape.row_width != COMPACT_ROW_WIDTH {
            return self.cells[state + column];
        }
        let (pattern, start) =
            (self.cells[state + half] as usize, self.cells[state + half + 1] as usize);
        values[start + usize::from(self.patterns[pattern + column])]
    }

    /// The id of the action in `state` before `terminal`.
    #[inline(always)]
    pub fn action_id(&self, state: u32, terminal: Symbol) -> u32 {
        self.cell(state, terminal, 0, &self.action_ids)
    }

    /// The same, with a shift that is not joined to a reduction.
    #[inline(always)]
    pub fn plain_action_id(&self, state: u32, terminal: Symbol) -> u32 {
        let id = self.action_id(state, terminal);
        let action = &self.actions[id as usize];
        if action.kind == Action::SHIFT_REDUCE { action.branches } else { id }
    }

    /// The state after `symbol` is pushed on `state`; zero beneath a lane's floor.
    #[inline(always)]
    pub fn goto(&self, state: u32, symbol: Symbol) -> u32 {
        self.cell(state, symbol, 2, &self.gotos)
    }

    /// The symbol on top of the stack in `state`.
    pub fn symbol_of_state(&self, state: u32) -> Symbol {
        self.cells[(state + self.shape.row_width) as usize - 1] as Symbol
    }

    /// Whether `symbol` need not be pushed on `state` after `item`, if not zero, was passed up.
    #[inline(always)]
    pub fn is_barred(&self, state: u32, item: Symbol, symbol: Symbol) -> bool {
        let find = || {
            self.restrictions.binary_search_by_key(&(state, item.into()), |it| (it.state, it.item))
        };
        let word = |index: usize| {
            self.barred[self.restrictions[index].barred as usize + usize::from(symbol) / 32]
        };
        item != 0 && find().is_ok_and(|index| word(index) >> (symbol % 32) & 1 != 0)
    }

    /// The items of which the text after `state` must finish one.
    pub fn kernel(&self, state: u32) -> &'a [KernelItem] {
        let [start, end] = self.kernel_bounds[(state / self.shape.row_width) as usize];
        &self.kernels.slice()[start as usize..end as usize]
    }

    /// The index of the guess that stands for `state`.
    #[inline(always)]
    pub fn guess_for(&self, state: u32) -> Option<usize> {
        usize::from(self.row_guesses[(state / self.shape.row_width) as usize]).checked_sub(1)
    }

    /// The ids of the actions that `fork` stands for.
    pub fn branches(&self, fork: &Action) -> impl Iterator<Item = u32> + use<'a> {
        self.forks.slice()[fork.branches as usize..].iter().copied().take_while(|&id| id != 0)
    }

    /// What a terminal is to the matching of brackets.
    #[inline(always)]
    pub fn bracket(&self, terminal: Symbol) -> Bracket {
        self.brackets.get(usize::from(terminal)).copied().unwrap_or_default()
    }

    /// The floors of the classes that an action opens, if it is the shift of an opening bracket.
    #[inline(always)]
    pub fn classes(&self, action: &Action) -> impl Iterator<Item = u32> + use<'a> {
        let start = if action.kind == Action::SHIFT { action.branches as usize } else { 0 };
        self.class_lists.slice()[start..].iter().copied().take_while(|&floor| floor != 0)
    }

    /// The shift of an opening bracket in a state that has one, whether or not other actions stand beside it.
    #[inline(always)]
    pub fn opening(&self, state: u32, terminal: Symbol) -> &'a Action {
        let (id, actions) = (self.action_id(state, terminal), self.actions.slice());
        let shift = self.choices(id).find(|&id| actions[id as usize].kind == Action::SHIFT);
        &actions[shift.unwrap_or(id) as usize]
    }

    /// The one branch of a fork that is only there because that shift opens several classes.
    #[inline(always)]
    pub fn sole_opening(&self, fork: &Action) -> Option<u32> {
        let &[id, 0] = self.forks[fork.branches as usize..].first_chunk()? else { return None };
        self.actions[id as usize].opens_group().then_some(id)
    }

    /// The automaton of the rule that `symbol` is shown as, if that has labels.
    #[inline(always)]
    pub fn labelled_rule(&self, symbol: Symbol) -> Option<LabelledRule> {
        let rule = u32::from(self.symbols[usize::from(symbol)].name)
            .checked_sub(self.shape.n_terminals)?;
        self.labelled_rules.get(rule as usize).copied().filter(|rule| rule.n_nodes > 0)
    }

    /// Whether `symbol` is a terminal.
    #[inline(always)]
    pub fn is_terminal(&self, symbol: Symbol) -> bool {
        u32::from(symbol) < self.shape.n_terminals
    }

    /// The terminals that a token of some text can be.
    pub fn text_terminals(&self) -> impl Iterator<Item = Symbol> + use<> {
        let Shape { n_terminals, error_terminal, .. } = self.shape;
        (N_RESERVED_TERMINALS..n_terminals as Symbol)
            .filter(move |&it| u32::from(it) != error_terminal)
    }

    /// The nonterminal that the production with this code makes.
    #[inline(always)]
    pub fn symbol_of_code(&self, code: u16) -> Symbol {
        self.codes[usize::from(code)].symbol
    }

    /// The codes of all productions.
    pub fn production_codes(&self) -> core::ops::Range<u16> {
        self.shape.first_production_code as u16..self.shape.first_plain_code as u16
    }

    /// The symbols that the production with this code expects of its children.
    #[inline(always)]
    pub fn right_side(&self, code: u16) -> &'a [Symbol] {
        let info = self.codes[usize::from(code)];
        &self.right_sides.slice()[info.right_side as usize..][..usize::from(info.len)]
    }

    /// The code of a token that recovery has put in.
    pub fn missing_code(&self, terminal: Symbol) -> u16 {
        (self.shape.first_production_code - self.shape.n_terminals) as u16 + terminal
    }

    /// The plain code of a nonterminal.
    pub fn plain_code(&self, symbol: Symbol) -> u16 {
        (self.shape.first_plain_code + u32::from(symbol) - self.shape.n_terminals) as u16
    }

    /// The nonterminal of the nodes that hold skipped tokens.
    #[inline(always)]
    pub fn error_symbol(&self) -> Symbol {
        self.shape.n_symbols as Symbol - 1
    }

    /// The ids of the actions that an action stands for: its branches, or else itself.
    pub fn choices(&self, id: u32) -> impl Iterator<Item = u32> + use<'a> {
        let fork = Some(&self.actions[id as usize]).filter(|action| action.kind == Action::FORK);
        fork.map(|it| self.branches(it)).into_iter().flatten().chain(fork.is_none().then_some(id))
    }

    /// The production with this code.
    #[inline(always)]
    pub fn production(&self, code: u16) -> &Production {
        &self.productions[usize::from(code) - self.shape.first_production_code as usize]
    }

    /// The visible symbols on the one chain of unstored unit productions from `expected` down to
    /// `stored`, both included. A terminal there is shown as zero.
    #[inline(always)]
    pub fn chain(&self, expected: Symbol, stored: Symbol) -> &'a [Symbol] {
        let (start, chains) = (self.chain_start(expected, stored), self.chains.slice());
        &chains[start + 2..][..usize::from(chains[start + 1])]
    }

    /// The code of the first production on that chain, if the two symbols differ.
    pub fn first_unit(&self, expected: Symbol, stored: Symbol) -> u16 {
        self.shape.first_production_code as u16 + self.chains[self.chain_start(expected, stored)]
    }

    #[inline(always)]
    fn chain_start(&self, expected: Symbol, stored: Symbol) -> usize {
        self.chain_starts[self.symbols[expected as usize].chain_row as usize + stored as usize]
            as usize
    }
}
