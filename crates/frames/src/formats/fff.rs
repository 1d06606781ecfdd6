//! FLIR's FFF blocks, which make up `.fff`, `.seq` and `.csq` files and lie inside radiometric JPEGs.
//!
//! Blocks differ in length and their signature can occur in pixels, so only each one's directory leads to the next.

use super::{jpeg_ls, png};
use crate::layout::{Decoded, Layout};
use crate::source::Fields;
use crate::{Error, Format, Info, Planck, Result, Sample, Size, Source};

pub(super) const MAGIC: &[u8] = b"FFF\0";

const HEADER: u64 = 64;
const SLOT: u64 = 32;
/// Real blocks have up to 33.
const MAX_SLOTS: u64 = 1024;
const IMAGE_RECORD: u64 = 1;
const CAMERA_RECORD: u64 = 0x20;
const IMAGE_HEADER: u64 = 32;
/// A compressed image ends in up to this much padding, which the last block may lack.
const PADDING: u64 = 7;

/// A record's position and length.
#[derive(Clone, Copy)]
struct Record(u64, u64);

#[derive(Clone, Copy, PartialEq)]
enum Payload {
    Plain { big_endian: bool },
    Png,
    JpegLs,
}

struct Block {
    image: Option<(Record, Payload)>,
    camera: Option<Record>,
    end: u64,
    /// What the header itself says, where it says anything.
    stated_end: u64,
}

impl Block {
    /// There is none if no whole header and directory start here.
    fn read(source: &Source, start: u64) -> Result<Option<Self>> {
        let bytes = source.bytes(start, HEADER)?;
        let orders = [false, true].map(|big_endian| Fields { bytes: &bytes, big_endian });
        let header = orders.into_iter().find(|header| (100..200).contains(&header.number(0x14, 4)));
        let Some(header) = header.filter(|header| bytes.starts_with(MAGIC) && header.number(0x1c, 4) <= MAX_SLOTS)
        else {
            return Ok(None);
        };
        let (offset, length) = (header.number(0x18, 4), SLOT * header.number(0x1c, 4));
        let directory = source.bytes(start + offset, length)?;
        if (directory.len() as u64) < length {
            return Ok(None);
        }
        let end = start + HEADER.max(offset + length);
        let mut block = Self { image: None, camera: None, end, stated_end: start + header.number(0x34, 4) };
        for slot in directory
            .chunks(SLOT as usize)
            .map(|bytes| Fields { bytes, ..header })
            .filter(|slot| slot.number(0, 2) != 0)
        {
            let record = Record(start + slot.number(12, 4), slot.number(16, 4));
            block.end = block.end.max(record.0 + record.1);
            let payload = match (slot.number(0, 2), slot.number(2, 2)) {
                _ if record.1 <= IMAGE_HEADER => continue,
                (IMAGE_RECORD, subtype @ (1 | 2)) => Payload::Plain { big_endian: subtype == 1 },
                (IMAGE_RECORD, 3) => Payload::Png,
                (IMAGE_RECORD, 4) => Payload::JpegLs,
                (IMAGE_RECORD, other) => {
                    return Err(Error::Unsupported(format!("its FLIR images are of the unknown kind {other}")));
                }
                (CAMERA_RECORD, _) => {
                    block.camera = Some(record);
                    continue;
                }
                _ => continue,
            };
            block.image.get_or_insert((record, payload));
        }
        Ok(Some(block))
    }
}

/// A record starts with a 2 in its own byte order.
fn record_fields(bytes: &[u8]) -> Fields<'_> {
    Fields { bytes, big_endian: bytes.starts_with(&[0, 2]) }
}

pub(super) fn open(source: &Source) -> Result<Layout> {
    let (images, cameras, read_to) = walk(source)?;
    let &(first, payload) = images.first().ok_or_else(|| Format::Fff.damaged("it holds no whole thermal image"))?;
    let format = match payload {
        Payload::JpegLs => Format::Csq,
        _ if images.len() > 1 => Format::Seq,
        _ => Format::Fff,
    };
    let header = source.bytes(first.0, IMAGE_HEADER)?;
    let size = Size::new(record_fields(&header).number(2, 2), record_fields(&header).number(4, 2))?;
    let mut info = Info { frames: images.len(), ..Info::new(format, size, Sample::U16) };
    // There is no frame count, so what is left over tells how many frames were lost.
    info.missing_frames = (source.size() - read_to).div_ceil(read_to / images.len() as u64);
    describe_camera(source, cameras, &mut info)?;

    let is_alike = |&(record, other): &(Record, Payload)| {
        other == payload && (record.1 == first.1 || !matches!(payload, Payload::Plain { .. }))
    };
    if let Some(frame) = images.iter().position(|image| !is_alike(image)) {
        return Err(format.damaged(format!("frame {frame} differs from the first in size or kind")));
    }
    if let Payload::Plain { big_endian } = payload {
        if first.1 < IMAGE_HEADER + info.frame_bytes() as u64 {
            return Err(format.damaged(format!("its images are too short for {size} pixels")));
        }
        let starts = images.iter().map(|(record, _)| record.0 + IMAGE_HEADER).collect();
        return Layout::listed(Info { sample: Sample::U16.in_order(big_endian), ..info }, source, starts);
    }

    let source = source.clone();
    let decode = move |frame: usize| {
        let Record(start, length) = images[frame].0;
        let bytes = source.bytes(start + IMAGE_HEADER, length - IMAGE_HEADER)?;
        let pixels = match payload {
            Payload::Png => {
                png::decode(&bytes).and_then(|(found, frame)| match (found.size, found.sample.bytes()) == (size, 2) {
                    true => Ok(frame),
                    false => Err(format.damaged(format!("its PNG is not {size} pixels of 16 bits"))),
                })
            }
            _ => jpeg_ls::decode(&bytes, size).map(Decoded::plain).map_err(|cause| format.damaged(cause)),
        };
        pixels.map_err(|error| error.within(format!("frame {frame}")))
    };
    if payload == Payload::Png {
        info.sample = Sample::U16.in_order(is_big_endian(&decode(0)?.bytes));
    }
    Ok(Layout::coded(info, decode))
}

/// The image records, the first and the last camera record with their frames, and how far the file was understood.
type Walked = (Vec<(Record, Payload)>, Option<[(usize, Record); 2]>, u64);

fn walk(source: &Source) -> Result<Walked> {
    let (mut images, mut cameras, mut position) = (Vec::new(), None, 0);
    let mut next = Block::read(source, 0)?;
    while let Some(block) = next {
        if let Some((Record(start, length), payload)) = block.image {
            let spare = if matches!(payload, Payload::Plain { .. }) { 0 } else { PADDING };
            let lacks_end = || {
                Ok::<_, Error>(
                    payload == Payload::JpegLs
                        && !source.bytes(source.size() - 9, 9)?.windows(2).any(|pair| pair == jpeg_ls::END),
                )
            };
            if start + length > source.size() && (start + length > source.size() + spare || lacks_end()?) {
                return Ok((images, cameras, position));
            }
            if let Some(camera) = block.camera.filter(|record| record.0 + record.1 <= source.size()) {
                cameras.get_or_insert([(images.len(), camera); 2])[1] = (images.len(), camera);
            }
            images.extend(block.image);
        }
        (next, position) = (Block::read(source, block.end)?, block.end.min(source.size()));
        if next.is_none() && block.stated_end > block.end {
            (next, position) = (Block::read(source, block.stated_end)?, block.stated_end.min(source.size()));
        }
    }
    // A few spare bytes may follow the last block.
    let rest = source.bytes(position, HEADER)?;
    let is_spare = (rest.len() as u64) < HEADER && !rest.starts_with(&MAGIC[..1]);
    Ok((images, cameras, if is_spare { source.size() } else { position }))
}

fn describe_camera(source: &Source, cameras: Option<[(usize, Record); 2]>, info: &mut Info) -> Result<()> {
    let Some([(first_frame, first), (last_frame, last)]) = cameras else { return Ok(()) };
    let (first, last) = (source.bytes(first.0, first.1.min(0x466))?, source.bytes(last.0, last.1.min(0x466))?);
    let (first, last) = (record_fields(&first), record_fields(&last));
    let time = |camera: Fields<'_>| camera.number(0x384, 4) as f64 + (camera.number(0x388, 4) & 0xffff) as f64 / 1e3;
    info.started = Some(time(first)).filter(|&time| time > 0.0);
    if info.frames > 1 {
        // The stated rate is the camera's and not the recording's, so it is the last resort.
        info.set_rate([(last_frame - first_frame) as f64 / (time(last) - time(first)), first.number(0x464, 2) as f64]);
    }
    let [r1, b, f, r2] = [0x58, 0x5c, 0x60, 0x30c].map(|offset| first.float(offset));
    let planck = Planck { r1, r2, b, f, o: (first.number(0x308, 4) as i32).into() };
    info.planck = Some(planck).filter(|_| f.is_finite() && [r1, r2, b].iter().all(|constant| constant.is_normal()));
    Ok(())
}

/// Most cameras put the low byte first, against PNG's rule. The high byte is the one that changes less.
fn is_big_endian(pixels: &[u8]) -> bool {
    let change = |byte: usize| {
        pixels.iter().skip(byte).step_by(2).zip(pixels.iter().skip(byte + 2).step_by(2)).filter(|(a, b)| a != b).count()
    };
    change(0) < change(1)
}
