//! Texts that stay on the GPU, for measuring the kernels without the copies.

use super::Goal;
use crate::gpu::Mirror;
use crate::{Error, Input, Parser};
use std::ops::Range;
use std::sync::Arc;

/// A copy of some texts on the device.
pub struct Resident {
    parser: Parser,
    mirror: Arc<Mirror>,
    spans: Vec<Range<usize>>,
}

impl Resident {
    /// Copies `texts` to the GPU of a parser that was made with [`Device::Gpu`](crate::Device::Gpu).
    pub fn new(parser: &Parser, texts: &[&[u8]]) -> Result<Self, Error> {
        let mut end = 0;
        let span_of = |text: &&[u8]| {
            end += text.len();
            end - text.len()..end
        };
        let spans = texts.iter().map(span_of).collect();
        let mirror = parser.runtime.gpu()?.mirror(texts.concat())?;
        Ok(Self { parser: parser.clone(), mirror, spans })
    }

    /// Builds every tree in device memory, and returns the number of nodes in all.
    pub fn parse(&self) -> Result<u64, Error> {
        let inputs =
            self.spans.iter().map(|span| ((), Input::from(&self.mirror.host[span.clone()])));
        let mut n_nodes = 0;
        let count =
            |(), result: Result<super::Parsed, Error>| result.map(|parsed| parsed.tally.nodes);
        self.parser
            .job(Goal::DeviceTrees)
            .stream(inputs, count, |count| count.map(|count| n_nodes += count))?;
        Ok(n_nodes)
    }
}
