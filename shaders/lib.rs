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
}

/// One compute dispatch.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The file's name, without `.wgsl`.
    pub name: &'static str,
    /// The whole module, whose entry point is `main`.
    pub source: &'static str,
    /// The shape of the dispatch.
    pub grid: Grid,
}

/// Invocations in a workgroup, as `WORKGROUP` in `common.wgsl`.
pub const WORKGROUP: u32 = 256;

macro_rules! stage {
    ($name:literal, $grid:ident) => {
        Stage {
            name: $name,
            source: concat!(include_str!("common.wgsl"), include_str!(concat!($name, ".wgsl"))),
            grid: Grid::$grid,
        }
    };
}

/// The stages, in the order in which they run.
pub const STAGES: [Stage; 7] = [
    stage!("grey", Quads),
    stage!("mask", Quads),
    stage!("seed", WordsOfBothMasks),
    stage!("merge", WordsOfBothMasks),
    stage!("gather", WordsOfBothMasks),
    stage!("zone", Frames),
    stage!("spatters", Words),
];
