//! The readers, on files built here.

use pollster::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use weldscope_frames::{Error, Frame, Recording, Sample, Size, Supply, npy_header};

fn npy_with(dictionary: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(dictionary.len() as u16).to_le_bytes()[..], dictionary.as_bytes(), data].concat()
}

fn array(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    npy_with(&format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n"), data)
}

/// Frames of 3x2 pixels that count up from 1000, with `stamp` filling in each frame's header.
fn ptw(frames: u32, frame_header: u32, stamp: impl Fn(u32, &mut [u8])) -> Vec<u8> {
    let mut file = vec![0xa7; 3476];
    let mut put = |offset: usize, bytes: &[u8]| file[offset..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"CED\0\0");
    [(11, 3476), (15, frame_header), (23, 6), (27, frames)].into_iter().for_each(|(at, v)| put(at, &v.to_le_bytes()));
    put(377, &[3, 0, 2, 0]);
    put(403, &0.01f32.to_le_bytes());
    for frame in 0..frames {
        let mut header = vec![0; frame_header as usize];
        stamp(frame, &mut header);
        file.extend(header);
        file.extend((0..6).flat_map(|pixel| (1000 + 6 * frame as u16 + pixel).to_le_bytes()));
    }
    file
}

fn values(frame: Frame<'_>) -> Vec<f64> {
    (0..frame.words.len()).map(|index| frame.encoding.value(frame.count(index).into())).collect()
}

/// Every value, read both as one batch and thread by thread.
fn read(file: Vec<u8>) -> Result<Vec<f64>, Error> {
    let mut lent = Recording::open(&file.into())?;
    let all = 0..lent.info().frames;
    let batch: Vec<f64> = block_on(lent.frames(all.clone()))?.iter().flat_map(values).collect();

    assert_eq!(block_on(lent.part(all).map(|| (), |(), frame| values(frame)))?.concat(), batch);
    Ok(batch)
}

fn message(file: Vec<u8>) -> String {
    read(file).unwrap_err().to_string()
}

#[test]
fn npy_integers_keep_their_values_in_either_byte_order() {
    assert_eq!(read(array("<i2", "(1, 2)", &[0xff, 0xff, 1, 2])).unwrap(), [-1.0, 513.0]);
    assert_eq!(read(array(">i2", "(1, 1, 2)", &[0x80, 0, 1, 2])).unwrap(), [-32768.0, 258.0]);
    assert_eq!(read(array("<u2", "(2, 1, 1, 1)", &[0xff, 0xff, 1, 2])).unwrap(), [65535.0, 513.0]);
    assert_eq!(read(array("|u1", "(1, 2)", &[255, 7])).unwrap(), [255.0, 7.0]);
    assert_eq!(read(array("|i1", "(1, 2)", &[255, 7])).unwrap(), [-1.0, 7.0]);
}

#[test]
fn npy_headers_are_read_as_other_writers_spell_them() {
    for dictionary in [
        "{'descr':'<u2','fortran_order':False,'shape':(1,2)}",
        "{\"shape\": (1, 1, 2,), \"descr\": \"<u2\", \"fortran_order\": True}  \n",
        " { 'fortran_order' : False , 'note' : 'a, (b' , 'shape' : [ 1 , 2 ] , 'descr' : '<u2' , }\t\n",
    ] {
        assert_eq!(read(npy_with(dictionary, &[1, 0, 2, 0])).unwrap(), [1.0, 2.0], "{dictionary}");
        for version in [2, 3] {
            let length = (dictionary.len() as u32).to_le_bytes();
            let file = [b"\x93NUMPY", &[version, 0][..], &length, dictionary.as_bytes(), &[1, 0, 2, 0]].concat();
            assert_eq!(read(file).unwrap(), [1.0, 2.0], "{dictionary}");
        }
    }
}

#[test]
fn an_npy_header_that_leaves_the_pixels_in_doubt_is_refused() {
    assert!(message(array("|u2", "(1, 1)", &[0; 2])).contains("cannot be parsed"));
    assert!(message(npy_with("{'descr': '<u2', 'shape': (1, 1)}", &[0; 2])).contains("cannot be parsed"));
    assert!(message(array("<u2", "(-1, 1)", &[0; 2])).contains("impossible size"));
    let records = "{'descr': [('t', '<M8[ns]'), ('xy', '<f4', (2,))], 'fortran_order': False, 'shape': (1, 1)}";
    assert!(message(npy_with(records, &[0; 16])).contains("[('t', '<M8[ns]'), ('xy', '<f4', (2,)), ]"));
}

#[test]
fn a_long_recording_keeps_its_order_across_threads() {
    let words: Vec<u16> = (0..1_000_000u32).map(|i| (i % 65_521) as u16).collect();
    let file =
        [npy_header(100, Size::new(125, 80).unwrap(), Sample::U16), bytemuck::cast_slice(&words).into()].concat();
    assert!(read(file).unwrap().into_iter().eq(words.into_iter().map(f64::from)));
}

#[test]
fn what_cannot_be_read_is_named() {
    assert!(message(Vec::new()).contains("empty"));
    assert!(message(b"\x01\x02".into()).contains("not a recording"));
    assert!(message(array("<c8", "(1, 1)", &[0; 8])).contains("<c8"));
    assert!(message(array("<u2", "(4,)", &[0; 8])).contains("shape"));
    assert!(message(array("<u2", "(0, 2, 2)", &[])).contains("no whole frame"));
    assert!(message(array("<u2", "(1, 100000, 100000)", &[0; 8])).contains("limits"));
    assert!(message(array("<u2", "(99999999999, 99999999999, 9)", &[0; 8])).contains("impossible size"));
    assert!(message(array("<u2", "(1, 1, 2)", &[0; 8])).contains("long enough for 2"));
    assert!(message(npy_with(&"[".repeat(5000), &[])).contains("records"));
    assert!(message(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".into()).contains("too long"));
}

#[test]
fn a_cut_off_file_gives_its_whole_frames() {
    for (mut file, tail) in [(ptw(5, 1016, |_, _| ()), 1028 + 1), (array("<u2", "(5, 2, 3)", &[0; 60]), 12 + 1)] {
        file.truncate(file.len() - tail);
        let info = Recording::open(&Vec::into(file)).unwrap().info().clone();
        assert_eq!((info.frames, info.missing_frames), (3, 2));
    }
}

#[test]
fn ptw_pixels_are_found_behind_headers_of_any_length() {
    for frame_header in [0, 7, 1016] {
        assert_eq!(read(ptw(4, frame_header, |_, _| ())).unwrap(), Vec::from_iter((1000..1024).map(f64::from)));
    }
}

#[test]
fn the_ptw_rate_comes_from_the_timestamps_before_the_header() {
    let fps = |file| Recording::open(&Vec::into(file)).unwrap().info().fps.unwrap();
    let counter =
        |frame, header: &mut [u8]| header[301..309].copy_from_slice(&(5 + 30_000 * u64::from(frame)).to_le_bytes());
    let over_midnight = |frame, header: &mut [u8]| {
        header[80..84].copy_from_slice(&if frame == 0 { [59, 23, 98, 59] } else { [0, 0, 2, 0] });
    };
    assert!((fps(ptw(9, 1016, counter)) - 100.0 / 3.0).abs() < 1e-6);
    assert!((fps(ptw(2, 1016, over_midnight)) - 25.0).abs() < 1e-6);
    assert!((fps(ptw(9, 1016, |_, _| ())) - 100.0).abs() < 1e-4);
    assert!((fps(ptw(1, 1016, counter)) - 100.0).abs() < 1e-4);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_garbled_file_is_refused_or_read_within_its_length(
        is_ptw: bool,
        changes in prop::collection::vec((prop_oneof![0..80usize, 370..410usize], prop_oneof![any::<u8>(), b'0'..=b'9']), 1..6),
        kept in prop_oneof![Just(usize::MAX), 0..200usize, 0..4000usize],
    ) {
        let mut file = if is_ptw { ptw(3, 16, |_, _| ()) } else { array("<i2", "(30, 2, 3)", &[9; 360]) };
        changes.into_iter().for_each(|(at, byte)| file[at] = byte);
        file.truncate(kept);
        let length = file.len();
        match read(file) {
            Ok(values) => prop_assert!((1..length).contains(&values.len())),
            Err(error) => prop_assert!(!matches!(error, Error::Io(_) | Error::NoSuchFrame(_)), "{error}"),
        }
    }
}
