#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| weldscope_fuzz::read(b"\xff\xd8\xff", bytes));
