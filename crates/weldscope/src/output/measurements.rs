//! A weld's measurements, in words.

use weldscope_classify::digits;

use crate::measure::{PoolSummary, Spread, TrackSummary};
use crate::verdict::Summary;
use crate::words::counted;

fn with_spread(Spread { median, low, high }: Spread, unit: &str) -> String {
    if low == high {
        return format!("{} {unit}", digits(median));
    }
    format!("{} {unit} ({} to {})", digits(median), digits(low), digits(high))
}

/// Lines of a label and a text. Each figure is a median, with the span of nine frames in ten in brackets.
pub(super) fn lines(summary: &Summary) -> Vec<(&'static str, String)> {
    let unit = summary.input.detection.as_ref().map_or("counts", |detection| detection.unit);
    let mut lines = summary.pool.as_ref().map(|pool| of_pool(pool, unit)).unwrap_or_default();
    lines.extend(summary.tracks.as_ref().filter(|tracks| tracks.count > 0).map(|tracks| ("Tracks", of_tracks(tracks))));
    lines
}

fn of_pool(pool: &PoolSummary, value_unit: &str) -> Vec<(&'static str, String)> {
    let unit = pool.unit;
    let (length, width) = (with_spread(pool.length, unit), with_spread(pool.width, unit));
    let mut lines = vec![
        ("Pool", format!("{length} long, {width} wide, area {}", with_spread(pool.area, &format!("{unit}²")))),
        (
            "",
            format!(
                "emission {}, hollow by {:.0}%",
                with_spread(pool.emission, value_unit),
                100.0 * pool.hollow.median
            ),
        ),
    ];
    if let Some((evenness, cooling)) = pool.seam_evenness.zip(pool.seam_cooling) {
        let cooling = digits(100.0 * cooling.median);
        lines.push(("Seam", format!("evenness {:.2}, fading by {cooling}% a {unit}", evenness.median)));
    }
    lines
}

fn of_tracks(tracks: &TrackSummary) -> String {
    let (length, time) = (tracks.units.length(), tracks.units.time());
    let rate = tracks
        .ejection_rate
        .map_or(String::new(), |rate| format!(", {rate:.2} ejected a {}", if time == "s" { "second" } else { time }));
    let [speed, diameter] = [tracks.median_speed, tracks.median_diameter].map(|median| digits(median.unwrap_or(0.0)));
    format!(
        "{}{rate}, at a median of {speed} {length}/{time} and {diameter} {length} across",
        counted(tracks.count, "drop")
    )
}
