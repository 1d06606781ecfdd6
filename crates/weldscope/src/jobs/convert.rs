use std::path::{Path, PathBuf};

use weldscope_frames::{Encoding, Frames, Info, npy_header};

use crate::error::{About, Error, Result};
use crate::input::{InputSource, paths_of};
use crate::output::pending::{PendingFile, ensure_not_an_input, is_device};
use crate::progress::Job;
use crate::setup::Options;

/// What each thread decodes at once: little enough to be written while it is still in the processor's cache.
const BYTES_A_THREAD: usize = 512 << 10;
/// What goes into a stream at once: little, so that its reader starts soon.
const STREAMED_BYTES: usize = 256 << 10;
/// The most frames of one hole that are filled: the longest window's length, which no check overlooks.
const LONGEST_FILLING: u64 = 1024;

/// Plain frames have no times. So the frame before a hole is repeated over it, or the hole could not be seen again.
fn repeats_of(frame: usize, info: &Info) -> usize {
    let hole = info.gaps.binary_search_by_key(&frame, |hole| hole.after_frame);
    hole.map_or(0, |at| info.gaps[at].missing.min(LONGEST_FILLING) as usize)
}

/// Saves a recording's values as a NumPy array of frames x rows x columns, and gives what it held. Where frames are
/// missing between two others, the earlier is repeated in their place, up to 64 times.
pub fn convert<'a>(input: impl Into<InputSource>, out: impl Into<PathBuf>, options: &'a Options) -> Job<'a, Info> {
    let (input, out) = (input.into(), out.into());
    Job::new(&options.progress, async move {
        let mut inputs = paths_of([&input]);
        inputs.extend(options.setup.path().map(PathBuf::from));
        ensure_not_an_input(&out, &inputs).and_then(|()| check_numpy_name(&out)).about(out.display())?;
        let mut recording = input.recording_for_one_pass(options.raw_size)?;
        let info = recording.info().clone();
        let mut file = PendingFile::new(&out, &inputs)?;
        let repeats: usize = info.gaps.iter().map(|hole| repeats_of(hole.after_frame, &info)).sum();
        file.write(&npy_header(info.frames + repeats, info.size, info.sample))?;
        let batch_bytes = BYTES_A_THREAD.max(2 * info.size.pixels()) * rayon::current_num_threads();
        let mut batch = recording.batch_from(0, batch_bytes);
        while !batch.is_empty() {
            for (index, frame) in batch.clone().zip(recording.stored(batch.clone()).await.about(&input)?) {
                (0..=repeats_of(index, &info)).try_for_each(|_| file.write(frame))?;
            }
            options.progress.pause(input.name(), batch.end as f64 / info.frames as f64).await;
            batch = recording.batch_from(batch.end, batch_bytes);
        }
        file.finish()?;
        Ok(info)
    })
}

/// Other programs go by a file's extension.
fn check_numpy_name(path: &Path) -> Result<()> {
    match path.extension() {
        Some(extension) if !extension.eq_ignore_ascii_case("npy") && !is_device(path) => Err(Error::Invalid(format!(
            "only NumPy arrays are written, and not .{} files. End the name in .npy",
            extension.display()
        ))),
        _ => Ok(()),
    }
}

/// Hands a recording to `write` as raw little-endian 16-bit frames, as a camera would, and gives what it held. Holes are
/// filled as by [`convert`].
pub fn stream_counts<'a>(
    input: impl Into<InputSource>,
    options: &'a Options,
    mut write: impl FnMut(&[u8]) -> Result<()> + 'a,
) -> Job<'a, Info> {
    let input = input.into();
    Job::new(&options.progress, async move {
        let mut recording = input.recording_for_one_pass(options.raw_size)?;
        let info = recording.info().clone();
        let mut batch = recording.batch_from(0, STREAMED_BYTES);
        while !batch.is_empty() {
            let values = little_endian_values(recording.frames(batch.clone()).await.about(&input)?).about(&input)?;
            if info.gaps.is_empty() {
                write(bytemuck::cast_slice(&values))?;
            } else {
                for (index, frame) in batch.clone().zip(values.chunks(info.size.pixels())) {
                    (0..=repeats_of(index, &info)).try_for_each(|_| write(bytemuck::cast_slice(frame)))?;
                }
            }
            options.progress.pause(input.name(), batch.end as f64 / info.frames as f64).await;
            batch = recording.batch_from(batch.end, STREAMED_BYTES);
        }
        Ok(info)
    })
}

/// Values as they are, since scaled ones would not match a model's range.
fn little_endian_values(frames: Frames<'_>) -> Result<Vec<u16>> {
    let Encoding { flip, offset, scale } = frames.encoding();
    let mut counts = Vec::new();
    for frame in frames.iter() {
        counts.extend(frame.words.iter().map(|word| word ^ flip));
    }
    let (least, most) = counts.iter().fold((u16::MAX, 0), |(least, most), &count| (least.min(count), most.max(count)));
    let are_whole = scale == 1.0 && offset.fract() == 0.0;
    if !are_whole || f64::from(least) + offset < 0.0 || f64::from(most) + offset > f64::from(u16::MAX) {
        return Err(Error::invalid("only whole numbers from 0 to 65,535 can be streamed"));
    }
    counts.iter_mut().for_each(|count| *count = count.wrapping_add(offset as i32 as u16).to_le());
    Ok(counts)
}
