//! Cedip and FLIR Altair `.ptw`: a main header, then each frame behind a header of its own.

use crate::layout::{Claim, Layout};
use crate::{Error, Format, Result, Sample, Size, Source};

pub(crate) const MAGIC: &[u8] = b"CED";

// Offsets into the main header.
const MAIN_LENGTH: usize = 11;
const FRAME_HEADER_LENGTH: usize = 15;
const FRAME_WORDS: usize = 23;
const FRAME_COUNT: usize = 27;
const WIDTH: usize = 377;
const HEIGHT: usize = 379;
const PERIOD: usize = 403;
const MAIN_FIELDS_END: u64 = 407;

// Offsets into a frame's header.
const CLOCK: usize = 80;
const CLOCK_FRACTION: usize = 160;
const MICROSECOND_COUNTER: usize = 301;

/// Real headers are 3,476 and 1,016 bytes long.
const MAX_HEADER: u64 = 1 << 20;
const SECONDS_A_DAY: f64 = 86_400.0;

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

pub(crate) async fn open(source: &mut impl Source) -> Result<Layout> {
    let file_size = source.size();
    if file_size < MAIN_FIELDS_END {
        return Err(Format::Ptw.damaged("its header is cut off"));
    }
    let main = source.read(0..MAIN_FIELDS_END).await?;
    let long = |offset| field(main, offset).map_or(0, u32::from_le_bytes);
    let short = |offset| field(main, offset).map_or(0, u16::from_le_bytes).into();

    let (main_length, gap) = (u64::from(long(MAIN_LENGTH)), u64::from(long(FRAME_HEADER_LENGTH)));
    if !(MAIN_FIELDS_END..=MAX_HEADER).contains(&main_length) || gap > MAX_HEADER {
        return Err(Format::Ptw.damaged(format!("it claims headers of {main_length} and {gap} bytes")));
    }
    let size = Size::new(short(WIDTH), short(HEIGHT))?;
    let words = long(FRAME_WORDS) as usize;
    if words != 0 && words != size.pixels() {
        return Err(Error::Unsupported(format!(
            "the ptw header gives {size} pixels but {words} words a frame: it is damaged, or a lock-in recording"
        )));
    }
    let header_fps = 1.0 / f64::from(f32::from_bits(long(PERIOD)));

    let frames = long(FRAME_COUNT).into();
    let claim = Claim { format: Format::Ptw, size, sample: Sample::U16, frames, first_pixel: main_length + gap, gap };
    let mut layout = claim.into_layout(file_size)?;

    // The camera may store only every third frame, so its own period is the last resort.
    let last = layout.info.frames - 1;
    let (start, end) = (Stamp::read(source, &layout, 0, gap).await?, Stamp::read(source, &layout, last, gap).await?);
    let rates = start.seconds_until(&end).map(|seconds| last as f64 / seconds);
    layout.info.fps = rates.into_iter().chain([header_fps]).find(|fps| (1e-4..1e7).contains(fps));
    Ok(layout)
}

/// A frame's two times in seconds, each 0 where the camera does not write it.
struct Stamp {
    counter: f64,
    time_of_day: f64,
}

impl Stamp {
    async fn read(source: &mut impl Source, layout: &Layout, frame: usize, header_length: u64) -> Result<Self> {
        let pixels = layout.bytes_of(frame..frame + 1)?.start;
        let header = source.read(pixels - header_length..pixels).await?;
        let [minute, hour, hundredths, second] = field(header, CLOCK).unwrap_or([0; 4]).map(f64::from);
        let [milli, micro_low, micro_high] = field(header, CLOCK_FRACTION).unwrap_or([0; 3]).map(f64::from);
        let fraction = hundredths * 1e-2 + milli * 1e-3 + (micro_low + 256.0 * micro_high) * 1e-6;
        Ok(Self {
            counter: field(header, MICROSECOND_COUNTER).map_or(0, u64::from_le_bytes) as f64 * 1e-6,
            time_of_day: hour * 3600.0 + minute * 60.0 + second + fraction,
        })
    }

    /// By the counter, then by the clock, which wraps at midnight.
    fn seconds_until(&self, later: &Self) -> [f64; 2] {
        [later.counter - self.counter, (later.time_of_day - self.time_of_day).rem_euclid(SECONDS_A_DAY)]
    }
}
