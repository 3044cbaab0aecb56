//! The lexer and GLR parser that both processors run.
//!
//! The caller lays a [`Batch`] out in memory and runs its [`Stage`]s in order, each split into
//! any number of [`Share`]s. `docs/architecture.md` explains the stages and defines the terms.
//!
//! Invariants:
//! - The engine allocates nothing. A full arena is an [`Ending`] that the caller retries on.
//! - No result depends on a guess, a piece size, or how a stage was shared out.
//! - Nothing recurses.

#![no_std]
// An array's iterator keeps the array in a GPU's local memory, where plain indices leave it in registers.
#![allow(clippy::needless_range_loop)]
#![cfg_attr(target_arch = "nvptx64", feature(asm_experimental_arch))]

#[cfg(not(target_arch = "nvptx64"))]
extern crate alloc;

mod arena;
mod assemble;
mod batch;
mod chart;
mod entry;
mod glr;
mod hooks;
mod interleave;
mod lex;
mod pair;
mod parse;
mod piece;
mod ptx;
pub mod query;
mod share;
mod stage;
pub mod tables;
pub mod tree;
mod view;
mod warp;

pub use arena::ArenaWord;
pub use assemble::Task;
pub use batch::{Batch, Counters, Ending, Outcome, Part, Plan, Tally, Tie};
pub use chart::{Chart, PRIME_LIMIT};
pub use entry::Entry;
pub use glr::{Boundary, Level, Observer, Step, Stretch, explore_all};
pub use hooks::classify;
pub use lex::{BOM, N_PASSAGES, SKIM_GROUP_PIECES, Scanner, Spread, Thread, VERIFY_RADIX};
pub use pair::PAIR_FAN_IN;
pub use parse::items::{Agenda, Errand, QUEUE_SHARE, Reply};
pub use parse::{Frame, Memo, parse_given};
pub use piece::Piece;
pub use share::{Grain, Share};
pub use stage::Stage;
pub use tables::Tables;
pub use view::View;
pub use warp::{ROW_WORDS, WARP_THREADS};

// Entries are written by halves, and the host and the device share them as they are.
const _: () = assert!(cfg!(target_endian = "little"));

const ON_GPU: bool = cfg!(target_arch = "nvptx64");
