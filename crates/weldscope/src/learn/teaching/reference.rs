//! Puts a reference together from some good parts.

use weldscope_classify::{Band, Extent, Limit, Measure, Position, Reference, Rig, Separation};
use weldscope_detect::median;

use super::lesson::{Example, Lesson};
use super::margins::{pool_width, set_margins};
use super::{TeachOptions, course, timing};
use crate::error::Result;
use crate::verdict::taught::tail_frames;

/// All that is settled before the bands are learnt, and so holds for every choice of the parts.
pub(super) struct Recipe<'a> {
    pub rig: &'a Rig,
    pub options: &'a TeachOptions,
    pub separation: Separation,
    pub has_any_length: bool,
    pub window: usize,
}

impl Recipe<'_> {
    fn lessons<'a>(&self, examples: &[&Example<'a>]) -> Vec<Vec<Lesson<'a>>> {
        let tail = tail_frames(&self.separation);
        let of_position = |position| examples.iter().map(|example| example.lesson(position, tail)).collect();
        (0..examples[0].found.welds.len()).map(of_position).collect()
    }

    /// A reference that finds welds and parts, and has no bands.
    pub fn outline(&self, examples: &[&Example<'_>]) -> Reference {
        let position = |(index, lessons): (usize, &Vec<Lesson<'_>>)| {
            let delay = |example: &&Example<'_>| {
                example.found.welds[index].first - example.found.welds[index.saturating_sub(1)].first
            };
            let position = timing::position(lessons, self.has_any_length, self.window, self.options.sensitivity);
            let delay = Extent::of(examples.iter().map(delay));
            Position {
                delay,
                delay_leeway: (index > 0).then(|| timing::delay_leeway(delay, self.options.sensitivity)),
                ..position
            }
        };
        Reference {
            separation: self.separation,
            positions: self.lessons(examples).iter().enumerate().map(position).collect(),
            lead: Extent::of(examples.iter().map(|example| example.lead)),
            trail: Extent::of(examples.iter().map(|example| example.trail)),
            sensitivity: self.options.sensitivity,
        }
    }

    pub fn reference(&self, examples: &[&Example<'_>]) -> Result<Reference> {
        let (mut reference, lessons) = (self.outline(examples), self.lessons(examples));
        for (position, lessons) in reference.positions.iter_mut().zip(&lessons) {
            for measure in Measure::ALL {
                let band = course::band(measure, lessons, position, pool_width(&position.bands));
                position.bands.extend(band);
            }
            course::end_glow_with_the_known_path(position);
        }
        set_margins(&mut reference.positions, &lessons, self.separation.cue, self.options.sensitivity);
        for position in &mut reference.positions {
            self.options.limits.iter().try_for_each(|limit| limit.apply(position, self.rig))?;
            for band in &mut position.bands {
                band.margins.retain(|margin| margin.below.or(margin.above).is_some());
            }
            position.bands.retain(|band| !band.margins.is_empty());
        }
        Ok(reference)
    }
}

/// For each column, what a long mean stays between, wherever in a part it lies.
pub(super) fn overall_limits(reference: &Reference) -> Vec<Limit> {
    let of_measure = |feature: Measure| {
        let bands =
            reference.positions.iter().flat_map(|position| &position.bands).filter(|band| band.measure == feature);
        let typical = median(bands.clone().map(|band| feature.unscaled(band.typical)))?;
        let end = |band: &Band, is_high: bool| {
            let margin = band.margins.last()?;
            Some(feature.unscaled(if is_high { band.typical + margin.above? } else { band.typical - margin.below? }))
        };
        let lowest = bands.clone().filter_map(|band| end(band, false)).reduce(f64::min)?;
        let range = [lowest, bands.filter_map(|band| end(band, true)).reduce(f64::max)?];
        Some(Limit { feature, typical, range, far: range.map(|end| 2.0 * end - typical) })
    };
    let is_column = |measure: &Measure| !matches!(measure, Measure::Glow | Measure::SpatterSurge | Measure::PoolSwing);
    Measure::ALL.into_iter().filter(is_column).filter_map(of_measure).collect()
}
