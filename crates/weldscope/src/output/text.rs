//! A summary for a terminal.

use std::fmt;

use super::measurements;
use crate::verdict::{Summary, Verdict};
use crate::words::{counted, spoken};

/// Breaks a text into indented lines that fit a usual terminal.
pub(super) fn wrapped(text: &str, first: &str) -> String {
    let rest = " ".repeat(first.len());
    textwrap::fill(text, textwrap::Options::new(100).initial_indent(first).subsequent_indent(&rest))
}

/// Lines of a label and a text, in two columns. A label that repeats is left out.
pub fn labelled(lines: &[(impl AsRef<str>, String)]) -> String {
    let width = lines.iter().map(|(label, _)| label.as_ref().len()).max().unwrap_or(0);
    let groups = lines.chunk_by(|a, b| a.0.as_ref() == b.0.as_ref()).flat_map(|group| group.iter().enumerate());
    let line = |(index, (label, text)): (usize, &(_, String))| {
        let label: &str = if index == 0 { AsRef::as_ref(label) } else { "" };
        wrapped(text, &format!("  {label:width$}  ")) + "\n"
    };
    groups.map(line).collect()
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict =
            if self.verdict == Verdict::None { "none".into() } else { self.verdict.to_string().to_uppercase() };
        let (name, explanation) = (&self.input.name, self.explanation.to_string());
        if self.is_only_measured() {
            writeln!(f, "{name}: measured, verdict none")?;
        } else {
            writeln!(f, "{name}: verdict {verdict}\n{}\n", wrapped(&explanation, "  "))?;
        }
        let mut line = |label: &str, text: &str| writeln!(f, "{}", wrapped(text, &format!("  {label:10}")));

        let size = self.input.origin.as_ref().map_or(String::new(), |origin| format!(" of {}", origin.size));
        let rate = self.input.fps.map_or(String::new(), |fps| format!(" at {fps:.1} frames/s"));
        let per_frame = self.spatters as f64 / self.frames as f64;
        line("Input", &format!("{}{size}{rate}, {per_frame:.1} spatters a frame", counted(self.frames, "frame")))?;
        for (index, weld) in self.welds.iter().enumerate() {
            let judged = match weld.band_used {
                Some(share) if share <= 1.0 && weld.verdict == Verdict::Fail => {
                    "within its bands while it burns".into()
                }
                Some(share) => format!("{:.0}% of its band used", (100.0 * share).floor()),
                None if weld.position.is_some() => "extra".into(),
                None => format!("{} of {} judged", weld.judged_windows, counted(weld.windows, "window")),
            };
            let number = weld.position.unwrap_or(index + 1);
            let label =
                if self.welds.len() > 1 || weld.position.is_some() { format!("Weld {number}") } else { "Weld".into() };
            let outcome = if self.is_only_measured() { String::new() } else { format!(", {judged}: {}", weld.verdict) };
            line(&label, &format!("frames {} to {}{outcome}", weld.start_frame, weld.end_frame))?;
        }
        let width = self.model.defects.iter().map(|rule| rule.defect.name.chars().count()).max().unwrap_or(0);
        let judged: usize = self.welds.iter().map(|weld| weld.judged_windows).sum();
        let defects = if judged > 0 { &self.model.defects[..] } else { &[] };
        for (index, rule) in defects.iter().enumerate() {
            let flagged: usize = self.welds.iter().map(|weld| weld.flagged_windows[index]).sum();
            let role = match (rule.defect.has_skill(), rule.decides && !self.model.indications_only) {
                (false, _) => "no proven skill",
                (true, true) => "decides the verdict",
                (true, false) => "an indication",
            };
            let name = spoken(&rule.defect.name);
            line(
                if index == 0 { "Flagged" } else { "" },
                &format!("{name:width$}  {flagged:3} of {judged} windows  ({role})"),
            )?;
        }
        measurements::lines(self).iter().try_for_each(|(label, text)| line(label, text))?;
        if let Some(celsius) = self.zone_peak_apparent_celsius {
            line("Hottest", &format!("{celsius:.1} °C apparent, in the zone"))?;
        }
        if let Some(detection) = &self.input.detection {
            line(
                "Range",
                &format!("{} to {} {}", detection.range[0] as f32, detection.range[1] as f32, detection.unit),
            )?;
            line("Back end", &format!("{} ({})", detection.backend.to_uppercase(), detection.adapter))?;
        }
        if self.is_only_measured() {
            line("Verdict", &explanation)?;
        }
        self.notes.iter().try_for_each(|note| line("Note", &note.to_string()))
    }
}
