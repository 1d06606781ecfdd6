//! How far the good welds' means strayed from their usual course.

use weldscope_classify::Band;

use super::lesson::{Lesson, mean};
use crate::verdict::taught::RunningMeans;

/// What the means of one span of frames did in one part.
#[derive(Clone, Copy, Debug, Default)]
struct OfPart {
    count: usize,
    sum: f64,
    squares: f64,
    /// The furthest below the course, and above it.
    extremes: [f32; 2],
}

impl OfPart {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        self.extremes = [0, 1].map(|side| self.extremes[side].max(other.extremes[side]));
    }
}

/// What they did in each part, at one position or at all.
#[derive(Clone, Debug)]
pub(super) struct Strays {
    parts: Vec<OfPart>,
    positions: usize,
}

/// Of the furthest that each part went to one side.
pub(super) struct Extremes {
    pub mean: f32,
    pub deviation: f32,
    pub furthest: f32,
}

impl Strays {
    /// Of no position yet.
    pub fn new(parts: usize) -> Self {
        Self { parts: vec![OfPart::default(); parts], positions: 0 }
    }

    /// One for each span, of the welds of one position.
    pub fn of_spans(band: &Band, lessons: &[Lesson<'_>], fade: usize, spans: &[usize]) -> Vec<Self> {
        let mut all = vec![Self { positions: 1, ..Self::new(lessons.len()) }; spans.len()];
        for (part, lesson) in lessons.iter().enumerate() {
            let mut means = RunningMeans::new(spans.iter().copied());
            for sample in lesson.samples(band, fade) {
                for (mean, strays) in means.push(sample).zip(&mut all) {
                    let Some(distance) = mean.map(|mean| mean.distance()) else { continue };
                    let (sum, squares) = (distance.into(), (distance * distance).into());
                    strays.parts[part].add(OfPart { count: 1, sum, squares, extremes: [-distance, distance] });
                }
            }
        }
        all
    }

    pub fn add(&mut self, other: &Self) {
        self.parts.iter_mut().zip(&other.parts).for_each(|(own, &other)| own.add(other));
        self.positions += other.positions;
    }

    fn seen(&self) -> impl Iterator<Item = &OfPart> + Clone {
        self.parts.iter().filter(|part| part.count > 0)
    }

    /// Those that had such means.
    pub fn parts(&self) -> usize {
        self.seen().count()
    }

    /// The variance of a new weld. The course was fitted to these, and so lies nearer to them than it will to that.
    fn variance(&self, mean_square: impl Fn(&OfPart) -> f64) -> f32 {
        let parts = self.parts().max(2) as f32;
        mean(self.seen().map(|part| mean_square(part) as f32)).unwrap_or(0.0) * (parts + 1.0) / (parts - 1.0)
    }

    pub fn deviation(&self) -> f32 {
        self.variance(|part| part.squares / part.count as f64).sqrt()
    }

    /// The deviation of what all the welds of a part have in common.
    pub fn between_parts(&self) -> f32 {
        let of_means = self.variance(|part| (part.sum / part.count as f64).powi(2));
        // The mean of a few welds also strays by chance.
        let by_chance =
            if self.positions > 1 { (self.deviation().powi(2) - of_means) / (self.positions - 1) as f32 } else { 0.0 };
        (of_means - by_chance).max(0.0).sqrt()
    }

    pub fn extremes(&self, is_high: bool) -> Extremes {
        let extremes = self.seen().map(|part| part.extremes[usize::from(is_high)]);
        let usual = mean(extremes.clone()).unwrap_or(0.0);
        let squares: f32 = extremes.clone().map(|extreme| (extreme - usual).powi(2)).sum();
        Extremes {
            mean: usual,
            deviation: (squares / (self.parts().max(2) - 1) as f32).sqrt(),
            furthest: extremes.fold(0.0, f32::max),
        }
    }
}
