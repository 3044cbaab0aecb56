//! Lays the rules out for a top-down search.

use crate::analysis::Analysis;
use crate::cfg::Cfg;
use crate::units::Units;
use umbel_engine::tables::DescentNode;

#[derive(Default)]
pub(crate) struct DescentTables {
    pub nodes: Vec<DescentNode>,
    pub words: Vec<u32>,
}

impl DescentTables {
    pub fn new(_: &Cfg, _: &Analysis, _: &Units) -> Self {
        Self::default()
    }
}
