//! What the page and the report draw. `www/views/types.d.ts` has the same shapes.

use std::collections::BTreeMap;

use serde::Serialize;
use weldscope_classify::{Departure, OutOfRange};
use weldscope_detect::{Features, Pool};

use super::findings::in_telling_order;
use super::tracks::TrackView;
use crate::verdict::{Analysis, DrawnBand, Status, Stretch, Summary, Verdict, WeldResult, Window};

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

/// A window, with its probabilities in the order of the summary's defects.
#[derive(Clone, Debug, Serialize)]
struct WindowView<'a> {
    weld: usize,
    start_frame: usize,
    end_frame: usize,
    status: Status,
    probabilities: Vec<f64>,
    departures: &'a [Departure],
    out_of_range: Option<OutOfRange>,
}

impl<'a> WindowView<'a> {
    fn new(window: &'a Window) -> Self {
        let &Window { weld, start_frame, end_frame, status, ref probabilities, ref departures, out_of_range } = window;
        let probabilities = probabilities.iter().map(|&(_, probability)| probability).collect();
        Self { weld, start_frame, end_frame, status, probabilities, departures, out_of_range }
    }
}

#[derive(Clone, Debug, Serialize)]
struct FaultView<'a> {
    #[serde(flatten)]
    stretch: &'a Stretch,
    what: String,
}

/// An analysis, cut down to what can be drawn.
#[derive(Clone, Debug, Serialize)]
pub struct View<'a> {
    summary: &'a Summary,
    windows: Vec<WindowView<'a>>,
    /// Whether the measurements are the whole result. Nothing is then marked as not judged.
    only_measured: bool,
    unjudged: Vec<Unjudged>,
    frames_per_point: usize,
    /// Each feature's means, with none where there was nothing to measure.
    series: BTreeMap<&'static str, Vec<Option<f32>>>,
    /// What fails the input, the most telling first.
    faults: Vec<FaultView<'a>>,
    bands: &'a [DrawnBand],
    tracks: Option<TrackView>,
}

impl<'a> View<'a> {
    /// Thins the features, and joins the windows that were not judged into stretches.
    pub fn new(analysis: &'a Analysis) -> Self {
        let Analysis { features, windows, summary, .. } = analysis;
        let frames_per_point = features.len().div_ceil(MOST_POINTS).max(1);
        let thinned = |value: &dyn Fn(&Features) -> Option<f64>| {
            let mean = |frames: &[Features]| {
                let values = frames.iter().filter_map(value).filter(|value| value.is_finite());
                let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                Some((sum / count) as f32).filter(|mean| mean.is_finite())
            };
            Vec::from_iter(features.chunks(frames_per_point).map(mean))
        };
        let of_paper = Features::NAMES.into_iter().enumerate().map(|(column, name)| {
            (name, thinned(&|frame| frame.is_measured(column).then(|| frame.to_array()[column])))
        });
        let of_pool = Pool::NAMES.into_iter().enumerate();
        let of_pool =
            of_pool.map(|(column, name)| (name, thinned(&|frame| Some(frame.pool?.to_array()[column].into()))));
        let series = of_paper.chain(of_pool);
        let missing = summary.parts.iter().filter(|part| part.verdict == Verdict::Fail).flat_map(|part| &part.missing);
        let faults = in_telling_order(missing.chain(summary.welds.iter().flat_map(WeldResult::faults)));
        Self {
            summary,
            windows: windows.iter().map(WindowView::new).collect(),
            only_measured: summary.is_only_measured(),
            unjudged: if summary.is_only_measured() { Vec::new() } else { unjudged(windows).collect() },
            faults: faults.into_iter().map(|stretch| FaultView { stretch, what: stretch.what() }).collect(),
            bands: &analysis.bands,
            tracks: TrackView::new(analysis),
            frames_per_point,
            series: series.collect(),
        }
    }
}

pub(super) fn unjudged(windows: &[Window]) -> impl Iterator<Item = Unjudged> {
    let alike = windows.chunk_by(|a, b| (a.weld, a.status) == (b.weld, b.status));
    alike.filter_map(|alike| {
        let (Window { start_frame, status, .. }, why) = (&alike[0], alike[0].why_unjudged()?.to_string());
        Some(Unjudged { start_frame: *start_frame, end_frame: alike[alike.len() - 1].end_frame, status: *status, why })
    })
}
