use std::fmt;

use serde::Serialize;
use weldscope_detect::{Condition, Settings, Setup};
use weldscope_frames::Size;

const PATTERN: &str = "/pattern";
const FALSE_COLOUR: &str = " false-colour";

/// The last word of a row's tag, where its frame is not sound.
const CONDITIONS: [(Condition, &str); 3] = [
    (Condition::Repeated, " repeated"),
    (Condition::Damaged, " damaged"),
    (Condition::DamagedInRange, " damaged-in-range"),
];

/// How features were made. It travels in a CSV's `source` column, so that going through one dodges no check.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SourceTag {
    /// The constants in force.
    pub setup: Setup,
    /// The checksum of the fixed pattern that was taken off, if one was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<u32>,
    /// The grey range, if it was fixed and not the recording's own.
    pub fixed_range: Option<[f64; 2]>,
    /// The frame size.
    pub size: Size,
    /// Frames a second, if known.
    pub fps: Option<f64>,
    /// The number of frames that were read.
    pub frames: usize,
    /// Whether the file ended before its last frame.
    pub cut_off: bool,
    /// Whether the frames were coloured pictures, and not counts.
    pub false_colour: bool,
}

impl SourceTag {
    /// Of frames of which nothing else is known.
    pub(crate) fn new(settings: &Settings, size: Size) -> Self {
        let (setup, pattern, fixed_range) = (settings.setup, settings.pattern_checksum(), settings.range);
        Self { setup, pattern, fixed_range, size, fps: None, frames: 0, cut_off: false, false_colour: false }
    }

    /// What follows the tag in the row of a frame.
    pub(crate) fn ending(condition: Condition) -> &'static str {
        CONDITIONS.iter().find(|(known, _)| *known == condition).map_or("", |(_, ending)| ending)
    }

    /// A row's tag without that ending, and its frame's condition.
    pub(crate) fn split_ending(cell: &str) -> (&str, Condition) {
        let split = |&(condition, ending): &(Condition, &str)| {
            let (tag, last) = cell.split_at_checked(cell.len().checked_sub(ending.len())?)?;
            last.eq_ignore_ascii_case(ending).then_some((tag, condition))
        };
        CONDITIONS.iter().find_map(split).unwrap_or((cell, Condition::Sound))
    }

    /// Reads a tag such as `published 320x256 150fps own-range 1500frames whole`.
    pub(crate) fn parse(tag: &str) -> Option<Self> {
        let tag = tag.to_ascii_lowercase();
        let (tag, false_colour) = tag.strip_suffix(FALSE_COLOUR).map_or((&*tag, false), |rest| (rest, true));
        let [setup, size, fps, range, frames, end] = tag.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let number = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
        let (setup, pattern) = match setup.split_once(PATTERN) {
            Some((setup, checksum)) => (setup, Some(u32::from_str_radix(checksum, 16).ok()?)),
            None => (setup, None),
        };
        Some(Self {
            false_colour,
            pattern,
            setup: Setup::from_name(setup)?,
            size: size.parse().ok()?,
            fps: match fps {
                "unknown-fps" => None,
                _ => Some(number(fps.strip_suffix("fps")?).filter(|&fps| fps > 0.0)?),
            },
            fixed_range: match range {
                "own-range" => None,
                _ => {
                    let (lo, hi) = range.strip_prefix("range")?.split_once("..")?;
                    Some([number(lo)?, number(hi)?])
                }
            },
            frames: frames.strip_suffix("frames")?.parse().ok()?,
            cut_off: match end {
                "whole" => false,
                "cut-off" => true,
                _ => return None,
            },
        })
    }
}

/// The `source` tag. It has no character that a CSV would quote.
impl fmt::Display for SourceTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fps = self.fps.map_or("unknown-fps".into(), |fps| format!("{fps}fps"));
        let range = self.fixed_range.map_or("own-range".into(), |[lo, hi]| format!("range{lo}..{hi}"));
        let end = if self.cut_off { "cut-off" } else { "whole" };
        let colour = if self.false_colour { FALSE_COLOUR } else { "" };
        let pattern = self.pattern.map_or(String::new(), |checksum| format!("{PATTERN}{checksum:08x}"));
        write!(f, "{}{pattern} {} {fps} {range} {}frames {end}{colour}", self.setup, self.size, self.frames)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_reads_back_whole() {
        let usual = SourceTag { frames: 9, ..SourceTag::new(&Settings::default(), Size::PUBLISHED) };
        let setup = Setup {
            sigma: 2.25,
            spatter_threshold: 70.3,
            confirm_peaks: true,
            region: Some([1, 2, 30, 40]),
            ..Setup::PUBLISHED
        };
        let odd = SourceTag {
            setup,
            pattern: Some(0xbeef),
            fixed_range: Some([-1.5, 900.0]),
            fps: Some(33.34),
            cut_off: true,
            false_colour: true,
            ..usual.clone()
        };
        for origin in [usual, odd] {
            assert_eq!(SourceTag::parse(&origin.to_string()), Some(origin));
        }
    }
}
