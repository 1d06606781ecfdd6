//! The numbers in a binary header.

/// Where an unsigned number lies in a header.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    offset: usize,
    length: usize,
}

impl Field {
    pub const fn u8(offset: usize) -> Self {
        Self { offset, length: 1 }
    }

    pub const fn u16(offset: usize) -> Self {
        Self { offset, length: 2 }
    }

    pub const fn u32(offset: usize) -> Self {
        Self { offset, length: 4 }
    }

    pub const fn u64(offset: usize) -> Self {
        Self { offset, length: 8 }
    }

    /// The length of a header that has this field last.
    pub const fn end(self) -> u64 {
        (self.offset + self.length) as u64
    }
}

/// A header's bytes. A field that lies past their end reads as 0.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn little(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: false }
    }

    pub fn big(bytes: &'a [u8]) -> Self {
        Self { bytes, big_endian: true }
    }

    pub fn get(self, field: Field) -> u64 {
        let bytes = self.bytes.get(field.offset..field.offset + field.length).unwrap_or_default().iter();
        let shift_in = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.big_endian { bytes.fold(0, shift_in) } else { bytes.rev().fold(0, shift_in) }
    }

    /// A 32-bit field's bits, as a float.
    pub fn float(self, field: Field) -> f64 {
        f32::from_bits(self.get(field) as u32).into()
    }
}
