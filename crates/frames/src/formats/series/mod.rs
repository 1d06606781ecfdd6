//! A folder of files, one frame each, as one recording.

mod clocks;
mod names;
mod order;

use std::collections::BTreeMap;
use std::io;

use self::order::Ordered;
use crate::layout::{Decoded, Layout};
use crate::timeline::read_sparsely;
use crate::{Buffer, Error, Format, Info, Result, Source, Timeline};

/// How many files of an extension are tried before it is passed over. The first alone may be empty, or a note.
const FILES_TRIED: usize = 3;

/// One file of a folder. It is opened each time that it is read, so that a long series holds no handles.
pub struct Member {
    /// The file's name.
    pub name: String,
    /// Opens it.
    pub open: Box<dyn Fn() -> io::Result<Source> + Send + Sync>,
}

impl Member {
    fn stem(&self) -> &str {
        self.name.rsplit_once('.').map_or(&self.name, |(stem, _)| stem)
    }

    fn extension(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    fn is_no_recording(&self) -> bool {
        matches!(self.layout(), Err(Error::UnknownFormat | Error::NotAMatrix | Error::Empty | Error::Video))
    }

    fn layout(&self) -> Result<Layout> {
        super::open(&(self.open)()?)
    }

    /// Its one frame, which must be like the first file's.
    fn frame(&self, first: &Info) -> Result<(Info, Decoded)> {
        let read = || {
            let layout = self.layout()?;
            let Info { size, sample, false_colour, .. } = layout.info;
            check_single(&layout.info)?;
            if (size, sample.with_big_endian(false)) != (first.size, first.sample.with_big_endian(false)) {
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

fn check_single(info: &Info) -> Result<()> {
    if info.frames == 1 {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "it has {} frames, so it is a recording of its own. Give such files one by one",
        info.frames
    )))
}

pub(crate) fn open(members: Vec<Member>) -> Result<Layout> {
    let members = frames_among(members)?;
    // Whole recordings may have any names, so this comes before any complaint about those.
    if let Ok(layout) = members[0].layout() {
        check_single(&layout.info).map_err(|error| error.within(&members[0].name))?;
    }
    let Ordered { mut members, timeline: by_name } = order::by_name(members)?;
    let first = members[0].layout().map_err(|error| error.within(&members[0].name))?.info;
    let mut info = Info { missing_frames: 0, ..first.clone() };

    // A recording that was stopped leaves its last file half written.
    let mut last = members[members.len() - 1].frame(&first);
    if members.len() > 1 && last.as_ref().is_err_and(is_cut_off) {
        members.pop();
        info.missing_frames += 1;
        last = members[members.len() - 1].frame(&first);
    }
    let (last, _) = last?;
    let by_time = if first.started == last.started { None } else { timeline(&members)? };
    info.frames = members.len();
    info.set_rate(by_time.as_ref().map(|timeline| 1e3 / timeline.step));
    info.set_holes(Timeline::least_whole([by_time, by_name].into_iter().flatten()));

    let may_be_coloured = matches!(first.format, Format::Png | Format::Jpeg | Format::Bmp | Format::Tiff);
    let layout = Layout::coded(info, move |frame| members[frame].frame(&first).map(|(_, pixels)| pixels));
    if may_be_coloured { layout.checked_for_colour() } else { Ok(layout) }
}

/// In milliseconds, by the times in radiometric files. There is none if one lacks its time.
fn timeline(members: &[Member]) -> Result<Option<Timeline>> {
    let time_of = |index: usize| {
        let layout = members[index].layout().map_err(|error| error.within(&members[index].name))?;
        Ok(layout.info.started.map_or(f64::NAN, |seconds| (seconds * 1e3).round()))
    };
    Ok(Timeline::of_clock(&read_sparsely(members.len(), 1e3, time_of)?, 1.0))
}

fn is_cut_off(error: &Error) -> bool {
    let Error::In(_, cause) = error else { return false };
    matches!(**cause, Error::Empty | Error::NoFrames | Error::Damaged { .. })
}

/// The files with one extension, in numeric order.
struct Group {
    extension: String,
    members: Vec<Member>,
}

/// The files of the one extension that holds frames. A single picture beside them is a preview.
fn frames_among(members: Vec<Member>) -> Result<Vec<Member>> {
    let mut by_extension: BTreeMap<String, Vec<Member>> = BTreeMap::new();
    for member in members.into_iter().filter(|member| !member.name.starts_with('.')) {
        by_extension.entry(member.extension().to_lowercase()).or_default().push(member);
    }
    let mut groups = Vec::new();
    for (extension, mut members) in by_extension {
        members.sort_by(|a, b| alphanumeric_sort::compare_str(a.stem(), b.stem()));
        if !members.iter().take(FILES_TRIED).all(Member::is_no_recording) {
            groups.push(Group { extension, members });
        }
    }
    groups.sort_by_key(|group| group.members.len());
    let largest = groups.pop().ok_or_else(|| Error::Unsupported("the folder holds no frames".into()))?;
    if let Some(second) = groups.pop()
        && (second.members.len() > 1 || largest.members.len() == 1)
    {
        return Err(Error::Unsupported(format!(
            "the folder holds both .{} and .{} frames. Keep one kind in it",
            largest.extension, second.extension
        )));
    }
    Ok(largest.members)
}
