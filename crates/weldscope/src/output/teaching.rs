//! What a user is told of a teaching, and its files.

use std::fmt;

use super::findings::listed;
use super::labelled;
use super::taught_limits::taught_lines;
use crate::advice::{Advice, Wording};
use crate::learn::{Difference, Teaching, Unlike};
use crate::verdict::{Fault, Finding, Stretch, Summary, Verdict};
use crate::words::counted;

/// This many inputs are named in one line, and this many such lines are told.
const MOST_NAMED: usize = 10;
/// A higher sensitivity than this is not worth suggesting.
const MOST_SUGGESTED: f64 = 4.0;

impl fmt::Display for Unlike {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (named, more) = self.names.split_at(self.names.len().min(MOST_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        let why = match &self.difference {
            Difference::Level(departure) => departure.to_string(),
            Difference::Welds { found, usual } => format!("{}, not {usual}", counted(*found, "weld")),
            Difference::Fails(Finding::Faults(faults)) if !faults.is_empty() => listed(faults),
            Difference::Fails(_) => "the others alone do not keep your limits".into(),
        };
        let verb = if self.names.len() > 1 { "are" } else { "is" };
        write!(
            f,
            "{}{more} {verb} unlike the rest: {}. ",
            named.join(", "),
            why.replace("than taught", "than in the others")
        )?;
        let is_of_duration = |fault: &Stretch| matches!(fault.departure, Some(Fault::Duration { .. }));
        if !self.is_taught
            && matches!(&self.difference, Difference::Fails(Finding::Faults(faults)) if faults.iter().all(is_of_duration))
        {
            return f.write_str("It was left out. If any length will do, set the limit duration=off");
        }
        f.write_str(match (self.is_taught, self.names.len() > 1) {
            (false, false) => "It was left out",
            (false, true) => "They were left out",
            (true, false) => "It widens the limits, so teach again without it unless you are sure of it",
            (true, true) => {
                "They widen the limits. If they come from another camera or process, teach a model for each"
            }
        })
    }
}

impl Teaching {
    /// Whether every known-bad input fails.
    pub fn catches_known_bad(&self) -> bool {
        self.known_bad.iter().all(|summary| summary.verdict == Verdict::Fail)
    }

    fn of_known_bad(&self, summary: &Summary, wording: Wording) -> String {
        let (name, explanation) = (&summary.input.name, summary.explanation.worded(wording));
        match summary.verdict {
            Verdict::Fail => format!("{name} fails. {explanation}"),
            Verdict::None => format!("{name} gets NO VERDICT. {explanation}"),
            Verdict::Pass => {
                let nearest = summary.welds.iter().filter_map(|weld| weld.band_used.zip(weld.nearest));
                let Some((share, departure)) = nearest.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                    return format!("{name} PASSES");
                };
                let needed =
                    self.model.card().reference().map_or(1.0, |reference| reference.sensitivity) / f64::from(share);
                let advice = if needed < MOST_SUGGESTED && departure.own_limit.is_none() {
                    wording(Advice::RaiseSensitivity((10.0 * needed) as u32 + 1))
                } else {
                    "No sensitivity tells it from the good welds".into()
                };
                format!(
                    "{name} PASSES. The nearest that it comes is {departure}, {:.0}% of the way to the edge. {advice}",
                    (100.0 * share).floor()
                )
            }
        }
    }

    /// What a user needs to know of the model, as lines of a label and a text.
    pub fn lines(&self, wording: Wording) -> Vec<(&'static str, String)> {
        let mut lines = taught_lines(self.model.card(), wording);
        let (left_out, taught): (Vec<_>, Vec<_>) = self.unlike.iter().partition(|unlike| !unlike.is_taught);
        lines.extend(left_out.iter().chain(taught.iter().take(MOST_NAMED)).map(|unlike| ("Check", unlike.to_string())));
        if taught.len() > MOST_NAMED {
            lines.push(("Check", format!("{} more are unlike the rest", taught.len() - MOST_NAMED)));
        }
        lines.extend(self.incomplete.iter().map(|(name, why)| ("Check", format!("{name}: {why}"))));
        if !self.known_bad.is_empty() {
            let failed = self.known_bad.iter().filter(|summary| summary.verdict == Verdict::Fail).count();
            lines.push(("Known bad", format!("{failed} of {} fail", self.known_bad.len())));
            lines.extend(self.known_bad.iter().map(|summary| ("Known bad", self.of_known_bad(summary, wording))));
        }
        lines
    }
}

impl fmt::Display for Teaching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&labelled(&self.lines(Advice::for_library)))
    }
}

#[cfg(feature = "native")]
mod saving {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use crate::error::{About, Error, Result};
    use crate::learn::Teaching;
    use crate::output::pending::PendingFile;
    use crate::output::{FEATURES_HEADER, Results, check_folder, features_rows, setup_toml};

    impl Teaching {
        /// Writes the model file.
        pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
            PendingFile::new(path.as_ref(), &self.inputs)?.finish_with(&self.model.to_bytes()?)
        }

        /// Refuses a folder that [`Self::save_features`] would, so that this is known before the work.
        pub fn check_features_folder(folder: &Path) -> Result<()> {
            if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
                let cause = "the features need a new or empty folder, so that they are never mixed with others";
                return Err(Error::invalid(cause)).about(folder.display());
            }
            check_folder(folder)
        }

        /// Writes each good input's features, and their setup, into a new or empty folder. That can be taught again.
        pub fn save_features(&self, folder: impl AsRef<Path>) -> Result<()> {
            Self::check_features_folder(folder.as_ref())?;
            let write = |name: &str, bytes: &[u8]| {
                PendingFile::new(&folder.as_ref().join(name), &self.inputs)?.finish_with(bytes)
            };
            write(Results::SETUP_FILE, setup_toml(&self.model.card().rig.settings, None).as_bytes())?;
            let mut taken = BTreeSet::new();
            for (input, features) in &self.features {
                let stem = input.name.replace(['/', '\\'], "-");
                let mut names =
                    (1..).map(|count| if count == 1 { format!("{stem}.csv") } else { format!("{stem}-{count}.csv") });
                let name = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
                write(&name, &[FEATURES_HEADER, &features_rows(0, features, input.origin.as_ref())].concat())?;
            }
            Ok(())
        }
    }
}
