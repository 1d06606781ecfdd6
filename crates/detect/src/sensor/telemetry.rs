//! Many cameras write a counter, the time or their settings into a frame's first or last rows.

use weldscope_frames::Frames;

use crate::method::{StuckPixels, ends_sharply};

/// The most such rows at either edge. Common thermal cores write up to four.
const MOST_ROWS: usize = 4;
/// Fewer odd pixels in a row than this are lone, and neither move the range nor make a zone.
const LEAST_PIXELS: usize = 4;

/// Takes the rows at either edge for telemetry, as far in as the last that ends sharply in most samples.
/// Unless sharpness is telling, the picture may be as sharp, so rows count only if those further in are not.
pub(super) fn find(samples: Frames<'_>, jump: u16, is_sharpness_telling: bool, stuck: &mut StuckPixels) {
    let (width, height) = (samples.size().width(), samples.size().height());
    // Two rows inside the innermost are needed to see its edge, and they must lie inside the other edge's too.
    let most = MOST_ROWS.min(height.saturating_sub(2) / 2);
    let is_telemetry = |y: usize, inwards: isize| {
        let showing = samples.iter().filter(|&frame| {
            let odd = (y * width..(y + 1) * width).filter(|&index| ends_sharply(frame, index, inwards, jump));
            // The words that never change have been taken for stuck pixels, and a row may have just those.
            odd.clone().count() >= LEAST_PIXELS && odd.into_iter().any(|index| !stuck.contains(index))
        });
        2 * showing.count() > samples.len()
    };
    let top = (1..=most).rfind(|&rows| is_telemetry(rows - 1, width as isize)).unwrap_or(0);
    let bottom = (1..=most).rfind(|&rows| is_telemetry(height - rows, -(width as isize))).unwrap_or(0);
    let [top, bottom] = [top, bottom].map(|rows| if is_sharpness_telling || 2 * rows <= most { rows } else { 0 });
    if top + bottom > 0 {
        stuck.set_picture(top * width..(height - bottom) * width);
    }
}
