//! Reads off an action what it does to the token stream, or says why that cannot be done.

use super::Vocabulary;
use super::c_code::{Macros, arguments, group_len, words};
use crate::{Effect, TokenId};

/// The words that can change which tokens come. A statement with none of them only sets values.
const STREAM_WORDS: [&str; 19] = [
    "return",
    "goto",
    "BEGIN",
    "REJECT",
    "yyless",
    "yymore",
    "yyterminate",
    "unput",
    "yyunput",
    "input",
    "yyinput",
    "yy_push_state",
    "yy_pop_state",
    "yy_switch_to_buffer",
    "yypush_buffer_state",
    "yypop_buffer_state",
    "yyrestart",
    "yy_set_bol",
    "YY_FLUSH_BUFFER",
];

/// The words that start a statement which may not run, or may run again.
const CONDITIONS: [&str; 8] = ["if", "else", "for", "while", "do", "switch", "try", "catch"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returned {
    Nothing,
    Token(TokenId),
    /// `yytext[0]`
    FirstChar,
}

pub(super) struct Action {
    pub effects: Vec<Effect>,
    pub returned: Returned,
}

pub(super) fn read(
    code: &str,
    macros: &Macros,
    conditions: &[(String, bool)],
    vocabulary: &dyn Vocabulary,
    ignores_code: bool,
) -> Result<Action, String> {
    let is_error_call =
        |word: &str| word.ends_with("yyerror") || ["throw", "exit", "abort"].contains(&word);
    let words =
        macros.expand(&words(code), &|word| STREAM_WORDS.contains(&word) || is_error_call(word));
    let mut action = Action { effects: Vec::new(), returned: Returned::Nothing };
    let (mut rest, mut may_have_left) = (&words[..], false);
    while let Some(first) = rest.first() {
        // Braces and `do … while (0)` only group, so what is inside them always runs.
        if ["{", "}", "%", ";"].contains(&&**first) || (first == "do" && runs_once(rest)) {
            rest = &rest[1..];
            continue;
        }
        let (statement, after) = rest.split_at(statement_len(rest));
        let argument = || {
            if statement.get(1).is_some_and(|it| it == "(") {
                arguments(&statement[1..]).remove(0)
            } else {
                statement[1..].to_vec()
            }
        };
        let condition = || match argument().first().map(String::as_str) {
            Some("0") => Ok(0),
            name => (conditions.iter().position(|(known, _)| Some(&**known) == name))
                .ok_or("this action picks its start condition at run time"),
        };
        let is_member = |index: usize| index > 0 && [".", ">"].contains(&&*statement[index - 1]);
        let mut stream_words = statement
            .iter()
            .enumerate()
            .filter(|&(index, word)| STREAM_WORDS.contains(&&**word) && !is_member(index));
        let stream_word = stream_words.next().map(|(_, word)| word);
        let is_conditional = CONDITIONS.contains(&&**first);
        if let Some(word) =
            stream_word.filter(|_| (is_conditional || may_have_left) && !ignores_code)
        {
            return Err(format!(
                "this action's `{word}` is under a condition, which only its C code decides"
            ));
        }
        match first.as_str() {
            _ if is_conditional => may_have_left |= leaves_action(statement),
            "BEGIN" => action.effects.push(Effect::SetMode(condition()?)),
            "yy_push_state" => action.effects.push(Effect::PushMode(condition()?)),
            "yy_pop_state" => action.effects.push(Effect::PopMode),
            "yyless" => action.effects.extend([
                Effect::NoteLineStart,
                match &argument().iter().map(String::as_str).collect::<Vec<_>>()[..] {
                    [len] if let Ok(len) = len.parse::<u16>() => Effect::Keep(len),
                    ["yyleng", "-", len] if let Ok(len) = len.parse::<u16>() => {
                        Effect::GiveBack(len)
                    }
                    _ => {
                        return Err(
                            "this action gives `yyless` a length that is not constant".into()
                        );
                    }
                },
            ]),
            "yyterminate" => {
                return Ok(Action { returned: Returned::Token(TokenId::EOF), ..action });
            }
            "return" => {
                return Ok(Action { returned: returned(&statement[1..], vocabulary)?, ..action });
            }
            "break" | "continue" => break,
            // Text that the lexer itself calls an error must not pass in silence.
            word if is_error_call(word) => action.returned = Returned::Token(vocabulary.invalid()),
            _ if let Some(word) = stream_word => {
                return Err(format!(
                    "this action's `{word}` changes the token stream in a way that only its C code decides"
                ));
            }
            _ => {}
        }
        rest = after;
    }
    Ok(action)
}

/// Whether the statement has a `break` or a `continue` that is not one of its own loops.
fn leaves_action(mut rest: &[String]) -> bool {
    while let Some(word) = rest.first() {
        match word.as_str() {
            "break" | "continue" => return true,
            "for" | "while" | "do" | "switch" => rest = &rest[statement_len(rest)..],
            _ => rest = &rest[1..],
        }
    }
    false
}

/// Whether code that runs outside the actions has one of the words that change the token stream.
pub(super) fn has_stream_word(words: &[String]) -> bool {
    words.iter().any(|word| STREAM_WORDS.contains(&&**word))
}

fn runs_once(words: &[String]) -> bool {
    let after = &words[1 + group_len(&words[1..])..];
    after.iter().take(4).eq(["while", "(", "0", ")"])
}

/// A statement ends with its semicolon, or with the block that a keyword heads. An `else` is taken
/// as a statement of its own, which is as conditional as the `if`.
fn statement_len(words: &[String]) -> usize {
    let has_block = CONDITIONS.contains(&&*words[0]);
    let mut len = 0;
    while let Some(word) = words.get(len).filter(|&word| word != "}") {
        len += group_len(&words[len..]);
        if word == ";" || (has_block && word == "{") {
            break;
        }
    }
    len
}

fn returned(expression: &[String], vocabulary: &dyn Vocabulary) -> Result<Returned, String> {
    let is_noise = |word: &&str| ["(", ")", ";", "int", "unsigned", "char"].contains(word);
    let parts: Vec<&str> =
        expression.iter().map(String::as_str).filter(|word| !is_noise(word)).collect();
    // C++ qualifies a token's name, or calls `make_NAME`.
    let n_qualifying = 3 * parts.chunks(3).take_while(|chunk| chunk[1..] == [":", ":"]).count();
    let name = match parts[n_qualifying..] {
        ["yytext", "[", "0", "]"] | ["*", "yytext"] => return Ok(Returned::FirstChar),
        ["0" | "YY_NULL" | "EOF"] => return Ok(Returned::Token(TokenId::EOF)),
        [literal] if literal.len() > 2 && literal.starts_with('\'') => {
            let c = crate::escapes::unescape_c(&literal[1..literal.len() - 1])
                .and_then(|text| text.chars().next());
            return Ok(Returned::Token(
                vocabulary.of_char(c.ok_or("this action returns a bad character literal")?),
            ));
        }
        [number] if let Ok(code @ ..128) = number.parse::<u8>() => {
            return Ok(Returned::Token(vocabulary.of_char(code.into())));
        }
        [name] => name,
        [call, ..] if let Some(name) = call.strip_prefix("make_") => name,
        _ => return Err("this action computes the token that it returns".into()),
    };
    vocabulary
        .named(name)
        .map(Returned::Token)
        .ok_or_else(|| format!("this action returns `{name}`, which is no token of the grammar"))
}
