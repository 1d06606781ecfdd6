use std::path::Path;
use std::slice;

use anyhow::{Result, anyhow};
use pollster::block_on;
use weldscope::frames::{Encoding, Info, Recording, npy_header};
use weldscope::{FALSE_COLOUR, Simulation};

use crate::args::{Convert, Simulate};
use crate::inputs::{self, about};
use crate::outputs::PendingFile;
use crate::terminal::{self, Progress, file_name};

const BYTES_A_THREAD: usize = 512 << 10;

/// Counts as they are, since scaled ones would not match a model's range.
fn stream(path: &Path, mut recording: Recording) -> Result<()> {
    let not_counts = || anyhow!("{}: only whole numbers from 0 to 65,535 can be streamed", path.display());
    let mut batch = recording.batch_from(0, 256 << 10);
    while !batch.is_empty() {
        let frames = about(path, || Ok(block_on(recording.frames(batch.clone()))?))?;
        let (Encoding { flip, offset, scale }, mut words) = (frames.encoding(), Vec::new());
        frames.iter().for_each(|frame| words.extend(frame.words.iter().map(|word| word ^ flip)));
        let (least, most) =
            words.iter().fold((u16::MAX, 0), |(least, most), &count| (least.min(count), most.max(count)));
        if scale != 1.0
            || offset.fract() != 0.0
            || f64::from(least) + offset < 0.0
            || f64::from(most) + offset > 65535.0
        {
            return Err(not_counts());
        }
        words.iter_mut().for_each(|word| *word = word.wrapping_add(offset as i32 as u16).to_le());
        terminal::write(bytemuck::cast_slice(&words))?;
        batch = recording.batch_from(batch.end, 256 << 10);
    }
    Ok(())
}

pub fn file(args: &Convert) -> Result<()> {
    let recording = inputs::open_for_one_pass(&args.input, args.size)?;
    let Info { missing_frames: missing, false_colour, .. } = *recording.info();
    if args.out == Path::new("-") {
        stream(&args.input, recording)?;
    } else {
        save(recording, &args.input, PendingFile::new(&args.out, slice::from_ref(&args.input))?)?;
    }
    if false_colour {
        terminal::message(&format!("warning: {}: {FALSE_COLOUR}", args.input.display()));
    }
    if missing > 0 {
        terminal::message(&format!(
            "warning: {} was cut off: at least {missing} frames are missing",
            args.input.display()
        ));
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
    save(simulation.into_recording()?, &args.out, PendingFile::new(&args.out, &[])?)
}

fn save(mut recording: Recording, name: &Path, mut out: PendingFile) -> Result<()> {
    let (info, progress) = (recording.info().clone(), Progress::new(&file_name(name)));
    out.write(&npy_header(info.frames, info.size, info.sample))?;
    let batch_bytes = BYTES_A_THREAD.max(2 * info.size.pixels()) * rayon::current_num_threads();
    let mut batch = recording.batch_from(0, batch_bytes);
    while !batch.is_empty() {
        about(name, || Ok(block_on(recording.stored(batch.clone()))?))?.try_for_each(|frame| out.write(frame))?;
        progress.set(batch.end as f64 / info.frames as f64);
        batch = recording.batch_from(batch.end, batch_bytes);
    }
    out.finish()
}
