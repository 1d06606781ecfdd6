#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| weldscope_fuzz::read(b"BM", bytes));
