//! The inputs of a batch, read where they lie.

use crate::source::{Offsets, Source};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3_arrow::input::AnyArray;
use std::sync::Arc;

pub enum Column {
    Arrow(Vec<ArrayRef>),
    Objects(Vec<Option<Arc<Source>>>),
}

/// One input that is not null.
#[derive(Clone, Copy)]
pub struct Text<'c> {
    pub row: usize,
    bytes: &'c [u8],
    is_string: bool,
}

impl<'c> Text<'c> {
    pub fn offsets(self) -> Offsets<'c> {
        Offsets::new(self.bytes, self.is_string && !self.bytes.is_ascii())
    }
}

type Values<'c> = Box<dyn Fn(usize) -> Option<(&'c [u8], bool)> + 'c>;

/// Reads an array's values, each with whether it is a string. `None` if it holds no text.
fn values(array: &dyn Array) -> Option<Values<'_>> {
    macro_rules! read {
        ($array:expr, $is_string:expr) => {{
            let array = $array;
            Box::new(move |at| array.is_valid(at).then(|| (array.value(at).as_ref(), $is_string)))
        }};
    }
    Some(match array.data_type() {
        DataType::Utf8 => read!(array.as_string::<i32>(), true),
        DataType::LargeUtf8 => read!(array.as_string::<i64>(), true),
        DataType::Utf8View => read!(array.as_string_view(), true),
        DataType::Binary => read!(array.as_binary::<i32>(), false),
        DataType::LargeBinary => read!(array.as_binary::<i64>(), false),
        DataType::BinaryView => read!(array.as_binary_view(), false),
        DataType::FixedSizeBinary(_) => read!(array.as_fixed_size_binary(), false),
        DataType::Null => Box::new(|_| None),
        DataType::Dictionary(..) => {
            let (all, value) =
                (array.as_any_dictionary(), values(array.as_any_dictionary().values())?);
            let keys = if all.values().is_empty() { Vec::new() } else { all.normalized_keys() };
            Box::new(move |at| array.is_valid(at).then(|| value(*keys.get(at)?))?)
        }
        _ => return None,
    })
}

impl Column {
    pub fn new(object: &Bound<PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
            let source =
                |item: Bound<PyAny>| (!item.is_none()).then(|| Source::new(&item)).transpose();
            return object
                .try_iter()?
                .map(|item| source(item?))
                .collect::<PyResult<_>>()
                .map(Self::Objects);
        } else if !object.hasattr("__arrow_c_stream__")? && !object.hasattr("__arrow_c_array__")? {
            return Err(PyTypeError::new_err(format!(
                "expected an Arrow column or a list, not {}",
                object.get_type().name()?
            )));
        }
        let (chunks, field) = object.extract::<AnyArray>()?.into_chunked_array()?.into_inner();
        match field.data_type() {
            DataType::Struct(_) => Err(PyTypeError::new_err("expected one column, not a table")),
            other if values(&arrow_array::new_empty_array(other)).is_none() => {
                Err(PyTypeError::new_err(format!(
                    "expected a column of strings or binary, not of {other}"
                )))
            }
            _ => Ok(Self::Arrow(chunks)),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Arrow(chunks) => chunks.iter().map(|it| it.len()).sum(),
            Self::Objects(sources) => sources.len(),
        }
    }

    /// Each input with its key. Nulls are left out.
    pub fn inputs(&self) -> impl Iterator<Item = (Text<'_>, umbel::Input<'_>)> {
        let parts: Vec<(usize, Values)> = match self {
            Self::Arrow(chunks) => {
                chunks.iter().filter_map(|it| Some((it.len(), values(it)?))).collect()
            }
            Self::Objects(all) => vec![(
                all.len(),
                Box::new(|at| all[at].as_ref().map(|it| (it.bytes, it.is_string))),
            )],
        };
        let n_texts = match self {
            Self::Arrow(chunks) => chunks.iter().map(|it| it.len() - it.logical_null_count()).sum(),
            Self::Objects(all) => all.iter().flatten().count(),
        };
        let all = parts.into_iter().flat_map(|(len, value)| (0..len).map(value)).enumerate();
        let mut texts = all.filter_map(|(row, value)| {
            value.map(|(bytes, is_string)| Text { row, bytes, is_string })
        });
        // The library chooses a device by how many there are, which a filter would not tell it.
        (0..n_texts)
            .map(move |_| texts.next().expect("Arrow counts its nulls"))
            .map(|text| (text, text.bytes.into()))
    }
}
