//! Reads the query of a call, and prints its matches.

use crate::args::QueryFormat;
use crate::run::Stop;
use serde_json::Value;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use umbel::{Encoding, Error, Escape, Grammar, Matches, Position, Query};

#[derive(PartialEq, Eq)]
pub struct QuerySource {
    path: PathBuf,
    text: String,
}

impl QuerySource {
    /// Every pattern but `_` has a bracket or a quote, so anything else can only name a file.
    pub fn read(argument: &str) -> Result<Self, Stop> {
        let is_text = argument.contains(['(', '[', '"', '\''])
            || argument.split([' ', '@']).next() == Some("_");
        if is_text && !Path::new(argument).is_file() {
            return Ok(Self { path: "<query>".into(), text: argument.into() });
        }
        let bytes = std::fs::read(argument).map_err(|error| {
            Stop::Usage(format!(
                "`{argument}` is no pattern, such as `(rule) @name`, and cannot be read: {error}"
            ))
        })?;
        Ok(Self { path: argument.into(), text: Encoding::UTF_8.decode(&bytes).into() })
    }

    pub fn compile(&self, grammar: &Grammar, format: QueryFormat) -> Result<Query, Stop> {
        let query = Query::new(grammar, &self.text).map_err(|error| match error {
            Error::Query(diagnostic) => Error::Query(diagnostic.with_path(&self.path).into()),
            other => other,
        })?;
        if format == QueryFormat::Text && query.capture_names().is_empty() {
            return Err(Stop::Usage(
                "the query captures nothing: put `@name` after a pattern, or use --format count"
                    .into(),
            ));
        }
        Ok(query)
    }
}

pub fn write_matches(
    matches: &Matches,
    path: &Path,
    format: QueryFormat,
    escape: Escape,
    out: &mut impl Write,
) -> io::Result<()> {
    if format == QueryFormat::Text {
        for capture in matches.captures() {
            let Position { line, column } = capture.position();
            escape.write(out, path.as_os_str().as_encoded_bytes())?;
            write!(out, ":{line}:{column}\t{}\t", capture.name())?;
            escape.write(out, capture.bytes())?;
            out.write_all(b"\n")?;
        }
    }
    let path = Value::from(path.to_string_lossy());
    for found in matches.iter().filter(|_| format == QueryFormat::Jsonl) {
        let (pattern, Position { line, column }) = (found.pattern(), found.position());
        write!(
            out,
            r#"{{"path":{path},"pattern":{pattern},"line":{line},"column":{column},"captures":["#
        )?;
        for (index, capture) in found.captures().enumerate() {
            let (span, Position { line, column }) = (capture.span(), capture.position());
            let [name, kind, text] =
                [capture.name(), capture.kind(), &capture.text()].map(Value::from);
            let (comma, start, end) = (if index > 0 { "," } else { "" }, span.start, span.end);
            write!(out, r#"{comma}{{"name":{name},"kind":{kind},"start":{start},"end":{end},"#)?;
            write!(out, r#""line":{line},"column":{column},"text":{text}}}"#)?;
        }
        out.write_all(b"]}\n")?;
    }
    Ok(())
}
