//! What a pass or a fail rests on, in words.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use weldscope_classify::Measure;

use crate::verdict::{Fault, Finding, Stretch};
use crate::words::spoken;

/// A finding names this many faults, and counts the rest.
const LISTED_FAULTS: usize = 3;

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Outside(departure) => write!(f, "{departure:#}"),
            Self::Dropout => f.write_str("a dropout (no laser or keyhole seen)"),
            Self::Duration { frames, usual } => {
                let share = 100.0 * frames.abs_diff(usual) as f64 / usual.max(1) as f64;
                let word = if frames < usual { "shorter" } else { "longer" };
                write!(f, "duration {share:.0}% {word} than taught")
            }
            Self::Missing { .. } => f.write_str("missing"),
            Self::Timing { late } => {
                write!(f, "a start {} frames {}", late.abs(), if late < 0 { "early" } else { "late" })
            }
            Self::Extra => f.write_str("extra"),
        }
    }
}

impl Stretch {
    /// The defect or the departure, in words.
    pub fn what(&self) -> String {
        match (self.departure, self.weld) {
            (None, _) => spoken(&self.defect),
            (Some(Fault::Missing { may_be_first: true }), Some(weld)) => {
                format!("weld {weld} missing (or weld 1, if the part began earlier)")
            }
            (Some(fault @ (Fault::Missing { .. } | Fault::Extra)), Some(weld)) => format!("weld {weld} {fault}"),
            (Some(fault), Some(weld)) => format!("{fault} in weld {weld}"),
            (Some(fault), None) => fault.to_string(),
        }
    }

    /// What tells the most comes first: what became of whole welds, then how hot the pool is, then the largest change.
    fn rank(&self) -> (u8, f32) {
        let kind = match self.departure {
            None | Some(Fault::Missing { .. } | Fault::Extra) => 0,
            Some(Fault::Duration { .. } | Fault::Timing { .. }) => 1,
            Some(Fault::Dropout) => 2,
            Some(Fault::Outside(departure)) if departure.own_limit.is_some() => 3,
            Some(Fault::Outside(departure)) if departure.feature == Measure::ZoneLevel => 4,
            Some(Fault::Outside(_)) => 5,
        };
        (kind, -self.band_used.unwrap_or(0.0))
    }
}

impl Display for Stretch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let what = self.what();
        match self.departure {
            Some(Fault::Missing { .. }) => f.write_str(&what),
            Some(Fault::Extra) => write!(f, "{what} in frames {} to {}", self.start_frame, self.end_frame),
            _ if self.weld.is_some() => write!(f, "{what} (frames {} to {})", self.start_frame, self.end_frame),
            _ => write!(f, "{what} in frames {} to {}", self.start_frame, self.end_frame),
        }
    }
}

/// The most telling first. Each weld gets its turn before any has a second, and so does each kind of fault.
pub(super) fn in_telling_order<'a>(faults: impl IntoIterator<Item = &'a Stretch>) -> Vec<&'a Stretch> {
    fn in_turns<'a, Key: Ord>(faults: Vec<&'a Stretch>, key: impl Fn(&'a Stretch) -> Key) -> Vec<&'a Stretch> {
        let mut seen = BTreeMap::<Key, usize>::new();
        let turn = |fault| (*seen.entry(key(fault)).and_modify(|count| *count += 1).or_default(), fault);
        let mut turns = Vec::from_iter(faults.into_iter().map(turn));
        turns.sort_by_key(|&(turn, _)| turn);
        turns.into_iter().map(|(_, fault)| fault).collect()
    }
    let mut faults = Vec::from_iter(faults);
    faults.sort_by(|a, b| a.rank().partial_cmp(&b.rank()).unwrap_or(std::cmp::Ordering::Equal));
    in_turns(in_turns(faults, |fault| (fault.weld, &fault.defect)), |fault| fault.weld)
}

/// A few faults, and the number of the rest.
pub(super) fn listed(faults: &[Stretch]) -> String {
    let mut listed = Vec::from_iter(in_telling_order(faults).into_iter().take(LISTED_FAULTS).map(ToString::to_string));
    if faults.len() > LISTED_FAULTS {
        listed.push(format!("and {} more", faults.len() - LISTED_FAULTS));
    }
    listed.join(", ")
}

/// Some measures' names, as in a sentence.
pub(super) fn names(measures: &[Measure]) -> String {
    Vec::from_iter(measures.iter().map(|measure| spoken(measure.name()))).join(", ")
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Faults(faults) => write!(f, "The model finds {}.", listed(faults)),
            Self::NoDefect { checked } => {
                let names = Vec::from_iter(checked.iter().map(|(defect, _)| spoken(defect))).join(" and ");
                write!(f, "The weld was checked for {names}, and the model finds no sign of that.")?;
                for (defect, caught_from_mm) in checked {
                    match caught_from_mm {
                        Some(mm) => {
                            write!(f, " On held-out welds it always caught {} of {mm} mm or more.", spoken(defect))?;
                        }
                        None => write!(f, " No size of {} is known that it always catches.", spoken(defect))?,
                    }
                }
                f.write_str(" A smaller or briefer fault, or one of another kind, may still be there.")
            }
            Self::WithinLimits { taught_welds, welds_in_part, band_used, lacks } => {
                match (band_used, welds_in_part) {
                    (None, _) => write!(f, "The weld stays within the limits of the {taught_welds} taught welds."),
                    (Some(_), 0 | 1) => write!(f, "The weld stays within the bands of the {taught_welds} taught welds"),
                    (Some(_), welds) => write!(
                        f,
                        "All {welds} welds are there, and stay within the bands of the {} taught parts",
                        taught_welds / welds
                    ),
                }?;
                if let Some(share) = band_used {
                    write!(f, ", going at most {:.0}% of the way to an edge.", (100.0 * share).floor())?;
                }
                if !lacks.is_empty() {
                    write!(f, " The model lacks {}", names(lacks))?;
                    f.write_str(if band_used.is_none() {
                        ", and the duration: teach it again for those."
                    } else {
                        "."
                    })?;
                }
                f.write_str(" A fault that changes none of its measures would not show.")
            }
        }
    }
}
