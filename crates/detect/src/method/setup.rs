use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use weldscope_frames::Size;

use super::Region;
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
        region: None,
    };

    /// Reads the name that [`fmt::Display`] gives.
    pub fn from_name(name: &str) -> Option<Self> {
        if name == "published" {
            return Some(Self::PUBLISHED);
        }
        let mut parts = name.split('/').peekable();
        let mut part = |label: &str| parts.next_if(|part| part.starts_with(label))?.strip_prefix(label);
        let region = |text: &str| text.split('_').map(|n| n.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok();
        let setup = Self {
            sigma: part("sigma")?.parse().ok()?,
            spatter_threshold: part("spatter")?.parse().ok()?,
            spatter_max_side: part("side")?.parse().ok()?,
            zone_threshold: part("zone")?.parse().ok()?,
            zone_min_area: part("area")?.parse().ok()?,
            exclusion_radius: part("radius")?.parse().ok()?,
            confirm_peaks: part("peaks").is_some(),
            region: match part("region") {
                Some(text) => Some(region(text)?),
                None => None,
            },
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
        within("the exclusion radius", self.exclusion_radius.into(), 0.0..=65535.0)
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
        if let Some([x, y, w, h]) = self.region {
            write!(f, "/region{x}_{y}_{w}_{h}")?;
        }
        Ok(())
    }
}
