//! Lays a grammar's hooks out for the engine.

use crate::codes::Codes;
use crate::terminal_of;
use umbel_engine::tables::{
    AsciiSet, Delimiter, DirectiveWord, HookText, Indentation, Retyping, Test, TokenHooks, deed,
};
use umbel_grammar::{Code, Deed, Hooks, Question, TokenId, TokenRole, Way, WordRole};

/// All empty for a grammar with no hooks.
#[derive(Default)]
pub(crate) struct HookTables {
    pub tokens: Vec<TokenHooks>,
    pub retypings: Vec<Retyping>,
    pub delimiters: Vec<Delimiter>,
    pub words: Vec<DirectiveWord>,
    pub tests: Vec<Test>,
    pub indentation: Vec<Indentation>,
}

fn set_of(bits: u128) -> AsciiSet {
    AsciiSet(bytemuck::cast(bits))
}

fn text_of(text: &str) -> HookText {
    let mut bytes = [0; umbel_grammar::MAX_HOOK_TEXT];
    bytes[..text.len()].copy_from_slice(text.as_bytes());
    HookText { bytes, len: text.len() as u8 }
}

pub(crate) fn way_of(way: Way) -> u32 {
    match way {
        Way::Test(index) => index as u32,
        Way::Holds(value) => Test::ANSWER | u32::from(value),
        Way::Token(token) => Test::ANSWER | terminal_of(token) as u32,
    }
}

pub(crate) fn bit_of(deed: Deed) -> u16 {
    match deed {
        Deed::Open => deed::OPEN,
        Deed::Mark => deed::MARK,
        Deed::Unmark => deed::UNMARK,
        Deed::Close => deed::CLOSE,
        Deed::Enter => deed::ENTER,
        Deed::Leave => deed::LEAVE,
        Deed::Raise => deed::RAISE,
        Deed::Save => deed::SAVE,
        Deed::Indent => deed::INDENT,
    }
}

fn test_of((question, ways): &(Question, [Way; 2])) -> Test {
    let (question, token, argument, text) = match question {
        Question::Kind(token, kind) => (Test::KIND, *token, terminal_of(*kind), ""),
        Question::Text(token, text) => (Test::TEXT, *token, 0, &**text),
        Question::Imported(token) => (Test::IMPORTED, *token, 0, ""),
        Question::LineBreak(token) => (Test::LINE_BREAK, *token, 0, ""),
        Question::StartsLine(token) => (Test::STARTS_LINE, *token, 0, ""),
        Question::Callback(index) => (Test::CALLBACK, 1, *index, ""),
        Question::Ahead(text) => (Test::AHEAD, 0, 0, &**text),
        Question::AtStart => (Test::AT_START, 0, 0, ""),
        Question::Flag => (Test::FLAG, 0, 0, ""),
        Question::AtMark => (Test::AT_MARK, 0, 0, ""),
        Question::Saved => (Test::SAVED, 0, 0, ""),
    };
    Test {
        question,
        token: token.into(),
        argument: argument as u16,
        ways: ways.map(way_of),
        text: text_of(text),
    }
}

impl HookTables {
    /// The messages of errors are the lines of the tables' names from `first_message` on.
    pub fn new(
        hooks: &Hooks,
        code: &Code,
        later_deeds: &[(TokenId, Deed)],
        codes: &Codes,
        n_terminals: usize,
        first_message: usize,
    ) -> Self {
        let plain = |terminal| TokenHooks { tag: codes.tag(terminal), ..TokenHooks::default() };
        let (mut tokens, mut retypings): (Vec<_>, _) =
            ((0..n_terminals as u16).map(plain).collect(), Vec::new());
        hooks.extra.iter().for_each(|&token| tokens[terminal_of(token)].flags |= TokenHooks::EXTRA);
        for ((token, _), line) in hooks.errors.iter().zip(first_message as u32..) {
            let own = &mut tokens[terminal_of(*token)];
            (own.flags, own.message) = (own.flags | TokenHooks::ERROR, line);
        }
        for (token, parts) in &hooks.splits {
            let own = &mut tokens[terminal_of(*token)];
            own.flags |= TokenHooks::SPLIT;
            own.parts = [0; umbel_grammar::MAX_SPLIT];
            own.parts
                .iter_mut()
                .zip(parts)
                .for_each(|(own, &part)| *own = terminal_of(part) as u16);
        }
        let mut sorted: Vec<_> = hooks.retypings.iter().collect();
        sorted.sort_by_key(|it| it.token);
        for group in sorted.chunk_by(|left, right| left.token == right.token) {
            let own = &mut tokens[terminal_of(group[0].token)];
            own.flags |= TokenHooks::RETYPED;
            own.retypings = [retypings.len(), retypings.len() + group.len()].map(|it| it as u16);
            retypings.extend(group.iter().map(|it| Retyping {
                to: terminal_of(it.to) as u16,
                looks_back: it.after.is_some().into(),
                after: set_of(it.after.unwrap_or(0)),
                past: set_of(it.past),
                followed_by: text_of(&it.followed_by),
            }));
        }
        for &(token, role) in &hooks.token_roles {
            tokens[terminal_of(token)].flags |= match role {
                TokenRole::Directive => TokenHooks::DIRECTIVE,
                TokenRole::Opening => TokenHooks::OPENING,
                TokenRole::Closing => TokenHooks::CLOSING,
                TokenRole::BeforeItem => TokenHooks::BEFORE_ITEM,
                TokenRole::EndingItem => TokenHooks::ENDING_ITEM,
                TokenRole::ContinuingItem => TokenHooks::CONTINUING_ITEM,
                TokenRole::Import => TokenHooks::IMPORT,
                TokenRole::ImportPath => TokenHooks::IMPORT_PATH,
                TokenRole::ImportAlias => TokenHooks::IMPORT_ALIAS,
                TokenRole::ImportList => TokenHooks::IMPORT_LIST,
                TokenRole::ImportEnd => TokenHooks::IMPORT_END,
            };
        }
        for &(token, deed) in later_deeds {
            tokens[terminal_of(token)].flags |= match deed {
                Deed::Open => TokenHooks::COUNTS_UP,
                Deed::Close => TokenHooks::COUNTS_DOWN,
                _ => TokenHooks::BREAKS_LINE,
            };
        }
        for &(token, way) in &code.classified {
            let own = &mut tokens[terminal_of(token)];
            (own.flags, own.first_test) = (own.flags | TokenHooks::CLASSIFIED, way_of(way));
        }
        for &(variant, token) in &code.variants {
            tokens[terminal_of(variant)] =
                TokenHooks { tag: tokens[terminal_of(variant)].tag, ..tokens[terminal_of(token)] };
        }
        let indentation = code.indentation.map(|(tokens, comment)| Indentation {
            terminals: tokens.map(|it| terminal_of(it) as u16),
            comment: comment.into(),
        });
        let words = hooks.word_roles.iter().map(|(word, role)| DirectiveWord {
            text: text_of(word),
            flags: match role {
                WordRole::Open => DirectiveWord::OPEN,
                WordRole::Next => DirectiveWord::NEXT,
                WordRole::Close => DirectiveWord::CLOSE,
                WordRole::Negating => DirectiveWord::NEGATING,
                WordRole::Filler => DirectiveWord::FILLER,
                WordRole::Never => DirectiveWord::NEVER,
            },
        });
        let delimiters = hooks.delimiters.iter().map(|it| Delimiter {
            suffix_starts: set_of(it.suffix_starts),
            after: it.after.into(),
            closing: it.closing.map(|byte| byte.map_or(0, u16::from)),
        });
        Self {
            tokens,
            retypings,
            delimiters: delimiters.collect(),
            words: words.collect(),
            tests: code.tests.iter().map(test_of).collect(),
            indentation: Vec::from_iter(indentation),
        }
    }
}
