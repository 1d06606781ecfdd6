//! The frames that a video lacks, by its timestamps. A container's own count is not that of the frames shown.

use weldscope_frames::{Hole, Info, Timeline};

use super::probe::{Packet, Probe};

/// QuickTime's classic clock, which is the coarsest in use. A video with fewer units a second numbers its frames in them.
const COARSEST_CLOCK: f64 = 600.0;
/// The most frames that H.264 stores after one that is shown later.
const MOST_REORDERED: u64 = 16;
/// The most frames by which a sound's encoder delays the picture: 50 ms at 60 frames/s.
const MOST_DELAYED_BY_SOUND: u64 = 3;

/// Sets the holes and the missing frames of a video of which `info.frames` were decoded.
pub(super) fn add(probe: &Probe, has_errors: bool, info: &mut Info) {
    let shown: Vec<&Packet> = probe.packets.iter().filter(|packet| packet.is_shown()).collect();
    let times = times(&shown);
    let mut timeline = timeline(&times, &probe.stream.time_base);
    if let Some(timeline) = &mut timeline {
        timeline.holes.retain(|&hole| !is_left_by_trimming(probe, &times, hole) && !waits_for_sound(probe, hole));
    }
    let undecoded = shown.len().saturating_sub(info.frames) as u64;
    let cut_off = timeline.as_ref().map_or(0, |timeline| cut_off(probe, &times, timeline.step));
    info.missing_frames = undecoded.saturating_add(cut_off).max(u64::from(has_errors));
    info.set_holes(timeline);
}

/// In the order in which they are shown. AVI may have only the times at which they are decoded.
fn times(packets: &[&Packet]) -> Vec<f64> {
    let all = |time_of: fn(&&Packet) -> Option<f64>| packets.iter().map(time_of).collect::<Option<Vec<f64>>>();
    let mut times = all(|packet| packet.pts).or_else(|| all(|packet| packet.dts)).unwrap_or_default();
    times.sort_by(f64::total_cmp);
    times
}

fn timeline(times: &[f64], time_base: &str) -> Option<Timeline> {
    let (seconds, units) = time_base.split_once('/')?;
    let units_a_second = units.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?;
    let by_number = if units_a_second < COARSEST_CLOCK { Timeline::of_counter(times) } else { None };
    by_number.or_else(|| Timeline::of_fine_clock(times, units_a_second))
}

/// A video that was trimmed without being encoded anew may end in a frame that was stored ahead of its turn.
fn is_left_by_trimming(probe: &Probe, times: &[f64], hole: Hole) -> bool {
    let last_decoded = probe.packets.last().and_then(|packet| packet.dts);
    let is_at_the_end = last_decoded.is_some_and(|last| times[hole.after_frame] >= last);
    is_at_the_end && hole.missing <= MOST_REORDERED && !probe.packets.is_sorted_by_key(|packet| packet.pts)
}

/// An AVI's picture cannot start after its sound, so its first frame is held instead.
fn waits_for_sound(probe: &Probe, hole: Hole) -> bool {
    probe.is_avi() && probe.container.nb_streams > 1 && hole.after_frame == 0 && hole.missing <= MOST_DELAYED_BY_SOUND
}

/// How many frames would fit between the last one and the end that the header gives.
fn cut_off(probe: &Probe, times: &[f64], step: f64) -> u64 {
    let listed: f64 = probe.stream.nb_frames.parse().unwrap_or(0.0);
    let (Some(first), Some(last), Some(last_packet)) = (times.first(), times.last(), probe.packets.last()) else {
        return 0;
    };
    if listed <= probe.packets.len() as f64 {
        return 0;
    }
    // AVI lists a frame for each unit of time, though it may be an empty one.
    let end = if probe.is_avi() { listed } else { first + probe.stream.duration_ts };
    ((end - last - step.max(last_packet.duration)) / step) as u64
}
