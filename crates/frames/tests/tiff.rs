//! TIFF pages that the tiff crate alone would not refuse.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use tiff::tags::Tag;
use weldscope_frames::{Recording, Result};

const DEFLATE: u32 = 8;
const HEADER_LENGTH: u32 = 8;

/// One deflated grey page of 4x2 pixels, whose one strip or tile follows the header.
fn page(tags: &[(Tag, u32)], chunk: &[u8]) -> Vec<u8> {
    const LONG: u16 = 4;
    let common =
        [(Tag::ImageWidth, 4), (Tag::ImageLength, 2), (Tag::Compression, DEFLATE), (Tag::PhotometricInterpretation, 1)];
    let mut file = [b"II*\0", &(HEADER_LENGTH + chunk.len() as u32).to_le_bytes(), chunk].concat();
    file.extend(((common.len() + tags.len()) as u16).to_le_bytes());
    for (tag, value) in common.iter().chain(tags) {
        file.extend([tag.to_u16(), LONG].map(u16::to_le_bytes).concat());
        file.extend([1, *value].map(u32::to_le_bytes).concat());
    }
    file.extend([0; 4]);
    file
}

fn page_of_counts(strip: &[u8]) -> Vec<u8> {
    let length = strip.len() as u32;
    page(&[(Tag::BitsPerSample, 16), (Tag::StripOffsets, HEADER_LENGTH), (Tag::StripByteCounts, length)], strip)
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn read(file: Vec<u8>) -> Result<Vec<u16>> {
    pollster::block_on(Recording::open(&file.into())?.gather([0]))
}

#[test]
fn a_strip_that_is_longer_than_its_pixels_must_match_its_checksum() {
    let mut strip = deflated(&[1; 24]);
    assert_eq!(read(page_of_counts(&strip)).unwrap(), [257; 8]);
    *strip.last_mut().unwrap() ^= 1;
    assert!(read(page_of_counts(&strip)).unwrap_err().to_string().contains("garbled"));
}

#[test]
fn a_strip_is_not_inflated_far_past_its_page() {
    assert!(read(page_of_counts(&deflated(&[1; 1000]))).unwrap_err().to_string().contains("garbled"));
}

#[test]
fn a_tile_of_gigabytes_a_row_is_refused_before_it_is_allocated() {
    let tile = deflated(&[0; 64]);
    let tags = [
        (Tag::BitsPerSample, 64),
        (Tag::SampleFormat, 3),
        (Tag::Predictor, 3),
        (Tag::TileWidth, u32::MAX),
        (Tag::TileLength, 16),
        (Tag::TileOffsets, HEADER_LENGTH),
        (Tag::TileByteCounts, tile.len() as u32),
    ];
    assert!(read(page(&tags, &tile)).unwrap_err().to_string().contains("garbled"));
}
