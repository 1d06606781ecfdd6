//! TIFF and BigTIFF, one frame a page.

mod description;
mod page;
mod pixels;
mod plain_page;

use std::io::{BufReader, Read, Seek};

use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use self::description::Description;
use self::page::{PALETTE, Page, RGB, Shape};
use crate::layout::{Decoded, Layout};
use crate::source::MAX_WHOLE_BYTES;
use crate::{Error, Format, Greyed, Info, Kind, Result, Sample, Source, Timeline};

/// Enough for a directory. More would read each page's pixels on the way to the next.
const READ_AHEAD: usize = 1024;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let mut decoder = decoder(source)?;
    let text = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let has_grey_palette = page::has_grey_palette(&mut decoder);
    let walk = walk(&mut decoder, source.size())?;
    let shape = walk.shape;
    check_channels(shape)?;
    let description = Description::parse(&text, shape)?;

    let mut layout = layout(source, walk, &description)?;
    if shape.channels > 1 {
        layout = layout.checked_for_colour()?;
    }
    layout.info.false_colour |= shape.photometric == PALETTE && !has_grey_palette;
    add_times(&mut layout.info, &description);
    let is_counts = shape.channels == 1 && shape.sample.with_big_endian(false) == Sample::U16;
    Ok(if description.is_offset_signed && is_counts { as_signed(layout) } else { layout })
}

fn layout(source: &Source, walk: Walk, description: &Description) -> Result<Layout> {
    let Walk { shape, pages, is_whole, second_directory } = walk;
    let mut info = Info { frames: pages.len(), ..Info::new(Format::Tiff, shape.size, shape.sample) };
    if let Some(start) = pages[0].plain_start
        && description.may_lack_directories
        && description.pages > pages.len() as u64
    {
        let end = start.saturating_add(description.pages.saturating_mul(shape.page_bytes() as u64));
        if second_directory.is_none_or(|directory| directory >= end) {
            return in_one_piece(info, &source.rest_from(start), shape, description.pages);
        }
    }
    info.missing_frames = description.pages.saturating_sub(pages.len() as u64).max(u64::from(!is_whole));
    if shape.channels == 1
        && let Some(starts) = pages.iter().map(|page| page.plain_start).collect()
    {
        return Layout::listed(info, source, starts);
    }

    let big_endian = cfg!(target_endian = "big");
    let file = pixels::File::new(source)?;
    Ok(Layout::coded(Info { sample: shape.sample.with_big_endian(big_endian), ..info }, move |frame| {
        let pixels = file.decode(&pages[frame], shape).map_err(|error| error.within(format!("page {}", frame + 1)))?;
        Ok(Greyed::new(pixels, shape.channels, shape.sample.bytes(), big_endian))
    }))
}

/// Plain pages that lie end to end, without a directory each.
fn in_one_piece(info: Info, pixels: &Source, shape: Shape, claimed: u64) -> Result<Layout> {
    if shape.channels == 1 {
        return Layout::even(info, pixels, 0, 0, claimed);
    }
    let (pixels, length) = (pixels.clone(), shape.page_bytes() as u64);
    let frames = claimed.min(pixels.size() / length);
    Ok(Layout::coded(Info { frames: frames as usize, missing_frames: claimed - frames, ..info }, move |frame| {
        let page = pixels.bytes(frame as u64 * length, length)?;
        Ok(Greyed::new(page, shape.channels, shape.sample.bytes(), shape.sample.is_big_endian()))
    }))
}

fn add_times(info: &mut Info, description: &Description) {
    let microseconds: Vec<f64> = description.times.iter().take(info.frames).map(|time| (time * 1e6).round()).collect();
    let timeline = Timeline::of_fine_clock(&microseconds, 1e6);
    let measured = timeline.as_ref().map(|timeline| 1e6 / timeline.step);
    info.set_rate(measured.into_iter().chain(description.interval.map(f64::recip)));
    info.set_holes(timeline);
}

/// Takes 32,768 off each value, which turns its top bit over.
fn as_signed(layout: Layout) -> Layout {
    let stored = layout.info.sample;
    let high_byte = usize::from(!stored.is_big_endian());
    let sample = Sample::new(Kind::Signed, stored.bytes(), stored.is_big_endian()).unwrap_or(stored);
    let info = Info { sample, ..layout.info.clone() };
    layout.converted(info, move |mut bytes| {
        bytes.as_chunks_mut::<2>().0.iter_mut().for_each(|word| word[high_byte] ^= 0x80);
        Decoded::plain(bytes)
    })
}

/// What following the chain of directories finds.
struct Walk {
    shape: Shape,
    /// At least one, and each lies whole within the file.
    pages: Vec<Page>,
    is_whole: bool,
    /// The position of the earliest directory after the first.
    second_directory: Option<u64>,
}

fn walk(decoder: &mut Decoder<impl Read + Seek>, file_size: u64) -> Result<Walk> {
    let mut first_shape = None;
    let mut pages = Vec::new();
    let mut second_directory: Option<u64> = None;
    let is_whole = loop {
        if let Some((shape, page)) = page::read(decoder)? {
            if *first_shape.get_or_insert(shape) != shape {
                return Err(Error::Unsupported(format!(
                    "page {} of the TIFF differs from the first in size or type",
                    pages.len() + 1
                )));
            }
            if page.end > file_size {
                break false;
            }
            pages.push(page);
        }
        let Some(next) = decoder.image_ifd().directory().next() else { break true };
        second_directory = Some(second_directory.map_or(next.0, |earliest| earliest.min(next.0)));
        if decoder.next_image().is_err() {
            break false;
        }
    };
    match first_shape {
        Some(shape) if !pages.is_empty() => Ok(Walk { shape, pages, is_whole, second_directory }),
        _ => Err(Error::NoFrames),
    }
}

fn check_channels(shape: Shape) -> Result<()> {
    let is_read = match shape.channels {
        1 => true,
        _ if shape.is_planar => false,
        // Grey and alpha.
        2 => shape.photometric != RGB,
        _ => shape.photometric == RGB,
    };
    if !is_read {
        return Err(Error::Unsupported(format!(
            "the TIFF's pages have {} channels, which are not plain RGB. If they are frames, save each as a grey page",
            shape.channels
        )));
    }
    Ok(())
}

fn decoder(source: &Source) -> Result<Decoder<impl Read + Seek + use<>>> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_WHOLE_BYTES as usize;
    let decoder = Decoder::new(BufReader::with_capacity(READ_AHEAD, source.cursor())).map_err(failed)?;
    Ok(decoder.with_limits(limits))
}

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(what) => Error::Unsupported(format!(
            "the TIFF uses a feature that is not read ({what}); save it uncompressed, or with LZW or Deflate"
        )),
        TiffError::IoError(_) => cut_off_or_garbled(),
        other => Format::Tiff.damaged(other),
    }
}

fn cut_off_or_garbled() -> Error {
    Format::Tiff.damaged("it is cut off, or its compressed pixels are garbled")
}
