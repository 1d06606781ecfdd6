/// Channels further apart than this share of their range are coloured. Compression moves a grey's by less.
const TINT: u32 = 24;
/// A picture is coloured if more than one pixel in this many is. A melt pool is a small part of a dark frame.
const RARE: usize = 2000;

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
        let (count, mut coloured) = (pixels.len() / (channels * bytes), 0);
        let (high, low) = if big_endian { (0, bytes - 1) } else { (bytes - 1, 0) };
        let mut grey = vec![0; count * bytes];
        for (grey, pixel) in grey.chunks_exact_mut(bytes).zip(pixels.chunks_exact(channels * bytes)) {
            let channel =
                |index: usize| u32::from(pixel[index * bytes + high]) << 8 | u32::from(pixel[index * bytes + low]);
            let [r, g, b] = if channels < 3 { [channel(0); 3] } else { [0, 1, 2].map(channel) };
            coloured += usize::from(r.max(g).max(b) - r.min(g).min(b) > TINT << 8);
            let brightness = (77 * r + 150 * g + 29 * b) >> 8;
            grey[low] = brightness as u8;
            grey[high] = (brightness >> 8) as u8;
        }
        Self { bytes: grey, false_colour: coloured > count / RARE }
    }
}
