//! FLIR's FFF blocks, which make up `.fff`, `.seq` and `.csq` files and lie inside radiometric JPEGs.
//!
//! Blocks differ in length and their signature can occur in pixels, so only each one's directory leads to the next.

mod block;
mod camera;

use self::block::{Block, HEADER_LENGTH, IMAGE_HEADER_LENGTH, Image, Payload, Record};
use self::camera::Camera;
use super::{jpeg_ls, png};
use crate::fields::Field;
use crate::layout::{Decoded, Layout};
use crate::{Format, Info, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"FFF\0";

// An image record's header.
const WIDTH: Field = Field::u16(2);
const HEIGHT: Field = Field::u16(4);

/// A compressed image ends in up to this much padding, which the last block may lack.
const PADDING: u64 = 7;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let Walk { images, cameras, understood_bytes } = walk(source)?;
    let &first = images.first().ok_or_else(|| Format::Fff.damaged("it holds no whole thermal image"))?;
    let format = match first.payload {
        Payload::JpegLs => Format::Csq,
        _ if images.len() > 1 => Format::Seq,
        _ => Format::Fff,
    };
    let header = source.bytes(first.record.start, IMAGE_HEADER_LENGTH)?;
    let header = Record::fields(&header);
    let size = Size::new(header.get(WIDTH), header.get(HEIGHT))?;
    let mut info = Info { frames: images.len(), ..Info::new(format, size, Sample::U16) };
    // There is no frame count, so what is left over tells how many frames were lost.
    info.missing_frames = (source.size() - understood_bytes).div_ceil(understood_bytes / images.len() as u64);
    camera::describe(source, &cameras, &mut info)?;

    let is_plain = matches!(first.payload, Payload::Plain { .. });
    let differs =
        |image: &Image| image.payload != first.payload || is_plain && image.record.length != first.record.length;
    if let Some(frame) = images.iter().position(differs) {
        return Err(format.damaged(format!("frame {frame} differs from the first in size or kind")));
    }
    match first.payload {
        Payload::Plain { big_endian } => {
            if first.record.length < IMAGE_HEADER_LENGTH + info.frame_bytes() as u64 {
                return Err(format.damaged(format!("its images are too short for {size} pixels")));
            }
            let starts = images.iter().map(|image| image.record.start + IMAGE_HEADER_LENGTH).collect();
            Layout::listed(Info { sample: Sample::U16.with_big_endian(big_endian), ..info }, source, starts)
        }
        Payload::Png => {
            let decode = frame_decoder(source, images, move |bytes| decode_png(bytes, format, size));
            info.sample = Sample::U16.with_big_endian(is_big_endian(&decode(0)?.bytes));
            Ok(Layout::coded(info, decode))
        }
        Payload::JpegLs => {
            let decode = frame_decoder(source, images, move |bytes| {
                jpeg_ls::decode(bytes, size).map(Decoded::plain).map_err(|cause| format.damaged(cause))
            });
            Ok(Layout::coded(info, decode))
        }
    }
}

/// What going from block to block finds.
#[derive(Default)]
struct Walk {
    images: Vec<Image>,
    cameras: Vec<Camera>,
    /// How far the file is whole.
    understood_bytes: u64,
}

fn walk(source: &Source) -> Result<Walk> {
    let mut walk = Walk::default();
    let mut next = Block::read(source, 0)?;
    while let Some(block) = next {
        if let Some(image) = block.image {
            if is_cut_off(source, image)? {
                return Ok(walk);
            }
            if let Some(record) = block.camera
                && record.end() <= source.size()
            {
                walk.cameras.push(Camera { frame: walk.images.len(), record });
            }
            walk.images.push(image);
        }
        let mut end = block.end;
        next = Block::read(source, end)?;
        if next.is_none() && block.stated_end > end {
            end = block.stated_end;
            next = Block::read(source, end)?;
        }
        walk.understood_bytes = end.min(source.size());
    }
    // A few spare bytes may follow the last block, unless they begin as another would.
    let rest = source.bytes(walk.understood_bytes, HEADER_LENGTH)?;
    if (rest.len() as u64) < HEADER_LENGTH && rest.first() != MAGIC.first() {
        walk.understood_bytes = source.size();
    }
    Ok(walk)
}

fn is_cut_off(source: &Source, image: Image) -> Result<bool> {
    let lacking = image.record.end().saturating_sub(source.size());
    Ok(match image.payload {
        Payload::Plain { .. } => lacking > 0,
        Payload::Png => lacking > PADDING,
        Payload::JpegLs => lacking > PADDING || lacking > 0 && !ends_as_jpeg_ls(source)?,
    })
}

fn ends_as_jpeg_ls(source: &Source) -> Result<bool> {
    let length = jpeg_ls::END.len() as u64 + PADDING;
    let tail = source.bytes(source.size().saturating_sub(length), length)?;
    Ok(tail.windows(jpeg_ls::END.len()).any(|pair| pair == jpeg_ls::END))
}

/// Gives `decode` the compressed pixels of a frame, and names the frame in its errors.
fn frame_decoder<Decode: Fn(&[u8]) -> Result<Decoded>>(
    source: &Source,
    images: Vec<Image>,
    decode: Decode,
) -> impl Fn(usize) -> Result<Decoded> + use<Decode> {
    let source = source.clone();
    move |frame| {
        let Record { start, length } = images[frame].record;
        let bytes = source.bytes(start + IMAGE_HEADER_LENGTH, length - IMAGE_HEADER_LENGTH)?;
        decode(&bytes).map_err(|error| error.within(format!("frame {frame}")))
    }
}

fn decode_png(bytes: &[u8], format: Format, size: Size) -> Result<Decoded> {
    let (found, frame) = png::decode(bytes)?;
    if found.size != size || found.sample.bytes() != 2 {
        return Err(format.damaged(format!("its PNG is not {size} pixels of 16 bits")));
    }
    Ok(frame)
}

/// Most cameras put the low byte first, against PNG's rule. The high byte is the one that changes less.
fn is_big_endian(pixels: &[u8]) -> bool {
    let words = pixels.as_chunks::<2>().0;
    let changes = |byte: usize| words.windows(2).filter(|pair| pair[0][byte] != pair[1][byte]).count();
    changes(0) < changes(1)
}
