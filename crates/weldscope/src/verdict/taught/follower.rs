//! Follows one measure along a weld, and notes where it leaves its band.

use weldscope_classify::{Band, Departure, Margin};

use super::Reading;
use super::means::{RunningMeans, Sample};
use crate::verdict::{Fault, Span, Stretch};

/// Excursions that lie this close together are one.
const JOINED_FRAMES: usize = 32;
/// An endless weld lists no more excursions of one kind than this. Later ones lengthen the last.
const MOST_EXCURSIONS: usize = 100;
/// A mean is far outside from this many times its margin.
const FAR_SHARE: f32 = 2.0;

/// Where in a weld a frame lies.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Phase {
    /// This many frames from its start, before it fades.
    Body(usize),
    /// So many frames from the start of its fade, which is `from` frames from its own.
    Ending { from: usize, frames: usize },
}

impl Phase {
    /// Of a frame, from the start of a weld that has ended.
    pub fn of(frame: usize, weld_frames: usize, fade: usize) -> Self {
        let from = weld_frames.saturating_sub(fade);
        if frame < from { Self::Body(frame) } else { Self::Ending { from, frames: frame - from } }
    }
}

/// A reading beside a band's course, if both have a value.
pub(crate) fn sample(band: &Band, reading: &Reading, phase: Phase) -> Option<Sample> {
    let value = reading.value(band.measure)?;
    let (Phase::Body(frame) | Phase::Ending { from: frame, .. }) = phase;
    let mut point = band.course.at(frame)?;
    if let Phase::Ending { frames, .. } = phase {
        let ending = band.ending.at(frames)?;
        point.usual += ending.usual;
        point.widening = point.widening.max(ending.widening);
    }
    let drifted = band.drift * (frame as f32 - band.course.end()).max(0.0);
    let usual = point.usual + (value - point.usual).clamp(drifted.min(0.0), drifted.max(0.0));
    Some(Sample { residual: value - usual, usual, widening: point.widening })
}

/// A mean beside one margin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Excursion {
    /// The frames of the mean, or of several such in a row.
    pub span: Span,
    /// Its distance from the course as a share of the margin. Over 1 it is outside.
    pub share: f32,
    pub mean: Sample,
}

impl Excursion {
    pub fn is_high(&self) -> bool {
        self.mean.residual > 0.0
    }

    pub fn departure(&self, band: &Band) -> Departure {
        let Sample { residual, usual, .. } = self.mean;
        let unscaled = |value| band.measure.unscaled(value);
        Departure {
            feature: band.measure,
            mean: unscaled(usual + residual),
            typical: unscaled(usual),
            far: self.share > FAR_SHARE,
            own_limit: band.is_own.then(|| unscaled(usual + residual / self.share)),
        }
    }
}

/// What one side of one margin has seen.
#[derive(Clone, Debug, Default)]
struct Side {
    nearest: Option<Excursion>,
    outside: Vec<Excursion>,
}

impl Side {
    fn push(&mut self, new: Excursion) {
        if self.nearest.is_none_or(|nearest| new.share > nearest.share) {
            self.nearest = Some(new);
        }
        if new.share <= 1.0 {
            return;
        }
        let is_full = self.outside.len() == MOST_EXCURSIONS;
        match self.outside.last_mut() {
            Some(last) if is_full || new.span.first <= last.span.last + JOINED_FRAMES => {
                let span = Span { first: last.span.first, last: new.span.last };
                *last = Excursion { span, ..if new.share > last.share { new } else { *last } };
            }
            _ => self.outside.push(new),
        }
    }

    fn share(&self) -> f32 {
        self.nearest.map_or(0.0, |nearest| nearest.share)
    }
}

#[derive(Debug)]
pub(super) struct Follower<'a> {
    pub band: &'a Band,
    means: RunningMeans,
    /// For each margin, below the course and above it.
    sides: Vec<[Side; 2]>,
}

impl<'a> Follower<'a> {
    pub fn new(band: &'a Band) -> Self {
        let means = RunningMeans::new(band.margins.iter().map(|margin| margin.frames));
        Self { band, means, sides: vec![Default::default(); band.margins.len()] }
    }

    /// Takes the reading of a frame of the input, and gives the briefest mean that now lies outside, if any does.
    pub fn push(&mut self, frame: usize, reading: &Reading, phase: Phase) -> Option<Excursion> {
        let means = self.means.push(sample(self.band, reading, phase));
        let mut briefest = None;
        for ((mean, margin), sides) in means.zip(&self.band.margins).zip(&mut self.sides) {
            let Some(excursion) = mean.and_then(|mean| beside(margin, mean, frame)) else { continue };
            sides[usize::from(excursion.is_high())].push(excursion);
            if excursion.share > 1.0 {
                briefest.get_or_insert(excursion);
            }
        }
        briefest
    }

    /// Where it came nearest to a margin, or lay furthest outside.
    pub fn nearest(&self) -> Option<Excursion> {
        self.sides.iter().flatten().filter_map(|side| side.nearest).max_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// Where it lay outside. A brief event also moves the longer means, and a lasting one now and then the briefer
    /// ones. So each direction is told by the means that lay furthest outside.
    pub fn stretches(&self) -> impl Iterator<Item = Stretch> {
        let furthest = |direction: usize| {
            let sides = self.sides.iter().zip(&self.band.margins).map(|(sides, margin)| (&sides[direction], margin));
            sides.max_by(|(a, _), (b, _)| a.share().total_cmp(&b.share()))
        };
        [0, 1].into_iter().filter_map(furthest).flat_map(move |(side, margin)| {
            side.outside.iter().map(move |excursion| Stretch {
                band_used: Some(excursion.share),
                mean_of_frames: Some(margin.frames),
                ..Stretch::of(Fault::Outside(excursion.departure(self.band)), excursion.span)
            })
        })
    }
}

fn beside(margin: &Margin, mean: Sample, frame: usize) -> Option<Excursion> {
    let allowed = if mean.residual > 0.0 { margin.above? } else { margin.below? };
    let span = Span { first: frame + 1 - margin.frames, last: frame };
    Some(Excursion { span, share: mean.distance().abs() / allowed, mean })
}
