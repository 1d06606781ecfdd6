//! Tells frames x rows x columns from rows x columns x frames, which is how MATLAB and `np.dstack` stack frames.

/// No camera's picture has fewer rows.
const LEAST_ROWS: u64 = 16;

/// Whether the first two sides are those of a picture, from 2:1 to 2:3, and the last is over twice as long as either.
/// Read the usual way, that would be very few frames of a very wide strip.
pub(super) fn may_have_time_last([first, second, last]: [u64; 3]) -> bool {
    let is_picture = first >= LEAST_ROWS && (second / 2..=second.saturating_mul(3) / 2).contains(&first);
    is_picture && last > first.max(second).saturating_mul(2)
}
