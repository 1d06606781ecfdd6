use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use weldscope_frames::Size;

use super::Region;
use super::drops::LEVELS;
use crate::{Error, Result};

/// The constants of the method. Thresholds are in grey levels, and sizes in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    /// The scale of the LoG filter.
    pub sigma: f64,
    /// A spatter's pixels exceed this in all four directions.
    pub spatter_threshold: f64,
    /// The most that a spatter is wide or high.
    pub spatter_max_side: u32,
    /// The zone's pixels exceed this. For the zone, grey goes on past 255 above the range.
    pub zone_threshold: u32,
    /// The least area of the zone's box.
    pub zone_min_area: u32,
    /// Spatters this near the zone's centre are dropped.
    pub exclusion_radius: u32,
    /// Whether a spatter must also stand above a ring round it, which lets the threshold come close to the noise.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub confirm_peaks: bool,
    /// With these, spatter is whatever flies: drops of every size and streaks, found by their shape in place of the
    /// paper's filter. They are the shares of the spatter threshold for drops of about 2, 5, 10, 20 and 40 pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drop_thresholds: Option<[f64; LEVELS]>,
    /// The pool's pixels exceed this. Without it, or if it is higher than the zone's, the pool is the zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pool_threshold: Option<f64>,
    /// With this, the zone's level is the mean of so many of the pool's hottest pixels, and not of the zone's box.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core_pixels: Option<u32>,
    /// Whether the scene is lit from outside. Brightness then does not outline the pool, so that is not measured.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside_light: bool,
    /// The part of the frame to look at, as `[x, y, width, height]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<[u16; 4]>,
}

impl Setup {
    /// The paper's constants.
    pub const PUBLISHED: Self = Self {
        sigma: 1.8,
        spatter_threshold: 2.0,
        spatter_max_side: 4,
        zone_threshold: 20,
        zone_min_area: 11,
        exclusion_radius: 30,
        confirm_peaks: false,
        drop_thresholds: None,
        pool_threshold: None,
        core_pixels: None,
        outside_light: false,
        region: None,
    };

    /// Reads the name that [`fmt::Display`] gives.
    pub fn from_name(name: &str) -> Option<Self> {
        if name == "published" {
            return Some(Self::PUBLISHED);
        }
        let mut parts = name.split('/').peekable();
        let mut part = |label: &str| parts.next_if(|part| part.starts_with(label))?.strip_prefix(label);
        let setup = Self {
            sigma: part("sigma")?.parse().ok()?,
            spatter_threshold: part("spatter")?.parse().ok()?,
            spatter_max_side: part("side")?.parse().ok()?,
            zone_threshold: part("zone")?.parse().ok()?,
            zone_min_area: part("area")?.parse().ok()?,
            exclusion_radius: part("radius")?.parse().ok()?,
            confirm_peaks: optional::<u8, 0>(part("peaks"))?.is_some(),
            drop_thresholds: optional(part("drops"))?,
            pool_threshold: optional(part("pool"))?.map(|[threshold]| threshold),
            core_pixels: optional(part("core"))?.map(|[pixels]| pixels),
            outside_light: optional::<u8, 0>(part("lit"))?.is_some(),
            region: optional(part("region"))?,
        };
        parts.next().is_none().then_some(setup)
    }

    /// Checks each constant against its limits.
    pub fn validate(&self) -> Result<()> {
        let within = |name: &str, value: f64, limits: RangeInclusive<f64>| {
            if limits.contains(&value) {
                return Ok(());
            }
            let (least, most) = limits.into_inner();
            Err(Error::Setup(format!("{name} is {value}, but must be from {least} to {most}")))
        };
        within("sigma", self.sigma, 1.0..=8.0)?;
        within("the spatter threshold", self.spatter_threshold, 0.0..=255.0)?;
        // One GPU invocation sums a spatter, in 32 bits.
        within("the largest spatter side", self.spatter_max_side.into(), 1.0..=128.0)?;
        within("the zone threshold", self.zone_threshold.into(), 0.0..=65535.0)?;
        within("the pool threshold", self.pool_threshold.unwrap_or(0.0), 0.0..=65535.0)?;
        within("the core's number of pixels", self.core_pixels.unwrap_or(1).into(), 1.0..=Size::MAX_PIXELS as f64)?;
        for share in self.drop_thresholds.into_iter().flatten() {
            within("a drop threshold", share, 0.0..=1000.0)?;
        }
        within("the exclusion radius", self.exclusion_radius.into(), 0.0..=65535.0)
    }

    /// Whether a spatter must stand above all its surroundings, which lets the threshold come close to the noise.
    pub fn works_near_noise(&self) -> bool {
        self.confirm_peaks || self.drop_thresholds.is_some()
    }

    /// The region, or else the whole frame.
    pub(crate) fn region_in(&self, size: Size) -> Result<Region> {
        let Some([x, y, w, h]) = self.region.map(|region| region.map(usize::from)) else {
            return Ok(Region::whole(size));
        };
        if w == 0 || h == 0 || x + w > size.width() || y + h > size.height() {
            return Err(Error::Setup(format!("the region of {w}x{h} pixels at {x}, {y} is not within {size} frames")));
        }
        Ok(Region { columns: x..x + w, rows: y..y + h })
    }
}

/// The numbers of a part that a name need not have. The outer `None` is for a part that cannot be read.
#[expect(clippy::option_option, reason = "the outer one is only there for `?`")]
fn optional<T: FromStr, const N: usize>(part: Option<&str>) -> Option<Option<[T; N]>> {
    let Some(text) = part else { return Some(None) };
    let numbers: Option<Vec<T>> = text.split_terminator('_').map(|number| number.parse().ok()).collect();
    numbers?.try_into().ok().map(Some)
}

impl Default for Setup {
    fn default() -> Self {
        Self::PUBLISHED
    }
}

/// A short name without spaces or commas, equal only for equal setups.
impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::PUBLISHED {
            return f.write_str("published");
        }
        let Self {
            sigma, spatter_threshold, spatter_max_side, zone_threshold, zone_min_area, exclusion_radius, ..
        } = self;
        write!(f, "sigma{sigma}/spatter{spatter_threshold}/side{spatter_max_side}")?;
        write!(f, "/zone{zone_threshold}/area{zone_min_area}/radius{exclusion_radius}")?;
        if self.confirm_peaks {
            f.write_str("/peaks")?;
        }
        if let Some(shares) = self.drop_thresholds {
            write!(f, "/drops{}", shares.map(|share| share.to_string()).join("_"))?;
        }
        if let Some(threshold) = self.pool_threshold {
            write!(f, "/pool{threshold}")?;
        }
        if let Some(pixels) = self.core_pixels {
            write!(f, "/core{pixels}")?;
        }
        if self.outside_light {
            f.write_str("/lit")?;
        }
        if let Some([x, y, w, h]) = self.region {
            write!(f, "/region{x}_{y}_{w}_{h}")?;
        }
        Ok(())
    }
}
