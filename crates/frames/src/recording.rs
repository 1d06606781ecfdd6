use std::ops::Range;

use crate::layout::Layout;
use crate::supply::map_indexes;
use crate::{Buffer, Encoding, Error, Frame, Frames, Info, Result, Source, Supply, npy, ptw};

/// What a thread reads at once: little enough to be worked on while it is still in that core's own cache.
const CACHED_BYTES: usize = 256 << 10;

/// An open recording, from which any frames can be read in any order.
#[derive(Debug)]
pub struct Recording<S> {
    source: S,
    layout: Layout,
    /// Holds a batch whose stored bytes are not usable as they lie.
    decoded: Vec<u16>,
}

impl<S: Source> Recording<S> {
    /// Recognises the format by its content, and checks the header against the source's length.
    pub async fn open(mut source: S) -> Result<Self> {
        let head = source.read(0..source.size().min(16)).await?;
        let layout = match head {
            [] => return Err(Error::Empty),
            _ if head.starts_with(npy::MAGIC) => npy::open(&mut source).await?,
            _ if head.starts_with(ptw::MAGIC) => ptw::open(&mut source).await?,
            _ => return Err(Error::UnknownFormat),
        };
        Ok(Self { source, layout, decoded: Vec::new() })
    }

    /// What the recording holds.
    pub fn info(&self) -> &Info {
        &self.layout.info
    }

    /// What the words of its frames mean.
    pub fn encoding(&self) -> Encoding {
        self.info().sample.encoding()
    }

    /// The batch that starts at `first`: as many frames as fit in `bytes`, and at least one.
    pub fn batch_from(&self, first: usize, bytes: usize) -> Range<usize> {
        let frame_bytes = self.layout.stride().max(2 * self.info().size.pixels());
        first..self.info().frames.min(first + (bytes / frame_bytes).max(1))
    }

    /// Decodes some frames. Aligned 16-bit pixels are lent straight from the source.
    pub async fn frames(&mut self, range: Range<usize>) -> Result<Frames<'_>> {
        let stored = self.source.read(self.layout.bytes_of(range)?).await?;
        Ok(self.layout.decode(stored, &mut self.decoded))
    }

    /// Some frames, to be read when they are worked on.
    pub fn part(&mut self, range: Range<usize>) -> Part<'_, S> {
        Part { recording: self, range }
    }

    /// The stored bytes of each of some frames, in the form of [`Info::sample`].
    pub async fn stored(&mut self, range: Range<usize>) -> Result<impl Iterator<Item = &[u8]>> {
        let length = self.layout.frame_bytes();
        let stored = self.source.read(self.layout.bytes_of(range)?).await?;
        Ok(stored.chunks(self.layout.stride()).map(move |frame| &frame[..length]))
    }
}

/// Consecutive frames of a recording.
#[derive(Debug)]
pub struct Part<'a, S> {
    recording: &'a mut Recording<S>,
    range: Range<usize>,
}

impl<S: Source> Supply for Part<'_, S> {
    async fn frames(&mut self) -> Result<Frames<'_>> {
        self.recording.frames(self.range.clone()).await
    }

    /// Where the source can be shared, each thread reads and decodes its own frames.
    async fn map<State, T: Send>(
        &mut self,
        scratch: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Frame<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (Recording { source, layout, decoded }, range) = (&mut *self.recording, &self.range);
        let at_once = (CACHED_BYTES / layout.stride()).max(1);
        let groups = range.len().div_ceil(at_once);
        let bytes_of = |group: usize| {
            layout.bytes_of(range.start + group * at_once..range.end.min(range.start + (group + 1) * at_once))
        };
        let Some(reader) = source.shared() else {
            let (mut state, mut done) = (scratch(), Vec::with_capacity(range.len()));
            for group in 0..groups {
                let frames = layout.decode(source.read(bytes_of(group)?).await?, decoded);
                done.extend(frames.iter().map(|frame| work(&mut state, frame)));
            }
            return Ok(done);
        };
        let done = map_indexes(
            groups,
            || (Buffer::default(), Vec::new(), scratch()),
            |(buffer, decoded, state), group| {
                let frames = layout.decode(buffer.fill(reader, bytes_of(group)?)?, decoded);
                Ok(frames.iter().map(|frame| work(state, frame)).collect())
            },
        );
        Ok(done.into_iter().collect::<Result<Vec<Vec<T>>>>()?.into_iter().flatten().collect())
    }
}
