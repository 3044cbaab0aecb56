//! The tables of a batch that have a row for each node, or for each capture.

use crate::batch::{Batches, Flaw, record_batch};
use crate::column::{Column, Text};
use arrow_array::builder::LargeStringBuilder;
use arrow_array::types::{Int32Type, UInt32Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, DictionaryArray, Int64Array, LargeStringArray, PrimitiveArray,
    RecordBatch, StringArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;
use umbel::{Error, Parser, Position, Query};

/// A record batch is finished when it has this many rows.
const BATCH_ROWS: usize = 1 << 16;

/// No input is long enough for a number to reach this.
const NULL: u32 = u32::MAX;

/// A node or a capture. An error has only its place.
#[derive(Clone, Copy)]
struct Row {
    /// The three columns that differ between the two tables.
    own: [u32; 3],
    kind: u32,
    text_len: u32,
    /// The start, the end, the line and the column.
    place: [u32; 4],
}

impl Row {
    const EMPTY: Self = Self { own: [NULL; 3], kind: NULL, text_len: NULL, place: [NULL; 4] };

    fn new(own: [u32; 3], kind: u16) -> Self {
        Self { own, kind: kind.into(), ..Self::EMPTY }
    }
}

/// The rows of one input, which a worker thread lists.
#[derive(Default)]
struct Rows {
    input: usize,
    rows: Vec<Row>,
    /// Those of the rows, one after another.
    texts: String,
    error: Option<String>,
}

impl Rows {
    fn new<T>(
        input: Text,
        result: Result<T, Error>,
        estimate: impl FnOnce(&T) -> usize,
        list: impl FnOnce(T, &mut dyn FnMut(Row, Option<&str>, Range<usize>, Position)),
    ) -> Result<Self, Box<Error>> {
        let (rows, offsets) =
            (Vec::with_capacity(result.as_ref().map_or(1, estimate)), input.offsets());
        let mut own = Self { input: input.row, rows, ..Self::default() };
        let mut add = |row: Row, text: Option<&str>, span, Position { line, column }| {
            let (start, end) = offsets.span(span);
            own.texts += text.unwrap_or_default();
            own.rows.push(Row {
                text_len: text.map_or(NULL, |it| it.len() as u32),
                place: [start as u32, end as u32, line, column],
                ..row
            });
        };
        match result.map_err(Flaw::of) {
            Ok(found) => list(found, &mut add),
            Err(flaw) => {
                let Flaw { message, place } = *flaw?;
                match place {
                    Some((position, span)) => add(Row::EMPTY, None, span, position),
                    None => own.rows.push(Row::EMPTY),
                }
                own.error = Some(message);
            }
        }
        Ok(own)
    }
}

/// Turns rows into columns.
struct Collector {
    /// The names of the own columns, each with the strings that its numbers stand for, if they do.
    own: [(&'static str, Option<ArrayRef>); 3],
    kinds: ArrayRef,
    /// For each kind, its index among the distinct names.
    keys: Vec<u32>,
    /// These four are for the record batch that is being filled.
    rows: Vec<Row>,
    inputs: Vec<i64>,
    texts: String,
    errors: LargeStringBuilder,
    batches: Vec<RecordBatch>,
}

impl Collector {
    fn new(parser: &Parser, own: [(&'static str, Option<ArrayRef>); 3]) -> Self {
        let (mut names, mut known) = (Vec::new(), rustc_hash::FxHashMap::default());
        let key = |name| {
            *known.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() as u32 - 1
            })
        };
        let keys = parser.grammar().kinds().map(key).collect();
        let (rows, inputs, texts, batches) = Default::default();
        let (kinds, errors) =
            (Arc::new(StringArray::from(names)), LargeStringBuilder::with_capacity(0, 0));
        Self { own, kinds, keys, rows, inputs, texts, errors, batches }
    }

    fn take(&mut self, rows: Result<Rows, Box<Error>>) -> Result<(), Error> {
        let Rows { input, rows, texts, error } = rows.map_err(|it| *it)?;
        if let Some(message) = error {
            self.errors.append_value(message);
        } else if !rows.is_empty() {
            self.errors.append_nulls(rows.len());
        }
        self.inputs.resize(self.inputs.len() + rows.len(), input as i64);
        self.texts += &texts;
        if self.rows.is_empty() && self.rows.capacity() < rows.len() {
            self.rows = rows;
        } else {
            self.rows.extend(rows);
        }
        if self.rows.len() >= BATCH_ROWS {
            self.flush();
        }
        Ok(())
    }

    fn nulls(&self, number: impl Fn(&Row) -> u32) -> Option<NullBuffer> {
        let is_valid =
            BooleanBuffer::collect_bool(self.rows.len(), |it| number(&self.rows[it]) != NULL);
        Some(NullBuffer::new(is_valid)).filter(|it| it.null_count() > 0)
    }

    /// Readers may look a null's value up in a dictionary, so it is zero.
    fn numbers<T: ArrowPrimitiveType>(
        &self,
        number: impl Fn(&Row) -> u32,
        convert: impl Fn(u32) -> T::Native,
    ) -> PrimitiveArray<T> {
        let values = self.rows.iter().map(&number);
        let values = values.map(|it| if it == NULL { T::default_value() } else { convert(it) });
        PrimitiveArray::new(values.collect(), self.nulls(number))
    }

    fn flush(&mut self) {
        let (inputs, texts) = (take(&mut self.inputs), take(&mut self.texts));
        let plain = |array: PrimitiveArray<UInt32Type>| Arc::new(array) as ArrayRef;
        let named = |keys: PrimitiveArray<Int32Type>, names: &ArrayRef| {
            Arc::new(DictionaryArray::new(keys, names.clone())) as ArrayRef
        };
        let mut columns: Vec<(_, ArrayRef)> = vec![("row", Arc::new(Int64Array::from(inputs)))];
        for (index, (name, names)) in self.own.iter().enumerate() {
            let array = match names {
                Some(names) => named(self.numbers(|it| it.own[index], u32::cast_signed), names),
                None => plain(self.numbers(|it| it.own[index], |it| it)),
            };
            columns.push((name, array));
        }
        let keys = self.numbers(|it| it.kind, |kind| self.keys[kind as usize].cast_signed());
        columns.push(("kind", named(keys, &self.kinds)));
        let lengths =
            self.rows.iter().map(|it| if it.text_len == NULL { 0 } else { it.text_len as usize });
        let (offsets, nulls) = (OffsetBuffer::from_lengths(lengths), self.nulls(|it| it.text_len));
        columns.push((
            "text",
            Arc::new(LargeStringArray::new(offsets, texts.into_bytes().into(), nulls)),
        ));
        for (index, name) in ["start", "end", "line", "column"].into_iter().enumerate() {
            columns.push((name, plain(self.numbers(|it| it.place[index], |it| it))));
        }
        columns.push(("error", Arc::new(self.errors.finish())));
        self.batches.push(record_batch(columns));
        self.rows.clear();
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
        Rows::new(text, result, umbel::Matches::len, |matches, add| {
            for (index, found) in matches.iter().enumerate() {
                for it in found.captures() {
                    let own = [index, found.pattern(), it.index()].map(|it| it as u32);
                    add(Row::new(own, it.kind_id()), Some(&it.text()), it.span(), it.position());
                }
            }
        })
    };
    parser.query_each(query, column.inputs(), list, |rows| collector.take(rows))?;
    collector.finish()
}

pub fn parse(parser: &Parser, column: &Column) -> Batches {
    let mut collector = Collector::new(parser, [("node", None), ("parent", None), ("depth", None)]);
    let estimate = |tree: &umbel::Tree| 2 * tree.token_count() as usize;
    let list = |text, result| {
        Rows::new(text, result, estimate, |tree, add| {
            let (mut walk, mut ancestors, mut index) = (tree.walk(), Vec::with_capacity(32), 0);
            while let Some(node) = walk.next() {
                let (span, position) = walk.place();
                ancestors.truncate(walk.depth());
                let own = [index, ancestors.last().copied().unwrap_or(NULL), walk.depth() as u32];
                let text =
                    node.is_token().then(|| String::from_utf8_lossy(&tree.source()[span.clone()]));
                add(Row::new(own, node.kind_id()), text.as_deref(), span, position);
                ancestors.push(index);
                index += 1;
            }
        })
    };
    parser.parse_each(column.inputs(), list, |rows| collector.take(rows))?;
    collector.finish()
}
