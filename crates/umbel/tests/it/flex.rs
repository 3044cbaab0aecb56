//! Flex files as the lexers of Bison grammars.

use crate::{plain, shown_tokens};
use umbel::{Error, Grammar};

const GRAMMAR: &str = "%define api.token.prefix {T_} %token A B C %% s : %empty | s t ; t : A | B | C | '+' | '(' s ')' ;";

pub fn load(lexer: &str) -> Result<Grammar, Error> {
    crate::load(&[("p.y", GRAMMAR), ("l.l", lexer)])
}

/// Each token as `kind=text`, with `!` for a character that no rule takes.
fn lex(lexer: &str, text: &str) -> String {
    let [unix, windows] = [lexer.to_owned(), lexer.replace('\n', "\r\n")].map(|lexer| {
        let tokens = plain(&load(&lexer).unwrap()).lex(text, false).unwrap();
        let error = tokens.first_error().map(|_| "!".to_owned());
        shown_tokens(&tokens, error)
    });
    assert_eq!(unix, windows);
    unix
}

/// Nested comments, strings with code inside, anchors and trailing context.
pub const CONTEXTS: &str = r#"
%option stack
%x COMMENT TEXT
%%
^#.*            ;
<INITIAL,COMMENT>"/*"   yy_push_state(COMMENT);
<COMMENT>{
  "*/"          yy_pop_state();
  .|\n
  <<EOF>>       { yyerror("unclosed"); }
}
\"              { yy_push_state(TEXT); return '('; }
<TEXT>\"        { yy_pop_state(); return ')'; }
<TEXT>"{"       yy_push_state(INITIAL);
"}"             yy_pop_state();
<TEXT>[^"{]+    return T_C;
[a-z]+/"+"      return T_B;
[a-z#]+         return T_A;
"+"             return *yytext;
[ \n]+
"#;

#[test]
fn start_conditions_anchors_and_trailing_context() {
    assert_eq!(lex(CONTEXTS, "#x\na #b /* /* c */ */ d+e"), "A=a A=#b B=d '+'=+ A=e");
    assert_eq!(lex(CONTEXTS, r#""a {b "c"}""#), r#"'('=" C=a  A=b '('=" C=c ')'=" ')'=""#);
    assert_eq!(lex(CONTEXTS, "a /* b"), "A=a YYUNDEF=");
    assert_eq!(lex(CONTEXTS, "a }"), "A=a !");
    assert!(plain(&load(CONTEXTS).unwrap()).check("a /* b").is_err());
}

#[test]
fn patterns_have_flexs_syntax() {
    let lexer = "D [[:digit:]]\nW [a-z\\200-\\377]{-}[q]\n%%\n{D}{2,3}|\"x y\"\\x21 return A;\n{W}+$ return B;\n(?i:k)[]^-]? |\n{W} return C;\n[ \\n]\n";
    assert_eq!(lex(lexer, "12345 x y! aé aé\nK] q"), "A=123 A=45 A=x y! C=a C=é B=aé C=K] !");
    assert_eq!(
        lex("%option caseless\n%%\nab/c*d return A;\n[^a] return B;\n", "ABccD"),
        "A=AB B=c B=c B=D"
    );
}

#[test]
fn actions_are_read_through_macros_and_past_what_only_sets_values() {
    let lexer = r#"%{
#define TOKEN(name) do { note(); return T_##name; } while (0)
%}
%s AFTER
%%
  int local = 0;
a   { if (x) { yylval->n = '}'; } else loc.input++; TOKEN(A); }
b+  { yyless(1); BEGIN AFTER; return yy::parser::make_B(yytext, loc); }
<AFTER>c  { yyless(0); BEGIN(INITIAL); }
c   return (yy::parser::token::T_C); /* return A; */
.   return yytext[0];
%%
int main() { return '"#;
    assert_eq!(lex(lexer, "abbc+?"), "A=a B=b B=b C=c '+'=+ YYUNDEF=?");
}

#[test]
fn an_action_whose_effect_cannot_be_read_off_is_refused_by_line() {
    let lexer = "%%\na { if (x) return A; }\nb yymore();\nc return lookup(yytext);\nd yyless(n);\ne return D;\nf+/g+ ;\n";
    let refusals = |lexer: &str| {
        load(lexer)
            .unwrap_err()
            .to_string()
            .lines()
            .map(|line| line.rsplit("l.l:").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        refusals(lexer),
        ["7:1: trailing context needs a fixed length on one side of the `/`"]
    );
    assert_eq!(
        refusals(lexer.strip_suffix("f+/g+ ;\n").unwrap()),
        [
            "2:1: this action's `return` is under a condition, which only its C code decides",
            "3:1: this action's `yymore` changes the token stream in a way that only its C code decides",
            "4:1: this action computes the token that it returns",
            "5:1: this action gives `yyless` a length that is not constant",
            "6:1: this action returns `D`, which is no token of the grammar",
        ]
    );
}

#[test]
fn conditions_that_hand_text_back_and_forth_end_in_an_error() {
    assert_eq!(
        lex("%x B\n%%\na { yyless(0); BEGIN(B); }\n<B>a { yyless(0); BEGIN(0); }\n", "a"),
        "!"
    );
}

#[test]
fn a_damaged_file_never_panics() {
    let lexer = CONTEXTS
        .replace("%option", "D ([a-c]{1,2}|\\x41)\n%{\n#define M(a) return a\n%}\n%option")
        + "{D}$ M(A);\n";
    let loads = |mut rng| {
        load(&String::from_utf8_lossy(&umbel_testkit::damage(&mut rng, lexer.as_bytes()))).ok()
    };
    let n_valid = crate::seeds(800)
        .filter_map(loads)
        .filter(|grammar| plain(grammar).check("a \"b{c}\"").is_ok())
        .count();
    assert!(n_valid > 0);
}

#[test]
fn anchors_hold_through_definitions_and_text_that_is_given_back() {
    let lexer = "X ^a\nY b$\n%%\n{X} return A;\n{Y} return B;\n(?# any)[ab] return C;\n\\n\n";
    assert_eq!(lex(lexer, "aabb\na"), "A=a C=a C=b B=b A=a");
    let lexer = "%%\na\\nb { yyless(2); return A; }\nc\\n { yyless(1); return 43; }\n^[b\\n] return B;\nb return C;\n";
    assert_eq!(lex(lexer, "a\nbc\n"), "A=a\n C=b '+'=c B=\n");
}

#[test]
fn the_end_of_the_input_may_begin_another_condition() {
    let lexer = "%x S T\n%%\na BEGIN(S);\nb BEGIN(T);\n<S>\n{\n<<EOF>> BEGIN(T);\nc BEGIN(0);\n}\n<T><<EOF>> return B;\n";
    assert_eq!(lex(lexer, "a"), "B=");
    assert_eq!(lex("%x S\n%%\na BEGIN(S);\n<S><<EOF>> BEGIN(0);\n", "a"), "");
}

#[test]
fn code_that_could_change_the_tokens_unseen_is_never_ignored() {
    assert!(plain(&load("%%\na throw error(\"bad\");\n").unwrap()).check("a").is_err());
    let lexers = [
        "%%\na { if (yyleng == 1) break; return A; }\n",
        "%{\n#define U A\n#if 0\n#define U B\n#endif\n%}\n%%\na return U;\n",
        "%option posix-compat\n%%\nab{2} return A;\n",
        "%x S\n%{\n#define YY_USER_INIT BEGIN(S);\n%}\n%%\na return A;\n",
        "%x S\n%%\n  BEGIN(S);\na return A;\n",
    ];
    lexers.iter().for_each(|lexer| assert!(load(lexer).is_err(), "{lexer}"));
    assert_eq!(lex("%%\na { for (;;) { if (x) break; } return A; }\n", "a"), "A=a");
}
