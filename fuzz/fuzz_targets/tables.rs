#![no_main]

use weldscope::study::{Labels, read_authors_labels};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = weldscope::read_features("", bytes);
    let _ = weldscope::detect::Settings::from_toml(&String::from_utf8_lossy(bytes));
    for weld in Labels::parse(bytes).or_else(|_| read_authors_labels(bytes)).iter().flat_map(|labels| &labels.welds) {
        let _ = weld.with_frames(vec![[1.0; 6].into(); 40]).map(|weld| weld.evaluation_samples(8).count());
    }
});
