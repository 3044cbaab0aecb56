//! Umbel runs the grammar you already have, with no code generation, on CPU cores or an NVIDIA GPU.
//!
//! Load a [`Grammar`], make a [`Parser`], and walk the [`Node`]s of its [`Tree`]s:
//!
//! ```
//! use umbel::{Grammar, Parser};
//!
//! let grammar = Grammar::from_source(
//!     "grammar Sum;
//!      sum  : term ('+' term)* EOF ;
//!      term : NUMBER ;
//!      NUMBER : [0-9]+ ;
//!      SPACE  : [ \\n]+ -> skip ;",
//! )?;
//! let tree = Parser::new(&grammar).parse("1 +\n22")?;
//! assert_eq!(tree.to_string(), "(sum (term 1) + (term 22) <EOF>)");
//!
//! let term = tree.root().children().nth(2).unwrap();
//! assert_eq!((term.kind(), &*term.text(), term.span()), ("term", "22", 4..6));
//! assert_eq!((term.position().line, term.position().column), (2, 1));
//! assert_eq!(term.parent(), Some(tree.root()));
//! # Ok::<(), umbel::Error>(())
//! ```
//!
//! [`Parser::parse_batch`] parses many texts at once, and [`Parser::parse_each`] streams any number
//! of files through bounded memory. [`Parser::count`] and [`Parser::forest`] give every parse of an
//! ambiguous input.

mod ambiguity;
mod cache;
mod callbacks;
mod columns;
mod descent;
mod describe;
pub mod device;
mod diagnostic;
mod error;
mod given;
mod gpu;
mod grammar;
mod html;
mod input;
mod language;
mod loader;
mod memory;
pub mod mlir;
mod options;
mod outline;
mod parser;
mod pipeline;
mod position;
mod query;
mod recovery;
mod report;
mod semantics;
mod stats;
mod threads;
mod tokens;
mod tree;

pub use ambiguity::{Count, Derivation, Forest, ForestNode, Fork, Trees};
pub use callbacks::Callbacks;
pub use diagnostic::Diagnostic;
pub use error::{Error, SyntaxError};
pub use given::TokenKind;
pub use grammar::{EntryCode, Grammar};
pub use html::HTML_HEAD;
pub use input::{Encoding, Input, MAX_INPUT_BYTES};
pub use language::Language;
pub use loader::Loader;
pub use num_bigint::BigUint;
pub use options::{Device, Options};
pub use outline::{NodeOutline, Outline, TokenOutline};
pub use parser::Parser;
pub use position::Position;
pub use query::{Capture, Match, Matches, Query};
pub use report::{Conflict, Example, Report};
pub use stats::Stats;
pub use tokens::{Token, TokenCursor, Tokens};
pub use tree::{Children, Escape, Extra, Node, Tree, Walk};

#[doc(hidden)]
pub mod unstable;
