//! What the readers' targets share.

use weldscope_frames::Recording;

/// Reads the first and last frames of a file that starts with a signature, so that each target stays in its parser.
pub fn read(signature: &[u8], bytes: &[u8]) {
    let file = [signature, bytes.get(signature.len()..).unwrap_or_default()].concat();
    let Ok(mut recording) = Recording::open(&file.into()) else { return };
    let info = recording.info().clone();
    for frame in [0, info.frames - 1] {
        let _ = pollster::block_on(recording.stored(frame..frame + 1)).map(Iterator::count);
    }
    if info.frames.saturating_mul(info.size.pixels()) < 1 << 16 {
        let _ = pollster::block_on(recording.frames(0..info.frames));
    }
}
