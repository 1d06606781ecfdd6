use weldscope_frames::Frames;

use crate::method::Region;

/// What a scene is read from. Levels are in counts.
#[derive(Clone, Copy)]
pub(super) struct Survey<'a> {
    pub samples: Frames<'a>,
    /// The number of each sample's recording.
    pub owners: &'a [usize],
    pub region: &'a Region,
    pub black: f64,
    pub noise: f64,
}
