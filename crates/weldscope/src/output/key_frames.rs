//! The few frames that a report shows.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use weldscope_detect::Features;

use super::findings::in_telling_order;
use super::view::unjudged;
use super::{Overlay, Picture};
use crate::verdict::{Analysis, Status, Stretch, WeldResult};

/// Three noisy pictures of this size still leave a report under 2 MB.
const KEY_FRAME_SIDE: usize = 640;
const KEY_FRAMES: usize = 3;
const SETTLING_FRAMES: usize = 4;

/// A frame that a report shows.
#[derive(Clone, Debug, Serialize)]
pub struct KeyFrame {
    caption: String,
    png: String,
    overlay: Overlay,
}

impl KeyFrame {
    /// A picture under its caption.
    pub fn new(caption: String, picture: Picture) -> Self {
        Self { caption, png: BASE64_STANDARD.encode(picture.png(KEY_FRAME_SIDE)), overlay: picture.overlay }
    }
}

/// The frames that tell the most, with their captions: a fault, a doubt, the usual and the extreme.
pub(crate) fn telling_frames(analysis: &Analysis) -> Vec<(usize, String)> {
    let Analysis { features, windows, summary, .. } = analysis;
    let stretches = || summary.welds.iter().flat_map(WeldResult::faults);
    let by_probability =
        |a: &&Stretch, b: &&Stretch| a.peak_probability.unwrap_or(0.0).total_cmp(&b.peak_probability.unwrap_or(0.0));
    let worst = in_telling_order(stretches()).into_iter().rev().max_by(by_probability);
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
    let greatest = |value: fn(&Features) -> f64| {
        // In the first frames, a spot that stays put has not yet shown that.
        (SETTLING_FRAMES.min(features.len() / 2)..features.len())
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
