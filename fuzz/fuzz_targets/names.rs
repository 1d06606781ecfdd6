#![no_main]

use weldscope_frames::{Member, Recording, Sample, Size, npy_header};

// A folder with a file for each line.
libfuzzer_sys::fuzz_target!(|stems: &str| {
    let member = |stem| {
        let file = [npy_header(1, Size::new(1, 1).unwrap(), Sample::U8), vec![0]].concat();
        Member { name: format!("{stem}.npy"), open: Box::new(move || Ok(file.clone().into())) }
    };
    let _ = Recording::open_series(stems.lines().map(member).collect());
});
