//! Reasons and notes, each in words that an engineer can act on.
//!
//! Those that can hold advice have a `worded`, which takes a front's words for it. They display as in a saved file.

use std::fmt::{self, Display, Formatter};

use weldscope_classify::OutOfRange;

use super::{findings_lines, labelled};
use crate::advice::{Advice, Wording};
use crate::input::{Gap, Input, Misfit, Misfits};
use crate::live::Blindness;
use crate::progress::Warning;
use crate::verdict::{Explanation, Note, Reason, Reasons, SUSTAINED, WeldEnd, WhyUnjudged};
use crate::words::{counted, spoken};

/// The [`Wording`] of saved results. They are the same whichever front wrote them, and name the command's options.
pub fn in_files(advice: Advice) -> String {
    match advice {
        Advice::NameModel => "No model was named, so the probabilities are only indications. If the recording comes \
                              from the model's rig, say so with --model builtin."
            .into(),
        Advice::ExpectWelds(welds) => format!("If {welds} welds were meant, say so with --welds {welds}."),
        Advice::GiveFrameSize => "with --size".into(),
        other => other.for_library(),
    }
}

fn joined(sentences: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(sentences).join(" ")
}

impl Display for Misfit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::FalseColour => f.write_str(
                "The frames are false-colour pictures, which hold no counts. Export the radiometric data, as SEQ or \
                 16-bit TIFF.",
            ),
            Self::FrameSize { found, known } => write!(
                f,
                "The frames are {found} pixels, but the model knows only a {known} camera. Teach or train a model on \
                 this camera's welds."
            ),
            Self::FrameRate { found, known } => write!(
                f,
                "The frame rate is {found:.1} frames/s, but the model knows only {known:.1}. Record at that rate, or \
                 teach or train a model at this one."
            ),
            Self::TooNoisy => f.write_str(
                "The signal is too weak against the sensor's noise for the model's thresholds. Check the exposure, \
                 aperture and focus.",
            ),
            Self::ZoneTooLarge => f.write_str("The welding zone is far larger than on the model's rig."),
            Self::Setup { found, known } => write!(
                f,
                "The features were made with the setup {found}, but the model knows only {known}. Use the model's own."
            ),
            Self::FixedPattern => f.write_str(
                "The features were not made with the fixed pattern of the model's setup. Use the model's own.",
            ),
            Self::Range([lo, hi]) => {
                write!(f, "The features were not made with the model's grey range, {lo} to {hi}. Use the model's own.")
            }
            Self::CalibratedOnRequest => f.write_str("The setup was calibrated, and so is not the model's."),
        }
    }
}

impl Display for Misfits {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(self.0.iter().map(Misfit::to_string)))
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let frames = |count: u64| counted(count.try_into().unwrap_or(usize::MAX), "frame");
        match *self {
            Self::MissingFrames(missing) => {
                write!(f, "The recording was cut off or has gaps, with at least {} missing.", frames(missing))
            }
            Self::Holes { first, missing } => {
                write!(f, "The recording lacks {} after frame {}", frames(first.missing), first.after_frame)?;
                if missing > first.missing {
                    write!(f, ", and at least {missing} in all")?;
                }
                f.write_str(".")
            }
            Self::TableOfCutOff => f.write_str("The recording behind these features was cut off or had gaps."),
            Self::MissingRows { rows, frames } => write!(f, "The table has {rows} of its recording's {frames} frames."),
            Self::SkippedRows { from, to } => {
                write!(f, "Frames are missing from the table: frame {to} follows frame {from}.")
            }
        }
    }
}

impl Reason {
    /// In whole sentences.
    pub fn worded(&self, wording: Wording) -> String {
        match self {
            Self::NoModelNamed => wording(Advice::NameModel),
            Self::OnlyMeasured => {
                "No model was named, so there are measurements and no verdict. For one, teach a model on good welds \
                 from this camera."
                    .into()
            }
            Self::NoPool => "No weld was found: no frame shows a melt pool.".into(),
            Self::NoSkill => {
                "No defect that may fail a weld was predicted better than a guess on held-out welds. Train \
                              on more welds, or choose another defect."
                    .into()
            }
            Self::OtherRig(misfit) => misfit.to_string(),
            Self::MisleadingRange { range: [lo, hi], hottest } => format!(
                "The range was fixed at {lo} to {hi}, but the weld peaks at {hottest}, and the model expects the \
                 recording's own range. Leave the range unset, or for a stream give that of a recorded weld."
            ),
            Self::LearntFromStretchedVideo => {
                "The model is from an earlier weldscope, which stretched the values of this kind of video. Teach or \
                 train it again."
                    .into()
            }
            Self::TooFewFrames { frames, window } => {
                format!(
                    "No weld can be judged in {}: the model looks at {window} at a time.",
                    counted(*frames, "frame")
                )
            }
            Self::NoWeld { window } => format!(
                "No weld was found: no welding zone lasts for {window} frames. Check that the laser was on and the melt \
                 pool in view."
            ),
            Self::Incomplete(gap) => format!("{gap} Part of the weld may be unseen."),
            Self::MoreWelds { found, expected, first_break: [end, start] } => format!(
                "There are {found} welds, not {expected}: the zone is gone between frames {end} and {start}. A laser \
                 dropout splits a seam like that. {}",
                wording(Advice::ExpectWelds(*found))
            ),
            Self::FewerWelds { found, expected } => {
                format!("{expected} welds were expected, but the recording has {found}.")
            }
            Self::WeldTooShort { judged } => format!(
                "The weld is too short: {} could be judged, and a verdict needs {SUSTAINED}.",
                counted(*judged, "window")
            ),
            Self::UnjudgedWindows { unjudged, windows, first_out_of_range, first_without_zone } => {
                let mut sentences = vec![format!("{unjudged} of the weld's {windows} windows could not be judged.")];
                if let Some((frame, cause)) = first_out_of_range {
                    sentences.push(format!(
                        "From frame {frame}, {cause}. Check the lens, filter, exposure and material, or train a model \
                         on this process."
                    ));
                }
                if let Some([start, end]) = first_without_zone {
                    sentences.push(format!(
                        "The welding zone vanishes between frames {start} and {end}. Check that part of the seam for a \
                         laser dropout or a blocked view."
                    ));
                }
                joined(sentences)
            }
            Self::Frozen { frames: [first, last] } => format!(
                "The camera repeats its frames between frames {first} and {last}, so part of the weld is unseen. Check \
                 for a shutter correction during the weld, or a recorder that runs faster than the camera."
            ),
            Self::Damaged { frames: [first, last] } => format!(
                "Too many frames are damaged between frames {first} and {last}, so part of the weld is unseen. Check the \
                 camera's connection, and that the file was written to its end."
            ),
            Self::RangeOfDamage(frame) => format!(
                "Frame {frame} is damaged, and the literal method takes the grey range from it too. Use the model's own \
                 setup."
            ),
            Self::Dropout { frames: [first, last] } => format!(
                "The welding zone is gone in frames {first} to {last}, which is more than the model's good welds showed. \
                 Check that part of the seam for a laser dropout or a blocked view."
            ),
            Self::Flash { frame } => format!(
                "The laser is on from frame {frame} for too short a time to be judged, as it was not in the model's \
                 good welds. Check the seam for a laser dropout or a restart."
            ),
            Self::EndUnseen { end, frames, shortest_weld } => {
                let (verb, part) = match end {
                    WeldEnd::Start => ("starts", "start"),
                    WeldEnd::Finish => ("ends", "end"),
                };
                let length = match shortest_weld {
                    Some(shortest) => {
                        format!("It holds {frames} frames of it, and the model's own welds had {shortest} or more.")
                    }
                    None => "The model does not know how long its welds were: teach or train it again.".into(),
                };
                format!("The recording {verb} with the laser on, so the weld's {part} may be unseen. {length}")
            }
            Self::Unaligned => {
                "The recording starts with the laser on, so the weld cannot be lined up with the taught ones. Start it \
                 before the laser."
                    .into()
            }
            Self::PartCutShort { found, expected } => format!(
                "The recording holds {found} of the part's {expected} welds, and starts or ends too near them to show \
                 whether the others were made."
            ),
            Self::EarlierSpatter => "It has too much spatter, but that may all come from the weld before.".into(),
            Self::LacksColumn(column) => format!(
                "The features have no {column}, which the model watches. Give the recording itself, or make them again \
                 with the model."
            ),
            Self::Borderline { sign, frames: [first, last] } => format!(
                "The result is borderline: inspect this weld. The model finds signs of {sign} in frames {first} to \
                 {last}, too weak or too short to fail it."
            ),
            Self::StreamBroken => "The stream ended within a frame, or with an error.".into(),
            Self::EndedDuringAlarm(_) => "The stream ended during an alarm, so a weld may be unseen.".into(),
            Self::StreamEnded => "The stream ended while the laser was on, so part of the weld is unseen.".into(),
            Self::AlarmWhileWelding { message, .. } => format!("{message} Part of the weld may be unseen."),
            Self::WeldingDuringAlarm(_) => "The laser was on during an alarm about the camera.".into(),
            Self::OfWeld { number, reason } => format!("Weld {number}: {}", reason.worded(wording)),
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(in_files))
    }
}

impl Reasons {
    /// One after another.
    pub fn worded(&self, wording: Wording) -> String {
        joined(self.0.iter().map(|reason| reason.worded(wording)))
    }
}

impl Display for Reasons {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(in_files))
    }
}

impl Explanation {
    /// The reasons or the finding, whichever there is.
    pub fn worded(&self, wording: Wording) -> String {
        match self {
            Self::Reasons(reasons) => reasons.worded(wording),
            Self::Finding { finding } => finding.to_string(),
        }
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(in_files))
    }
}

impl Note {
    /// In whole sentences.
    pub fn worded(&self, wording: Wording) -> String {
        match self {
            Self::Simulated => {
                "This weld is simulated. It illustrates the output, and is no evidence of accuracy.".into()
            }
            Self::Incomplete(gap) => gap.to_string(),
            Self::Calibrated => {
                format!("The setup was calibrated on this recording alone. {}", wording(Advice::FindCalibratedSetup))
            }
            Self::RateAssumed(fps) => {
                format!("The frame rate is unknown, and is assumed to be the model's {fps:.0} frames/s.")
            }
            Self::Untagged => {
                "The table does not say how it was made, so its frame size and setup are assumed to be the model's."
                    .into()
            }
            Self::StuckPixels(stuck) => format!("{} repaired from the pixels nearby.", counted(*stuck, "stuck pixel")),
            Self::Telemetry(rows) => {
                format!("Left out as a border or the camera's own data: {} of each frame.", counted(*rows, "row"))
            }
            Self::Covered(boxes) => {
                format!(
                    "Left out as burnt-in text, a black bar or a bright fixture: {} of each frame.",
                    counted(*boxes, "part")
                )
            }
            Self::OutsideLight => {
                "The scene is lit from outside, so brightness does not outline the melt pool, and it was not measured."
                    .into()
            }
            Self::TooSlowForPaths => {
                "This camera is too slow for paths: the spatter does not join up from one frame to the next. It is \
                 counted in each frame, but there is no number of drops, and no speed."
                    .into()
            }
            Self::Damaged { count, first_frame } => {
                format!("Not judged, as damaged: {}, from frame {first_frame} on.", counted(*count, "frame"))
            }
            Self::Repeated { count, first_frame } => {
                format!("The same as a frame just before: {}, from frame {first_frame} on.", counted(*count, "frame"))
            }
            Self::Flashes { count, first_frame } => format!(
                "Left out as too short to be a weld: {}, from frame {first_frame} on.",
                counted(*count, "bright spell")
            ),
            Self::NoSkillFor(defect) => {
                format!("The model has no proven skill for {}, so it fails no weld.", spoken(defect))
            }
        }
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(in_files))
    }
}

/// What the user of an input's features should know about them.
pub fn features_notes(input: &Input, wording: Wording) -> Vec<String> {
    let mut notes = Vec::new();
    if input.is_false_colour() {
        notes.push(Misfit::FalseColour.to_string());
    }
    notes.extend(input.incomplete.as_ref().map(Gap::to_string));
    if input.is_calibrated() {
        let advice = wording(Advice::CalibrateOnce);
        notes.push(format!("The model's setup does not suit it, so one was calibrated on it alone. {advice}"));
    }
    if input.stuck_pixels() > 0 {
        notes.push(format!("{} repaired.", counted(input.stuck_pixels(), "stuck pixel")));
    }
    if input.is_noisy() {
        notes.push("The thresholds were raised above the sensor's noise.".into());
    }
    notes
}

impl Display for WhyUnjudged {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoZone => f.write_str("no welding zone"),
            Self::OutOfRange(OutOfRange { feature, mean, range: [lowest, _] }) => {
                write!(f, "{} too {}", spoken(feature.name()), if mean < lowest { "low" } else { "high" })
            }
            Self::OtherRig => f.write_str("not the model's rig or settings"),
            Self::Unseen => f.write_str("repeated or damaged frames"),
        }
    }
}

impl Display for Blindness {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stalled { seconds } => write!(f, "No frame has come for {seconds} s."),
            Self::Slow { arriving_fps, fps } => write!(
                f,
                "Only {arriving_fps:.1} of {fps:.1} frames a second arrive, so some are lost before weldscope sees them."
            ),
            Self::Frozen { frames } => {
                write!(f, "The camera is frozen or blank: {frames} frames in a row are the same.")
            }
            Self::Noisy => Misfit::TooNoisy.fmt(f),
            Self::Unjudged { windows, why } => write!(f, "{windows} windows in a row could not be judged: {why}."),
        }
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::CalibratedForAll(findings) => {
                let lines = labelled(&findings_lines(findings));
                write!(f, "Calibrated once for all recordings. The model keeps this setup.\n{lines}")
            }
            Self::Unlabelled(names) => write!(f, "warning: left out, since they have no labels: {}", names.join(", ")),
            Self::Unlearnable(error) => write!(f, "warning: {error}"),
            Self::FoldNotKept(error) => write!(f, "warning: this fold cannot be resumed: {error}"),
        }
    }
}
