//! The library's errors as the exceptions of `umbel.errors`.

use crate::source::Offsets;
use pyo3::prelude::*;
use umbel::{Diagnostic, Error, SyntaxError};

fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("umbel.errors")?.getattr(name)
}

pub fn parse_error<'py>(
    py: Python<'py>,
    error: &SyntaxError,
    offsets: Option<&Offsets>,
) -> PyResult<Bound<'py, PyAny>> {
    let SyntaxError { span, position, expected, diagnostic, .. } = error;
    let (start, end) = offsets.map_or((span.start, span.end), |it| it.span(span.clone()));
    let place = (position.line, position.column);
    class(py, "ParseError")?.call1((
        diagnostic.message(),
        place.0,
        place.1,
        diagnostic.render(false),
        start,
        end,
        expected,
    ))
}

pub fn raise(py: Python, error: Error, offsets: Option<&Offsets>) -> PyErr {
    let placed = |name, all: &[Diagnostic]| {
        let (first, rendered) =
            (&all[0], all.iter().map(|it| it.render(false)).collect::<Vec<_>>().join("\n"));
        let (line, column) = first.position().map(|it| (it.line, it.column)).unzip();
        class(py, name)?.call1((first.message(), line, column, rendered))
    };
    let plain = |name| class(py, name)?.call1((error.to_string(),));
    let exception = match &error {
        Error::Syntax(error) => parse_error(py, error, offsets),
        Error::Grammar(all) => placed("GrammarError", all),
        Error::Query(only) => placed("QueryError", std::slice::from_ref(only)),
        Error::Limit(_) => plain("LimitError"),
        Error::Device(_) => plain("DeviceError"),
        _ => plain("Error"),
    };
    exception.map_or_else(|failure| failure, PyErr::from_value)
}
