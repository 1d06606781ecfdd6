//! How a weld differs from the taught ones, and the words for that.

use std::fmt;

use serde::Serialize;

use crate::Measure;

/// A mean outside a taught model's limits. It reads as `zone 31% hotter than taught`, and with `{:#}` as
/// `zone up to 31% hotter than taught`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Departure {
    /// The measure.
    pub feature: Measure,
    /// Its mean.
    pub mean: f64,
    /// What was typical there in teaching.
    pub typical: f64,
    /// Whether it is far outside.
    pub far: bool,
    /// The limit that it is past, if the user set that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_limit: Option<f64>,
}

impl Departure {
    /// Whether it lies above the limits, and not below.
    pub fn is_high(&self) -> bool {
        self.mean > self.own_limit.unwrap_or(self.typical)
    }

    /// Its measure and direction, such as `zone_level_high`.
    pub fn name(&self) -> String {
        self.feature.name_of_side(self.is_high())
    }

    /// How far and which way it lies from what is typical, such as `31% hotter`.
    pub fn change(&self) -> String {
        let (_, if_low, if_high) = self.feature.words();
        let word = if self.mean > self.typical { if_high } else { if_low };
        let difference = (self.mean - self.typical).abs();
        match self.feature {
            Measure::PoolX | Measure::PoolY => format!("{difference:.1} pixels {word}"),
            Measure::PoolHollow | Measure::SeamEvenness | Measure::SeamCooling | Measure::PoolSwing => {
                format!("{:.1} points {word}", 100.0 * difference)
            }
            Measure::SpatterSurge => format!("{difference:.0} drops {word}"),
            // A share of next to nothing says nothing.
            Measure::SpatterCount if self.typical < 1.0 => format!("{difference:.1} a frame {word}"),
            _ if self.typical > 0.0 => format!("{:.0}% {word}", 100.0 * difference / self.typical),
            _ => format!("{} {word}", digits(difference)),
        }
    }
}

/// To three digits, or as a whole number.
pub fn digits(value: impl Into<f64>) -> String {
    let value = value.into();
    let decimals = if value == 0.0 { 0.0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) };
    format!("{value:.*}", decimals as usize)
}

impl Measure {
    /// Its name with a direction, such as `zone_level_high`.
    pub fn name_of_side(self, is_high: bool) -> String {
        format!("{}_{}", self.name(), if is_high { "high" } else { "low" })
    }

    /// What it is a measure of, and what that is if it is low, and if it is high.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::ZoneLevel => ("zone", "cooler", "hotter"),
            Self::ZonePeak => ("zone's peak", "lower", "higher"),
            Self::PoolWidth => ("pool", "narrower", "wider"),
            Self::PoolLength => ("pool", "shorter", "longer"),
            Self::PoolArea => ("pool", "smaller", "larger"),
            Self::PoolEmission => ("pool's emission", "lower", "higher"),
            Self::PoolX => ("pool", "further left", "further right"),
            Self::PoolY => ("pool", "further up", "further down"),
            Self::PoolHollow => ("pool", "less hollow", "more hollow"),
            Self::SeamEvenness => ("seam", "less even", "more even"),
            Self::SeamCooling => ("seam's cooling", "slower", "faster"),
            Self::SpatterCount => ("spatter count", "lower", "higher"),
            Self::SpatterArea => ("spatter", "smaller", "larger"),
            Self::SpatterLevel => ("spatter", "cooler", "hotter"),
            Self::SpatterPeak => ("spatter's peak", "lower", "higher"),
            Self::Glow => ("glow", "dimmer", "brighter"),
            Self::SpatterSurge => ("burst of spatter", "smaller", "larger"),
            Self::PoolSwing => ("pool", "steadier", "less steady"),
        }
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let up_to = if f.alternate() { "up to " } else { "" };
        let Some(limit) = self.own_limit else {
            return write!(f, "{} {up_to}{} than taught", self.feature.words().0, self.change());
        };
        let (reach, side) = if self.is_high() { ("up to", "over") } else { ("down to", "under") };
        let reach = if f.alternate() { reach } else { "at" };
        let name = self.feature.name().replace('_', " ");
        write!(f, "{name} {reach} {}, {side} your limit of {}", digits(self.mean), digits(limit))
    }
}
