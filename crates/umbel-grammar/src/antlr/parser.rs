//! Recursive descent over the whole syntax of ANTLR 4.13.

use super::syntax::{
    Alternative, Declarations, Element, ElementKind, File, FileKind, Rule, Setting, is_token_name,
};
use crate::scanner::{Result, Scanner};
use crate::{Quantifier, Source, Span};
use std::sync::Arc;

/// Later passes recurse on a rule's nesting, so it is bounded here.
const MAX_NESTING: usize = 100;

pub(super) fn parse(source: Arc<Source>) -> Result<File> {
    let declarations = Declarations::default();
    Parser { input: Scanner::new(source, "_"), declarations, in_lexer_rule: false, nesting: 0 }
        .file()
}

struct Parser {
    input: Scanner,
    declarations: Declarations,
    in_lexer_rule: bool,
    nesting: usize,
}

impl Parser {
    fn file(mut self) -> Result<File> {
        let kind = if self.input.eat_keyword("lexer") {
            FileKind::Lexer
        } else if self.input.eat_keyword("parser") {
            FileKind::Parser
        } else {
            FileKind::Combined
        };
        if !self.input.eat_keyword("grammar") {
            return Err(self.input.unexpected("`grammar`"));
        }
        let name = self.input.word("the grammar's name")?;
        self.input.expect(";")?;

        let (mut imports, mut rules) = (Vec::new(), Vec::new());
        while !self.input.rest().is_empty() {
            if self.input.eat_section("options") {
                let options = self.options()?;
                self.declarations.options.extend(options);
            } else if self.input.eat_section("tokens") {
                let names = self.name_list()?;
                self.declarations.tokens.extend(names);
            } else if self.input.eat_section("channels") {
                let names = self.name_list()?;
                self.declarations.channels.extend(names);
            } else if self.input.eat_keyword("import") {
                imports.extend(self.separated(",", Self::import)?);
                self.input.expect(";")?;
            } else if self.input.eat_keyword("mode") {
                self.declarations.modes.push(self.input.word("a mode's name")?);
                self.input.expect(";")?;
            } else if self.input.at("@") {
                self.named_action()?;
            } else {
                rules.push(self.rule(kind)?);
            }
        }
        Ok(File { kind, name, imports, declarations: self.declarations, rules })
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.input.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn import(&mut self) -> Result<Span> {
        let name = self.input.word("a grammar's name")?;
        if self.input.eat("=") { self.input.word("a grammar's name") } else { Ok(name) }
    }

    /// The rest of `options { … }`.
    fn options(&mut self) -> Result<Vec<Setting>> {
        let mut options = Vec::new();
        while !self.input.eat("}") {
            options.push(self.setting()?);
            self.input.expect(";")?;
        }
        Ok(options)
    }

    fn setting(&mut self) -> Result<Setting> {
        let name = self.dotted_name("an option's name")?;
        let value = if !self.input.eat("=") {
            None
        } else if self.input.at("'") {
            Some(self.input.quoted('\'', "literal")?)
        } else if self.input.at("{") {
            Some(self.input.code('{', '}')?)
        } else {
            Some(self.dotted_name("an option's value")?)
        };
        Ok(Setting { name, value })
    }

    fn dotted_name(&mut self, expected: &str) -> Result<Span> {
        let start = self.input.position();
        self.separated(".", |parser| parser.input.word(expected))?;
        Ok(self.input.span_from(start))
    }

    /// The rest of `tokens { … }` or `channels { … }`.
    fn name_list(&mut self) -> Result<Vec<Span>> {
        let mut names = Vec::new();
        while !self.input.eat("}") {
            names.push(self.input.word("a name or `}`")?);
            if !self.input.at("}") {
                self.input.expect(",")?;
            }
        }
        Ok(names)
    }

    fn named_action(&mut self) -> Result<()> {
        let start = self.input.position();
        self.input.expect("@")?;
        self.separated("::", |parser| parser.input.word("an action's name"))?;
        self.code_block(start)
    }

    /// Takes `{ … }` and records it under the heading that began at `start`.
    fn code_block(&mut self, start: usize) -> Result<()> {
        let heading = self.input.span_from(start);
        let code = self.input.code('{', '}')?;
        if !is_blank_code(&code) {
            self.declarations.code_blocks.push(heading);
        }
        Ok(())
    }

    fn rule(&mut self, file_kind: FileKind) -> Result<Rule> {
        while ["public", "private", "protected"].iter().any(|word| self.input.eat_keyword(word)) {}
        let is_fragment = self.input.eat_keyword("fragment");
        let name = self.input.word("a rule")?;
        self.in_lexer_rule = is_token_name(name.text());
        match (file_kind, self.in_lexer_rule) {
            (FileKind::Lexer, false) => {
                return Err(name.problem("a parser rule in a lexer grammar"));
            }
            (_, false) if is_fragment => {
                return Err(name.problem("only a lexer rule can be a fragment"));
            }
            _ => {}
        }
        let options = self.rule_heading()?;
        self.input.expect(":")?;
        let alternatives = self.separated("|", Self::alternative)?;
        self.input.expect(";")?;
        loop {
            let start = self.input.position();
            if self.input.eat_keyword("catch") {
                self.input.code('[', ']')?;
            } else if !self.input.eat_keyword("finally") {
                return Ok(Rule {
                    name,
                    is_fragment,
                    mode: self.declarations.modes.last().cloned(),
                    options,
                    alternatives,
                });
            }
            self.code_block(start)?;
        }
    }

    /// Everything between a rule's name and its colon. Only the options affect the tree.
    fn rule_heading(&mut self) -> Result<Vec<Setting>> {
        let mut options = Vec::new();
        loop {
            let input = &mut self.input;
            if input.at("[") || input.eat_keyword("returns") || input.eat_keyword("locals") {
                input.code('[', ']')?;
            } else if input.eat_keyword("throws") {
                self.separated(",", |parser| parser.dotted_name("an exception's name"))?;
            } else if input.eat_section("options") {
                options.extend(self.options()?);
            } else if input.at("@") {
                self.named_action()?;
            } else {
                return Ok(options);
            }
        }
    }

    fn alternative(&mut self) -> Result<Alternative> {
        let options = self.element_options()?;
        let mut elements = Vec::new();
        while !["|", ";", ")", "#", "->"].iter().any(|end| self.input.at(end)) {
            elements.extend(self.element()?);
        }
        let (mut commands, mut label) = (Vec::new(), None);
        if self.input.at("->") && (self.nesting > 0 || !self.in_lexer_rule) {
            return Err(self
                .input
                .problem("a command must end an outer alternative of a lexer rule"));
        } else if self.input.eat("->") {
            commands = self.separated(",", Self::command)?;
        } else if self.input.eat("#") {
            label = Some(self.input.word("a label")?);
        }
        Ok(Alternative { options, elements, commands, label })
    }

    fn command(&mut self) -> Result<Setting> {
        let name = self.input.word("a lexer command")?;
        let mut value = None;
        if self.input.eat("(") {
            value = Some(self.input.word("a name or a number")?);
            self.input.expect(")")?;
        }
        Ok(Setting { name, value })
    }

    fn element_options(&mut self) -> Result<Vec<Setting>> {
        if !self.input.eat("<") {
            return Ok(Vec::new());
        }
        let options = self.separated(",", Self::setting)?;
        self.input.expect(">")?;
        Ok(options)
    }

    /// One element with its label and suffix; `None` for an action that holds no code.
    fn element(&mut self) -> Result<Option<Element>> {
        if self.input.at("{") {
            let span = self.input.code('{', '}')?;
            let is_predicate = self.input.eat("?");
            self.element_options()?;
            let kind = if is_predicate { ElementKind::Predicate } else { ElementKind::Action };
            return Ok((is_predicate || !is_blank_code(&span)).then_some(Element {
                span,
                kind,
                label: None,
            }));
        }
        let (mut ahead, mut label) = (self.input.clone(), None);
        if !ahead.peek_word().is_empty() {
            let name = ahead.word("a name")?;
            let collects = ahead.eat("+=");
            if collects || ahead.eat("=") {
                (self.input, label) = (ahead, Some((name, collects)));
            } else if ahead.at(":") {
                return Err(name.problem("expected `;` to end the rule before this one"));
            }
        }
        let start = self.input.position();
        let mut body = self.atom()?;
        label.inspect(|label| body.set_label(label));
        let suffixes =
            [("?", Quantifier::Optional), ("*", Quantifier::Star), ("+", Quantifier::Plus)];
        let Some((_, quantifier)) = suffixes.into_iter().find(|(text, _)| self.input.eat(text))
        else {
            return Ok(Some(body));
        };
        let is_greedy = !self.input.eat("?");
        let kind = ElementKind::Repeat { body: Box::new(body), quantifier, is_greedy };
        Ok(Some(Element { span: self.input.span_from(start), kind, label: None }))
    }

    fn atom(&mut self) -> Result<Element> {
        let start = self.input.position();
        let kind = if self.input.eat("(") {
            ElementKind::Block(self.nested(Self::block)?)
        } else if self.input.eat("~") {
            ElementKind::Not(Box::new(self.nested(Self::atom)?))
        } else if self.input.at("'") {
            let first = self.input.quoted('\'', "literal")?;
            if !self.input.eat("..") {
                ElementKind::Literal
            } else if self.input.at("'") {
                ElementKind::Range(first, self.input.quoted('\'', "literal")?)
            } else {
                return Err(self.input.unexpected("a literal"));
            }
        } else if self.input.at("[") {
            self.input.quoted(']', "character set")?;
            ElementKind::CharSet
        } else if self.input.eat(".") {
            ElementKind::Wildcard
        } else {
            self.input.word(if self.nesting > 0 {
                "an element or `)`"
            } else {
                "an element or `;`"
            })?;
            ElementKind::Name
        };
        let span = self.input.span_from(start);
        let is_rule_call = matches!(kind, ElementKind::Name) && !is_token_name(span.text());
        if is_rule_call && !self.in_lexer_rule && self.input.at("[") {
            self.input.code('[', ']')?;
        }
        self.element_options()?;
        Ok(Element { span, kind, label: None })
    }

    fn nested<T>(&mut self, parse: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.input.problem(format!("nested more than {MAX_NESTING} deep")));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// The rest of `( … )`.
    fn block(&mut self) -> Result<Vec<Alternative>> {
        if self.input.eat_section("options") {
            self.options()?;
        }
        while self.input.at("@") {
            self.named_action()?;
        }
        self.input.eat(":");
        let alternatives = self.separated("|", Self::alternative)?;
        self.input.expect(")")?;
        Ok(alternatives)
    }
}

fn is_blank_code(braces: &Span) -> bool {
    let mut inside = Scanner::at_offset(braces.source.clone(), braces.range.start + 1);
    inside.eat("}")
}
