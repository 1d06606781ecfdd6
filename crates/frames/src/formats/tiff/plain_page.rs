//! A page's pixels as a TIFF of their own, in memory and in the one form that the tiff crate gives back unchanged:
//! strips of grey channels.
//!
//! The crate refuses palettes, inverts pages whose white is zero, garbles RGB with a spare channel, and fails on LZW
//! tiles that overhang the picture. None of that matters to undoing a compression or a predictor.

use tiff::tags::{Tag, Type};

use super::page::BLACK_IS_ZERO;

/// The signature, and the position of the directory.
const HEADER_LENGTH: usize = 8;
const CLASSIC_TIFF: u16 = 42;

pub(super) struct PlainPage {
    bytes: Vec<u8>,
    big_endian: bool,
    starts: Vec<u64>,
    lengths: Vec<u64>,
    entries: Vec<Vec<u8>>,
}

impl PlainPage {
    pub fn new(big_endian: bool) -> Self {
        Self { bytes: vec![0; HEADER_LENGTH], big_endian, starts: Vec::new(), lengths: Vec::new(), entries: Vec::new() }
    }

    pub fn strips(&self) -> usize {
        self.starts.len()
    }

    pub fn add_strip(&mut self, strip: &[u8]) {
        self.starts.push(self.bytes.len() as u64);
        self.lengths.push(strip.len() as u64);
        self.bytes.extend_from_slice(strip);
    }

    /// The whole file.
    pub fn finish(mut self, tags: &[(Tag, u64)], jpeg_tables: Option<Vec<u8>>) -> Vec<u8> {
        for &(tag, value) in tags {
            self.add_numbers(tag, &[value]);
        }
        self.add_numbers(Tag::PhotometricInterpretation, &[BLACK_IS_ZERO]);
        self.add_numbers(Tag::StripOffsets, &self.starts.clone());
        self.add_numbers(Tag::StripByteCounts, &self.lengths.clone());
        if let Some(tables) = jpeg_tables {
            self.add_entry(Tag::JPEGTables, Type::UNDEFINED, tables.len(), tables);
        }
        let order = if self.big_endian { b"MM" } else { b"II" };
        let header = [order, &self.short(CLASSIC_TIFF)[..], &self.long(self.bytes.len() as u64)].concat();
        let no_next_page = self.long(0);
        let directory = [&self.short(self.entries.len() as u16)[..], &self.entries.concat(), &no_next_page].concat();
        self.bytes[..HEADER_LENGTH].copy_from_slice(&header);
        self.bytes.extend(directory);
        self.bytes
    }

    fn add_numbers(&mut self, tag: Tag, numbers: &[u64]) {
        let values = numbers.iter().flat_map(|&number| self.long(number)).collect();
        self.add_entry(tag, Type::LONG, numbers.len(), values);
    }

    /// An entry holds up to four bytes of values itself, and else their position.
    fn add_entry(&mut self, tag: Tag, kind: Type, count: usize, mut values: Vec<u8>) {
        if values.len() > size_of::<u32>() {
            let position = self.long(self.bytes.len() as u64);
            self.bytes.append(&mut values);
            values.extend(position);
        }
        values.resize(size_of::<u32>(), 0);
        let (tag, kind) = (self.short(tag.to_u16()), self.short(kind.to_u16()));
        self.entries.push([&tag[..], &kind, &self.long(count as u64), &values].concat());
    }

    fn short(&self, number: u16) -> [u8; 2] {
        if self.big_endian { number.to_be_bytes() } else { number.to_le_bytes() }
    }

    fn long(&self, number: u64) -> [u8; 4] {
        if self.big_endian { (number as u32).to_be_bytes() } else { (number as u32).to_le_bytes() }
    }
}
