use std::fmt;
use std::ops::Range;

use crate::layout::{Layout, Storage, Stored};
use crate::span::Span;
use crate::supply::map_indexes;
use crate::{
    Buffer, Encoding, Error, Format, Frame, Frames, Info, Member, Result, Sample, Size, Source, Stream, Supply, formats,
};

/// What a thread reads at once: little enough to be worked on while it is still in that core's own cache.
const CACHED_BYTES: usize = 256 << 10;
/// What is measured at once where nobody watches the progress: enough to keep every thread busy.
const MEASURED_BYTES: usize = 32 << 20;

/// The middles of `count` equal parts of `0..total`, or all of it if it is shorter.
pub fn evenly_spaced(total: usize, count: usize) -> impl ExactSizeIterator<Item = usize> {
    let count = count.min(total);
    (0..count).map(move |part| ((2 * part + 1) as u64 * total as u64 / (2 * count) as u64) as usize)
}

/// An open recording, from which any frames can be read in any order.
pub struct Recording {
    layout: Layout,
    stream: Option<PixelStream>,
    measured: Measured,
    room_for: Option<[f64; 2]>,
    buffer: Buffer,
    words: Vec<u16>,
}

struct PixelStream {
    stream: Box<dyn Stream>,
    first_pixel: u64,
}

/// The values of the first so many frames.
struct Measured {
    frames: usize,
    span: Span,
}

impl From<Layout> for Recording {
    fn from(layout: Layout) -> Self {
        let measured = Measured { frames: 0, span: Span::EMPTY };
        Self { layout, stream: None, measured, room_for: None, buffer: Buffer::default(), words: Vec::new() }
    }
}

impl Recording {
    /// Recognises the format by its content, and checks the headers against the source's length.
    pub fn open(source: &Source) -> Result<Self> {
        formats::open(source).map(Self::from)
    }

    /// Like [`Self::open`], but a file of no known format is little-endian 16-bit frames of the given size.
    pub fn open_or_raw(source: &Source, size: Option<Size>) -> Result<Self> {
        let opened = Self::open(source);
        let Some(size) = size else { return opened };
        let info = Info::new(Format::Raw, size, Sample::U16);
        // Pixels can spell a signature by chance.
        let fits_exactly = source.size().is_multiple_of(info.frame_bytes() as u64);
        match opened {
            Ok(known) if known.info().size != size => {
                Err(Error::Unsupported(format!("its frames are {} pixels, and not {size}", known.info().size)))
            }
            Err(Error::UnknownFormat) => Self::raw(source, info),
            Err(Error::Damaged { .. }) if fits_exactly => Self::raw(source, info),
            other => other,
        }
    }

    /// Frames that lie end to end with no header, as `info` describes them. They are counted here.
    pub fn raw(source: &Source, info: Info) -> Result<Self> {
        let frames = source.size().div_ceil(info.frame_bytes() as u64);
        Layout::even(info, source, 0, 0, frames).map(Self::from)
    }

    /// The files of a folder, one frame each, in numeric order. Files of other kinds are passed over.
    pub fn open_series(members: Vec<Member>) -> Result<Self> {
        formats::series::open(members).map(Self::from)
    }

    /// Reads plain pixels through a stream over the same bytes as `source`.
    pub fn with_stream(mut self, source: &Source, stream: impl Stream + 'static) -> Self {
        if let Storage::Even { source: pixels, .. } = &self.layout.storage
            && pixels.shares_reader_with(source)
        {
            self.stream = Some(PixelStream { stream: Box::new(stream), first_pixel: pixels.start });
        }
        self
    }

    /// Whether its frames can be had quickly only from first to last, as those of one compressed stream can.
    pub fn is_sequential(&self) -> bool {
        self.layout.is_sequential()
    }

    /// What the recording holds.
    pub fn info(&self) -> &Info {
        &self.layout.info
    }

    /// The batch that starts at `first`: as many frames as fit in `bytes`, and at least one.
    pub fn batch_from(&self, first: usize, bytes: usize) -> Range<usize> {
        // Pixels of one byte grow when they become words.
        let frame_bytes = self.layout.stride().max(size_of::<u16>() * self.info().size.pixels());
        first..self.info().frames.min(first + (bytes / frame_bytes).max(1))
    }

    /// Floats and long integers fit into 16 bits only once all their values are known. This looks at the next `bytes`
    /// of them and gives the share that is done, or nothing if there is no more to do.
    pub async fn measure(&mut self, bytes: usize) -> Result<Option<f64>> {
        let sample = self.info().sample;
        let batch = self.batch_from(self.measured.frames, bytes);
        if sample.own_encoding().is_some() || batch.is_empty() {
            return Ok(None);
        }
        let spans_of = |(): &mut (), stored: Stored<'_>| stored.each().map(|frame| Span::of(sample, frame)).collect();
        let spans = self.map_stored(batch.clone(), || (), spans_of).await?;
        self.measured = Measured { frames: batch.end, span: spans.into_iter().fold(self.measured.span, Span::join) };
        Ok(Some(batch.end as f64 / self.info().frames as f64))
    }

    /// Where values are spread over 16 bits, leaves room for a range that may be wider than they are.
    pub fn make_room_for(&mut self, range: Option<[f64; 2]>) {
        self.room_for = range;
    }

    /// What the words of its frames mean. This finishes [`Self::measure`].
    pub async fn encoding(&mut self) -> Result<Encoding> {
        while self.measure(MEASURED_BYTES).await?.is_some() {}
        Ok(self.info().sample.own_encoding().unwrap_or_else(|| self.measured.span.encoding(self.room_for)))
    }

    /// Decodes some frames.
    pub async fn frames(&mut self, range: Range<usize>) -> Result<Frames<'_>> {
        let encoding = self.encoding().await?;
        Ok(read(&self.layout, &mut self.stream, &mut self.buffer, range).await?.frames(encoding, &mut self.words))
    }

    /// Copies the words of some frames, end to end.
    pub async fn gather(&mut self, indexes: impl IntoIterator<Item = usize>) -> Result<Vec<u16>> {
        let indexes = indexes.into_iter();
        let mut words = Vec::with_capacity(indexes.size_hint().0 * self.info().size.pixels());
        for index in indexes {
            words.extend_from_slice(self.frames(index..index + 1).await?.get(0).words);
        }
        Ok(words)
    }

    /// Some frames, to be read when they are worked on.
    pub fn part(&mut self, range: Range<usize>) -> Part<'_> {
        Part { recording: self, range }
    }

    /// The pixels of each of some frames, in the form of [`Info::sample`].
    pub async fn stored(&mut self, range: Range<usize>) -> Result<impl Iterator<Item = &[u8]>> {
        Ok(read(&self.layout, &mut self.stream, &mut self.buffer, range).await?.each())
    }

    /// Works on a few frames at a time. Where it can, each thread reads and decodes its own.
    async fn map_stored<State, T: Send>(
        &mut self,
        range: Range<usize>,
        scratch: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Stored<'_>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        let layout = &self.layout;
        let threads_read = self.stream.is_none() && !layout.is_sequential();
        // Coded frames go singly, since a group of them would be spread over the threads a second time.
        let at_once = if threads_read && matches!(layout.storage, Storage::Coded { .. }) {
            1
        } else {
            (CACHED_BYTES / layout.stride()).max(1)
        };
        let groups = range.len().div_ceil(at_once);
        let frames_of =
            |group: usize| range.start + group * at_once..range.end.min(range.start + (group + 1) * at_once);
        let mut done = Vec::with_capacity(range.len());
        if threads_read {
            let on_thread = |(buffer, state): &mut (Buffer, State), group| {
                layout.read(frames_of(group), buffer).map(|stored| work(state, stored))
            };
            for results in map_indexes(groups, || (Buffer::default(), scratch()), on_thread) {
                done.append(&mut results?);
            }
        } else {
            let mut state = scratch();
            for group in 0..groups {
                let stored = read(layout, &mut self.stream, &mut self.buffer, frames_of(group)).await?;
                done.append(&mut work(&mut state, stored));
            }
        }
        Ok(done)
    }
}

async fn read<'a>(
    layout: &'a Layout,
    stream: &'a mut Option<PixelStream>,
    buffer: &'a mut Buffer,
    frames: Range<usize>,
) -> Result<Stored<'a>> {
    let Some(PixelStream { stream, first_pixel }) = stream else { return layout.read(frames, buffer) };
    let Range { start, end } = layout.bytes_of(&frames)?;
    Ok(layout.stored(stream.read(*first_pixel + start..*first_pixel + end).await?))
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info().fmt(f)
    }
}

/// Consecutive frames of a recording.
#[derive(Debug)]
pub struct Part<'a> {
    recording: &'a mut Recording,
    range: Range<usize>,
}

impl Supply for Part<'_> {
    async fn frames(&mut self) -> Result<Frames<'_>> {
        self.recording.frames(self.range.clone()).await
    }

    async fn map<State, T: Send>(
        &mut self,
        scratch: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Frame<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let encoding = self.recording.encoding().await?;
        let on_group = |(words, state): &mut (Vec<u16>, State), stored: Stored<'_>| {
            stored.frames(encoding, words).iter().map(|frame| work(state, frame)).collect()
        };
        self.recording.map_stored(self.range.clone(), || (Vec::new(), scratch()), on_group).await
    }
}
