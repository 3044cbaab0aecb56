//! The native part of the Python package. It holds no parsing logic, and `_umbel.pyi` documents it.

mod batch;
mod callbacks;
mod column;
mod context;
mod engine;
mod errors;
mod known;
mod mlir;
mod node;
mod parser;
mod rows;
mod source;
mod table;
mod tree;
mod walker;

#[pyo3::pymodule]
mod _umbel {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        context::Context,
        engine::note_fork,
        mlir::{Type, type_of, types},
        node::{Match, Node, Token},
        parser::Parser,
        table::Table,
        tree::Tree,
        walker::Plan,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(arguments: Vec<std::ffi::OsString>) -> u8 {
        umbel_cli::run(arguments)
    }
}
