//! What is printed for one file.

use crate::args::{CheckFormat, QueryFormat, TreeFormat};
use crate::query::{QuerySource, write_matches};
use std::io::{self, Write};
use std::path::PathBuf;
use umbel::{Count, Diagnostic, Error, Escape, Forest, Matches, Tokens, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task<'t> {
    Query(QueryFormat, &'t QuerySource),
    Parse(TreeFormat),
    Check(CheckFormat),
    Lex {
        all: bool,
    },
    Count,
    /// Up to this many trees of the forest.
    List(TreeFormat, usize),
    /// The whole forest.
    Draw,
    Trace,
    /// MLIR types.
    Types,
}

impl Task<'_> {
    /// Whether errors are part of the results.
    pub fn has_rows(self) -> bool {
        matches!(self, Self::Parse(TreeFormat::Jsonl) | Self::Check(CheckFormat::Jsonl))
    }

    /// Whether nothing is printed for a file without errors.
    pub fn is_quiet(self) -> bool {
        matches!(
            self,
            Self::Parse(TreeFormat::Summary)
                | Self::Check(CheckFormat::Text)
                | Self::Query(QueryFormat::Count, _)
        )
    }
}

pub enum Content {
    Nothing,
    Tree(Tree<'static>),
    Tokens(Tokens<'static>),
    Count(Count),
    Matches(Matches<'static>),
    /// Lines that are printed unless an earlier file has had them.
    Distinct(Vec<String>),
    Forest(Box<Forest<'static>>),
}

/// Why a file has no clean result.
pub enum Failure {
    Library(Error),
    /// The file never reached the library.
    Unusable(String),
}

pub struct FileResult {
    pub path: PathBuf,
    pub content: Content,
    pub failure: Option<Failure>,
    pub warning: Option<Diagnostic>,
}

impl FileResult {
    pub fn write(&self, task: Task, escape: Escape, out: &mut impl Write) -> io::Result<()> {
        match (task, &self.content) {
            _ if task.has_rows() => self.write_row(task, out),
            (_, Content::Tokens(tokens)) => tokens.write_lines(out, escape),
            (Task::Query(format, _), Content::Matches(matches)) => {
                write_matches(matches, &self.path, format, escape, out)
            }
            (_, Content::Count(count)) => writeln!(out, "{count}"),
            (Task::Count, _)
                if matches!(self.failure, Some(Failure::Library(Error::Syntax(_)))) =>
            {
                writeln!(out, "0")
            }
            (Task::Parse(format), Content::Tree(tree)) => write_tree(tree, format, escape, out),
            (Task::List(format, most), Content::Forest(forest)) => forest
                .trees()
                .take(most)
                .try_for_each(|tree| write_tree(&tree, format, escape, out)),
            (_, Content::Forest(forest)) => forest.write_dot(out),
            _ => Ok(()),
        }
    }

    fn write_row(&self, task: Task, out: &mut impl Write) -> io::Result<()> {
        let path = serde_json::Value::from(self.path.to_string_lossy());
        write!(out, "{{\"path\":{path},\"ok\":{},\"errors\":[", self.failure.is_none())?;
        if let Some(failure) = &self.failure {
            let (position, message) = match failure {
                Failure::Library(Error::Syntax(error)) => {
                    (Some(error.position), error.diagnostic.message().to_owned())
                }
                Failure::Library(error) => (None, error.to_string()),
                Failure::Unusable(reason) => (None, reason.clone()),
            };
            let line = serde_json::Value::from(position.map(|position| position.line));
            let column = serde_json::Value::from(position.map(|position| position.column));
            write!(
                out,
                "{{\"line\":{line},\"column\":{column},\"message\":{}}}",
                serde_json::Value::from(message)
            )?;
        }
        out.write_all(b"]")?;
        if let Content::Tree(tree) = &self.content {
            out.write_all(b",\"tree\":")?;
            tree.root().write_json(out)?;
        } else if matches!(task, Task::Parse(_)) {
            out.write_all(b",\"tree\":null")?;
        }
        out.write_all(b"}\n")
    }
}

fn write_tree(
    tree: &Tree,
    format: TreeFormat,
    escape: Escape,
    out: &mut impl Write,
) -> io::Result<()> {
    match format {
        TreeFormat::Tree => return tree.root().write_outline(out, escape),
        TreeFormat::Lisp => tree.root().write_lisp(out, escape)?,
        TreeFormat::Json => tree.root().write_json(out)?,
        _ => return Ok(()),
    }
    out.write_all(b"\n")
}
