//! Finds burnt-in text: a caption, a clock or a frame counter.
//!
//! Letters are white or black, thin, and stand side by side on one line, in the same rows of most frames.

use weldscope_frames::{Encoding, Frame, Frames};

use crate::method::flood::{Flood, box_of};
use crate::method::{Rect, Region};
use crate::sensor::background::level;

/// Ink reaches one of these shares of a frame's height. The second is for text that is dimmer than the pool.
const INK_SHARES: [f64; 2] = [0.8, 0.5];
/// Black ink lies this share of a frame's span below its background.
const LEAST_BLACKNESS: f64 = 0.1;
/// The smallest fonts have letters this high.
const LEAST_HEIGHT: u16 = 5;
/// A letter is at most this part of the frame's height.
const HEIGHT_DIVISOR: usize = 6;
/// A letter fills less of its box than this. A drop or a spot weld fills three quarters.
const MOST_FILL: f64 = 0.66;
/// Fewer letters than this can stand on one line by chance.
const LEAST_LETTERS: usize = 4;
/// Text changes from frame to frame, so its box reaches this many heights past the letters that were seen.
const SPARE_HEIGHTS: u16 = 2;

/// The box round each line of text.
pub(super) fn find(samples: Frames<'_>) -> Vec<Rect> {
    let size = samples.size();
    let by_frame: Vec<Vec<Rect>> = samples.iter().map(lines_of_either_ink).collect();
    let mut boxes: Vec<Rect> = Vec::new();
    for &line in by_frame.iter().flatten() {
        let is_alike = |other: &Rect| other.meets(line) && bottom(*other).abs_diff(bottom(line)) <= 1;
        if 2 * by_frame.iter().filter(|lines| lines.iter().any(is_alike)).count() <= samples.len() {
            continue;
        }
        // Half a height holds the letters' tails, and what compression leaves round them.
        let (tall, wide) = (line.grown(line.h / 2 + 1, size), line.grown(SPARE_HEIGHTS * line.h, size));
        let spared = Rect { x: wide.x, w: wide.w, ..tall };
        let joined = boxes.extract_if(.., |other| other.meets(spared)).fold(spared, Rect::joined);
        boxes.push(joined);
    }
    boxes.sort_unstable();
    boxes
}

fn bottom(rect: Rect) -> u16 {
    rect.y + rect.h
}

fn lines_of_either_ink(frame: Frame<'_>) -> Vec<Rect> {
    let counts = frame.words.iter().map(|word| word ^ frame.encoding.flip);
    let (darkest, brightest) =
        counts.fold((u16::MAX, 0), |(darkest, brightest), count| (count.min(darkest), count.max(brightest)));
    let background = level(frame);
    let mut found = lines(frame, background, brightest.into());
    if background - f64::from(darkest) > LEAST_BLACKNESS * f64::from(brightest - darkest) {
        let negative = Frame { encoding: Encoding { flip: !frame.encoding.flip, ..frame.encoding }, ..frame };
        found.extend(lines(negative, f64::from(u16::MAX) - background, (!darkest).into()));
    }
    found
}

fn lines(frame: Frame<'_>, black: f64, white: f64) -> Vec<Rect> {
    let of_ink = |share: f64| {
        let mut letters = letters(frame, (black + share * (white - black)) as u16);
        letters.sort_unstable_by_key(|letter| (bottom(*letter), letter.x));
        // A space, and a few letters that were missed, lie between two that are neighbours here.
        let are_neighbours = |a: &Rect, b: &Rect| bottom(*a) == bottom(*b) && b.x <= a.x + a.w + 4 * a.h.min(b.h);
        let lines = letters.chunk_by(are_neighbours).filter(|line| line.len() >= LEAST_LETTERS);
        Vec::from_iter(lines.filter_map(|line| line.iter().copied().reduce(Rect::joined)))
    };
    INK_SHARES.into_iter().flat_map(of_ink).collect()
}

fn letters(frame: Frame<'_>, ink: u16) -> Vec<Rect> {
    let (mut letters, mut scratch) = (Vec::new(), Vec::new());
    let heights = LEAST_HEIGHT..=(frame.size.height() / HEIGHT_DIVISOR) as u16;
    Flood::new(frame, ink, Region::whole(frame.size), &mut scratch).for_each(|runs| {
        let pixels: usize = runs.iter().map(|run| run.pixels()).sum();
        let is_thin = |rect: &Rect| (pixels as f64) < MOST_FILL * f64::from(rect.area());
        letters.extend(box_of(runs).filter(|rect| heights.contains(&rect.h) && is_thin(rect)));
    });
    letters
}
