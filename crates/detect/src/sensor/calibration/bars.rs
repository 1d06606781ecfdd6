//! Finds the black bars that a video editor puts round a picture.

use weldscope_frames::{Frame, Frames};

use crate::method::Rect;
use crate::quantile::quantile;

/// A bar varies by no more than this many steps, after compression.
const FLAT_STEPS: u16 = 3;
/// The picture beside it is brighter by that much again, at all but this share of its pixels.
const DARK_SHARE: f64 = 0.05;
/// Compression blurs this many lines between the two.
const BLURRED_LINES: usize = 2;

/// The box within the bars, if there are any. Clipped black is none, since the picture beside it is as dark.
pub(super) fn picture_within(samples: Frames<'_>, step: u16) -> Option<Rect> {
    let (width, height) = (samples.size().width(), samples.size().height());
    // A dark frame may hide a bar's edge, but none shows anything on the bar.
    let of_side = |lines: usize, length: usize, index: &dyn Fn(usize, usize) -> usize| {
        let bars = samples.iter().map(|frame| bar(frame, [lines, length], index, FLAT_STEPS.saturating_mul(step)));
        quantile(bars.map(|lines| lines as f64).collect(), 0.5) as u16
    };
    let top = of_side(height, width, &|line, place| line * width + place);
    let bottom = of_side(height, width, &|line, place| (height - 1 - line) * width + place);
    let left = of_side(width, height, &|line, place| place * width + line);
    let right = of_side(width, height, &|line, place| place * width + width - 1 - line);
    let (w, h) = (width as u16 - left - right, height as u16 - top - bottom);
    (top + bottom + left + right > 0).then_some(Rect { x: left, y: top, w, h })
}

/// The lines of a bar at one side, which are under half of all.
fn bar(frame: Frame<'_>, [lines, length]: [usize; 2], index: &dyn Fn(usize, usize) -> usize, flat: u16) -> usize {
    let top = frame.count(index(0, length / 2)).saturating_add(flat);
    let counts = |line: usize| (0..length).map(move |place| frame.count(index(line, place)));
    let most = lines.saturating_sub(1) / 2;
    let past = (0..most).take_while(|&line| counts(line).all(|count| count <= top)).count() + BLURRED_LINES;
    if past == BLURRED_LINES || past >= most {
        return 0;
    }
    // The middle half of the line is clear of any bars at the other sides.
    let beside = counts(past).skip(length / 4).take(length.div_ceil(2)).map(f64::from);
    if quantile(beside.collect(), DARK_SHARE) > f64::from(top.saturating_add(flat)) { past } else { 0 }
}

/// The bars themselves.
pub(super) fn round(picture: Rect, samples: Frames<'_>) -> Vec<Rect> {
    let (w, h) = (samples.size().width() as u16, samples.size().height() as u16);
    let (right, bottom) = (picture.x + picture.w, picture.y + picture.h);
    let bars = [
        Rect { x: 0, y: 0, w, h: picture.y },
        Rect { x: 0, y: bottom, w, h: h - bottom },
        Rect { x: 0, w: picture.x, ..picture },
        Rect { x: right, w: w - right, ..picture },
    ];
    bars.into_iter().filter(|bar| bar.area() > 0).collect()
}
