//! Measures the melt pool, from its outline.

mod edges;
mod hollow;
mod outline;
mod picture;
mod seam;
mod width;

use weldscope_frames::Frame;

pub(crate) use self::outline::Outline;
use self::picture::Picture;
pub use self::seam::Seam;
use super::Plan;
use super::flood::Run;
use super::moments::Moments;

/// The pool's hot centre is that of the pixels in this top part of its height over the outline.
const HOT_PART: f32 = 0.4;

/// The melt pool of one frame, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pool {
    /// The centre of its area, from the left.
    pub x: f32,
    /// The same from the top.
    pub y: f32,
    /// The number of its pixels.
    pub area: f32,
    /// Its extent along its own long axis.
    pub length: f32,
    /// The diameter of the circle that it holds.
    pub width: f32,
    /// The sum of its values over the foot of the range, in the file's units.
    pub emission: f32,
    /// The share of its brightness that is missing at its darkest dip: 0 if it is solid, and 1 for a black hole.
    pub hollow: f32,
    /// What lies behind it, if that glows.
    pub seam: Option<Seam>,
}

impl Pool {
    /// The column names.
    pub const NAMES: [&str; 9] = [
        "pool_x",
        "pool_y",
        "pool_area",
        "pool_length",
        "pool_width",
        "pool_emission",
        "pool_hollow",
        "seam_evenness",
        "seam_cooling",
    ];

    /// The values, in the order of [`Self::NAMES`]. Those of no seam are NaN.
    pub fn to_array(self) -> [f32; 9] {
        let Seam { evenness, cooling } = self.seam.unwrap_or(Seam { evenness: f32::NAN, cooling: f32::NAN });
        [self.x, self.y, self.area, self.length, self.width, self.emission, self.hollow, evenness, cooling]
    }

    /// The reverse of [`Self::to_array`]. There is no pool unless all its own values are known, and it has an area.
    pub fn from_array(
        values @ [x, y, area, length, width, emission, hollow, evenness, cooling]: [f32; 9],
    ) -> Option<Self> {
        let seam = Some(Seam { evenness, cooling }).filter(|_| evenness.is_finite() && cooling.is_finite());
        let is_known = area > 0.0 && values[..7].iter().all(|value| value.is_finite());
        is_known.then_some(Self { x, y, area, length, width, emission, hollow, seam })
    }

    /// Of an outline with some pixels.
    pub(crate) fn measure(plan: &Plan, frame: Frame<'_>, outline: &Outline) -> Self {
        let runs = outline.runs();
        let picture = Picture { frame, black: plan.range.lo() as f32, edge: f32::from(outline.from) - 0.5 };
        let (mut moments, mut sum, mut peak) = (Moments::default(), 0, 0);
        for &run in runs {
            moments.add_run(run.y.into(), run.first.into(), run.pixels() as f64);
            sum += u64::from(counts(frame, run).map(u32::from).sum::<u32>());
            peak = counts(frame, run).fold(peak, u16::max);
        }
        let centre = moments.centre().map(|place| place as f32);
        let axis = moments.axes().direction.map(|part| part as f32);
        let hot_from = peak - (HOT_PART * f32::from(peak - outline.from)) as u16;
        let circle = width::widest_circle(picture, [hot_centre(frame, runs, hot_from), centre], axis);
        let ends = ends_along(runs, centre, axis);
        let length = ends[1] - ends[0];
        let width = (2.0 * circle.radius).clamp(1.0, length);
        Self {
            x: rounded(centre[0], 100.0),
            y: rounded(centre[1], 100.0),
            area: moments.weight as f32,
            length: rounded(length, 100.0),
            width: rounded(width, 100.0),
            emission: ((sum as f64 - moments.weight * f64::from(plan.range.lo())) * frame.encoding.scale) as f32,
            hollow: rounded(hollow::depth(picture, circle), 1000.0),
            seam: Seam::behind(picture, seam::Body { centre, axis, ends, width }),
        }
    }
}

/// To some parts of a unit. More digits would only make the tables longer.
fn rounded(value: f32, parts: f32) -> f32 {
    (value * parts + 0.5f32.copysign(value)) as i32 as f32 / parts
}

fn counts(frame: Frame<'_>, run: Run) -> impl Iterator<Item = u16> {
    frame.words[run.indexes(frame.size.width())].iter().map(move |word| word ^ frame.encoding.flip)
}

/// Pixels weigh what they have from a count on, which at least one reaches.
fn hot_centre(frame: Frame<'_>, runs: &[Run], from: u16) -> [f32; 2] {
    let (mut weight, mut sums) = (0, [0, 0]);
    for &run in runs {
        if counts(frame, run).fold(0, u16::max) < from {
            continue;
        }
        let (mut of_run, mut times_x) = (0, 0);
        for (x, count) in (u64::from(run.first)..).zip(counts(frame, run)) {
            let weight = (u64::from(count) + 1).saturating_sub(from.into());
            of_run += weight;
            times_x += weight * x;
        }
        weight += of_run;
        sums = [sums[0] + times_x, sums[1] + of_run * u64::from(run.y)];
    }
    sums.map(|sum| (sum as f64 / weight as f64) as f32)
}

/// How far from the centre the pixels end, against an axis and along it.
fn ends_along(runs: &[Run], [x, y]: [f32; 2], [dx, dy]: [f32; 2]) -> [f32; 2] {
    let along = |run: &Run, column: u16| (f32::from(column) - x) * dx + (f32::from(run.y) - y) * dy;
    let places = runs.iter().flat_map(|run| [along(run, run.first), along(run, run.last)]);
    let (back, front) = places.fold((0.0f32, 0.0f32), |(back, front), place| (back.min(place), front.max(place)));
    [back - 0.5, front + 0.5]
}

/// The mean value of a pool's hottest pixels. If it has fewer, the rest count as its outline. So, unlike a mean over the
/// pool, it cannot fall as the pool gets hotter and takes in cooler pixels.
pub(crate) fn core_level(frame: Frame<'_>, outline: &Outline, pixels: usize) -> f64 {
    let mut hottest = Vec::with_capacity(outline.runs().iter().map(|run| run.pixels()).sum());
    outline.runs().iter().for_each(|&run| hottest.extend(counts(frame, run)));
    if hottest.len() > pixels {
        hottest.select_nth_unstable_by(pixels, |a, b| b.cmp(a));
    }
    hottest.truncate(pixels);
    let of_missing = (pixels - hottest.len()) as u64 * u64::from(outline.from);
    frame.encoding.mean(hottest.into_iter().map(u64::from).sum::<u64>() + of_missing, pixels as u64)
}
