use anyhow::Result;
use serde_json::json;

use crate::args::Info;
use crate::{inputs, terminal};

pub fn run(args: &Info) -> Result<()> {
    let info = inputs::open_recording(&args.input)?.info().clone();
    let pixel = format!("{}int{}", if info.sample.signed { "" } else { "u" }, 8 * info.sample.bytes);
    if args.json {
        return terminal::write(&weldscope::output::json(&json!({
            "format": info.format.name(),
            "width": info.size.width(),
            "height": info.size.height(),
            "frames": info.frames,
            "fps": info.fps,
            "pixel": pixel,
            "missing_frames": info.missing_frames,
        })));
    }
    let cut_off = match info.missing_frames {
        0 => String::new(),
        missing => format!(" (cut off: {missing} more are missing)"),
    };
    let fps = info.fps.map_or("unknown".into(), |fps| format!("{fps:.2} ({:.2} s in all)", info.frames as f64 / fps));
    terminal::print(&format!(
        "format  {}\nwidth   {}\nheight  {}\nframes  {}{cut_off}\nfps     {fps}\npixel   {pixel}",
        info.format.name(),
        info.size.width(),
        info.size.height(),
        info.frames
    ))
}
