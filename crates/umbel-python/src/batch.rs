//! Takes a column through the library, and builds the columns of the result.

use crate::column::{Column, Text};
use crate::engine::{Engine, LONG};
use crate::errors::raise;
use crate::table::Table;
use arrow_array::builder::{BooleanBuilder, LargeStringBuilder, UInt32Builder};
use arrow_array::{
    ArrayRef, DictionaryArray, Int32Array, Int64Array, LargeStringArray, RecordBatch, StringArray,
    UInt32Array,
};
use pyo3::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use umbel::{Error, Parser, Position, Query};

/// Rows are turned into columns when there are this many.
const BATCH_ROWS: usize = 1 << 16;

/// A row takes about as long as so many more bytes.
const ROW_COST_BYTES: usize = 128;

/// There is at least one, so that there is a schema.
type Batches = Result<Vec<RecordBatch>, Error>;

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

fn record_batch(columns: impl IntoIterator<Item = (&'static str, ArrayRef)>) -> RecordBatch {
    let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(nullable).expect("the columns have one length")
}

/// What is wrong with one input.
struct Flaw {
    message: String,
    place: Option<(Position, Range<usize>)>,
}

impl Flaw {
    /// An error that is not the input's own ends the batch.
    fn of(error: Error) -> Result<Box<Self>, Box<Error>> {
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

    let (mut errors, mut lines, mut columns) =
        (LargeStringBuilder::new(), UInt32Builder::new(), UInt32Builder::new());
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

/// A node or a capture. An error has only its place.
#[derive(Default)]
struct Row {
    /// The three columns that differ between the two tables.
    own: [Option<u32>; 3],
    kind: Option<u16>,
    /// Within the texts of its input's rows.
    text: Option<Range<usize>>,
    /// The start, the end, the line and the column.
    place: Option<[u32; 4]>,
}

/// The rows of one input.
#[derive(Default)]
struct Rows {
    input: usize,
    rows: Vec<Row>,
    texts: String,
    error: Option<String>,
}

impl Rows {
    fn new<T>(
        input: Text,
        result: Result<T, Error>,
        list: impl FnOnce(T, &mut dyn FnMut(Row, Option<&str>, Range<usize>, Position)),
    ) -> Result<Self, Box<Error>> {
        let (mut own, offsets) = (Self { input: input.row, ..Self::default() }, input.offsets());
        let mut add = |row: Row, text: Option<&str>, span, Position { line, column }| {
            let ((start, end), first) = (offsets.span(span), own.texts.len());
            own.texts += text.unwrap_or_default();
            own.rows.push(Row {
                text: text.map(|_| first..own.texts.len()),
                place: Some([start as u32, end as u32, line, column]),
                ..row
            });
        };
        match result.map_err(Flaw::of) {
            Ok(found) => list(found, &mut add),
            Err(flaw) => {
                let Flaw { message, place } = *flaw?;
                match place {
                    Some((position, span)) => add(Row::default(), None, span, position),
                    None => own.rows.push(Row::default()),
                }
                own.error = Some(message);
            }
        }
        Ok(own)
    }
}

struct Collector {
    /// The names of the own columns, each with the strings that its numbers stand for, if they do.
    own: [(&'static str, Option<ArrayRef>); 3],
    kinds: ArrayRef,
    /// For each kind, its index among the distinct names.
    keys: Vec<i32>,
    waiting: Vec<Rows>,
    n_waiting: usize,
    batches: Vec<RecordBatch>,
}

impl Collector {
    fn new(parser: &Parser, own: [(&'static str, Option<ArrayRef>); 3]) -> Self {
        let (mut names, mut known) = (Vec::new(), rustc_hash::FxHashMap::default());
        let key = |name| {
            *known.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() as i32 - 1
            })
        };
        let keys = parser.grammar().kinds().map(key).collect();
        Self {
            own,
            kinds: Arc::new(StringArray::from(names)),
            keys,
            waiting: Vec::new(),
            n_waiting: 0,
            batches: Vec::new(),
        }
    }

    fn take(&mut self, rows: Result<Rows, Box<Error>>) -> Result<(), Error> {
        let rows = rows.map_err(|it| *it)?;
        self.n_waiting += rows.rows.len();
        self.waiting.extend((!rows.rows.is_empty()).then_some(rows));
        if self.n_waiting >= BATCH_ROWS {
            self.flush();
        }
        Ok(())
    }

    fn flush(&mut self) {
        let mut rows = Vec::with_capacity(std::mem::take(&mut self.n_waiting));
        rows.extend(self.waiting.iter().flat_map(|all| all.rows.iter().map(move |row| (all, row))));
        let rows = || rows.iter().copied();
        let named = |keys: Int32Array, names: &ArrayRef| {
            Arc::new(DictionaryArray::new(keys, names.clone())) as ArrayRef
        };
        let mut columns: Vec<(_, ArrayRef)> = vec![(
            "row",
            Arc::new(Int64Array::from_iter_values(rows().map(|it| it.0.input as i64))),
        )];
        for (index, (name, names)) in self.own.iter().enumerate() {
            let numbers = rows().map(|it| it.1.own[index]);
            columns.push((
                name,
                match names {
                    Some(names) => {
                        named(numbers.map(|it| it.map(u32::cast_signed)).collect(), names)
                    }
                    None => Arc::new(UInt32Array::from_iter(numbers)),
                },
            ));
        }
        columns.push((
            "kind",
            named(
                rows().map(|it| it.1.kind.map(|kind| self.keys[usize::from(kind)])).collect(),
                &self.kinds,
            ),
        ));
        columns.push((
            "text",
            Arc::new(LargeStringArray::from_iter(
                rows().map(|(all, row)| Some(&all.texts[row.text.clone()?])),
            )),
        ));
        for (index, name) in ["start", "end", "line", "column"].into_iter().enumerate() {
            columns.push((
                name,
                Arc::new(UInt32Array::from_iter(rows().map(|it| Some(it.1.place?[index])))),
            ));
        }
        columns.push((
            "error",
            Arc::new(LargeStringArray::from_iter(rows().map(|it| it.0.error.as_ref()))),
        ));
        self.batches.push(record_batch(columns));
        self.waiting.clear();
    }

    fn finish(mut self) -> Batches {
        self.flush();
        Ok(self.batches)
    }
}

pub fn query(parser: &Parser, query: &Query, column: &Column) -> Batches {
    let names: ArrayRef = Arc::new(StringArray::from(query.capture_names().to_vec()));
    let mut collector =
        Collector::new(parser, [("match", None), ("pattern", None), ("capture", Some(names))]);
    let list = |text, result| {
        Rows::new(text, result, |matches: umbel::Matches, add| {
            for (index, found) in matches.iter().enumerate() {
                for it in found.captures() {
                    let own = [index, found.pattern(), it.index()].map(|it| Some(it as u32));
                    add(
                        Row { own, kind: Some(it.kind_id()), ..Row::default() },
                        Some(&it.text()),
                        it.span(),
                        it.position(),
                    );
                }
            }
        })
    };
    parser.query_each(query, column.inputs(), list, |rows| collector.take(rows))?;
    collector.finish()
}

pub fn parse(parser: &Parser, column: &Column) -> Batches {
    let mut collector = Collector::new(parser, [("node", None), ("parent", None), ("depth", None)]);
    let list = |text, result| {
        Rows::new(text, result, |tree: umbel::Tree, add| {
            let (mut walk, mut ancestors, mut index) = (tree.walk(), Vec::new(), 0);
            let mut latest = (usize::MAX, Position { line: 1, column: 1 });
            while let Some(node) = walk.next() {
                ancestors.truncate(walk.depth());
                let (own, span) = (
                    [Some(index), ancestors.last().copied(), Some(walk.depth() as u32)],
                    node.span(),
                );
                if span.start != latest.0 {
                    latest = (span.start, node.position());
                }
                let text = node.is_token().then(|| node.text());
                add(
                    Row { own, kind: Some(node.kind_id()), ..Row::default() },
                    text.as_deref(),
                    span,
                    latest.1,
                );
                ancestors.push(index);
                index += 1;
            }
        })
    };
    parser.parse_each(column.inputs(), list, |rows| collector.take(rows))?;
    collector.finish()
}
