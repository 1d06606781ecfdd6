//! The order of a folder's frames, and its holes, from their names.

use weldscope_frames::{Hole, Member, Recording, Result, Sample, Size, npy_header};

const FRAMES: i64 = 400;

/// Each file is one pixel that holds its true place.
fn open(files: impl IntoIterator<Item = (i64, String)>) -> Result<Recording> {
    let member = |(place, stem): (i64, String)| {
        let file = [npy_header(1, Size::new(1, 1).unwrap(), Sample::U16), (place as u16).to_le_bytes().into()].concat();
        Member { name: format!("{stem}.npy"), open: Box::new(move || Ok(file.clone().into())) }
    };
    Recording::open_series(files.into_iter().map(member).collect())
}

fn time_of_day(seconds: i64, separator: &str) -> String {
    format!("{:02}{separator}{:02}{separator}{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

/// 150 frames/s, from a second before 11 o'clock.
fn stamp(index: i64, separator: &str, point: &str) -> String {
    let milliseconds = 39_599_000 + index * 20 / 3;
    format!("{}{point}{:03}", time_of_day(milliseconds / 1000, separator), milliseconds % 1000)
}

const NAMINGS: [fn(i64) -> String; 25] = [
    |i| format!("{i}"),
    |i| format!("frame ({})", i + 1),
    |i| format!("frame-{i:06}"),
    |i| format!("weld1.{i}"),
    |i| format!("weld1.{i:04}"),
    |i| format!("every_fifth_{}", 5 * i),
    |i| format!("img_channel000_time{i:09}_z000"),
    |i| format!("Img{:06}", i - 200),
    |i| format!("f-{}", i - 20),
    |i| format!("f{i:04}_{}", 1_700_000_000_000 + i * 20 / 3),
    |i| format!("{}_f{i}", 1_700_000_000_000_000_000 + i * 6_666_667),
    |i| format!("f{i}_T{}", 500 + i * 37 % 91),
    |i| format!("part{}_{i:04}", i / 100),
    |i| format!("{}", (1_700_000_000_000 + i * 20 / 3) as f64 / 1e3),
    |i| format!("t={}s", (i - 30) as f64 * 0.005),
    |i| format!("{:.4}", i as f64 / 150.0),
    |i| format!("{}_{:06}", 1_700_000_000 + i / 150, i % 150 * 20_000 / 3),
    |i| format!("IR_{}", time_of_day(39_500 + i, "")),
    |i| format!("2024010{}_{}", 5 + (86_300 + i) / 86_400, time_of_day(86_300 + i, "")),
    |i| format!("24-01-05 {}", time_of_day(39_500 + 2 * i, ".")),
    |i| format!("20240105{}", stamp(i, "", "")),
    |i| format!("2024-01-05T{}", stamp(i, "-", ".")),
    |i| format!("cam2_{}", stamp(i, "", "_")),
    |i| format!("{}_{i:03}", time_of_day(39_599 + i / 150, "")),
    |i| {
        let count = if i % 50 == 0 { String::new() } else { format!("_{}", i % 50 - 1) };
        format!("Record_2024-01-05_{}{count}", time_of_day(39_597 + i / 50, "-"))
    },
];

#[test]
fn names_give_the_order_and_the_holes() {
    for name_of in NAMINGS {
        for lost in [0..0, 125..126, 225..232] {
            let kept: Vec<i64> = (0..FRAMES).filter(|index| !lost.contains(index)).collect();
            let example = name_of(7);
            let mut recording = open(kept.iter().map(|&index| (index, name_of(index)))).expect(&example);
            let places = pollster::block_on(recording.gather(0..kept.len())).unwrap();
            assert!(places.into_iter().map(i64::from).eq(kept), "{example}");
            let missing = (lost.end - lost.start) as u64;
            let hole = (missing > 0).then(|| Hole { after_frame: lost.start as usize - 1, missing });
            let info = recording.info();
            assert_eq!((info.missing_frames, &info.gaps), (missing, &Vec::from_iter(hole)), "{example}");
        }
    }
}

#[test]
fn a_padded_counter_is_not_taken_for_a_time_of_day() {
    let recording = open((0..60).chain(100..160).map(|index| (index, format!("f{index:06}")))).unwrap();
    assert_eq!(recording.info().missing_frames, 40);
}

#[test]
fn several_series_in_one_folder_are_refused() {
    let namings: [fn(i64) -> String; 7] = [
        |i| format!("cam_{}_{}", i % 2, 10_000 + i / 2),
        |i| format!("f{:04}_c{}", i / 3, i % 3),
        |i| format!("f{i:04}_c{}", i % 2),
        |i| format!("weld{}_{:03}", i / 200, i % 200),
        |i| format!("{}_cam{}", stamp(i / 2, "", ""), i % 2),
        |i| format!("cam{}_{}", i % 2, stamp(i, "", "_")),
        |i| format!("t{:03}_z{:03}", i / 20, i % 20),
    ];
    for name_of in namings {
        let refusal = open((0..FRAMES).map(|index| (index, name_of(index)))).expect_err(&name_of(7));
        assert!(refusal.to_string().contains("several cameras"), "{refusal}");
    }
}

#[test]
fn a_frame_that_is_named_otherwise_is_named_in_the_refusal() {
    for stray in ["dark", "background_1", "f0003 - Copy", "f"] {
        let files = (0..9).map(|index| (index, format!("f{index:04}"))).chain([(9, stray.into())]);
        assert!(open(files).unwrap_err().to_string().starts_with(&format!("{stray}.npy is not named like")));
    }
}
