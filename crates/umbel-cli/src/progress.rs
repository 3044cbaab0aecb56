//! A progress bar that appears only on a terminal, and only once the work has proved long.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use umbel::Parser;

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
const TEMPLATE: &str = "{spinner} {wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left";

/// Clears the bar when it is dropped.
pub struct Progress {
    pub bar: ProgressBar,
    stop: mpsc::Sender<()>,
    ticker: Option<JoinHandle<()>>,
}

impl Progress {
    pub fn start(parser: Parser, total: u64) -> Self {
        let style =
            ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::hidden().with_style(style);
        let (stop, stopped) = mpsc::channel();
        let ticking = bar.clone();
        let tick = move || {
            let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !goes_on(DELAY) {
                return;
            }
            ticking.set_draw_target(ProgressDrawTarget::stderr());
            while goes_on(TICK) {
                let done = parser.stats().parsed_bytes;
                ticking.set_length(total.max(done));
                ticking.set_position(done);
            }
        };
        Self { bar, stop, ticker: thread::Builder::new().spawn(tick).ok() }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // Replacing the sender disconnects the ticker.
        self.stop = mpsc::channel().0;
        _ = self.ticker.take().map(JoinHandle::join);
        self.bar.finish_and_clear();
    }
}
