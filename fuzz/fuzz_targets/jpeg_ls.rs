#![no_main]

// One FFF block round the input, as a JPEG-LS image of 12x9 pixels.
libfuzzer_sys::fuzz_target!(|image: &[u8]| {
    let mut block = vec![0; 128];
    let fields = [
        (0x14, 100),
        (0x18, 64),
        (0x1c, 1),
        (64, 4 << 16 | 1),
        (76, 96),
        (80, 32 + image.len() as u32),
        (96, 12 << 16 | 2),
        (100, 9),
    ];
    fields.into_iter().for_each(|(at, value)| block[at..at + 4].copy_from_slice(&value.to_le_bytes()));
    weldscope_fuzz::read(b"FFF\0", &[&block, image].concat());
});
