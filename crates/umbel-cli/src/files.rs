//! Turns the paths of a call into the files to read, each with its language.

use crate::args::Common;
use ignore::WalkBuilder;
use ignore::overrides::{Override, OverrideBuilder};
use std::path::{Path, PathBuf};
use umbel::Language;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

pub enum Found {
    /// A file, with its language unless the call gives a grammar.
    File(PathBuf, Option<&'static Language>),
    /// A path that cannot be used, and why.
    Unusable(PathBuf, String),
    /// A folder in which nothing was chosen.
    EmptyFolder(PathBuf),
}

#[derive(Clone)]
pub struct Finder {
    paths: Vec<PathBuf>,
    globs: Vec<String>,
    language: Option<&'static Language>,
    has_grammar: bool,
    obeys_ignores: bool,
}

impl Finder {
    pub fn new(common: &Common) -> Result<Self, ignore::Error> {
        let finder = Self {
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
    pub fn find(&self) -> impl Iterator<Item = Found> {
        self.paths.iter().flat_map(|path| -> Box<dyn Iterator<Item = Found>> {
            if path != STDIN && path.is_dir() {
                let mut files = self.walk(path).peekable();
                let empty = files.peek().is_none().then(|| Found::EmptyFolder(path.clone()));
                Box::new(files.chain(empty))
            } else {
                Box::new(std::iter::once(self.identify(path.clone())))
            }
        })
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
        builder.sort_by_file_name(Ord::cmp).build().filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                let is_known = || Language::of_path(entry.path()).is_some();
                let is_chosen =
                    takes_all || self.language.map_or_else(is_known, |it| it.takes(entry.path()));
                is_chosen.then(|| self.identify(entry.into_path()))
            }
            Ok(_) => None,
            Err(error) => Some(Found::Unusable(folder.to_owned(), format!("cannot read {error}"))),
        })
    }

    fn identify(&self, path: PathBuf) -> Found {
        let language = self.language.or_else(|| Language::of_path(&path));
        if self.has_grammar {
            return Found::File(path, None);
        } else if language.is_some() {
            return Found::File(path, language);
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
