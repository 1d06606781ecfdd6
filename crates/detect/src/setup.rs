use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weldscope_frames::Size;

use crate::{Error, Result, Sensor};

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
            region: part("region").map_or(Some(None), |text| region(text).map(Some))?,
        };
        parts.next().is_none().then_some(setup)
    }

    /// Checks each constant against its limits.
    pub fn validate(&self) -> Result<()> {
        let within = |name: &str, value: f64, limits: RangeInclusive<f64>| {
            let (least, most) = (limits.start(), limits.end());
            let complaint = || Error::Setup(format!("{name} is {value}, but must be from {least} to {most}"));
            limits.contains(&value).then_some(()).ok_or_else(complaint)
        };
        within("sigma", self.sigma, 1.0..=8.0)?;
        within("the spatter threshold", self.spatter_threshold, 0.0..=255.0)?;
        // One GPU invocation sums a spatter, in 32 bits.
        within("the largest spatter side", self.spatter_max_side.into(), 1.0..=128.0)?;
        within("the zone threshold", self.zone_threshold.into(), 0.0..=65535.0)?;
        within("the exclusion radius", self.exclusion_radius.into(), 0.0..=65535.0)
    }

    /// The columns and the rows of the region, or of the whole frame.
    pub(crate) fn region_in(&self, size: Size) -> Result<[Range<usize>; 2]> {
        let Some([x, y, w, h]) = self.region.map(|region| region.map(usize::from)) else {
            return Ok([0..size.width(), 0..size.height()]);
        };
        if w == 0 || h == 0 || x + w > size.width() || y + h > size.height() {
            return Err(Error::Setup(format!("the region of {w}x{h} pixels at {x}, {y} is not within {size} frames")));
        }
        Ok([x..x + w, y..y + h])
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
        f.write_str(if self.confirm_peaks { "/peaks" } else { "" })?;
        self.region.map_or(Ok(()), |[x, y, w, h]| write!(f, "/region{x}_{y}_{w}_{h}"))
    }
}

/// Everything that a user can choose about detection. The default is the paper's constants, guarded.
///
/// ```
/// use weldscope_detect::Settings;
///
/// let settings = Settings::from_toml("format_version = 2\nrange = [500, 9000]\n[detection]\nsigma = 2.5")?;
/// assert_eq!((settings.setup.sigma, settings.setup.exclusion_radius), (2.5, 30));
/// assert_eq!(Settings::from_toml(&settings.to_toml(""))?, settings);
/// # Ok::<(), weldscope_detect::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The method's constants.
    pub setup: Setup,
    /// The values that become grey 0 and 255, in the file's units. Without it, the recording's own range is used.
    pub range: Option<[f64; 2]>,
    /// Runs the method exactly as published, with no guard against stuck pixels or noise.
    pub literal: bool,
    /// What a pixel spans on the workpiece. It changes no feature, and only gives spatters' paths in millimetres.
    #[serde(default)]
    pub mm_per_pixel: Option<f64>,
    /// The flaws of one camera, as calibration found them.
    #[serde(skip)]
    pub sensor: Option<Arc<Sensor>>,
}

impl Settings {
    /// The method exactly as published.
    pub const PUBLISHED: Self =
        Self { setup: Setup::PUBLISHED, range: None, literal: true, mm_per_pixel: None, sensor: None };

    /// Checks the constants, the range and the scale.
    pub fn validate(&self) -> Result<()> {
        match (self.range, self.mm_per_pixel) {
            (Some([lo, hi]), _) if !(lo.is_finite() && hi.is_finite() && lo < hi) => {
                Err(Error::Setup(format!("the range is {lo} to {hi}, but must go from a lower value to a higher")))
            }
            (_, Some(mm)) if !(mm > 0.0 && mm.is_finite()) => {
                Err(Error::Setup(format!("mm_per_pixel is {mm}, but must be above 0")))
            }
            _ => self.setup.validate(),
        }
    }

    /// What tells its fixed pattern from any other, if it has one.
    pub fn pattern_checksum(&self) -> Option<u32> {
        self.sensor.as_ref()?.pattern_checksum()
    }
}
