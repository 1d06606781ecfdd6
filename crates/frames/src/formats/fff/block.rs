//! One block: a header, a directory, and the records that it lists.

use super::MAGIC;
use crate::fields::{Field, Fields};
use crate::{Error, Result, Source};

// The block's header. Positions count from its start.
pub(super) const HEADER_LENGTH: u64 = 64;
const VERSION: Field = Field::u32(0x14);
const DIRECTORY_POSITION: Field = Field::u32(0x18);
const SLOTS: Field = Field::u32(0x1c);
const BLOCK_LENGTH: Field = Field::u32(0x34);

// A slot of the directory.
const SLOT_LENGTH: u64 = 32;
const TYPE: Field = Field::u16(0);
const SUBTYPE: Field = Field::u16(2);
const RECORD_POSITION: Field = Field::u32(12);
const RECORD_LENGTH: Field = Field::u32(16);

// A slot's types.
const UNUSED: u64 = 0;
const IMAGE: u64 = 1;
const CAMERA: u64 = 0x20;

/// The byte order of the header and the directory is the one that puts the version here.
const VERSIONS: std::ops::Range<u64> = 100..200;
/// Real blocks have up to 33.
const MAX_SLOTS: u64 = 1024;
/// A header and a directory of that many, which are read at once.
const USUAL_HEAD_LENGTH: u64 = HEADER_LENGTH + 33 * SLOT_LENGTH;
/// What an image record has in front of its pixels. No record that is this short holds anything of use.
pub(super) const IMAGE_HEADER_LENGTH: u64 = 32;

/// Where a record lies in the file.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub start: u64,
    pub length: u64,
}

impl Record {
    pub fn end(self) -> u64 {
        self.start + self.length
    }

    /// A record starts with a 2 in its own byte order.
    pub fn fields(bytes: &[u8]) -> Fields<'_> {
        Fields { bytes, big_endian: bytes.starts_with(&[0, 2]) }
    }
}

/// How an image's pixels are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Payload {
    Plain { big_endian: bool },
    Png,
    JpegLs,
}

impl Payload {
    fn of_subtype(subtype: u64) -> Result<Self> {
        match subtype {
            1 => Ok(Self::Plain { big_endian: true }),
            2 => Ok(Self::Plain { big_endian: false }),
            3 => Ok(Self::Png),
            4 => Ok(Self::JpegLs),
            other => Err(Error::Unsupported(format!("its FLIR images are of the unknown kind {other}"))),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Image {
    pub record: Record,
    pub payload: Payload,
}

pub(super) struct Block {
    pub image: Option<Image>,
    pub camera: Option<Record>,
    /// Where its last record ends.
    pub end: u64,
    /// Where its header says that it ends. Some writers leave the length at 0.
    pub stated_end: u64,
}

impl Block {
    /// There is none if no whole header and directory start here.
    pub fn read(source: &Source, start: u64) -> Result<Option<Self>> {
        let bytes = source.bytes(start, USUAL_HEAD_LENGTH)?;
        let orders = [Fields::little(&bytes), Fields::big(&bytes)];
        let Some(header) = orders.into_iter().find(|header| VERSIONS.contains(&header.get(VERSION))) else {
            return Ok(None);
        };
        if !bytes.starts_with(MAGIC) || header.get(SLOTS) > MAX_SLOTS {
            return Ok(None);
        }
        let (position, length) = (header.get(DIRECTORY_POSITION), SLOT_LENGTH * header.get(SLOTS));
        let directory = if position + length <= bytes.len() as u64 {
            bytes[position as usize..][..length as usize].to_vec()
        } else {
            source.bytes(start + position, length)?
        };
        if (directory.len() as u64) < length {
            return Ok(None);
        }

        let end = start + HEADER_LENGTH.max(position + length);
        let mut block = Self { image: None, camera: None, end, stated_end: start + header.get(BLOCK_LENGTH) };
        for bytes in directory.chunks(SLOT_LENGTH as usize) {
            let slot = Fields { bytes, ..header };
            if slot.get(TYPE) == UNUSED {
                continue;
            }
            let record = Record { start: start + slot.get(RECORD_POSITION), length: slot.get(RECORD_LENGTH) };
            block.end = block.end.max(record.end());
            if record.length <= IMAGE_HEADER_LENGTH {
                continue;
            }
            match slot.get(TYPE) {
                IMAGE => {
                    let payload = Payload::of_subtype(slot.get(SUBTYPE))?;
                    block.image.get_or_insert(Image { record, payload });
                }
                CAMERA => block.camera = Some(record),
                _ => {}
            }
        }
        Ok(Some(block))
    }
}
