//! What the page and the report draw. `www/views/types.d.ts` has the same shapes.

use std::collections::BTreeMap;

use serde::Serialize;
use weldscope_detect::Features;

use crate::{Analysis, Status, Summary, Window, spoken};

/// More than a timeline has pixels for.
const MOST_POINTS: usize = 2000;

/// Windows in a row that were not judged, for one reason.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Unjudged {
    pub start_frame: usize,
    pub end_frame: usize,
    pub status: Status,
    why: String,
}

/// An analysis, cut down to what can be drawn.
#[derive(Clone, Debug, Serialize)]
pub struct View<'a> {
    summary: &'a Summary,
    windows: &'a [Window],
    unjudged: Vec<Unjudged>,
    frames_per_point: usize,
    /// Each feature's means, with none where there was nothing to measure.
    series: BTreeMap<&'static str, Vec<Option<f32>>>,
}

impl<'a> View<'a> {
    /// Thins the features, and joins the windows that were not judged into stretches.
    pub fn new(Analysis { features, windows, summary }: &'a Analysis) -> Self {
        let frames_per_point = features.len().div_ceil(MOST_POINTS).max(1);
        let series = Features::NAMES.into_iter().enumerate().map(|(column, name)| {
            let is_measured = |frame: &&Features| match name {
                "spatter_count" => true,
                "zone_level" | "zone_peak" => frame.has_zone(),
                _ => frame.spatter_count > 0.0,
            };
            let mean = |frames: &[Features]| {
                let values = frames.iter().filter(is_measured).map(|frame| frame.to_array()[column]);
                let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                Some((sum / count) as f32).filter(|mean| mean.is_finite())
            };
            (name, features.chunks(frames_per_point).map(mean).collect())
        });
        Self { summary, windows, unjudged: unjudged(windows).collect(), frames_per_point, series: series.collect() }
    }
}

pub(super) fn unjudged(windows: &[Window]) -> impl Iterator<Item = Unjudged> {
    let alike = windows.chunk_by(|a, b| (a.weld, a.status) == (b.weld, b.status));
    alike.filter_map(|alike| {
        let Window { start_frame, status, out_of_range, .. } = alike[0];
        let why = match (status, out_of_range) {
            (Status::Ok, _) => return None,
            (_, Some(found)) => format!(
                "{} too {}",
                spoken(found.feature.name()),
                if found.mean < found.range[0] { "low" } else { "high" }
            ),
            (Status::NoWeld, _) => "no welding zone".into(),
            _ => "not the model's rig or settings".into(),
        };
        Some(Unjudged { start_frame, end_frame: alike[alike.len() - 1].end_frame, status, why })
    })
}
