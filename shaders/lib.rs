//! The WGSL of weldscope's GPU back end, one file a stage.

/// What a stage has one invocation for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    /// Four pixels of a row.
    Quads,
    /// A 32-pixel word of the spatter mask, and one of the zone mask.
    WordsOfBothMasks,
    /// A 32-pixel word of the spatter mask.
    Words,
    /// A whole workgroup serves one frame.
    Frames,
    /// A cell of one level of the search for drops.
    CellsOf(usize),
    /// A cell of any level.
    Cells,
}

/// The setups that a stage runs for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// All.
    Any,
    /// Those with the paper's filter.
    Filter,
    /// Those that search for drops.
    Drops,
}

/// One compute dispatch.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The file's name, without `.wgsl`, and with its level if it runs for each.
    pub name: &'static str,
    /// The whole module, whose entry point is `main`.
    pub source: &'static str,
    /// The shape of the dispatch.
    pub grid: Grid,
    /// When it runs.
    pub purpose: Purpose,
}

/// Invocations in a workgroup, as `WORKGROUP` in `common.wgsl`.
pub const WORKGROUP: u32 = 256;

macro_rules! stage {
    ($name:literal, $grid:ident, $purpose:ident $(, $helpers:literal)?) => {
        Stage {
            name: $name,
            source: concat!(include_str!("common.wgsl"), $(include_str!($helpers),)? include_str!(concat!($name, ".wgsl"))),
            grid: Grid::$grid,
            purpose: Purpose::$purpose,
        }
    };
}

macro_rules! pyramid {
    ($level:literal) => {
        Stage {
            name: concat!("pyramid ", $level),
            source: concat!(
                concat!("const LEVEL = ", $level, "u;\n"),
                include_str!("common.wgsl"),
                include_str!("levels.wgsl"),
                include_str!("pyramid.wgsl")
            ),
            grid: Grid::CellsOf($level),
            purpose: Purpose::Drops,
        }
    };
}

/// The stages, in the order in which they run.
pub const STAGES: [Stage; 13] = [
    stage!("grey", Quads, Any),
    stage!("mask", Quads, Filter),
    stage!("seed", WordsOfBothMasks, Any),
    stage!("merge", WordsOfBothMasks, Any),
    stage!("gather", WordsOfBothMasks, Any),
    stage!("zone", Frames, Any),
    stage!("spatters", Words, Filter),
    pyramid!(0),
    pyramid!(1),
    pyramid!(2),
    pyramid!(3),
    pyramid!(4),
    stage!("patches", Cells, Drops, "levels.wgsl"),
];
