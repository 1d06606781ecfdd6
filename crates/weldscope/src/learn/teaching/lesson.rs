//! The good welds, as teaching reads them.

use weldscope_classify::{Band, Measure};

use super::structure::FoundPart;
use super::{Difference, Unlike};
use crate::verdict::Span;
use crate::verdict::taught::{Phase, Reading, Sample, sample};

/// One good part.
pub(super) struct Example<'a> {
    pub name: String,
    pub found: FoundPart,
    /// Its input's.
    pub readings: &'a [Reading],
    /// The dark frames before it and after it that count as its own.
    pub lead: usize,
    pub trail: usize,
}

/// One good weld.
pub(super) struct Lesson<'a> {
    pub frames: usize,
    /// Those of its frames, and of the few after them.
    pub readings: &'a [Reading],
    pub is_start_seen: bool,
    pub is_end_seen: bool,
}

impl<'a> Example<'a> {
    pub fn lesson(&self, position: usize, tail: usize) -> Lesson<'a> {
        let (weld, all) = (self.found.welds[position], self.readings);
        Lesson {
            frames: weld.frames(),
            readings: &all[weld.first..all.len().min(weld.last + 1 + tail)],
            is_start_seen: all[..weld.first].iter().rev().any(Reading::is_dark),
            is_end_seen: all[weld.last..].iter().any(Reading::is_dark),
        }
    }

    /// From its first weld's start to its last one's end.
    pub fn span(&self) -> Span {
        let welds = &self.found.welds;
        Span { first: welds[0].first, last: welds[welds.len() - 1].last }
    }

    pub fn unlike(&self, difference: Difference, is_taught: bool) -> Unlike {
        Unlike { names: vec![self.name.clone()], difference, is_taught }
    }

    /// A measure's mean over all its welds, scaled.
    pub fn mean(&self, measure: Measure) -> Option<f32> {
        let readings = self.found.welds.iter().flat_map(|weld| &self.readings[weld.first..=weld.last]);
        mean(readings.filter_map(|reading| reading.value(measure)))
    }
}

impl Lesson<'_> {
    /// Each reading beside a band's course.
    pub fn samples(&self, band: &Band, fade: usize) -> impl Iterator<Item = Option<Sample>> {
        let readings = self.readings.iter().enumerate();
        readings.map(move |(frame, reading)| sample(band, reading, Phase::of(frame, self.frames, fade)))
    }
}

pub(super) fn mean(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + f64::from(value), count + 1));
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}
