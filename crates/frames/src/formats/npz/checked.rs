//! A stored array whose checksum is added up from whatever is read, in any order, so that it needs no pass of its own.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crc32fast::Hasher;

use crate::{Format, ReadAt, Source};

/// The read that completes the array fails if the checksum is wrong, and so does every later one.
pub(super) fn source(stored: Source, checksum: u32) -> Source {
    let size = stored.size();
    Source::new(Checked { stored, checksum, summed: Mutex::default() }, size)
}

struct Checked {
    stored: Source,
    checksum: u32,
    summed: Mutex<Summed>,
}

/// The runs of bytes that have been read, by where they start. No two touch.
#[derive(Default)]
struct Summed(BTreeMap<u64, Run>);

struct Run {
    end: u64,
    sum: Hasher,
}

impl Summed {
    /// The first part of a range that is in no run.
    fn first_new(&self, range: Range<u64>) -> Option<Range<u64>> {
        let start = self.0.range(..=range.start).next_back().map_or(range.start, |(_, run)| run.end.max(range.start));
        let end = self.0.range(start..).next().map_or(range.end, |(&next, _)| next.min(range.end));
        (start < end).then_some(start..end)
    }

    fn add(&mut self, start: u64, mut run: Run) {
        if let Some(next) = self.0.remove(&run.end) {
            run.append(&next);
        }
        match self.0.range_mut(..start).next_back() {
            Some((_, previous)) if previous.end == start => previous.append(&run),
            _ => drop(self.0.insert(start, run)),
        }
    }
}

impl Run {
    fn append(&mut self, next: &Self) {
        self.sum.combine(&next.sum);
        self.end = next.end;
    }
}

impl Checked {
    fn summed(&self) -> MutexGuard<'_, Summed> {
        self.summed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ReadAt for Checked {
    fn read_at(&self, position: u64, bytes: &mut [u8]) -> io::Result<usize> {
        self.stored.fill(position, bytes)?;
        let mut summed = self.summed();
        while let Some(new) = summed.first_new(position..position + bytes.len() as u64) {
            // Other threads go on meanwhile, and may add the same bytes first.
            drop(summed);
            let mut sum = Hasher::new();
            sum.update(&bytes[(new.start - position) as usize..(new.end - position) as usize]);
            summed = self.summed();
            if summed.first_new(new.clone()).as_ref() == Some(&new) {
                summed.add(new.start, Run { end: new.end, sum });
            }
        }
        match summed.0.get(&0) {
            Some(all) if all.end == self.stored.size() && all.sum.clone().finalize() != self.checksum => {
                Err(io::Error::other(Format::Npz.damaged("it does not match its checksum")))
            }
            _ => Ok(bytes.len()),
        }
    }
}
