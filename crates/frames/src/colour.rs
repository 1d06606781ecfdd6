/// Channels further apart than this, which is 24 levels of 256, are coloured. Compression moves a grey's by less.
const MAX_GREY_SPREAD: u32 = 24 << 8;
/// A picture is coloured if more than one pixel in this many is. A melt pool is a small part of a dark frame.
const PIXELS_A_COLOURED_ONE: usize = 2000;

// The shares of BT.601 in a pixel's brightness, out of 256.
const RED_SHARE: u32 = 77;
const GREEN_SHARE: u32 = 150;
const BLUE_SHARE: u32 = 29;

/// A picture of several channels, as one.
#[derive(Debug)]
pub struct Greyed {
    /// Each pixel's brightness, stored as the channels were. A grey pixel keeps its value.
    pub bytes: Vec<u8>,
    /// Whether the picture has colour, and so holds no counts.
    pub false_colour: bool,
}

impl Greyed {
    /// Takes grey or RGB pixels, with or without alpha, of one or two bytes a channel.
    pub fn new(pixels: Vec<u8>, channels: usize, bytes: usize, big_endian: bool) -> Self {
        if channels == 1 {
            return Self { bytes: pixels, false_colour: false };
        }
        let count = pixels.len() / (channels * bytes);
        let mut coloured = 0;
        // A channel of one byte is both its high and its low byte, which scales it to 16 bits.
        let (high, low) = if big_endian { (0, bytes - 1) } else { (bytes - 1, 0) };
        let mut grey = vec![0; count * bytes];
        for (grey, pixel) in grey.chunks_exact_mut(bytes).zip(pixels.chunks_exact(channels * bytes)) {
            let channel =
                |index: usize| u32::from(pixel[index * bytes + high]) << 8 | u32::from(pixel[index * bytes + low]);
            let [r, g, b] = if channels < 3 { [channel(0); 3] } else { [0, 1, 2].map(channel) };
            coloured += usize::from(r.max(g).max(b) - r.min(g).min(b) > MAX_GREY_SPREAD);
            let brightness = (RED_SHARE * r + GREEN_SHARE * g + BLUE_SHARE * b) >> 8;
            grey[low] = brightness as u8;
            grey[high] = (brightness >> 8) as u8;
        }
        Self { bytes: grey, false_colour: coloured > count / PIXELS_A_COLOURED_ONE }
    }
}
