//! TIFF and BigTIFF, one frame a page.

mod description;
mod page;
mod pixels;

use std::io::{BufReader, Read, Seek};

use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use self::description::Described;
use self::page::{PALETTE, Page, RGB, Shape, WHITE_IS_ZERO};
use crate::layout::Layout;
use crate::source::MAX_WHOLE_BYTES;
use crate::{Encoding, Error, Format, Info, Result, Source};

/// Enough for a directory. More would read each page's pixels on the way to the next.
const READ_AHEAD: usize = 1024;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let mut decoder = decoder(source)?;
    let description = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let Walk { shape, pages, is_whole, second_directory } = walk(&mut decoder, source.size())?;
    let plain_starts: Option<Vec<u64>> = pages.iter().map(|page| page.plain_start).collect();
    check_channels(shape, plain_starts.is_some())?;
    let mut info =
        Info { false_colour: shape.photometric == PALETTE, ..Info::new(Format::Tiff, shape.size, shape.sample) };
    let described = Described::parse(&description).map_or(0, |described| described.frames(shape));

    // ImageJ and tifffile write all pixels in one piece, and the later directories after them or not at all.
    if let Some(start) = pages[0].plain_start
        && described > pages.len() as u64
    {
        let end = start.saturating_add(described.saturating_mul(info.frame_bytes() as u64));
        if second_directory.is_none_or(|directory| directory >= end) {
            return Layout::even(info, source, start, 0, described);
        }
    }
    if !is_whole {
        info.missing_frames = described.saturating_sub(pages.len() as u64).max(1);
    }
    if let Some(starts) = plain_starts {
        return Layout::listed(info, source, starts);
    }

    // The decoder gives pixels in the machine's byte order.
    let info = Info { frames: pages.len(), sample: shape.sample.with_big_endian(cfg!(target_endian = "big")), ..info };
    let file = pixels::File::new(source)?;
    let layout = Layout::coded(info, move |frame| {
        file.decode(&pages[frame], shape).map_err(|error| error.within(format!("page {}", frame + 1)))
    });
    if shape.channels > 1 { layout.checked_for_colour() } else { Ok(layout) }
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

fn check_channels(shape: Shape, is_plain: bool) -> Result<()> {
    // The decoder inverts such pixels, and that can be undone only for short unsigned ones.
    if shape.photometric == WHITE_IS_ZERO && !is_plain && shape.sample.own_encoding() != Some(Encoding::UNSIGNED) {
        return Err(Error::Unsupported(
            "the TIFF is compressed and inverted (white is zero); save it with black as zero".into(),
        ));
    }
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
