//! Text exports.

use weldscope_frames::{Error, Hole, Info, Recording, Result};

fn read(text: &str) -> Result<(Info, Vec<f64>)> {
    let mut recording = Recording::open(&text.as_bytes().to_vec().into())?;
    let info = recording.info().clone();
    let bytes: Vec<u8> = pollster::block_on(recording.stored(0..info.frames))?.flatten().copied().collect();
    Ok((info, bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect()))
}

/// Frames x rows x columns.
fn shape(text: &str) -> [usize; 3] {
    let (info, _) = read(text).expect(text);
    [info.frames, info.size.height(), info.size.width()]
}

const FRAME: &str = "5,7,6\n9,4,8\n";

#[test]
fn frames_are_parted_by_blank_lines_headers_or_labels() {
    assert_eq!(read("5,7,6\n9,4,8\n\n1,3,2\n7,7,7").unwrap().1[5..8], [8.0, 1.0, 3.0]);
    for before in ["\n", ",,\r\n", "3,2\n", "Time = 1\nUnits = Counts\n\n", "# next\n"] {
        assert_eq!(shape(&format!("{before}{FRAME}").repeat(3)), [3, 2, 3], "{before:?}");
    }
    assert_eq!(shape(&FRAME.repeat(2).replace('\n', "\r\n\r\n")), [1, 4, 3]);
}

#[test]
fn frame_labels_show_holes() {
    let text = [1, 2, 3, 6].map(|number| format!("Frame {number},5,7,6\n,9,4,8\n")).concat();
    assert_eq!(read(&text).unwrap().0.gaps, [Hole { after_frame: 2, missing: 2 }]);
}

#[test]
fn a_text_that_was_cut_off_is_never_whole() {
    let (info, _) = read(&format!("{FRAME}\n{FRAME}\n5,7,6\n9,")).unwrap();
    assert_eq!((info.frames, info.missing_frames), (2, 1));
    for (text, words) in [
        (format!("{FRAME}\n5,7,6\n"), "line 4 starts a frame of 3x1"),
        (format!("ImageWidth=3\nImageHeight=4\n[Data]\n{FRAME}"), "3x4, but the values make 3x2"),
        (format!("Width:,3\nHeight:,4\n{FRAME}"), "3x4, but the values make 3x2"),
    ] {
        assert!(read(&text).unwrap_err().to_string().contains(words), "{text}");
    }
}

#[test]
fn numbers_of_rows_and_columns_are_left_out_and_pixels_are_not() {
    let rows = |first: usize, end: &str| (first..first + 9).map(|row| format!("{row},{end}\n")).collect::<String>();
    assert_eq!(shape(&rows(0, "5,7,6")), [1, 9, 3]);
    assert_eq!(shape(&rows(1, "5,7,6")), [1, 9, 3]);
    assert_eq!(shape(",0,1,2\n0,5,7,6\n1,9,4,8"), [1, 2, 3]);
    assert_eq!(shape("0,1,2,3,4,5,6,7\n5,7,6,5,7,6,5,7"), [1, 1, 8]);
    assert_eq!(shape("0,1,2\n5,6,7\n8,9,9"), [1, 3, 3]);
    assert_eq!(shape(&"0,1,2,3,4,5,6,7\n".repeat(2)), [1, 2, 8]);
}

#[test]
fn only_a_header_of_feature_names_makes_a_table() {
    assert_eq!(shape(&format!("File:,D:\\spatter\\zone2\\level1.seq\n\n{FRAME}")), [1, 2, 3]);
    assert_eq!(shape(&format!("BMW spatter trial\nzone: 2\nlevel: 1\n{FRAME}")), [1, 2, 3]);
    assert!(matches!(read(&format!("spatter_area;spatter_level;zone_level;\n{FRAME}")), Err(Error::NotAMatrix)));
}

#[test]
fn a_text_may_end_in_ctrl_z() {
    for ending in ["\x1a", "\r\n\x1a", "\r\n\x1a\r\n"] {
        assert_eq!(read(&format!("5,7,6\r\n9,4,8{ending}")).unwrap().1, [5.0, 7.0, 6.0, 9.0, 4.0, 8.0]);
    }
}
