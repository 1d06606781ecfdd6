#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| weldscope_fuzz::read(
    if bytes.starts_with(b"M") { b"MM" } else { b"II" },
    bytes
));
