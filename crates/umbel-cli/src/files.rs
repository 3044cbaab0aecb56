//! Turns the paths of a call into the files to read, each with its language.

use crate::args::Common;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use umbel::{Input, Language};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

pub enum Found {
    /// A file, with its language unless the call gives a grammar.
    File(PathBuf, Option<&'static Language>, Input<'static>),
    /// A path that cannot be used, and why.
    Unusable(PathBuf, String),
    /// A folder in which nothing was chosen.
    EmptyFolder(PathBuf),
}

pub struct Finder {
    threads: usize,
    paths: Vec<PathBuf>,
    globs: Vec<String>,
    language: Option<&'static Language>,
    has_grammar: bool,
    obeys_ignores: bool,
}

impl Finder {
    pub fn new(common: &Common) -> Result<Self, ignore::Error> {
        let finder = Self {
            threads: common.threads.map_or(0, usize::from),
            paths: common.paths.clone(),
            globs: common.glob.clone(),
            language: common.language,
            has_grammar: !common.grammar.is_empty(),
            obeys_ignores: !common.no_ignore,
        };
        finder.overrides(Path::new("."))?;
        Ok(finder)
    }

    /// Every file, in the order of the paths and within a folder by name.
    pub fn find(&self) -> Vec<Found> {
        let mut all = Vec::new();
        for path in &self.paths {
            let n_before = all.len();
            if path != STDIN && path.is_dir() {
                all.extend(self.walk(path));
                all.extend((all.len() == n_before).then(|| Found::EmptyFolder(path.clone())));
            } else {
                all.push(self.identify(path.clone()));
            }
        }
        all
    }

    fn overrides(&self, folder: &Path) -> Result<Override, ignore::Error> {
        if self.globs.is_empty() {
            return Ok(Override::empty());
        }
        let mut builder = OverrideBuilder::new(folder);
        self.globs.iter().try_for_each(|glob| builder.add(glob).map(drop))?;
        builder.build()
    }

    fn walk(&self, folder: &Path) -> impl Iterator<Item = Found> {
        let overrides = self.overrides(folder).unwrap_or_else(|_| Override::empty());
        let takes_all = self.has_grammar || overrides.num_whitelists() > 0;
        let mut builder = WalkBuilder::new(folder);
        builder.standard_filters(self.obeys_ignores).hidden(true).overrides(overrides);
        if self.obeys_ignores {
            builder.add_custom_ignore_filename(".rgignore");
        }
        let choose = |entry: Result<DirEntry, ignore::Error>| match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                let is_known = || Language::of_path(entry.path()).is_some();
                let is_chosen =
                    takes_all || self.language.map_or_else(is_known, |it| it.takes(entry.path()));
                is_chosen.then(|| (order_of(entry.path()), self.identify(entry.into_path())))
            }
            Ok(_) => None,
            Err(error) => {
                let path = path_of(&error).unwrap_or(folder);
                Some((
                    order_of(path),
                    Found::Unusable(path.to_owned(), format!("cannot read {error}")),
                ))
            }
        };
        let all = Mutex::new(Vec::new());
        builder.threads(self.threads).build_parallel().run(|| {
            let mut share = Share { found: Vec::new(), all: &all };
            Box::new(move |entry| {
                share.found.extend(choose(entry));
                WalkState::Continue
            })
        });
        let mut all = all.into_inner().unwrap_or_default();
        // A stable sort only has to merge the shares.
        all.sort_by(|left, right| left.0.cmp(&right.0));
        all.into_iter().map(|(_, found)| found)
    }

    fn identify(&self, path: PathBuf) -> Found {
        let language = self.language.or_else(|| Language::of_path(&path));
        if self.has_grammar || language.is_some() {
            let input = if path == Path::new(STDIN) { Input::from("") } else { Input::file(&path) };
            return Found::File(path, language.filter(|_| !self.has_grammar), input);
        }
        let reason = match path.metadata() {
            Err(error) if path != Path::new(STDIN) => {
                format!("cannot read {}: {error}", path.display())
            }
            _ => format!(
                "cannot tell the language of {}: name one with -l, or a grammar with -g",
                path.display()
            ),
        };
        Found::Unusable(path, reason)
    }
}

/// Bytes that sort as the path's components do.
fn order_of(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if std::path::is_separator(byte.into()) { 0 } else { byte }).collect()
}

fn path_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_of(err),
        _ => None,
    }
}

/// What one thread of a walk has found. It joins the rest, sorted, when the thread is done.
struct Share<'s> {
    found: Vec<(Vec<u8>, Found)>,
    all: &'s Mutex<Vec<(Vec<u8>, Found)>>,
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.found.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        self.all.lock().into_iter().for_each(|mut all| all.append(&mut self.found));
    }
}
