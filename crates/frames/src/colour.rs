/// Channels further apart than this, which is 24 levels of 256, are coloured. Compression moves a grey's by less.
const MAX_GREY_SPREAD: u32 = 24 << 8;
/// A picture is coloured if more than one pixel in this many is. A melt pool is a small part of a dark frame.
const PIXELS_A_COLOURED_ONE: usize = 2000;

// The shares of BT.601 in a pixel's brightness, out of 256.
const RED_SHARE: u32 = 77;
const GREEN_SHARE: u32 = 150;
const BLUE_SHARE: u32 = 29;

/// What the three planes of a video's frame hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planes {
    /// Brightness, and the differences of blue and of red from it.
    LumaAndChroma,
    /// Green, blue and red.
    GreenBlueRed,
}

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
            coloured += usize::from(spread(r, g, b) > MAX_GREY_SPREAD);
            let brightness = brightness(r, g, b);
            grey[low] = brightness as u8;
            grey[high] = (brightness >> 8) as u8;
        }
        Self { bytes: grey, false_colour: coloured > count / PIXELS_A_COLOURED_ONE }
    }

    /// Takes three whole planes of 8 to 16 bits: bytes, or else little-endian words. Values keep their depth and range.
    pub fn of_planes(frame: &[u8], planes: Planes, bits: u32) -> Self {
        if bits <= 8 { Self::of_planes_in::<1>(frame, planes, 8) } else { Self::of_planes_in::<2>(frame, planes, bits) }
    }

    fn of_planes_in<const BYTES: usize>(frame: &[u8], planes: Planes, bits: u32) -> Self {
        let values = frame.as_chunks::<BYTES>().0;
        let count = values.len() / 3;
        let plane = |index: usize| {
            let number = |value: &[u8; BYTES]| value.iter().rev().fold(0, |high, &low| high << 8 | u32::from(low));
            values[index * count..][..count].iter().map(number)
        };
        let max_spread = MAX_GREY_SPREAD >> 16u32.saturating_sub(bits);
        let (bytes, coloured) = match planes {
            Planes::LumaAndChroma => {
                let neutral = 1 << (bits.min(16) - 1);
                let spreads =
                    plane(1).zip(plane(2)).map(|(cb, cr)| chroma_spread(cb as i32 - neutral, cr as i32 - neutral));
                (frame[..count * BYTES].to_vec(), spreads.filter(|&spread| spread > max_spread).count())
            }
            Planes::GreenBlueRed => {
                let pixels = || plane(0).zip(plane(1)).zip(plane(2));
                let greys = pixels().flat_map(|((g, b), r)| brightness(r, g, b).to_le_bytes().into_iter().take(BYTES));
                (greys.collect(), pixels().filter(|&((g, b), r)| spread(r, g, b) > max_spread).count())
            }
        };
        Self { bytes, false_colour: coloured > count / PIXELS_A_COLOURED_ONE }
    }
}

fn brightness(r: u32, g: u32, b: u32) -> u32 {
    (RED_SHARE * r + GREEN_SHARE * g + BLUE_SHARE * b) >> 8
}

fn spread(r: u32, g: u32, b: u32) -> u32 {
    r.max(g).max(b) - r.min(g).min(b)
}

/// How far apart red, green and blue would be. The factors are those of BT.601, out of 256.
fn chroma_spread(cb: i32, cr: i32) -> u32 {
    let (r, g, b) = (359 * cr, -88 * cb - 183 * cr, 454 * cb);
    r.max(g).max(b).abs_diff(r.min(g).min(b)) >> 8
}
