use std::path::Path;
use std::slice;

use anyhow::Result;
use pollster::block_on;
use weldscope::Simulation;
use weldscope::frames::{Recording, Source, npy};

use crate::args::{Convert, Simulate};
use crate::inputs::{self, about};
use crate::outputs::PendingFile;
use crate::terminal::{self, Progress, file_name};

const BATCH_BYTES: usize = 8 << 20;

pub fn file(args: &Convert) -> Result<()> {
    let recording = inputs::open_recording(&args.input)?;
    let missing = recording.info().missing_frames;
    save(recording, &args.input, PendingFile::new(&args.out, slice::from_ref(&args.input))?)?;
    if missing > 0 {
        terminal::message(&format!("warning: {} was cut off: {missing} frames are missing", args.input.display()));
    }
    Ok(())
}

pub fn simulation(args: &Simulate) -> Result<()> {
    let spatter = f32::from(args.spatter) / 100.0;
    let simulation = Simulation {
        scene: args.scene.into(),
        size: args.size,
        frames: args.frames as usize,
        spatter,
        seed: args.seed,
    };
    save(block_on(Recording::open(simulation.into_source()))?, &args.out, PendingFile::new(&args.out, &[])?)
}

fn save(mut recording: Recording<impl Source>, name: &Path, mut out: PendingFile) -> Result<()> {
    let (info, progress) = (recording.info().clone(), Progress::new(&file_name(name)));
    out.write(&npy::header(info.frames, info.size, info.sample))?;
    let mut batch = recording.batch_from(0, BATCH_BYTES);
    while !batch.is_empty() {
        about(name, || Ok(block_on(recording.stored(batch.clone()))?))?.try_for_each(|frame| out.write(frame))?;
        progress.set(batch.end as f64 / info.frames as f64);
        batch = recording.batch_from(batch.end, BATCH_BYTES);
    }
    out.finish()
}
