use anyhow::Result;
use pollster::block_on;
use serde_json::json;
use weldscope::FALSE_COLOUR;
use weldscope::frames::Recording;

use crate::args::Info;
use crate::inputs::{self, about};
use crate::terminal;

/// The first frame's lowest and highest apparent temperature, where the file has its calibration.
fn apparent_celsius(recording: &mut Recording) -> Result<Option<[f64; 2]>> {
    let Some(planck) = recording.info().planck else { return Ok(None) };
    let frame = block_on(recording.frames(0..1))?.get(0);
    let all = frame.words.iter().filter_map(|&count| planck.apparent_celsius(count.into()));
    Ok(all.map(|celsius| [celsius; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
}

pub fn run(args: &Info) -> Result<()> {
    let mut recording = inputs::open_for_one_pass(&args.input, args.size)?;
    let celsius = about(&args.input, || apparent_celsius(&mut recording))?;
    let info = recording.info();
    if args.json {
        return terminal::write(&weldscope::output::json(&json!({
            "format": info.format.name(),
            "width": info.size.width(),
            "height": info.size.height(),
            "frames": info.frames,
            "fps": info.fps,
            "pixel": info.sample.to_string(),
            "missing_frames": info.missing_frames,
            "false_colour": info.false_colour,
            "planck": info.planck,
            "first_frame_apparent_celsius": celsius,
        })));
    }
    let lines = [
        ("format", Some(info.format.name().into())),
        ("width", Some(info.size.width().to_string())),
        ("height", Some(info.size.height().to_string())),
        ("frames", Some(info.frames.to_string())),
        (
            "missing",
            (info.missing_frames > 0).then(|| format!("at least {}: it was cut off or has gaps", info.missing_frames)),
        ),
        ("fps", Some(info.fps.map_or("unknown".into(), |fps| format!("{fps:.2}")))),
        ("pixel", Some(info.sample.to_string())),
        ("frame 0", celsius.map(|[lo, hi]| format!("{lo:.1} to {hi:.1} °C, apparent (as a black body)"))),
        ("note", info.false_colour.then(|| FALSE_COLOUR.into())),
    ];
    lines
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name:9}{}", value?)))
        .try_for_each(|line| terminal::print(&line))
}
