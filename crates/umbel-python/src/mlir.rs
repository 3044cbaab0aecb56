//! MLIR's types.

use crate::errors::raise;
use crate::node::Node;
use crate::source::Offsets;
use crate::tree::Tree;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use umbel::mlir::{self, Dimension, Signedness, TypeKind, Types};

/// A valid MLIR type. `str` spells it as MLIR does.
#[pyclass(frozen, eq, hash, module = "umbel.mlir")]
#[derive(PartialEq, Hash)]
pub struct Type(mlir::Type);

fn wrap(types: &[mlir::Type]) -> Vec<Type> {
    types.iter().cloned().map(Type).collect()
}

fn types_of(tree: &Tree) -> PyResult<&Types> {
    Types::of(&tree.tree)
        .ok_or_else(|| PyValueError::new_err("only a valid tree of mlir or mlir-2018 has types"))
}

/// Each type of a tree once, in order of first use.
#[pyfunction]
pub fn types(py: Python, tree: &Tree) -> PyResult<Vec<Type>> {
    // That refuses a type which would be too long to spell.
    types_of(tree)?.spellings().map_err(|it| raise(py, it, None))?;
    Ok(wrap(types_of(tree)?.distinct()))
}

/// The type that a `type` or `functionType` node stands for, unless it is within another type.
#[pyfunction]
pub fn type_of(node: &Node) -> PyResult<Option<Type>> {
    Ok(types_of(node.tree.get())?.get(node.node).cloned().map(Type))
}

#[pymethods]
impl Type {
    #[new]
    fn new(py: Python, text: &str) -> PyResult<Self> {
        text.parse()
            .map(Self)
            .map_err(|it| raise(py, it, Some(&Offsets::new(text.as_bytes(), true))))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match self.0.kind() {
            TypeKind::Integer { .. } => "integer",
            TypeKind::Float { .. } => "float",
            TypeKind::Index => "index",
            TypeKind::None => "none",
            TypeKind::Token => "token",
            TypeKind::Complex(_) => "complex",
            TypeKind::Tuple(_) => "tuple",
            TypeKind::Function { .. } => "function",
            TypeKind::Vector { .. } => "vector",
            TypeKind::Tensor { .. } => "tensor",
            TypeKind::MemRef { .. } => "memref",
            _ => "dialect",
        }
    }

    /// The sizes, with `None` for a dynamic one; or `None` if it has no rank.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.0.shape().map(|all| PyTuple::new(py, all.iter().map(|it| it.size()))).transpose()
    }

    /// For each size, whether the hardware multiplies it.
    #[getter]
    fn scalable<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.0
            .shape()
            .map(|all| PyTuple::new(py, all.iter().map(|it| matches!(it, Dimension::Scalable(_)))))
            .transpose()
    }

    #[getter]
    fn element_type(&self) -> Option<Self> {
        self.0.element_type().cloned().map(Self)
    }

    #[getter]
    fn width(&self) -> Option<u32> {
        let (TypeKind::Integer { width, .. } | TypeKind::Float { width, .. }) = self.0.kind()
        else {
            return None;
        };
        Some(*width)
    }

    /// `None` for a signless integer, and for any other type.
    #[getter]
    fn is_signed(&self) -> Option<bool> {
        let TypeKind::Integer { signedness, .. } = *self.0.kind() else { return None };
        (signedness != Signedness::Signless).then_some(signedness == Signedness::Signed)
    }

    #[getter]
    fn encoding(&self) -> Option<String> {
        self.0.encoding().map(ToString::to_string)
    }

    #[getter]
    fn layout(&self) -> Option<String> {
        self.0.layout().map(ToString::to_string)
    }

    #[getter]
    fn memory_space(&self) -> Option<String> {
        self.0.memory_space().map(ToString::to_string)
    }

    /// The types of a tuple.
    #[getter]
    fn members(&self) -> Option<Vec<Self>> {
        let TypeKind::Tuple(members) = self.0.kind() else { return None };
        Some(wrap(members))
    }

    #[getter]
    fn inputs(&self) -> Option<Vec<Self>> {
        let TypeKind::Function { inputs, .. } = self.0.kind() else { return None };
        Some(wrap(inputs))
    }

    #[getter]
    fn results(&self) -> Option<Vec<Self>> {
        let TypeKind::Function { results, .. } = self.0.kind() else { return None };
        Some(wrap(results))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Type({})", self.__str__().into_pyobject(py)?.repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.__str__(),))
    }
}
