//! Settings as a TOML file that a person can edit.

use std::fmt::{Debug, Write};
use std::sync::Arc;

use serde::Deserialize;

use super::saved_sensor::SavedSensor;
use super::{Sensor, Settings, Setup};
use crate::{Error, Result};

/// The characters in a line of the pattern: whole groups of Base64, within 120 columns.
const PATTERN_LINE: usize = 116;
const STUCK_PIXELS_A_LINE: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetupFile {
    #[serde(rename = "format_version")]
    _checked_already: u32,
    range: Option<[f64; 2]>,
    mm_per_pixel: Option<f64>,
    #[serde(default)]
    literal: bool,
    #[serde(default)]
    detection: Setup,
    sensor: Option<Sensor>,
}

impl Settings {
    /// The version of the setup files that are written, and the newest that is read.
    pub const FORMAT_VERSION: u32 = 3;

    /// Reads a setup file. Each version only adds keys to the one before.
    pub fn from_toml(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let unreadable = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
            Error::Setup(format!("line {}: {}", before.matches('\n').count() + 1, error.message()))
        };
        let Versioned { format_version } = toml::from_str(text).map_err(unreadable)?;
        if !(1..=Self::FORMAT_VERSION).contains(&format_version) {
            return Err(Error::Setup(format!(
                "the setup has format version {format_version}, but this weldscope reads versions 1 to {}",
                Self::FORMAT_VERSION
            )));
        }
        let SetupFile { range, mm_per_pixel, literal, detection, sensor, .. } =
            toml::from_str(text).map_err(unreadable)?;
        let settings = Self { setup: detection, range, literal, mm_per_pixel, sensor: sensor.map(Arc::new) };
        settings.validate()?;
        Ok(settings)
    }

    /// Writes a setup file, with a comment on each key. `about` goes on top, as a comment too.
    pub fn to_toml(&self, about: &str) -> String {
        let mut text =
            format!("# A weldscope setup. Use it with --setup, and edit it as you like.\n{}", comment(about));
        text += &key("format_version", Self::FORMAT_VERSION, "");
        text += &optional_key(
            "range",
            self.range,
            "[500, 9000]",
            "The values that become grey 0 and 255. The thresholds are in those grey levels.\n\
             Without a range, each recording uses its own, and `watch` cannot run.",
        );
        text += &optional_key(
            "mm_per_pixel",
            self.mm_per_pixel,
            "0.1",
            "What one pixel spans on the workpiece, to give spatters' paths in millimetres.",
        );
        if self.literal {
            text += &key("literal", true, "No guard against noise, or against stuck pixels that are not listed.");
        }
        text += &detection_table(&self.setup);
        if let Some(sensor) = &self.sensor {
            text += &sensor_table(sensor);
        }
        text
    }
}

fn detection_table(setup: &Setup) -> String {
    let keys = [
        optional_key(
            "region",
            setup.region,
            "[0, 0, 100, 100]",
            "The part of the frame to look at: x, y, width, height.",
        ),
        key(
            "spatter_threshold",
            setup.spatter_threshold,
            "Raise this if noise is counted, and lower it if faint spatter is missed.",
        ),
        optional_key(
            "drop_thresholds",
            setup.drop_thresholds,
            "[1, 0.5, 0.3, 0.2, 0.2]",
            "The shares of that for drops of about 2, 5, 10, 20 and 40 pixels. With these, drops and streaks are found\n\
             by their shape, and only what flies counts. Without them, the paper's filter finds spots of one size.",
        ),
        key(
            "sigma",
            setup.sigma,
            "The scale of the paper's filter, from 1 to 8 pixels: under half a spatter's width.\n\
             With drop thresholds, 4 leaves out the smallest drops, and 8 the next too.",
        ),
        key(
            "confirm_peaks",
            setup.confirm_peaks,
            "A spot of the paper's filter must also stand above a ring round it. This keeps out noise and the seam.",
        ),
        key("spatter_max_side", setup.spatter_max_side, "The most that a spatter's core is across, in pixels."),
        key(
            "zone_threshold",
            setup.zone_threshold,
            "The welding zone is the largest patch above this. It may lie above 255, outside the range.",
        ),
        key("zone_min_area", setup.zone_min_area, "With a zone of fewer pixels, the laser counts as off."),
        optional_key(
            "pool_threshold",
            setup.pool_threshold,
            "15",
            "The melt pool is all round the zone that exceeds this. Without it, the pool is the zone.",
        ),
        optional_key(
            "core_pixels",
            setup.core_pixels,
            "100",
            "The zone's level is the mean of this many of the pool's hottest pixels. Without it, of the zone's box.",
        ),
        key(
            "outside_light",
            setup.outside_light,
            "Under a lamp, brightness does not outline the melt pool, so its size is not measured.",
        ),
        key(
            "exclusion_radius",
            setup.exclusion_radius,
            "Spots this many pixels from the zone's centre, or nearer, are left out.",
        ),
    ];
    format!("\n[detection]\n{}", keys.concat())
}

/// For numbers, flags and arrays of them, which `Debug` writes as TOML does.
fn key(name: &str, value: impl Debug, why: &str) -> String {
    format!("\n{}{name} = {value:?}\n", comment(why))
}

/// A key without a value is shown as a comment, with an example.
fn optional_key(name: &str, value: Option<impl Debug>, example: &str, why: &str) -> String {
    match value {
        Some(value) => key(name, value, why),
        None => format!("\n{}# {name} = {example}\n", comment(why)),
    }
}

fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", line.replace(char::is_control, " "))).collect()
}

fn sensor_table(sensor: &Sensor) -> String {
    let SavedSensor { size, stuck_pixels, covered, pattern_step, pattern } = sensor.clone().into();
    let listed = |row: &[[u16; 2]]| row.iter().map(|pixel| format!(" {pixel:?},")).collect::<String>();
    let rows: String = stuck_pixels.chunks(STUCK_PIXELS_A_LINE).map(|row| format!(" {}\n", listed(row))).collect();
    let mut text = format!(
        "\n[sensor]\n\n# This table holds only for one camera, with frames of this size.\nsize = \"{size}\"\n\n\
         # Each [x, y] is replaced by its neighbours.\nstuck_pixels = [\n{rows}]\n"
    );
    text +=
        &key("covered", covered, "Each [x, y, width, height] is painted black, for burnt-in text or a bright fixture.");
    if let Some((step, pattern)) = pattern_step.zip(pattern) {
        let lines: Vec<_> = pattern.as_bytes().chunks(PATTERN_LINE).map(String::from_utf8_lossy).collect();
        _ = writeln!(
            text,
            "\n# The fixed pattern: each pixel's offset, which is taken off before spatter is looked for.\n\
             # To do without it, delete all that follows.\npattern_step = {step:?}\npattern = '''\n{}\n'''",
            lines.join("\n")
        );
    }
    text
}
