//! Bison's rules: reading them, and resolving their names.

use super::Reader;
use super::symbols::is_literal;
use crate::scanner::Result;
use crate::{Alternative, Grammar, Problem, Ranking, Rule, RuleAtom, RuleId, Span, TokenKind};
use std::collections::HashMap;

/// The longest right side, which an action of the tables can still pop.
const MAX_LEN: usize = 127;

/// A symbol's name, and where it stands. They differ for an action in the middle of a rule.
type Name = (String, Span);

#[derive(Clone)]
pub(super) struct Production {
    lhs: Name,
    rhs: Vec<Name>,
    precedence: Option<Span>,
    ranking: Ranking,
}

fn name_of(span: Span) -> Name {
    (span.text().into(), span)
}

impl Reader {
    pub(super) fn rule(&mut self) -> Result<()> {
        let lhs = self.input.word("a rule")?;
        self.reference_name()?;
        self.input.expect(":")?;
        self.start.get_or_insert(lhs.clone());
        loop {
            self.production(name_of(lhs.clone()))?;
            while self.input.eat(";") {}
            if !self.input.eat("|") {
                return Ok(());
            }
        }
    }

    /// Passes over `[name]`, which only actions use.
    fn reference_name(&mut self) -> Result<()> {
        if self.input.at("[") { self.input.code('[', ']').map(drop) } else { Ok(()) }
    }

    /// The semicolon after a rule is optional, so the next rule shows only by its colon.
    fn is_at_rule(&self) -> bool {
        let mut ahead = self.input.clone();
        ahead.word("").is_ok() && (!ahead.at("[") || ahead.code('[', ']').is_ok()) && ahead.at(":")
    }

    fn production(&mut self, lhs: Name) -> Result<()> {
        let mut production =
            Production { lhs, rhs: Vec::new(), precedence: None, ranking: Ranking::default() };
        let mut action = None;
        while !self.is_at_rule() {
            if self.annotation(&mut production)? {
                continue;
            } else if self.input.at("%?") && !self.ignores_code {
                return Err(self
                    .input
                    .problem("a semantic predicate is target code, which Umbel cannot run"));
            }
            // To the tables, a predicate is an action.
            self.input.eat("%?");
            let is_action = self.tag()? || self.input.at("{");
            let next = if is_action { Some(self.input.code('{', '}')?) } else { self.symbol()? };
            let Some(next) = next else { break };
            self.reference_name()?;
            // An action with anything after it is an empty rule of its own, numbered before this one.
            if let Some(action) = action.take() {
                self.n_actions += 1;
                let lhs = (format!("$@{}", self.n_actions), action);
                production.rhs.push(lhs.clone());
                self.productions.push(Production {
                    lhs,
                    rhs: Vec::new(),
                    precedence: None,
                    ranking: Ranking::default(),
                });
            }
            if is_action { action = Some(next) } else { production.rhs.push(name_of(next)) }
        }
        if production.rhs.len() > MAX_LEN {
            return Err(production
                .lhs
                .1
                .problem(format!("an alternative has more than {MAX_LEN} symbols")));
        }
        self.productions.push(production);
        Ok(())
    }

    /// Reads a `%` annotation of a production, if one comes next.
    fn annotation(&mut self, production: &mut Production) -> Result<bool> {
        if self.input.eat("%prec") {
            production.precedence =
                Some(self.symbol()?.ok_or_else(|| self.input.unexpected("a token"))?);
        } else if self.input.eat("%dprec") {
            production.ranking.dprec = self.number()?;
        } else if self.input.eat("%merge") {
            let name = self.input.code('<', '>')?.text().to_owned();
            let next = self.mergers.len() as u16 + 1;
            production.ranking.merger = *self.mergers.entry(name).or_insert(next);
        } else if self.input.eat("%expect-rr") || self.input.eat("%expect") {
            self.number()?;
        } else {
            return Ok(self.input.eat("%empty"));
        }
        Ok(true)
    }

    pub(super) fn resolve(&mut self) -> std::result::Result<Grammar, Vec<Problem>> {
        let (mut rules, mut ids, mut problems) = (Vec::new(), HashMap::new(), Vec::new());
        for Production { lhs: (name, span), .. } in &self.productions {
            if self.symbols.find(name).is_some() {
                problems
                    .push(span.problem(format!("`{name}` is a token, so it cannot have a rule")));
            }
            ids.entry(name.clone()).or_insert_with(|| {
                rules.push(Rule {
                    name: name.clone(),
                    span: span.clone(),
                    alternatives: Vec::new(),
                });
                RuleId(rules.len() - 1)
            });
        }
        for (production, order) in std::mem::take(&mut self.productions).into_iter().zip(0..) {
            let (mut elements, mut last_token) = (Vec::new(), None);
            for (name, span) in &production.rhs {
                let undefined = || span.problem(format!("`{name}` is neither a token nor a rule"));
                let token = if is_literal(span) {
                    self.symbols.token(span)
                } else {
                    self.symbols.find(name).ok_or_else(undefined)
                };
                match (ids.get(name), token) {
                    (Some(&rule), _) => elements.push(RuleAtom::Rule(rule).into()),
                    (None, Ok(token)) => {
                        elements.push(RuleAtom::Tokens(vec![*last_token.insert(token)]).into())
                    }
                    (None, Err(problem)) => problems.push(problem),
                }
            }
            let named = production
                .precedence
                .and_then(|span| self.symbols.token(&span).map_err(|it| problems.push(it)).ok());
            let token = named.or(last_token.filter(|_| self.has_default_precedence));
            let level =
                token.and_then(|token| self.symbols.tokens[token.0].precedence).map(|it| it.level);
            let ranking = Ranking { order, level, ..production.ranking };
            rules[ids[&production.lhs.0].0].alternatives.push(Alternative {
                elements,
                label: None,
                is_right_associative: false,
                ranking,
            });
        }

        let start = self.start.as_ref().and_then(|name| {
            ids.get(name.text())
                .copied()
                .ok_or_else(|| problems.push(name.problem("the start symbol has no rule")))
                .ok()
        });
        let tokens = self.symbols.tokens.iter().map(|token| TokenKind {
            name: token.name.clone(),
            literal: token.literal.as_ref().map(|(span, _)| span.text().to_owned()),
            precedence: token.precedence,
        });
        let bison = Some(std::mem::take(&mut self.settings));
        let grammar = Grammar {
            tokens: tokens.collect(),
            lexer_rules: Vec::new(),
            modes: vec![None],
            rules,
            start,
            bison,
            hooks: None,
            numbered_tokens: Vec::new(),
            channels: Vec::new(),
            code: Default::default(),
            sources: Vec::new(),
        };
        if problems.is_empty() { Ok(grammar) } else { Err(problems) }
    }
}
