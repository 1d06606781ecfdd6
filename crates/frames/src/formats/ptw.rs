//! Cedip and FLIR Altair `.ptw`: a main header, then each frame behind a header of its own.

use crate::fields::{Field, Fields};
use crate::layout::Layout;
use crate::timeline::read_sparsely;
use crate::{Error, Format, Info, Result, Sample, Size, Source, Timeline};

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
const FRAME_NUMBER: Field = Field::u32(292);
const MICROSECOND_COUNTER: Field = Field::u64(301);

/// Real headers are 3,476 and 1,016 bytes long.
const MAX_HEADER: u64 = 1 << 20;
const MICROSECONDS_A_SECOND: f64 = 1e6;
const MICROSECONDS_A_DAY: f64 = 86_400.0 * MICROSECONDS_A_SECOND;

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

    let (frames, stride) = (layout.info.frames, layout.stride() as u64);
    let stamp_of = |frame: usize| {
        let header = source.bytes(main_length + frame as u64 * stride, gap.min(MICROSECOND_COUNTER.end()))?;
        Ok(Stamp::parse(&header))
    };
    let (clock, counter) = timelines(frames, stamp_of)?;
    // The camera may store only every third frame, so its own period is the last resort.
    let measured = clock.as_ref().map(|clock| MICROSECONDS_A_SECOND / clock.step);
    layout.info.set_rate(measured.into_iter().chain([main.float(PERIOD).recip()]));
    layout.info.set_holes(Timeline::least_whole([clock, counter].into_iter().flatten()));
    Ok(layout)
}

/// By the finer of the clocks that run, and by the frames' numbers if their ends show that some are skipped.
fn timelines(frames: usize, stamp_of: impl Fn(usize) -> Result<Stamp>) -> Result<(Option<Timeline>, Option<Timeline>)> {
    let (first, last) = (stamp_of(0)?, stamp_of(frames - 1)?);
    let since_first = |stamp: Stamp| {
        if last.counter > first.counter {
            stamp.counter - first.counter
        } else {
            (stamp.time_of_day - first.time_of_day).rem_euclid(MICROSECONDS_A_DAY)
        }
    };
    let mut clock = None;
    if since_first(last) > 0.0 {
        let times = read_sparsely(frames, MICROSECONDS_A_SECOND, |frame| stamp_of(frame).map(since_first))?;
        clock = Timeline::of_fine_clock(&times, MICROSECONDS_A_SECOND);
    }
    let mut counter = None;
    if last.number - first.number >= frames as f64 {
        let numbers: Vec<f64> = (0..frames).map(|frame| Ok(stamp_of(frame)?.number)).collect::<Result<_>>()?;
        counter = Timeline::of_counter(&numbers);
    }
    Ok((clock, counter))
}

/// A frame's number, and when it was taken, in microseconds by two clocks. What a camera does not write stays 0.
#[derive(Clone, Copy)]
struct Stamp {
    number: f64,
    counter: f64,
    time_of_day: f64,
}

impl Stamp {
    fn parse(header: &[u8]) -> Self {
        let get = |field| Fields::little(header).get(field) as f64;
        let seconds = get(HOUR) * 3600.0 + get(MINUTE) * 60.0 + get(SECOND);
        let fraction = get(HUNDREDTHS) * 1e4 + get(MILLISECONDS) * 1e3 + get(MICROSECONDS);
        Self {
            number: get(FRAME_NUMBER),
            counter: get(MICROSECOND_COUNTER),
            time_of_day: seconds * MICROSECONDS_A_SECOND + fraction,
        }
    }
}
