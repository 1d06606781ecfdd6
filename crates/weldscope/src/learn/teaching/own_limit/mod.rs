//! A limit that the user sets in place of a taught one.

mod apply;

use std::fmt;
use std::str::FromStr;

use weldscope_classify::Measure;

use super::leeway::BRIEFEST;
use crate::error::{Error, Result};
use crate::input::table::plain;

const DURATION: &str = "duration";
const TIMING: &str = "timing";
const FORMS: &str = "such as pool_width=14..22, spatter_count=..30, pool_length=15% or glow=off";
/// The most frames of a mean, and of a weld.
const MOST_FRAMES: f64 = 1e8;

/// A limit on one measure, or on a weld's `duration`. It is read from text:
///
/// | Text | Meaning |
/// | --- | --- |
/// | `pool_width=14..22`, `spatter_count=..30` | Between two values, or on one side of one, in the units of the features |
/// | `pool_width=1.4..2.2mm`, `duration=55..65ms` | The same with the model's scale or rate |
/// | `pool_length=15%`, `pool_length=-10..20%` | That far from the usual course |
/// | `pool_width=14..22@50` | For means of 50 frames, and not of 4 |
/// | `glow=off`, `duration=off`, `timing=off` | Not watched |
///
/// ```
/// let limit: weldscope::OwnLimit = "pool_width=1.4..2.2mm".parse()?;
/// assert!("pool_width=22..14".parse::<weldscope::OwnLimit>().is_err());
/// # Ok::<(), weldscope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OwnLimit {
    text: String,
    subject: Subject,
    /// The lowest and the highest. With neither, it is off.
    ends: [Option<f64>; 2],
    unit: Unit,
    frames: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Measure(Measure),
    Duration,
    /// When each weld of a part starts.
    Timing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    OfFeatures,
    Percent,
    Millimetres,
    Milliseconds,
}

impl fmt::Display for OwnLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl FromStr for OwnLimit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable = || Error::Invalid(format!("{text:?} is not a limit, {FORMS}"));
        let (name, rest) = text.split_once('=').ok_or_else(unreadable)?;
        let subject = match &plain(name)[..] {
            DURATION => Subject::Duration,
            TIMING if rest.trim() == "off" => Subject::Timing,
            TIMING => return Err(Error::Invalid(format!("{TIMING} can only be turned off, and {text:?} does not"))),
            plain => {
                Subject::Measure(Measure::ALL.into_iter().find(|measure| plain == measure.name()).ok_or_else(|| {
                    let known = Measure::ALL.map(Measure::name).join(", ");
                    Error::Invalid(format!(
                        "there is no measure named {name:?}; they are {known}, {DURATION} and {TIMING}"
                    ))
                })?)
            }
        };
        let (values, frames) = match rest.split_once('@') {
            Some((values, frames)) => {
                (values, frames.trim().parse().ok().filter(|frames| (1..MOST_FRAMES as usize).contains(frames)))
            }
            None => (rest, Some(BRIEFEST)),
        };
        let units = [("%", Unit::Percent), ("mm", Unit::Millimetres), ("ms", Unit::Milliseconds)];
        let (suffix, unit) =
            units.into_iter().find(|(suffix, _)| values.contains(suffix)).unwrap_or(("", Unit::OfFeatures));
        let number = |text: &str| match text.trim().trim_end_matches(suffix).trim() {
            "" => Ok(None),
            text => text
                .parse()
                .ok()
                .filter(|value: &f64| value.abs() < f64::from(f32::MAX))
                .map(Some)
                .ok_or_else(unreadable),
        };
        let ends = match values.split_once("..") {
            _ if values.trim() == "off" => [None, None],
            Some((low, high)) if !high.starts_with('.') => {
                Some([number(low)?, number(high)?]).filter(|ends| *ends != [None, None]).ok_or_else(unreadable)?
            }
            None if unit == Unit::Percent => number(values)?
                .filter(|&percent| percent > 0.0)
                .map(|percent| [Some(-percent), Some(percent)])
                .ok_or_else(unreadable)?,
            _ => return Err(unreadable()),
        };
        if let [Some(low), Some(high)] = ends
            && low >= high
        {
            return Err(Error::Invalid(format!("in {text:?}, the lower end must come first")));
        }
        Ok(Self { text: text.trim().into(), subject, ends, unit, frames: frames.ok_or_else(unreadable)? })
    }
}

impl OwnLimit {
    fn is_off(&self) -> bool {
        self.ends == [None, None]
    }

    pub(super) fn frees_duration(&self) -> bool {
        self.subject == Subject::Duration && self.is_off()
    }

    /// Refuses a limit on what another turns off.
    pub(super) fn check_together(limits: &[Self]) -> Result<()> {
        for off in limits.iter().filter(|limit| limit.is_off()) {
            if let Some(on) = limits.iter().find(|limit| limit.subject == off.subject && !limit.is_off()) {
                return Err(on.error(&format!("contradicts {off}")));
            }
        }
        Ok(())
    }

    fn error(&self, cause: &str) -> Error {
        Error::Invalid(format!("the limit {self} {cause}"))
    }
}
