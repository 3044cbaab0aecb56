//! A text that Python owns, and offsets as Python counts them.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub struct Source {
    /// These lie within `object`, so they must not outlive this.
    pub bytes: &'static [u8],
    pub offsets: Offsets<'static>,
    pub is_string: bool,
    pub object: Py<PyAny>,
}

impl Source {
    pub fn new(object: &Bound<PyAny>) -> PyResult<Arc<Self>> {
        let (bytes, counts_chars) = if let Ok(text) = object.cast::<PyString>() {
            let bytes = text.to_str()?.as_bytes();
            (bytes, bytes.len() != text.len()?)
        } else if let Ok(bytes) = object.cast::<PyBytes>() {
            (bytes.as_bytes(), false)
        } else if object.is_instance_of::<PyByteArray>() || object.is_instance_of::<PyMemoryView>()
        {
            return Self::new(&object.py().get_type::<PyBytes>().call1((object,))?);
        } else if object.hasattr("__fspath__")? {
            return Self::new(
                &object
                    .py()
                    .import("pathlib")?
                    .call_method1("Path", (object,))?
                    .call_method0("read_bytes")?,
            );
        } else {
            return Err(PyTypeError::new_err(format!(
                "expected str, bytes or a path, not {}",
                object.get_type().name()?
            )));
        };
        // SAFETY: the bytes of a `str` or `bytes` neither move nor change while it lives.
        let bytes = unsafe { &*std::ptr::from_ref(bytes) };
        Ok(Arc::new(Self {
            bytes,
            offsets: Offsets::new(bytes, counts_chars),
            is_string: object.is_instance_of::<PyString>(),
            object: object.clone().unbind(),
        }))
    }
}

/// Turns the library's offsets, which are those of UTF-8, into those of what was passed.
pub struct Offsets<'a> {
    text: Cow<'a, [u8]>,
    /// What a byte of `text` adds, unless each adds one.
    weight: Option<fn(&u8) -> usize>,
    checkpoints: OnceLock<Vec<usize>>,
}

impl<'a> Offsets<'a> {
    const SPACING: usize = 64;

    pub fn new(bytes: &'a [u8], counts_chars: bool) -> Self {
        let char: fn(&u8) -> usize = |byte| usize::from(byte & 0xc0 != 0x80);
        let (text, weight) = if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let utf16: fn(&u8) -> usize =
                |&byte| 2 * (usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0));
            (
                format!("\u{feff}{}", umbel::Encoding::UTF_8.decode(bytes)).into_bytes().into(),
                Some(utf16),
            )
        } else {
            (bytes.into(), counts_chars.then_some(char))
        };
        Self { text, weight, checkpoints: OnceLock::new() }
    }

    #[inline]
    pub fn of(&self, offset: usize) -> usize {
        let Some(weight) = self.weight else { return offset };
        let weigh = |bytes: &[u8]| bytes.iter().map(weight).sum::<usize>();
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut sum = 0;
            let ends = self.text.chunks(Self::SPACING).map(|it| {
                sum += weigh(it);
                sum
            });
            [0].into_iter().chain(ends).collect()
        });
        checkpoints[offset / Self::SPACING]
            + weigh(&self.text[offset - offset % Self::SPACING..offset])
    }

    pub fn span(&self, span: Range<usize>) -> (usize, usize) {
        (self.of(span.start), self.of(span.end))
    }
}
