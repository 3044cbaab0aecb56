//! The `%` declarations. Those that only shape generated code are read and passed over.

use super::Reader;
use crate::scanner::Result;
use crate::{Associativity, Precedence, Span};

/// With `_` for `-`, which Bison also takes.
const CODE_DECLARATIONS: [&str; 31] = [
    "code",
    "debug",
    "defines",
    "destructor",
    "error_verbose",
    "file_prefix",
    "fixed_output_files",
    "header",
    "initial_action",
    "language",
    "lex_param",
    "locations",
    "name_prefix",
    "no_lines",
    "nterm",
    "output",
    "param",
    "parse_param",
    "printer",
    "pure_parser",
    "require",
    "skeleton",
    "token_table",
    "type",
    "union",
    "verbose",
    "yacc",
    "nondeterministic_parser",
    "raw",
    "thong",
    "ident",
];

impl Reader {
    pub(super) fn declaration(&mut self) -> Result<()> {
        let start = self.input.position();
        self.input.expect("%")?;
        let name = self.input.word("a declaration's name")?.text().replace('-', "_");
        let span = self.input.span_from(start);
        match name.as_str() {
            "token" | "term" => self.tokens(None)?,
            "left" => self.precedence_level(Some(Associativity::Left))?,
            "right" => self.precedence_level(Some(Associativity::Right))?,
            "nonassoc" | "binary" => self.precedence_level(Some(Associativity::Neither))?,
            "precedence" => self.precedence_level(None)?,
            "start" => self.start = self.start.take().or(self.arguments()?.into_iter().next()),
            "expect" => self.settings.expected[0] = Some((self.number()?, span)),
            "expect_rr" => self.settings.expected[1] = Some((self.number()?, span)),
            "glr_parser" => self.settings.is_glr = true,
            "default_prec" => self.has_default_precedence = true,
            "no_default_prec" => self.has_default_precedence = false,
            "define" => self.define()?,
            "skeleton" => {
                self.settings.is_glr |=
                    self.arguments()?.iter().any(|name| name.text().starts_with("\"glr"))
            }
            name if CODE_DECLARATIONS.contains(&name) => _ = self.arguments()?,
            _ => return Err(span.problem(format!("`{}` is not a Bison declaration", span.text()))),
        }
        Ok(())
    }

    fn define(&mut self) -> Result<()> {
        if let [name, value] = &self.arguments()?[..] {
            match (name.text(), value.text().trim_matches(['"', '{', '}', ' '])) {
                ("lr.type", "lalr") => self.settings.is_lr1 = false,
                ("lr.type", "ielr" | "canonical-lr") => self.settings.is_lr1 = true,
                ("lr.type", _) => return Err(value.problem("expected lalr, ielr or canonical-lr")),
                ("api.token.prefix", prefix) => self.symbols.prefix = prefix.into(),
                ("lr.keep-unreachable-state", value) => {
                    self.settings.keeps_unreachable_states = value == "true"
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn number(&mut self) -> Result<u32> {
        let word = self.input.word("a number")?;
        let (digits, radix) = word
            .text()
            .split_at_checked(2)
            .filter(|(prefix, _)| prefix.eq_ignore_ascii_case("0x"))
            .map_or((word.text(), 10), |(_, digits)| (digits, 16));
        u32::from_str_radix(digits, radix).map_err(|_| word.problem("expected a number"))
    }

    /// A name or a literal, if one comes next.
    pub(super) fn symbol(&mut self) -> Result<Option<Span>> {
        match self.input.rest().chars().next() {
            Some(quote @ ('\'' | '"')) => self.input.quoted(quote, "literal").map(Some),
            _ if self.input.peek_word().is_empty() => Ok(None),
            _ => self.input.word("a symbol").map(Some),
        }
    }

    /// Passes over a `<type>`, if one comes next.
    pub(super) fn tag(&mut self) -> Result<bool> {
        if !self.input.at("<") {
            return Ok(false);
        }
        self.input.code('<', '>').map(|_| true)
    }

    /// Everything up to the next declaration.
    fn arguments(&mut self) -> Result<Vec<Span>> {
        let mut arguments = Vec::new();
        loop {
            if self.input.at("{") {
                arguments.push(self.input.code('{', '}')?);
            } else if let Some(symbol) = self.symbol()? {
                arguments.push(symbol);
            } else if !self.tag()? && !self.input.eat("=") && !self.input.eat(",") {
                return Ok(arguments);
            }
        }
    }

    fn precedence_level(&mut self, associativity: Option<Associativity>) -> Result<()> {
        self.n_levels += 1;
        self.tokens(Some(Precedence { level: self.n_levels, associativity }))
    }

    fn tokens(&mut self, precedence: Option<Precedence>) -> Result<()> {
        loop {
            while self.tag()? || self.input.eat(",") {}
            let Some(name) = self.symbol()? else { return Ok(()) };
            let has_number = self.input.rest().starts_with(|c: char| c.is_ascii_digit());
            let is_eof = has_number && self.number()? == 0;
            // In a precedence declaration a string is a token of its own.
            let is_translated = precedence.is_none() && self.input.eat("_(");
            let has_alias = precedence.is_none() && self.input.at("\"");
            let alias = has_alias.then(|| self.input.quoted('"', "alias")).transpose()?;
            if is_translated {
                self.input.expect(")")?;
            }
            let id = self.symbols.declare(&name, is_eof, alias)?;
            let known = &mut self.symbols.tokens[id.0].precedence;
            if precedence.is_some() && std::mem::replace(known, precedence).is_some() {
                return Err(name.problem("this token has a precedence already"));
            }
        }
    }
}
