//! The result of a batch.

use arrow_array::RecordBatch;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

/// Columns that pyarrow, Polars and DuckDB read without a copy.
#[pyclass(frozen, module = "umbel")]
pub struct Table(pub Vec<RecordBatch>);

#[pymethods]
impl Table {
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let table = PyTable::try_new(self.0.clone(), self.0[0].schema())?;
        Bound::new(py, table)?.call_method1("__arrow_c_stream__", (requested_schema,))
    }

    #[getter]
    fn column_names(&self) -> Vec<String> {
        self.0[0].schema().fields().iter().map(|it| it.name().clone()).collect()
    }

    /// One column, as pyarrow's `ChunkedArray`.
    fn __getitem__<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        if this.get().0[0].column_by_name(name).is_none() {
            return Err(PyKeyError::new_err(name.to_owned()));
        }
        Self::to_pyarrow(this)?.get_item(name)
    }

    fn to_pyarrow<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("pyarrow")?.call_method1("table", (this,))
    }

    fn __len__(&self) -> usize {
        self.0.iter().map(RecordBatch::num_rows).sum()
    }

    fn __repr__(&self) -> String {
        format!("<umbel.Table of {} rows: {}>", self.__len__(), self.column_names().join(", "))
    }
}
