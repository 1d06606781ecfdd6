//! What ImageJ, OME and tifffile say about the whole recording, in the first page's description.

use super::page::Shape;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Description {
    /// The lengths of the axes that the pages run along: time, and perhaps channels or depth.
    axes: Vec<u64>,
    /// The number of pages, or 0 if it is not told.
    pub pages: u64,
    /// Whether its writer puts all pixels in one piece, and the later directories after them or nowhere.
    pub may_lack_directories: bool,
    /// Seconds from one frame to the next.
    pub interval: Option<f64>,
    /// Each page's time in seconds, or none.
    pub times: Vec<f64>,
    /// ImageJ stores signed 16-bit values plus 32,768, as unsigned ones.
    pub is_offset_signed: bool,
}

impl Description {
    /// Refuses pages that run along more than one axis, since they are not one frame after another.
    pub fn parse(text: &str, shape: Shape) -> Result<Self> {
        let mut description = if text.starts_with("ImageJ=") {
            Self::of_imagej(text)
        } else if text.contains("<OME") {
            Self::of_ome(text, shape)
        } else {
            Self::of_tifffile(text, shape).unwrap_or_default()
        };
        description.axes.retain(|&length| length > 1);
        if let [first, second, ..] = description.axes[..] {
            return Err(Error::Unsupported(format!(
                "the TIFF holds several channels, slices or series: its pages run along axes of {first} and {second}. \
                 Save the frames of one channel as a stack of their own"
            )));
        }
        Ok(description)
    }

    /// Lines such as `images=9`. Its `fps` is a playback rate.
    fn of_imagej(text: &str) -> Self {
        let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        let number = |key: &str| value(key)?.trim().parse::<f64>().ok();
        Self {
            axes: ["frames", "slices", "channels"].into_iter().filter_map(number).map(|length| length as u64).collect(),
            pages: number("images").unwrap_or(0.0) as u64,
            may_lack_directories: true,
            interval: seconds(value("finterval"), value("tunit")),
            times: Vec::new(),
            // The calibration function 0 is the line c0 + c1 x.
            is_offset_signed: ["cf", "c0", "c1"].map(number) == [0.0, -32768.0, 1.0].map(Some),
        }
    }

    /// XML with a `Pixels` element for each series, and perhaps a `Plane` for each page.
    fn of_ome(text: &str, shape: Shape) -> Self {
        let Some(pixels) = elements(text, "Pixels").next() else { return Self::default() };
        let length = |name: &str| attribute(pixels, name).and_then(|value| value.parse().ok()).unwrap_or(1u64);
        let series = elements(text, "Pixels").count() as u64;
        let axes = vec![length("SizeT"), length("SizeZ"), length("SizeC") / shape.channels as u64, series];
        let time_of = |plane| seconds(attribute(plane, "DeltaT"), attribute(plane, "DeltaTUnit"));
        Self {
            pages: product(&axes),
            axes,
            interval: seconds(attribute(pixels, "TimeIncrement"), attribute(pixels, "TimeIncrementUnit")),
            times: elements(text, "Plane").map(time_of).collect::<Option<_>>().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// `{"shape": [9, 256, 320]}`, or the older `shape=(9, 256, 320)`.
    fn of_tifffile(text: &str, shape: Shape) -> Option<Self> {
        let sides = text.strip_prefix("{\"shape\": [").or(text.strip_prefix("shape=("))?.split([']', ')']).next()?;
        let mut axes: Vec<u64> = sides.split(',').map(|side| side.trim().parse().ok()).collect::<Option<_>>()?;
        let page_values = (shape.size.pixels() * shape.channels) as u64;
        let pages = product(&axes) / page_values;
        let mut last_sides = 1u64;
        while last_sides < page_values {
            last_sides = last_sides.saturating_mul(axes.pop()?);
        }
        Some(Self { axes, pages, may_lack_directories: true, ..Self::default() })
    }
}

fn product(lengths: &[u64]) -> u64 {
    lengths.iter().copied().fold(1, u64::saturating_mul)
}

fn seconds(amount: Option<&str>, unit: Option<&str>) -> Option<f64> {
    let seconds_a_unit = match unit.unwrap_or("s").trim() {
        "h" | "hour" => 3600.0,
        "min" => 60.0,
        "s" | "sec" | "second" | "seconds" => 1.0,
        "ms" | "msec" => 1e-3,
        "µs" | "us" | "usec" | "\\u00B5s" | "&#181;s" => 1e-6,
        "ns" => 1e-9,
        _ => return None,
    };
    Some(amount?.trim().parse::<f64>().ok()? * seconds_a_unit)
}

/// The attributes of each XML element of a name, in any namespace.
fn elements<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    xml.split('<').filter_map(move |element| {
        let (tag, attributes) = element.split_once(char::is_whitespace)?;
        (tag.rsplit(':').next() == Some(name)).then_some(attributes)
    })
}

fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    let mut parts = attributes.split(['"', '\'']);
    parts.find(|part| part.trim().strip_suffix('=') == Some(name))?;
    parts.next()
}
