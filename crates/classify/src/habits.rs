use serde::{Deserialize, Serialize};

/// What a model's own good welds were like apart from their features, and so what a weld may do and still pass.
///
/// The default allows nothing. It is what a model has that was saved without them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Habits {
    /// The frames of its shortest weld. One whose start or end was not seen must be as long.
    pub shortest_weld: Option<usize>,
    /// The longest spell without a zone, as the pool ignites or dies.
    pub flicker_frames: usize,
    /// The longest spell without a zone in the rest of a weld.
    pub dropout_frames: usize,
    /// The share of a weld's frames that such spells may take.
    pub dropout_share: f64,
    /// The repeated or damaged frames in one window's length, if that is more than any camera may have.
    pub unusable_frames: usize,
    /// Whether such frames may lie next to a weld, as they do in compressed video of a still scene.
    pub unusable_ends: bool,
    /// The bright spells beside each weld that are too short to be welds.
    pub flashes: usize,
}
