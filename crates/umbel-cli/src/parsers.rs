//! Makes the parsers that a call's options ask for.

use crate::args::{self, Common};
use crate::run::Stop;
use umbel::{Device, Encoding, Error, Language, Loader, Options, Parser};

/// A parser for each language that comes up, all sharing threads and the device.
pub struct Parsers {
    loader: Loader,
    pub first: Parser,
    known: Vec<(&'static str, Parser)>,
}

impl Parsers {
    pub fn new(common: &Common) -> Result<Self, Stop> {
        if common
            .hooks
            .as_ref()
            .is_some_and(|path| path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("toml")))
        {
            return Err(Stop::Usage("the name of a hooks file ends with .toml".into()));
        }
        let loader = Loader::default()
            .start(common.start.as_deref())
            .ignore_code(common.ignore_code)
            .encoding(common.grammar_encoding.unwrap_or(Encoding::UTF_8))
            .prefix(common.prefix);
        let loader =
            common.limits.max_table_cells.into_iter().fold(loader, Loader::max_table_cells);
        let loader = if common.no_cache { loader.cache_folder(None) } else { loader };
        let first_grammar = match &common.grammar[..] {
            [] => Language::all()[0].grammar(),
            paths => loader.load(&[paths, common.hooks.as_slice()].concat())?,
        };
        let device = match common.device {
            args::Device::Auto => Device::Auto,
            args::Device::Cpu => Device::Cpu,
            args::Device::Gpu => Device::Gpu,
        };
        let options = Options::default()
            .device(device)
            .threads(common.threads.map_or(0, usize::from))
            .encoding(common.encoding)
            .max_bytes(common.limits.max_bytes)
            .max_depth(common.limits.max_depth)
            .max_steps(common.limits.max_steps)
            .time_stages(common.stats);
        Ok(Self {
            loader,
            first: Parser::with_options(&first_grammar, options)?,
            known: Vec::new(),
        })
    }

    pub fn get(&mut self, language: Option<&'static Language>) -> Result<Parser, Error> {
        let Some(language) = language else { return Ok(self.first.clone()) };
        if let Some((_, parser)) = self.known.iter().find(|(name, _)| *name == language.name()) {
            return Ok(parser.clone());
        }
        let grammar = self.loader.language(language)?;
        Ok(self.known.push_mut((language.name(), self.first.for_grammar(&grammar))).1.clone())
    }
}
