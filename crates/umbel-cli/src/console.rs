//! Standard output, messages on standard error, and the exit status that they add up to.

use indicatif::ProgressBar;
use std::collections::HashSet;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;
use std::time::Duration;
use umbel::{Diagnostic, Error, Stats, SyntaxError};

/// The exit status. The worst one met wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Valid = 0,
    Invalid = 1,
    Trouble = 2,
}

impl Status {
    pub fn of(error: &Error) -> Self {
        if matches!(error, Error::Syntax(_) | Error::Limit(_)) {
            Self::Invalid
        } else {
            Self::Trouble
        }
    }
}

pub struct Console {
    pub out: BufWriter<StdoutLock<'static>>,
    pub status: Status,
    /// The bar to step around, while there is one.
    pub bar: Option<ProgressBar>,
    /// What has been printed of the lines that stand only once.
    pub seen_lines: HashSet<String>,
}

impl Console {
    pub fn new() -> Self {
        Self {
            out: BufWriter::with_capacity(64 << 10, io::stdout().lock()),
            status: Status::Valid,
            bar: None,
            seen_lines: HashSet::new(),
        }
    }

    /// Shows an error of the library, which is about the input at `path` if there is one.
    pub fn report(&mut self, path: Option<&Path>, error: &Error) {
        let status = Status::of(error);
        match (error, path) {
            (Error::Grammar(diagnostics), _) => {
                diagnostics.iter().for_each(|diagnostic| self.show(status, diagnostic))
            }
            (Error::Query(diagnostic), _) => self.show(status, diagnostic),
            (Error::Limit(_), Some(path)) => {
                self.complain(status, &format!("{}: {error}", path.display()))
            }
            _ => self.complain(status, &error.to_string()),
        }
    }

    pub fn show_errors(&mut self, path: &Path, errors: &[SyntaxError], n_hidden: usize) {
        for error in errors {
            self.show(Status::Invalid, &error.diagnostic.clone().with_path(path));
        }
        if n_hidden > 0 {
            self.complain(
                Status::Invalid,
                &format!("{}: and {n_hidden} more; see --max-errors", path.display()),
            );
        }
    }

    pub fn complain(&mut self, status: Status, message: &str) {
        self.show(status, &Diagnostic::from(message.to_owned()));
    }

    pub fn show(&mut self, status: Status, diagnostic: &Diagnostic) {
        self.status = self.status.max(status);
        self.note(&diagnostic.render(true));
    }

    /// Writes a line to standard error, after the results so far. Colours are dropped where that
    /// is no terminal.
    pub fn note(&mut self, text: &str) {
        // A failed flush comes up again at the next result, and a failed message has nowhere to go.
        _ = self.out.flush();
        let write = || _ = writeln!(anstream::stderr(), "{text}");
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn show_stats(&mut self, stats: &Stats, total: Duration) {
        let time = |name: &str, time: Duration| {
            format!("  {name:<14}{:>10.3} ms\n", time.as_secs_f64() * 1e3)
        };
        let share = |name: &str, part: u64, whole: u64| {
            format!("  {name:<14}{:>10.2} %", 100.0 * part as f64 / whole.max(1) as f64)
        };
        let (n_bytes, n_tokens) =
            (stats.cpu_bytes + stats.gpu_bytes, stats.lane_tokens + stats.stitched_tokens);
        let lines = [
            "time, summed over batches that run side by side:\n".to_owned(),
            stats.stages.iter().map(|&(name, spent)| time(name, spent)).collect(),
            time("wall clock", total),
            format!("share of {n_tokens} tokens:\n"),
            share("lanes", stats.lane_tokens, n_tokens) + "\n",
            share("stitcher", stats.stitched_tokens, n_tokens) + "\n",
            format!("share of {n_bytes} bytes:\n"),
            share("CPU", stats.cpu_bytes, n_bytes) + "\n",
            share("GPU", stats.gpu_bytes - stats.fallback_bytes, n_bytes) + "\n",
            share("CPU fallback", stats.fallback_bytes, n_bytes),
        ];
        self.note(&lines.concat());
    }
}
