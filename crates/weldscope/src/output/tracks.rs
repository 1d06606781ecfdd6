//! `tracks.csv`, and the tracks as the page and the report draw them.

use serde::Serialize;

use super::tables::push_row;
use crate::measure::TrackMeasures;
use crate::verdict::Analysis;

/// More paths than this hide each other.
const MOST_PATHS: usize = 600;
/// Enough for a histogram.
const MOST_MEASURES: usize = 2000;

/// An even sample of the tracks.
#[derive(Clone, Debug, Serialize)]
pub(super) struct TrackView {
    width: usize,
    height: usize,
    /// Each with its speed.
    paths: Vec<(f32, Vec<[f32; 2]>)>,
    /// Lifetime, speed, direction, peak, cooling and diameter.
    measures: Vec<[f32; 6]>,
}

impl TrackView {
    pub fn new(analysis: &Analysis) -> Option<Self> {
        let units = analysis.summary.tracks.as_ref()?.units;
        let size = analysis.summary.input.origin.as_ref()?.size;
        let sample = |most: usize| analysis.tracks.iter().step_by(analysis.tracks.len().div_ceil(most).max(1));
        let measures = |track| {
            let TrackMeasures { lifetime, speed, direction, peak, cooling, diameter } = units.measures(track);
            [lifetime, speed, direction, peak, cooling, diameter].map(|value| value as f32)
        };
        Some(Self {
            width: size.width(),
            height: size.height(),
            paths: sample(MOST_PATHS)
                .map(|track| (units.measures(track).speed as f32, track.path().collect()))
                .collect(),
            measures: sample(MOST_MEASURES).map(measures).collect(),
        })
    }
}

/// Columns in pixels and frames, then in millimetres and seconds, which are empty where the scale or the rate is unknown.
pub(super) fn tracks_csv(analysis: &Analysis) -> Vec<u8> {
    let mut table = b"particle,first_frame,last_frame,sightings,start_x,start_y,end_x,end_y,direction_deg,peak,\
speed_px_per_frame,cooling_per_frame,lifetime_s,cooling_per_s,length_mm,speed_mm_per_s,diameter_px,diameter_mm\n"
        .to_vec();
    let units = analysis.track_units();
    let (mm, fps) = (units.mm_per_pixel.unwrap_or(f64::NAN), units.fps.unwrap_or(f64::NAN));
    for track in &analysis.tracks {
        let counts = [track.particle as f64, track.first_frame as f64, track.last_frame as f64, track.sightings.into()];
        let ends = [track.path().next(), track.path().last()].into_iter().flatten().flatten().map(f64::from);
        let (speed, cooling, lifetime) = (track.speed(), track.cooling(), track.lifetime());
        let in_pixels = [track.direction(), track.peak.into(), speed, cooling];
        let physical = [lifetime / fps, cooling * fps, speed * lifetime * mm, speed * mm * fps];
        let diameters = [track.diameter(), track.diameter() * mm];
        push_row(&mut table, counts.into_iter().chain(ends).chain(in_pixels).chain(physical).chain(diameters));
    }
    table
}
