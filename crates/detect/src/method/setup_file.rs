//! Settings as a TOML file that a person can edit.

use std::fmt::Write;
use std::sync::Arc;

use serde::Deserialize;

use super::saved_sensor::SavedSensor;
use super::{Sensor, Settings, Setup};
use crate::{Error, Result};

const LINE: usize = 116;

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
    pub const FORMAT_VERSION: u32 = 2;

    /// Reads a setup file. Version 2 only adds keys to version 1.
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
        settings.validate().map(|()| settings)
    }

    /// Writes a setup file, with a comment on each key. `about` goes on top, as a comment too.
    pub fn to_toml(&self, about: &str) -> String {
        let mut text =
            format!("# A weldscope setup. Use it with --setup, and edit it as you like.\n{}", comment(about));
        let (setup, shown) = (&self.setup, |value: &dyn std::fmt::Debug| Ok(format!("{value:?}")));
        key(&mut text, "", "format_version", shown(&Self::FORMAT_VERSION));
        key(
            &mut text,
            "The values that become grey 0 and 255. Both thresholds are in those grey levels.\n\
             Without a range, each recording uses its own, and `watch` cannot run.",
            "range",
            self.range.map_or(Err("[500, 9000]"), |range| shown(&range)),
        );
        key(
            &mut text,
            "What one pixel spans on the workpiece, to give spatters' paths in millimetres.",
            "mm_per_pixel",
            self.mm_per_pixel.map_or(Err("0.1"), |mm| shown(&mm)),
        );
        if self.literal {
            key(
                &mut text,
                "No guard against noise, or against stuck pixels that are not listed.",
                "literal",
                shown(&true),
            );
        }
        text += "\n[detection]\n";
        key(
            &mut text,
            "The part of the frame to look at: x, y, width, height.",
            "region",
            setup.region.map_or(Err("[0, 0, 100, 100]"), |region| shown(&region)),
        );
        let keys: [(&str, &str, &dyn std::fmt::Debug); 7] = [
            ("The filter's scale, from 1 to 8 pixels: under half a spatter's width.", "sigma", &setup.sigma),
            (
                "Raise this if noise is counted, and lower it if faint spatter is missed.",
                "spatter_threshold",
                &setup.spatter_threshold,
            ),
            (
                "A spatter must also stand above a ring round it. This keeps out noise and the seam.",
                "confirm_peaks",
                &setup.confirm_peaks,
            ),
            ("The most that a spatter's core is wide or high, in pixels.", "spatter_max_side", &setup.spatter_max_side),
            (
                "The welding zone is the largest patch above this. It may lie above 255, outside the range.",
                "zone_threshold",
                &setup.zone_threshold,
            ),
            ("With a zone of fewer pixels, the laser counts as off.", "zone_min_area", &setup.zone_min_area),
            (
                "Spots this many pixels from the zone's centre, or nearer, belong to the pool or its plume.",
                "exclusion_radius",
                &setup.exclusion_radius,
            ),
        ];
        keys.into_iter().for_each(|(why, name, value)| key(&mut text, why, name, shown(value)));
        text + &self.sensor.as_deref().map(sensor_table).unwrap_or_default()
    }
}

/// A key without a value is shown as a comment, with an example.
fn key(text: &mut String, why: &str, name: &str, value: std::result::Result<String, &str>) {
    let line = value.map_or_else(|example| format!("# {name} = {example}"), |value| format!("{name} = {value}"));
    _ = writeln!(text, "\n{}{line}", comment(why));
}

fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", line.replace(char::is_control, " "))).collect()
}

fn sensor_table(sensor: &Sensor) -> String {
    let SavedSensor { size, stuck_pixels, pattern_step, pattern } = sensor.clone().into();
    let listed = |row: &[[u16; 2]]| row.iter().map(|pixel| format!(" {pixel:?},")).collect::<String>();
    let rows: String = stuck_pixels.chunks(8).map(|row| format!(" {}\n", listed(row))).collect();
    let mut text = format!(
        "\n[sensor]\n\n# This table holds only for one camera, with frames of this size.\nsize = \"{size}\"\n\n\
         # Each [x, y] is replaced by its neighbours.\nstuck_pixels = [\n{rows}]\n"
    );
    if let Some((step, pattern)) = pattern_step.zip(pattern) {
        let lines: Vec<_> = pattern.as_bytes().chunks(LINE).map(String::from_utf8_lossy).collect();
        _ = writeln!(
            text,
            "\n# The fixed pattern: each pixel's offset, which is taken off before spatter is looked for.\n\
             # To do without it, delete all that follows.\npattern_step = {step:?}\npattern = '''\n{}\n'''",
            lines.join("\n")
        );
    }
    text
}
