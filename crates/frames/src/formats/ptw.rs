//! Cedip and FLIR Altair `.ptw`: a main header, then each frame behind a header of its own.

use crate::layout::Layout;
use crate::source::Fields;
use crate::{Error, Format, Info, Result, Sample, Size, Source};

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
const MILLISECONDS: usize = 160;
const MICROSECONDS: usize = 161;
const MICROSECOND_COUNTER: usize = 301;

/// Real headers are 3,476 and 1,016 bytes long.
const MAX_HEADER: u64 = 1 << 20;
const SECONDS_A_DAY: f64 = 86_400.0;

pub(super) fn open(source: &Source) -> Result<Layout> {
    if source.size() < MAIN_FIELDS_END {
        return Err(Format::Ptw.damaged("its header is cut off"));
    }
    let main = source.bytes(0, MAIN_FIELDS_END)?;
    let main = Fields::little(&main);
    let (main_length, gap) = (main.number(MAIN_LENGTH, 4), main.number(FRAME_HEADER_LENGTH, 4));
    if !(MAIN_FIELDS_END..=MAX_HEADER).contains(&main_length) || gap > MAX_HEADER {
        return Err(Format::Ptw.damaged(format!("it claims headers of {main_length} and {gap} bytes")));
    }
    let (size, words) = (Size::new(main.number(WIDTH, 2), main.number(HEIGHT, 2))?, main.number(FRAME_WORDS, 4));
    if words != 0 && words != size.pixels() as u64 {
        return Err(Error::Unsupported(format!(
            "the ptw header gives {size} pixels but {words} words a frame: it is damaged, or a lock-in recording"
        )));
    }
    let info = Info::new(Format::Ptw, size, Sample::U16);
    let mut layout = Layout::even_to_the_end(info, source, main_length + gap, gap, main.number(FRAME_COUNT, 4))?;

    let last = layout.info.frames as u64 - 1;
    let times_of =
        |frame: u64| source.bytes(main_length + frame * layout.stride() as u64, gap).map(|header| times(&header));
    let ([first_count, first_clock], [last_count, last_clock]) = (times_of(0)?, times_of(last)?);
    let spans = [last_count - first_count, (last_clock - first_clock).rem_euclid(SECONDS_A_DAY)];
    // The camera may store only every third frame, so its own period is the last resort.
    layout.info.set_rate(spans.map(|seconds| last as f64 / seconds).into_iter().chain([main.float(PERIOD).recip()]));
    Ok(layout)
}

/// A frame's free-running counter and its time of day, in seconds. Each is 0 where the camera does not write it.
fn times(header: &[u8]) -> [f64; 2] {
    let field = |offset, length| Fields::little(header).number(offset, length) as f64;
    let [minute, hour, hundredths, second] = [0, 1, 2, 3].map(|byte| field(CLOCK + byte, 1));
    let fraction = hundredths * 1e-2 + field(MILLISECONDS, 1) * 1e-3 + field(MICROSECONDS, 2) * 1e-6;
    [field(MICROSECOND_COUNTER, 8) * 1e-6, hour * 3600.0 + minute * 60.0 + second + fraction]
}
