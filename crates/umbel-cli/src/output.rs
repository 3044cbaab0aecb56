//! What is printed for one file.

use crate::args::{CheckFormat, QueryFormat, TreeFormat};
use crate::query::{QuerySource, write_matches};
use serde_json::Value;
use std::io::{self, Write};
use std::path::PathBuf;
use umbel::{
    Count, Diagnostic, Error, Escape, Forest, Fork, Matches, Parser, SyntaxError, Tokens, Tree,
};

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
    /// The conflicts that the input meets.
    Profile,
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
                | Self::Profile
        )
    }
}

pub enum Content<'a> {
    Nothing,
    Tree(Tree<'a>),
    Tokens(Tokens<'a>),
    Count(Count),
    Forks(Vec<Fork>),
    Matches(Matches<'a>),
    /// Lines that are printed unless an earlier file has had them.
    Distinct(Vec<String>),
    Forest(Box<Forest<'a>>),
}

/// Why a file has no clean result.
pub enum Failure {
    /// The errors to show, and the number of the rest.
    Syntax(Vec<SyntaxError>, usize),
    Library(Error),
    /// The file never reached the library.
    Unusable(String),
}

impl Failure {
    pub fn of_errors<'e>(
        errors: impl Iterator<Item = &'e SyntaxError> + Clone,
        most: usize,
    ) -> Self {
        // That the rest is not parsed is said whatever the cap.
        let shown =
            errors.clone().enumerate().filter(|(rank, it)| *rank < most || it.ends_recovery);
        let shown: Vec<_> = shown.map(|(_, it)| it.clone()).collect();
        let n_hidden = errors.count() - shown.len();
        Self::Syntax(shown, n_hidden)
    }

    pub fn of(error: Error, most: usize) -> Self {
        let Error::Syntax(mut first) = error else { return Self::Library(error) };
        let later = std::mem::take(&mut first.later);
        Self::of_errors([&*first].into_iter().chain(&later), most)
    }
}

pub struct FileResult<'a> {
    pub path: PathBuf,
    pub content: Content<'a>,
    pub failure: Option<Failure>,
    pub warning: Option<Diagnostic>,
}

impl FileResult<'_> {
    pub fn write(
        &self,
        parser: &Parser,
        task: Task,
        escape: Escape,
        out: &mut impl Write,
    ) -> io::Result<()> {
        match (task, &self.content) {
            _ if task.has_rows() => self.write_row(task, out),
            (_, Content::Tokens(tokens)) => tokens.write_lines(out, escape),
            (Task::Query(format, _), Content::Matches(matches)) => {
                write_matches(matches, &self.path, format, escape, out)
            }
            (_, Content::Count(count)) => writeln!(out, "{count}"),
            (Task::Count, _) if matches!(self.failure, Some(Failure::Syntax(..))) => {
                writeln!(out, "0")
            }
            (Task::Parse(TreeFormat::Html), Content::Tree(tree)) => {
                parser.write_html(&self.path.to_string_lossy(), tree, out)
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
        let path = Value::from(self.path.to_string_lossy());
        write!(out, "{{\"path\":{path},\"ok\":{},\"errors\":[", self.failure.is_none())?;
        let errors = match &self.failure {
            Some(Failure::Syntax(errors, _)) => errors
                .iter()
                .map(|it| (Some(it.position), it.diagnostic.message().to_owned()))
                .collect(),
            Some(Failure::Library(error)) => vec![(None, error.to_string())],
            Some(Failure::Unusable(reason)) => vec![(None, reason.clone())],
            None => Vec::new(),
        };
        for (index, (position, message)) in errors.into_iter().enumerate() {
            let [line, column] =
                [position.map(|it| it.line), position.map(|it| it.column)].map(Value::from);
            let (comma, message) = (if index > 0 { "," } else { "" }, Value::from(message));
            write!(out, r#"{comma}{{"line":{line},"column":{column},"message":{message}}}"#)?;
        }
        out.write_all(b"]")?;
        if let Some(Failure::Syntax(_, n_hidden @ 1..)) = self.failure {
            write!(out, r#","more_errors":{n_hidden}"#)?;
        }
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
