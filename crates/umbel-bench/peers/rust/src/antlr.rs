//! SysY on antlr-rust-runtime.

use antlr4_runtime::{CommonTokenStream, InputStream};

mod lexer {
    include!(concat!(env!("GENERATED"), "/sys_y_lexer.rs"));
}

mod parser {
    include!(concat!(env!("GENERATED"), "/sys_y_parser.rs"));
}

pub fn count_tokens(text: &str) -> usize {
    let mut tokens = CommonTokenStream::new(lexer::SysYLexer::new(InputStream::new(text)));
    tokens.fill();
    tokens.token_count() - 1
}

pub fn count_nodes(text: &str) -> usize {
    let parsed = parser::parse(text, lexer::SysYLexer::new, parser::SysYParser::comp_unit);
    parsed.expect("valid SysY").storage().node_count()
}
