//! Reads a hooks file, and resolves its names in a grammar.

use super::meanings::{Action, Condition, IndentationEntry};
use super::{
    Ascii, Code, Delimiter, Hooks, MAX_HOOK_TEXT, MAX_SPLIT, Meanings, Retyping, TokenRole,
    WordRole, key_of,
};
use crate::scanner::Result;
use crate::{Effect, Grammar, RuleId, Source, Span, TokenId};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;
use toml::Spanned;

pub(super) type Text = Spanned<String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    extra: Vec<Text>,
    stored: Vec<Text>,
    errors: BTreeMap<Text, String>,
    split: BTreeMap<Text, Vec<Text>>,
    retype: Vec<RetypeEntry>,
    delimited: Vec<DelimitedEntry>,
    rename: BTreeMap<Text, Vec<Text>>,
    conditionals: ConditionalsEntry,
    predicates: BTreeMap<String, Spanned<Condition>>,
    actions: BTreeMap<String, Action>,
    indentation: Option<IndentationEntry>,
    imports: Option<ImportsEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ImportsEntry {
    keyword: Text,
    paths: Vec<Text>,
    alias: Option<Text>,
    list: Option<[Text; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RetypeEntry {
    token: Text,
    to: Text,
    after_any_of: Option<Text>,
    after_none_of: Option<Text>,
    followed_by: Option<Text>,
    past: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DelimitedEntry {
    token: Text,
    delimiter_after: Text,
    closed_by: Text,
    suffix_starts: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConditionalsEntry {
    token: Option<Text>,
    open: Vec<Text>,
    next: Vec<Text>,
    close: Vec<Text>,
    negating: Vec<Text>,
    filler: Vec<Text>,
    never: Vec<Text>,
    opening_brackets: Vec<Text>,
    closing_brackets: Vec<Text>,
    before_items: Vec<Text>,
    ending_items: Vec<Text>,
    continuing_items: Vec<Text>,
}

macro_rules! bundled {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../hooks/", $name, ".toml")))),*] };
}

/// Each by what the names of its base classes start with.
const BUNDLED: &[(&str, &str)] =
    bundled!("Go" "Java" "JavaScript" "PlSql" "PostgreSQL" "Python3" "Rust" "TypeScript");

pub(crate) struct HooksFile {
    source: Arc<Source>,
    file: File,
}

impl HooksFile {
    pub fn parse(source: Source) -> Result<Self> {
        let source = Arc::new(source);
        let file: File = toml::from_str(&source.text).map_err(|error| {
            let range =
                error.span().filter(|it| source.text.get(it.clone()).is_some()).unwrap_or(0..0);
            Span { source: source.clone(), range }.problem(error.message())
        })?;
        let mut seen = std::collections::HashSet::new();
        let keys = file
            .predicates
            .keys()
            .map(|it| (it, true))
            .chain(file.actions.keys().map(|it| (it, false)));
        if let Some((key, _)) =
            keys.into_iter().find(|(key, table)| !seen.insert((key_of(key).0, *table)))
        {
            return Err(crate::Problem::new(format!(
                "{} has two entries for `{key}`",
                source.path.display()
            )));
        }
        Ok(Self { source, file })
    }

    pub fn beside(grammar: &Source) -> Result<Option<Self>> {
        let path = grammar.path.with_extension("hooks.toml");
        path.exists().then(|| Self::parse(Source::read(&path, encoding_rs::UTF_8)?)).transpose()
    }

    pub fn for_base_class(class: &str) -> Result<Option<Self>> {
        let stem = class.strip_suffix("LexerBase").or(class.strip_suffix("ParserBase"));
        let found = BUNDLED.iter().find(|it| Some(it.0) == stem);
        found
            .map(|(name, text)| {
                Self::parse(Source::new(format!("<bundled>/{name}.hooks.toml"), *text))
            })
            .transpose()
    }

    /// One that gives meaning to nothing.
    pub fn empty() -> Self {
        Self { source: Source::new("", "").into(), file: File::default() }
    }

    pub fn meanings<'m>(&'m self, find_token: &'m dyn Fn(&str) -> Option<TokenId>) -> Meanings<'m> {
        let File { predicates, actions, indentation, .. } = &self.file;
        Meanings {
            source: self.source.clone(),
            predicates,
            actions,
            indentation: indentation.as_ref(),
            find_token,
            code: Code::default(),
            guards: Vec::new(),
        }
    }

    /// Gives `grammar` all but what stands for its code.
    pub fn apply(self, grammar: &mut Grammar) -> Result<()> {
        let Self { source, file } = self;
        let resolver = Resolver { grammar, source: &source };
        let hooks = resolver.hooks(&file)?;
        let delimited = resolver.tokens(file.delimited.iter().map(|entry| &entry.token))?;
        for alternative in grammar.lexer_rules.iter_mut().flat_map(|rule| &mut rule.alternatives) {
            let index = delimited.iter().position(|&token| token == alternative.token);
            alternative.effects.splice(..0, index.map(|index| Effect::Delimit(index as u16)));
        }
        grammar.hooks = Some(hooks);
        grammar.sources.push(source);
        Ok(())
    }
}

struct Resolver<'a> {
    grammar: &'a Grammar,
    source: &'a Arc<Source>,
}

impl Resolver<'_> {
    fn require<T>(&self, text: &Text, value: Option<T>, message: &str) -> Result<T> {
        value.ok_or_else(|| {
            Span { source: self.source.clone(), range: text.span() }.problem(message)
        })
    }

    fn token(&self, name: &Text) -> Result<TokenId> {
        let is_named = |token: &crate::TokenKind| {
            token.name == *name.get_ref() || token.literal.as_ref() == Some(name.get_ref())
        };
        let index = self.grammar.tokens.iter().position(is_named).filter(|&index| index > 0);
        self.require(
            name,
            index.map(TokenId),
            "the grammar has no such token; a literal keeps its quotes, as in \"'{'\"",
        )
    }

    /// Hooks never see a token that is skipped or hidden.
    fn require_shown(&self, name: &Text) -> Result<()> {
        let token = self.token(name)?;
        let rules = self.grammar.lexer_rules.iter().filter(|rule| !rule.is_fragment);
        let mut own =
            rules.flat_map(|rule| &rule.alternatives).filter(|it| it.token == token).peekable();
        let is_shown = own.peek().is_none() || own.any(|it| !it.is_hidden);
        self.require(
            name,
            is_shown.then_some(()),
            "hooks cannot see this token: remove its `skip` or `channel`",
        )
    }

    fn tokens<'t>(&self, names: impl IntoIterator<Item = &'t Text>) -> Result<Vec<TokenId>> {
        names.into_iter().map(|name| self.token(name)).collect()
    }

    fn ascii(&self, text: &Option<Text>) -> Result<Option<Ascii>> {
        let Some(text) = text else { return Ok(None) };
        let bits = text
            .get_ref()
            .bytes()
            .try_fold(0, |bits, byte| Some(bits | Ascii::checked_shl(1, byte.into())?));
        self.require(text, bits, "only ASCII characters can stand here").map(Some)
    }

    fn short(&self, text: &Text) -> Result<String> {
        let short = Some(text.get_ref().clone()).filter(|it| it.len() <= MAX_HOOK_TEXT);
        self.require(text, short, &format!("this is longer than {MAX_HOOK_TEXT} bytes"))
    }

    fn hooks(&self, file: &File) -> Result<Hooks> {
        let mut hooks = Hooks { extra: self.tokens(&file.extra)?, ..Hooks::default() };
        file.extra
            .iter()
            .chain(file.errors.keys())
            .chain(&file.conditionals.token)
            .try_for_each(|name| self.require_shown(name))?;
        for name in &file.stored {
            let index = self.grammar.rules.iter().position(|rule| rule.name == *name.get_ref());
            hooks.stored.push(self.require(
                name,
                index.map(RuleId),
                "the grammar has no such rule",
            )?);
        }
        for (name, message) in &file.errors {
            hooks.errors.push((self.token(name)?, message.replace(char::is_control, " ")));
        }
        for (name, parts) in &file.split {
            let fitting = Some(parts).filter(|parts| (2..=MAX_SPLIT).contains(&parts.len()));
            let parts =
                self.require(name, fitting, &format!("a token is split into 2 to {MAX_SPLIT}"))?;
            hooks.splits.push((self.token(name)?, self.tokens(parts)?));
        }
        for entry in &file.retype {
            let allowed =
                [self.ascii(&entry.after_any_of)?, self.ascii(&entry.after_none_of)?.map(|it| !it)];
            hooks.retypings.push(Retyping {
                token: self.token(&entry.token)?,
                to: self.token(&entry.to)?,
                after: allowed.into_iter().flatten().reduce(|left, right| left & right),
                followed_by: entry
                    .followed_by
                    .as_ref()
                    .map_or(Ok(String::new()), |it| self.short(it))?,
                past: self.ascii(&entry.past)?.unwrap_or(0),
            });
        }
        for entry in &file.delimited {
            hooks.delimiters.push(self.delimiter(entry)?);
        }
        for (name, others) in &file.rename {
            let shown = self.token(name)?;
            hooks.renamings.extend(self.tokens(others)?.into_iter().map(|token| (token, shown)));
        }
        if let Some(ImportsEntry { keyword, paths, alias, list }) = &file.imports {
            let brackets = list.iter().flatten().zip([TokenRole::ImportList, TokenRole::ImportEnd]);
            let names = paths
                .iter()
                .map(|it| (it, TokenRole::ImportPath))
                .chain(alias.iter().map(|it| (it, TokenRole::ImportAlias)));
            for (name, role) in names.chain(brackets).chain([(keyword, TokenRole::Import)]) {
                hooks.token_roles.push((self.token(name)?, role));
            }
        }
        self.add_roles(&file.conditionals, &mut hooks)?;
        Ok(hooks)
    }

    fn delimiter(&self, entry: &DelimitedEntry) -> Result<Delimiter> {
        let at_most_one = |text: &str| (text.len() <= 1).then(|| text.bytes().next());
        let after = at_most_one(entry.delimiter_after.get_ref()).flatten();
        let sides = entry.closed_by.get_ref().split_once('…');
        let closing =
            sides.and_then(|(before, after)| Some([at_most_one(before)?, at_most_one(after)?]));
        Ok(Delimiter {
            after: self.require(&entry.delimiter_after, after, "expected one ASCII character")?,
            closing: self.require(
                &entry.closed_by,
                closing,
                "expected `…` (U+2026), with at most one ASCII character on each side",
            )?,
            suffix_starts: self.ascii(&entry.suffix_starts)?.unwrap_or(0),
        })
    }

    fn add_roles(&self, entry: &ConditionalsEntry, hooks: &mut Hooks) -> Result<()> {
        let tokens = [
            (entry.token.as_slice(), TokenRole::Directive),
            (&entry.opening_brackets, TokenRole::Opening),
            (&entry.closing_brackets, TokenRole::Closing),
            (&entry.before_items, TokenRole::BeforeItem),
            (&entry.ending_items, TokenRole::EndingItem),
            (&entry.continuing_items, TokenRole::ContinuingItem),
        ];
        for (names, role) in tokens {
            hooks.token_roles.extend(self.tokens(names)?.into_iter().map(|token| (token, role)));
        }
        if let Some(open) = entry.open.first() {
            let is_whole = entry.token.is_some() && !entry.close.is_empty();
            self.require(
                open,
                is_whole.then_some(()),
                "conditionals need `token` and `close` too",
            )?;
        }
        let words = [
            (&entry.open, WordRole::Open),
            (&entry.next, WordRole::Next),
            (&entry.close, WordRole::Close),
            (&entry.negating, WordRole::Negating),
            (&entry.filler, WordRole::Filler),
            (&entry.never, WordRole::Never),
        ];
        for (words, role) in words {
            words.iter().try_for_each(|word| {
                let is_word =
                    word.get_ref().chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
                self.require(word, is_word.then_some(()), "expected only letters, digits and `_`")?;
                self.short(word).map(|word| hooks.word_roles.push((word, role)))
            })?;
        }
        Ok(())
    }
}
