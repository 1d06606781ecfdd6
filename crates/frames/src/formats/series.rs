//! A folder of files, one frame each, as one recording.

use std::collections::BTreeMap;
use std::io;

use crate::layout::{Decoded, Layout};
use crate::{Buffer, Error, Format, Info, Result, Source};

/// One file of a folder. It is opened each time that it is read, so that a long series holds no handles.
pub struct Member {
    /// The file's name.
    pub name: String,
    /// Opens it.
    pub open: Box<dyn Fn() -> io::Result<Source> + Send + Sync>,
}

impl Member {
    fn stem_and_extension(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or((&self.name, ""))
    }

    fn layout(&self) -> Result<Layout> {
        super::open(&(self.open)()?)
    }

    /// Its one frame, which must be like the first file's.
    fn frame(&self, first: &Info) -> Result<(Info, Decoded)> {
        let read = || {
            let layout = self.layout()?;
            let Info { size, sample, frames, false_colour, .. } = layout.info;
            if frames != 1 {
                return Err(Error::Unsupported(format!(
                    "it has {frames} frames, so it is a recording of its own. Give such files one by one"
                )));
            }
            if (size, sample.in_order(false)) != (first.size, first.sample.in_order(false)) {
                return Err(Error::Unsupported(format!(
                    "it is {size} {sample}, but the first frame is {} {}",
                    first.size, first.sample
                )));
            }
            let mut bytes = layout.read(0..1, &mut Buffer::default())?.bytes.to_vec();
            if sample.is_big_endian() != first.sample.is_big_endian() {
                bytes.chunks_mut(sample.bytes()).for_each(<[u8]>::reverse);
            }
            Ok((layout.info, Decoded { bytes, false_colour }))
        };
        read().map_err(|error| error.within(&self.name))
    }
}

pub(crate) fn open(members: Vec<Member>) -> Result<Layout> {
    let mut members = frames_among(members)?;
    let first = members[0].layout().map_err(|error| error.within(&members[0].name))?.info;
    let mut info = Info { missing_frames: gaps(&members), ..first.clone() };

    // A recording that was stopped leaves its last file half written.
    let is_cut_off = |error: &Error| matches!(error, Error::In(_, cause) if matches!(**cause, Error::Empty | Error::NoFrames | Error::Damaged { .. }));
    let mut last = members[members.len() - 1].frame(&first);
    if members.len() > 1 && last.as_ref().is_err_and(is_cut_off) {
        members.pop();
        info.missing_frames += 1;
        last = members[members.len() - 1].frame(&first);
    }
    let seconds = last?.0.started.zip(first.started).map(|(last, first)| last - first);
    info.frames = members.len();
    info.set_rate(seconds.map(|seconds| (members.len() - 1) as f64 / seconds));

    let may_be_coloured = matches!(first.format, Format::Png | Format::Jpeg | Format::Tiff);
    let layout = Layout::coded(info, move |frame| members[frame].frame(&first).map(|(_, pixels)| pixels));
    if may_be_coloured { layout.checked_for_colour() } else { Ok(layout) }
}

/// The files of the one extension that holds frames, in numeric order. A single picture beside them is a preview.
fn frames_among(members: Vec<Member>) -> Result<Vec<Member>> {
    let mut kinds: BTreeMap<String, Vec<Member>> = BTreeMap::new();
    for member in members.into_iter().filter(|member| !member.name.starts_with('.')) {
        kinds.entry(member.stem_and_extension().1.to_lowercase()).or_default().push(member);
    }
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    for (_, members) in &mut kinds {
        members.sort_by(|a, b| alphanumeric_sort::compare_str(a.stem_and_extension().0, b.stem_and_extension().0));
    }
    let is_other = |member: &Member| {
        matches!(member.layout(), Err(Error::UnknownFormat | Error::NotAMatrix | Error::Empty | Error::Video))
    };
    kinds.retain(|(_, members)| !members.iter().take(3).all(is_other));
    kinds.sort_by_key(|(_, members)| members.len());
    match (kinds.pop(), kinds.pop()) {
        (None, _) => Err(Error::Unsupported("the folder holds no frames".into())),
        (Some((most, members)), Some((other, others))) if others.len() > 1 || members.len() == 1 => {
            Err(Error::Unsupported(format!("the folder holds both .{most} and .{other} frames. Keep one kind in it")))
        }
        (Some((_, members)), _) => Ok(members),
    }
}

/// How many numbers are skipped in names that count up by one.
fn gaps(members: &[Member]) -> u64 {
    fn split(member: &Member) -> Option<([&str; 2], u64)> {
        let stem = member.stem_and_extension().0;
        let end = stem.rfind(|c: char| c.is_ascii_digit())? + 1;
        let prefix = stem[..end].trim_end_matches(|c: char| c.is_ascii_digit());
        Some(([prefix, &stem[end..]], stem[prefix.len()..end].parse::<u32>().ok()?.into()))
    }
    let step = |pair: &[Member]| {
        split(&pair[0]).zip(split(&pair[1])).filter(|(a, b)| a.0 == b.0).and_then(|(a, b)| b.1.checked_sub(a.1))
    };
    let steps: Vec<u64> = members.windows(2).map(step).collect::<Option<_>>().unwrap_or_default();
    let counts_up = 2 * steps.iter().filter(|&&step| step == 1).count() > steps.len();
    if counts_up { steps.iter().map(|step| step.saturating_sub(1)).sum() } else { 0 }
}
