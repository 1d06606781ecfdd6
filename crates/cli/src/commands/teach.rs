use anyhow::Result;
use weldscope::Teaching;
use weldscope::detect::Settings;

use crate::args::Teach;
use crate::outputs::PendingFile;
use crate::{terminal, welds};

pub fn run(args: &Teach) -> Result<()> {
    let settings = args.detection.settings(Settings::default())?;
    let out = PendingFile::new(&args.out, &[&args.inputs[..], args.detection.setup.as_slice()].concat())?;
    let (assumed, welds) = welds::read(&args.inputs, settings, true, &args.detection)?;
    let teaching = Teaching::new(&welds, &assumed, args.window.into())?;
    out.finish_with(&teaching.model.to_bytes()?)?;
    terminal::print(&format!("{teaching}\nSaved {}", args.out.display()))
}
