//! `umbel.Parser`.

use crate::callbacks::Callbacks;
use crate::context::Classes;
use crate::engine::{Engine, LONG};
use crate::errors::raise;
use crate::node::{Match, Token};
use crate::source::Source;
use crate::table::Table;
use crate::tree::Tree;
use crate::{batch, rows};
use pyo3::exceptions::{PyAttributeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyInt, PyType};
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use umbel::{Count, Device, Grammar, Language, Loader, Options, Query};

const MAX_KEPT_QUERIES: usize = 64;
/// Counting takes cubic time, so it may be long from this size on.
const LONG_COUNT_BYTES: usize = 128;

type Files = Vec<(PathBuf, String)>;

/// A parser for one grammar. Reuse it: it keeps its threads and buffers between calls.
#[pyclass(frozen, module = "umbel")]
pub struct Parser {
    pub engine: Engine,
    language: Option<String>,
    /// The keywords that it was made with.
    settings: Py<PyDict>,
    queries: Mutex<FxHashMap<String, Query>>,
    classes: PyOnceLock<Classes>,
}

fn read_settings(settings: &Bound<PyDict>) -> PyResult<(Loader, Options)> {
    let (mut loader, mut options) = (Loader::default(), Options::default());
    for (name, value) in settings.iter().filter(|(_, value)| !value.is_none()) {
        match name.extract()? {
            "start" => loader = loader.start(value.extract::<&str>()?),
            "ignore_code" => loader = loader.ignore_code(value.extract()?),
            "prefix" => loader = loader.prefix(value.extract()?),
            "max_table_cells" => loader = loader.max_table_cells(value.extract()?),
            "threads" => options = options.threads(value.extract()?),
            "max_bytes" => options = options.max_bytes(value.extract::<u64>()?),
            "max_depth" => options = options.max_depth(value.extract::<usize>()?),
            "max_steps" => options = options.max_steps(value.extract::<u64>()?),
            "device" => {
                options = options.device(match value.extract()? {
                    "auto" => Device::Auto,
                    "cpu" => Device::Cpu,
                    "gpu" => Device::Gpu,
                    _ => return Err(PyValueError::new_err("device is 'auto', 'cpu' or 'gpu'")),
                });
            }
            other => {
                return Err(PyTypeError::new_err(format!("unexpected keyword argument '{other}'")));
            }
        }
    }
    Ok((loader, options))
}

impl Parser {
    fn new(
        py: Python,
        language: Option<String>,
        settings: Option<Bound<PyDict>>,
        load: impl FnOnce(Loader) -> Result<Grammar, umbel::Error> + Send,
    ) -> PyResult<Self> {
        let settings = settings.map_or_else(|| Ok(PyDict::new(py)), |it| it.copy())?;
        let (loader, options) = read_settings(&settings)?;
        let engine =
            py.detach(|| Engine::new(load(loader)?, options)).map_err(|it| raise(py, it, None))?;
        Ok(Self {
            engine,
            language,
            settings: settings.unbind(),
            queries: Mutex::default(),
            classes: PyOnceLock::new(),
        })
    }

    pub fn compile(&self, py: Python, source: &str) -> PyResult<Query> {
        let known = || self.queries.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(query) = known().get(source) {
            return Ok(query.clone());
        }
        let query = Query::new(&self.engine.grammar, source).map_err(|it| raise(py, it, None))?;
        let mut known = known();
        if known.len() == MAX_KEPT_QUERIES {
            known.clear();
        }
        known.insert(source.into(), query.clone());
        Ok(query)
    }

    pub fn classes(&self, py: Python) -> PyResult<&Classes> {
        self.classes.get_or_try_init(py, || Classes::new(py, &self.engine.grammar))
    }

    /// `work` gets the text's bytes, which its result may borrow only while `source` is kept.
    fn run<R: Send + 'static>(
        &self,
        py: Python,
        source: &Arc<Source>,
        size: usize,
        work: impl FnOnce(&umbel::Parser, &'static [u8]) -> Result<R, umbel::Error> + Send + 'static,
    ) -> PyResult<R> {
        let kept = source.clone();
        self.engine
            .run(py, size, move |parser| work(parser, Arc::as_ref(&kept).bytes))?
            .map_err(|it| raise(py, it, Some(&source.offsets)))
    }
}

#[pymethods]
impl Parser {
    /// Loads an ANTLR 4 grammar, or a Bison grammar with its lexer.
    #[staticmethod]
    #[pyo3(signature = (*paths, **settings))]
    fn from_grammar(
        py: Python,
        paths: Vec<PathBuf>,
        settings: Option<Bound<PyDict>>,
    ) -> PyResult<Self> {
        Self::new(py, None, settings, |loader| loader.load(&paths))
    }

    /// Loads a bundled language.
    #[staticmethod]
    #[pyo3(signature = (name, **settings))]
    fn from_language(py: Python, name: &str, settings: Option<Bound<PyDict>>) -> PyResult<Self> {
        Self::new(py, Some(name.into()), settings, |loader| {
            Language::named(name).map_or_else(|| Grammar::bundled(name), |it| loader.language(it))
        })
    }

    /// Pickles name this, so its arguments must stay as they are.
    #[classmethod]
    fn _restore(
        class: &Bound<PyType>,
        language: Option<&str>,
        files: Files,
        settings: Bound<PyDict>,
    ) -> PyResult<Self> {
        match language {
            Some(name) => Self::from_language(class.py(), name, Some(settings)),
            None => Self::new(class.py(), None, Some(settings), |loader| loader.load_texts(files)),
        }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let files = if self.language.is_some() {
            Files::new()
        } else {
            self.engine.grammar.files().map_err(|it| raise(py, it, None))?
        };
        let files: Vec<_> =
            files.into_iter().map(|(path, text)| (path.into_os_string(), text)).collect();
        let arguments =
            (&self.language, files, self.settings.bind(py).copy()?).into_pyobject(py)?;
        Ok((py.get_type::<Self>().getattr("_restore")?, arguments.into_any()))
    }

    /// The tree of a text. With `recover`, an invalid text gets one too.
    #[pyo3(signature = (text, *, recover = false))]
    fn parse(this: &Bound<Self>, text: &Bound<PyAny>, recover: bool) -> PyResult<Tree> {
        let source = Source::new(text)?;
        let parse = move |parser: &umbel::Parser, bytes| {
            if recover { parser.recovering().parse(bytes) } else { parser.parse(bytes) }
        };
        let tree = this.get().run(this.py(), &source, source.bytes.len(), parse)?;
        Ok(Tree::new(tree, source, this.clone().unbind()))
    }

    /// The tree of a text, with a token filter or predicates in Python.
    #[pyo3(signature = (text, *, filter = None, predicate = None))]
    fn parse_with(
        this: &Bound<Self>,
        text: &Bound<PyAny>,
        filter: Option<Py<PyAny>>,
        predicate: Option<Py<PyAny>>,
    ) -> PyResult<Tree> {
        let (source, engine) = (Source::new(text)?, &this.get().engine);
        let mut callbacks = Callbacks {
            source: source.clone(),
            grammar: engine.grammar.clone(),
            filter,
            predicate,
            tokens: None,
            exception: None,
        };
        // The callbacks stay on the caller's thread.
        let (tree, exception) = engine.run(this.py(), LONG - 1, move |parser| {
            (parser.parse_with(callbacks.source.bytes, &mut callbacks), callbacks.exception)
        })?;
        let tree = exception
            .map_or(Ok(tree), Err)?
            .map_err(|it| raise(this.py(), it, Some(&source.offsets)))?;
        Ok(Tree::new(tree, source, this.clone().unbind()))
    }

    /// The tokens of a text. With `all`, skipped and hidden ones too.
    #[pyo3(signature = (text, *, all = false, recover = false))]
    fn lex(
        &self,
        py: Python,
        text: &Bound<PyAny>,
        all: bool,
        recover: bool,
    ) -> PyResult<Vec<Token>> {
        let source = Source::new(text)?;
        let tokens = self.run(py, &source, source.bytes.len(), move |parser, bytes| {
            let tokens = parser.lex(bytes, all)?;
            tokens
                .first_error()
                .filter(|_| !recover)
                .map_or(Ok(tokens), |error| Err(umbel::Error::Syntax(error.into())))
        })?;
        Ok(tokens.iter().map(|token| Token::new(&token, &source.offsets)).collect())
    }

    /// The exact number of parse trees of a text, or `math.inf`.
    fn count<'py>(&self, py: Python<'py>, text: &Bound<PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let source = Source::new(text)?;
        let size = if source.bytes.len() < LONG_COUNT_BYTES { LONG - 1 } else { LONG };
        match self.run(py, &source, size, |parser, bytes| parser.count(bytes))? {
            Count::Finite(count) => py
                .get_type::<PyInt>()
                .call_method1("from_bytes", (PyBytes::new(py, &count.to_bytes_le()), "little")),
            Count::Infinite => Ok(f64::INFINITY.into_pyobject(py)?.into_any()),
        }
    }

    /// The matches of a query in a text or a tree.
    fn query(this: &Bound<Self>, query: &str, text: &Bound<PyAny>) -> PyResult<Vec<Match>> {
        let query = this.get().compile(this.py(), query)?;
        let tree = text
            .cast::<Tree>()
            .cloned()
            .or_else(|_| Bound::new(this.py(), Self::parse(this, text, false)?))?;
        Tree::matches(&tree, query)
    }

    /// A row for each input: `ok`, and its first error.
    fn check_batch(&self, py: Python, column: &Bound<PyAny>) -> PyResult<Table> {
        batch::run(py, &self.engine, column, batch::check)
    }

    /// A row for each capture, and for each invalid input.
    fn query_batch(&self, py: Python, query: &str, column: &Bound<PyAny>) -> PyResult<Table> {
        let query = self.compile(py, query)?;
        batch::run(py, &self.engine, column, move |parser, column| {
            rows::query(parser, &query, column)
        })
    }

    /// A row for each node, and for each invalid input.
    fn parse_batch(&self, py: Python, column: &Bound<PyAny>) -> PyResult<Table> {
        batch::run(py, &self.engine, column, rows::parse)
    }

    /// What ANTLR's generated classes have: token types, context classes, `Listener` and `Visitor`.
    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let found = if name.starts_with("__") {
            None
        } else {
            self.classes(py)?.names.bind(py).get_item(name)?
        };
        found.ok_or_else(|| {
            PyAttributeError::new_err(format!("neither 'Parser' nor its grammar has '{name}'"))
        })
    }

    fn __repr__(&self) -> String {
        let names = || {
            self.engine
                .grammar
                .files()
                .into_iter()
                .flatten()
                .filter_map(|(path, _)| Some(path.file_name()?.display().to_string()))
        };
        format!(
            "<umbel.Parser for {}>",
            self.language.clone().unwrap_or_else(|| names().collect::<Vec<_>>().join(", "))
        )
    }
}
