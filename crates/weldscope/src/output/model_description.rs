//! What a user is told of a model file.

use std::fmt;

use serde_json::json;
use weldscope_classify::{Band, Card, Model, digits};

use super::taught_limits::{Line, smallest_changes, taught_lines};
use super::{labelled, setup_toml};
use crate::advice::{Advice, Wording};
use crate::words::spoken;

/// The text names this many of a model's inputs. The JSON has all.
const SOURCES_LISTED: usize = 50;

/// What a model knows.
#[derive(Clone, Debug)]
pub struct ModelDescription(pub Model);

fn trained_lines(card: &Card) -> Vec<Line> {
    let Some(net) = card.net else { return Vec::new() };
    let mut lines =
        vec![("Trained", format!("{net} on {} welds, in windows of {} frames", card.training_welds, card.window))];
    for defect in &card.defects {
        let role = match (defect.has_skill(), defect.fails_weld) {
            (false, _) => "no proven skill",
            (true, true) => "fails a weld",
            (true, false) => "an indication",
        };
        lines
            .push(("Defects", format!("{}: flagged above {}, {role}", spoken(&defect.name), digits(defect.threshold))));
    }
    lines
}

impl ModelDescription {
    /// The model's settings, as a setup file.
    pub fn setup_toml(&self) -> String {
        setup_toml(&self.0.card().rig.settings, None)
    }

    /// Writes that file. `model_file` is never replaced.
    #[cfg(feature = "native")]
    pub fn save_setup(&self, path: &std::path::Path, model_file: &std::path::Path) -> crate::error::Result<()> {
        super::pending::PendingFile::new(path, &[model_file.into()])?.finish_with(self.setup_toml().as_bytes())
    }

    fn checksum(&self) -> Option<String> {
        self.0.checksum().ok().map(|checksum| format!("{checksum:08x}"))
    }

    /// Lines of a label and a text.
    pub fn lines(&self, wording: Wording) -> Vec<(&'static str, String)> {
        let card = self.0.card();
        let rate = card.rig.fps.map_or(String::new(), |fps| format!(" at {fps:.1} frames/s"));
        let scale = card.rig.settings.mm_per_pixel.map_or(String::new(), |scale| format!(", {scale} mm a pixel"));
        let mut lines = vec![("Camera", format!("{}{rate}{scale}", card.rig.size))];
        lines.extend(self.checksum().map(|checksum| ("Checksum", checksum)));
        match card.envelope.as_ref().and_then(|envelope| envelope.provenance.as_ref()) {
            Some(provenance) => {
                lines.extend(provenance.date.clone().map(|date| ("Date", date)));
                let (listed, more) = provenance.sources.split_at(provenance.sources.len().min(SOURCES_LISTED));
                let more = if more.is_empty() { String::new() } else { format!(", and {} more", more.len()) };
                lines.push(("Sources", listed.join(", ") + &more));
            }
            None => lines.push(("Date", "not recorded, nor are its source files".into())),
        }
        lines.extend(trained_lines(card).into_iter().chain(taught_lines(card, wording)));
        lines
    }

    /// As indented JSON.
    pub fn json(&self) -> Vec<u8> {
        let card = self.0.card();
        let provenance = card.envelope.as_ref().and_then(|envelope| envelope.provenance.as_ref());
        let of_band = |band: &Band| {
            let changes = band.margins.iter().flat_map(|margin| {
                smallest_changes(band, margin)
                    .into_iter()
                    .map(|change| json!({ "frames": margin.frames, "fails_at": change.mean }))
            });
            let typical = band.measure.unscaled(band.typical);
            json!({ "measure": band.measure, "own": band.is_own, "typical": typical, "smallest_changes": Vec::from_iter(changes) })
        };
        let welds = card.reference().into_iter().flat_map(|reference| &reference.positions).map(|position| {
            json!({
                "usual_frames": position.usual_frames,
                "least_frames": position.least_frames,
                "most_frames": position.most_frames,
                "bands": Vec::from_iter(position.bands.iter().map(of_band)),
            })
        });
        super::json(&json!({
            "format": "model",
            "kind": if card.envelope.is_some() { "taught" } else { "trained" },
            "checksum": self.checksum(),
            "date": provenance.map(|provenance| &provenance.date),
            "sources": provenance.map(|provenance| &provenance.sources),
            "width": card.rig.size.width(),
            "height": card.rig.size.height(),
            "fps": card.rig.fps,
            "mm_per_pixel": card.rig.settings.mm_per_pixel,
            "window": card.window,
            "training_welds": card.training_welds,
            "defects": card.defects,
            "sensitivity": card.reference().map(|reference| reference.sensitivity),
            "own_limits": provenance.map(|provenance| &provenance.own_limits),
            "left_out_failures": card.envelope.as_ref().map(|envelope| envelope.left_out_failures),
            "limits": card.envelope.as_ref().map(|envelope| &envelope.limits),
            "welds": Vec::from_iter(welds),
        }))
    }
}

impl fmt::Display for ModelDescription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&labelled(&self.lines(Advice::for_library)))
    }
}
