//! Takes a column through the library, and builds the table of its verdicts.

use crate::column::Column;
use crate::engine::{Engine, LONG};
use crate::errors::raise;
use crate::table::Table;
use arrow_array::builder::{BooleanBuilder, LargeStringBuilder, UInt32Builder};
use arrow_array::{ArrayRef, RecordBatch};
use pyo3::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use umbel::{Error, Parser, Position};

/// A row takes about as long as so many more bytes.
const ROW_COST_BYTES: usize = 128;

/// There is at least one, so that there is a schema.
pub type Batches = Result<Vec<RecordBatch>, Error>;

pub fn run(
    py: Python,
    engine: &Engine,
    column: &Bound<PyAny>,
    work: impl FnOnce(&Parser, &Column) -> Batches + Send + 'static,
) -> PyResult<Table> {
    let column = Column::new(column)?;
    // The sum stops at a long call, so that it costs little beside one.
    let sizes = column.inputs().map(|(_, input)| input.size() as usize + ROW_COST_BYTES);
    let size = sizes
        .scan(0, |sum, size| {
            (*sum < LONG).then(|| {
                *sum += size;
                size
            })
        })
        .sum();
    engine
        .run(py, size, move |parser| work(parser, &column))?
        .map(Table)
        .map_err(|it| raise(py, it, None))
}

pub fn record_batch(columns: impl IntoIterator<Item = (&'static str, ArrayRef)>) -> RecordBatch {
    let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(nullable).expect("the columns have one length")
}

/// What is wrong with one input.
pub struct Flaw {
    pub message: String,
    pub place: Option<(Position, Range<usize>)>,
}

impl Flaw {
    /// An error that is not the input's own ends the batch.
    pub fn of(error: Error) -> Result<Box<Self>, Box<Error>> {
        Ok(Box::new(match error {
            Error::Syntax(it) => Self {
                message: it.diagnostic.message().into(),
                place: Some((it.position, it.span)),
            },
            Error::Limit(message) => Self { message, place: None },
            other => return Err(other.into()),
        }))
    }
}

pub fn check(parser: &Parser, column: &Column) -> Batches {
    let (mut ok, mut flaws) = (BooleanBuilder::with_capacity(column.len()), Vec::new());
    let mut n_rows = 0;
    let take = |(row, flaw): (usize, Option<Result<_, _>>)| {
        if row > n_rows {
            ok.append_nulls(row - n_rows);
        }
        ok.append_value(flaw.is_none());
        n_rows = row + 1;
        flaw.transpose().map(|flaw| flaws.extend(flaw.map(|it| (row, it))))
    };
    parser
        .check_each(column.inputs(), |text, verdict| (text.row, verdict.err().map(Flaw::of)), take)
        .map_err(|it| *it)?;
    ok.append_nulls(column.len() - n_rows);

    let (mut errors, mut lines, mut columns) = (
        LargeStringBuilder::with_capacity(column.len(), 0),
        UInt32Builder::with_capacity(column.len()),
        UInt32Builder::with_capacity(column.len()),
    );
    let mut n_rows = 0;
    for (row, flaw) in
        flaws.into_iter().map(|(row, flaw)| (row, Some(flaw))).chain([(column.len(), None)])
    {
        errors.append_nulls(row - n_rows);
        lines.append_nulls(row - n_rows);
        columns.append_nulls(row - n_rows);
        if let Some(flaw) = flaw {
            errors.append_value(&flaw.message);
            lines.append_option(flaw.place.as_ref().map(|it| it.0.line));
            columns.append_option(flaw.place.as_ref().map(|it| it.0.column));
        }
        n_rows = row + 1;
    }
    let arrays: [ArrayRef; 4] = [
        Arc::new(ok.finish()),
        Arc::new(errors.finish()),
        Arc::new(lines.finish()),
        Arc::new(columns.finish()),
    ];
    Ok(vec![record_batch(["ok", "error", "line", "column"].into_iter().zip(arrays))])
}
