//! Everything that a taught model can watch.

use serde::{Deserialize, Serialize};
use weldscope_detect::Features;

use crate::feature::mean_of_measured;

/// Under the root of a count, this evens out the spread of Poisson's distribution.
const ANSCOMBE_OFFSET: f64 = 0.375;

/// One thing that is measured in each frame. All but the last three are the columns of the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "most are fields of the features")]
pub enum Measure {
    ZoneLevel,
    ZonePeak,
    PoolWidth,
    PoolLength,
    PoolArea,
    PoolEmission,
    PoolX,
    PoolY,
    PoolHollow,
    SeamEvenness,
    SeamCooling,
    SpatterCount,
    SpatterArea,
    SpatterLevel,
    SpatterPeak,
    /// How far the surroundings are brighter than with the laser off.
    Glow,
    /// How far the spatter count has risen in the last few frames, beyond three tenths.
    SpatterSurge,
    /// The share by which the pool's length and width have changed in those frames.
    PoolSwing,
}

/// How a measure is scaled, so that good welds vary evenly in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// As it is: a place, a share, or a level, whose zero is arbitrary.
    Linear,
    /// By its logarithm: a size.
    Ratio,
    /// By its root: a count.
    Root,
}

impl Measure {
    /// All of them, those that tell an engineer the most first.
    pub const ALL: [Self; 18] = [
        Self::ZoneLevel,
        Self::ZonePeak,
        Self::PoolWidth,
        Self::PoolLength,
        Self::PoolArea,
        Self::PoolEmission,
        Self::PoolX,
        Self::PoolY,
        Self::PoolHollow,
        Self::SeamEvenness,
        Self::SeamCooling,
        Self::SpatterCount,
        Self::SpatterArea,
        Self::SpatterLevel,
        Self::SpatterPeak,
        Self::Glow,
        Self::SpatterSurge,
        Self::PoolSwing,
    ];

    /// Its name in files and options.
    pub fn name(self) -> &'static str {
        match self {
            Self::ZoneLevel => "zone_level",
            Self::ZonePeak => "zone_peak",
            Self::PoolWidth => "pool_width",
            Self::PoolLength => "pool_length",
            Self::PoolArea => "pool_area",
            Self::PoolEmission => "pool_emission",
            Self::PoolX => "pool_x",
            Self::PoolY => "pool_y",
            Self::PoolHollow => "pool_hollow",
            Self::SeamEvenness => "seam_evenness",
            Self::SeamCooling => "seam_cooling",
            Self::SpatterCount => "spatter_count",
            Self::SpatterArea => "spatter_area",
            Self::SpatterLevel => "spatter_level",
            Self::SpatterPeak => "spatter_peak",
            Self::Glow => "glow",
            Self::SpatterSurge => "spatter_surge",
            Self::PoolSwing => "pool_swing",
        }
    }

    /// Its value in a frame, if that had something to measure. Those that take more than one frame have none.
    pub fn of(self, frame: &Features) -> Option<f64> {
        let of_zone = |value| frame.has_zone().then_some(value);
        let of_spatter = |value| (frame.spatter_count > 0.0).then_some(value);
        let value = match self {
            Self::ZoneLevel => of_zone(frame.zone_level)?,
            Self::ZonePeak => of_zone(frame.zone_peak)?,
            Self::PoolWidth => frame.pool?.width.into(),
            Self::PoolLength => frame.pool?.length.into(),
            Self::PoolArea => frame.pool?.area.into(),
            Self::PoolEmission => frame.pool?.emission.into(),
            Self::PoolX => frame.pool?.x.into(),
            Self::PoolY => frame.pool?.y.into(),
            Self::PoolHollow => frame.pool?.hollow.into(),
            Self::SeamEvenness => frame.pool?.seam?.evenness.into(),
            Self::SeamCooling => frame.pool?.seam?.cooling.into(),
            Self::SpatterCount => frame.spatter_count,
            Self::SpatterArea => of_spatter(frame.spatter_area)?,
            Self::SpatterLevel => of_spatter(frame.spatter_level)?,
            Self::SpatterPeak => of_spatter(frame.spatter_peak)?,
            Self::Glow | Self::SpatterSurge | Self::PoolSwing => return None,
        };
        value.is_finite().then_some(value)
    }

    /// Its mean over the frames that had something to measure, if an eighth of a window did.
    pub fn measured_mean(self, window: &[Features]) -> Option<f64> {
        mean_of_measured(window, |frame| self.of(frame))
    }

    /// Whether it is of the spatter, which flies on when the laser is off.
    pub fn is_of_spatter(self) -> bool {
        matches!(
            self,
            Self::SpatterCount | Self::SpatterArea | Self::SpatterLevel | Self::SpatterPeak | Self::SpatterSurge
        )
    }

    /// Whether it is a place in the picture.
    pub fn is_place(self) -> bool {
        matches!(self, Self::PoolX | Self::PoolY)
    }

    /// How it is scaled.
    pub fn scale(self) -> Scale {
        match self {
            Self::PoolWidth
            | Self::PoolLength
            | Self::PoolArea
            | Self::PoolEmission
            | Self::SpatterArea
            | Self::Glow => Scale::Ratio,
            Self::SpatterCount => Scale::Root,
            _ => Scale::Linear,
        }
    }

    /// A value on that scale. Rounding to single precision drops the last bit in which a browser's functions differ.
    pub fn scaled(self, value: f64) -> f32 {
        match self.scale() {
            Scale::Linear => value as f32,
            Scale::Ratio => value.ln() as f32,
            Scale::Root => (value + ANSCOMBE_OFFSET).sqrt() as f32,
        }
    }

    /// The reverse of [`Self::scaled`].
    pub fn unscaled(self, scaled: f32) -> f64 {
        match self.scale() {
            Scale::Linear => scaled.into(),
            Scale::Ratio => (f64::from(scaled).exp() as f32).into(),
            // Rounding must not leave a trace of spatter where there is none.
            Scale::Root if scaled <= self.scaled(1e-4) => 0.0,
            Scale::Root => f64::from(scaled).powi(2) - ANSCOMBE_OFFSET,
        }
    }
}

#[cfg(test)]
mod tests {
    use weldscope_detect::Pool;

    use super::*;

    #[test]
    fn each_measure_has_its_place_and_the_name_and_value_of_its_column() {
        let pool = Pool::from_array([7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0]);
        let frame = Features { pool, ..Features::from([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]) };
        for (place, measure) in Measure::ALL.into_iter().enumerate() {
            let column = Features::NAMES.iter().chain(&Pool::NAMES).position(|&name| name == measure.name());
            assert_eq!((measure as usize, measure.of(&frame)), (place, column.map(|column| column as f64 + 1.0)));
            assert_eq!(serde_json::to_value(measure).unwrap(), measure.name());
            assert!((measure.unscaled(measure.scaled(7.0)) - 7.0).abs() < 1e-5);
        }
    }
}
