//! Cedip and FLIR Altair `.ptw`: a main header, then each frame behind a header of its own.

use crate::fields::{Field, Fields};
use crate::layout::Layout;
use crate::{Error, Format, Info, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"CED";

// The main header.
const MAIN_LENGTH: Field = Field::u32(11);
const FRAME_HEADER_LENGTH: Field = Field::u32(15);
const FRAME_WORDS: Field = Field::u32(23);
const FRAME_COUNT: Field = Field::u32(27);
const WIDTH: Field = Field::u16(377);
const HEIGHT: Field = Field::u16(379);
const PERIOD: Field = Field::u32(403);
const MIN_MAIN_LENGTH: u64 = PERIOD.end();

// A frame's header.
const MINUTE: Field = Field::u8(80);
const HOUR: Field = Field::u8(81);
const HUNDREDTHS: Field = Field::u8(82);
const SECOND: Field = Field::u8(83);
const MILLISECONDS: Field = Field::u8(160);
const MICROSECONDS: Field = Field::u16(161);
const MICROSECOND_COUNTER: Field = Field::u64(301);

/// Real headers are 3,476 and 1,016 bytes long.
const MAX_HEADER: u64 = 1 << 20;
const SECONDS_A_DAY: f64 = 86_400.0;

pub(super) fn open(source: &Source) -> Result<Layout> {
    if source.size() < MIN_MAIN_LENGTH {
        return Err(Format::Ptw.damaged("its header is cut off"));
    }
    let main = source.bytes(0, MIN_MAIN_LENGTH)?;
    let main = Fields::little(&main);
    let (main_length, gap) = (main.get(MAIN_LENGTH), main.get(FRAME_HEADER_LENGTH));
    if !(MIN_MAIN_LENGTH..=MAX_HEADER).contains(&main_length) || gap > MAX_HEADER {
        return Err(Format::Ptw.damaged(format!("it claims headers of {main_length} and {gap} bytes")));
    }
    let size = Size::new(main.get(WIDTH), main.get(HEIGHT))?;
    let words = main.get(FRAME_WORDS);
    if words != 0 && words != size.pixels() as u64 {
        return Err(Error::Unsupported(format!(
            "the ptw header gives {size} pixels but {words} words a frame: it is damaged, or a lock-in recording"
        )));
    }
    let info = Info::new(Format::Ptw, size, Sample::U16);
    let mut layout = Layout::even_to_the_end(info, source, main_length + gap, gap, main.get(FRAME_COUNT))?;

    let steps = layout.info.frames as u64 - 1;
    let first = Stamp::parse(&source.bytes(main_length, gap)?);
    let last = Stamp::parse(&source.bytes(main_length + steps * layout.stride() as u64, gap)?);
    // The camera may store only every third frame, so its own period is the last resort.
    layout.info.set_rate([
        steps as f64 / (last.counter - first.counter),
        steps as f64 / (last.time_of_day - first.time_of_day).rem_euclid(SECONDS_A_DAY),
        main.float(PERIOD).recip(),
    ]);
    Ok(layout)
}

/// When a frame was taken, in seconds by two clocks. One that the camera does not write stands still at 0.
struct Stamp {
    counter: f64,
    time_of_day: f64,
}

impl Stamp {
    fn parse(header: &[u8]) -> Self {
        let get = |field| Fields::little(header).get(field) as f64;
        let fraction = get(HUNDREDTHS) * 1e-2 + get(MILLISECONDS) * 1e-3 + get(MICROSECONDS) * 1e-6;
        Self {
            counter: get(MICROSECOND_COUNTER) * 1e-6,
            time_of_day: get(HOUR) * 3600.0 + get(MINUTE) * 60.0 + get(SECOND) + fraction,
        }
    }
}
