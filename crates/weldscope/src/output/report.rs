//! The HTML pages. Each is one file that holds its data, its script and its style, and may load nothing else.

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::encode_text;
use serde::Serialize;
use serde_json::json;

use super::view::unjudged;
use super::{BatchEntry, View};
use crate::{Analysis, Extraction, Overlay, Picture, Result, Status};

/// Three noisy pictures of this size still leave a report under 2 MB.
const KEY_FRAME_SIDE: usize = 640;
const KEY_FRAMES: usize = 3;

/// A frame that a report shows.
#[derive(Clone, Debug, Serialize)]
pub struct KeyFrame {
    caption: String,
    png: String,
    overlay: Overlay,
}

/// The frames that tell the most: a fault, a doubt, the usual and the extreme.
fn telling_frames(analysis: &Analysis) -> Vec<(usize, String)> {
    let Analysis { features, windows, summary, .. } = analysis;
    let stretches = || summary.welds.iter().flat_map(|weld| &weld.flagged).filter(|stretch| stretch.decides);
    let worst =
        stretches().max_by(|a, b| a.peak_probability.unwrap_or(0.0).total_cmp(&b.peak_probability.unwrap_or(0.0)));
    let fault = worst.map(|at| (at.start_frame.midpoint(at.end_frame), format!("Flagged: {}", at.what())));
    let unjudged = unjudged(windows).find(|stretch| stretch.status != Status::OtherRig);
    let doubt = unjudged.map(|at| (at.start_frame.midpoint(at.end_frame), "Not judged"));

    let middles =
        windows.iter().filter(|window| window.status == Status::Ok).map(|w| w.start_frame.midpoint(w.end_frame));
    let clear: Vec<usize> =
        middles.filter(|frame| !stretches().any(|at| (at.start_frame..=at.end_frame).contains(frame))).collect();
    let usual = clear
        .get(clear.len() / 2)
        .map_or((features.len() / 2, "Middle of the recording"), |&frame| (frame, "Not flagged"));
    let greatest = |value: fn(&weldscope_detect::Features) -> f64| {
        (0..features.len())
            .filter(|&i| value(&features[i]) > 0.0)
            .max_by(|&a, &b| value(&features[a]).total_cmp(&value(&features[b])))
    };
    let busiest = greatest(|frame| frame.spatter_count).map(|frame| (frame, "Most spatter"));
    let hottest = greatest(|frame| frame.zone_peak).map(|frame| (frame, "Hottest zone"));

    let others =
        [doubt, Some(usual), busiest, hottest].into_iter().flatten().map(|(frame, caption)| (frame, caption.into()));
    let mut chosen: Vec<_> = fault.into_iter().chain(others).take(KEY_FRAMES).collect();
    chosen.sort_by_key(|(frame, _)| *frame);
    chosen.dedup_by_key(|(frame, _)| *frame);
    chosen
}

/// Reads an analysis's key frames from the recording that it was extracted from.
pub async fn key_frames(analysis: &Analysis, extraction: &mut Extraction) -> Result<Vec<KeyFrame>> {
    let info = extraction.info().clone();
    let mut key_frames = Vec::new();
    for (index, caption) in telling_frames(analysis) {
        let (plan, frame) = extraction.frame(index, None).await?;
        let picture = Picture::new(&info, &plan, index, frame).await?;
        key_frames.push(KeyFrame {
            caption,
            png: BASE64_STANDARD.encode(picture.png(KEY_FRAME_SIDE)),
            overlay: picture.overlay,
        });
    }
    Ok(key_frames)
}

/// `plain` is what shows where scripts are off, as in a mail program's preview.
fn page(title: &str, plain: &str, data: &impl Serialize, script: &str) -> Vec<u8> {
    // Without a `<`, no name in the data can end its element.
    let data = serde_json::to_string(data).expect("outputs have only string keys").replace('<', "\\u003c");
    let (title, plain, style) = (encode_text(title), encode_text(plain), weldscope_www::STYLE);
    let page = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{title} · weldscope</title>
<style>{style}</style>
<body>
<noscript><h1>{title}</h1><p>{plain}</p><p>Open this file in a browser to see the rest.</p></noscript>
<script id="data" type="application/json">{data}</script>
<script type="module">{script}</script>
</html>
"#
    );
    page.into_bytes()
}

/// `report.html`. With a speed in mm/s, places are also given along the seam.
pub fn report_html(analysis: &Analysis, key_frames: &[KeyFrame], speed_mm_s: Option<f64>) -> Vec<u8> {
    #[derive(Serialize)]
    struct Report<'a> {
        #[serde(flatten)]
        view: View<'a>,
        version: &'static str,
        speed_mm_s: Option<f64>,
        key_frames: &'a [KeyFrame],
    }
    let report = Report { view: View::new(analysis), version: env!("CARGO_PKG_VERSION"), speed_mm_s, key_frames };
    let summary = &analysis.summary;
    let plain = format!("Verdict: {}. {} {}", summary.verdict, summary.explanation(), summary.notes.join(" "));
    page(&summary.input.name, &plain, &report, &weldscope_www::report_script())
}

/// A batch's `index.html`.
pub fn index_html(entries: &[BatchEntry]) -> Vec<u8> {
    page("Reports", "summary.csv lists the verdicts.", &json!(entries), &weldscope_www::index_script())
}
