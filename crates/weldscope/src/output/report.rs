//! The HTML pages. Each is one file that holds its data, its script and its style, and may load nothing else.

use html_escape::encode_text;
use serde::Serialize;

use super::{KeyFrame, View};
use crate::verdict::Analysis;

/// `plain` is what shows where scripts are off, as in a mail program's preview.
pub(super) fn page(title: &str, plain: &str, data: &impl Serialize, script: &str) -> Vec<u8> {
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
pub(super) fn report_html(analysis: &Analysis, key_frames: &[KeyFrame], speed_mm_s: Option<f64>) -> Vec<u8> {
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
    let notes = Vec::from_iter(summary.notes.iter().map(ToString::to_string)).join(" ");
    let plain = format!("Verdict: {}. {} {notes}", summary.verdict, summary.explanation);
    page(&summary.input.name, &plain, &report, &weldscope_www::report_script())
}
