/// Channels further apart than this, which is 24 levels of 256, are coloured. Compression moves a grey's by less.
const MAX_GREY_SPREAD: u32 = 24 << 8;
/// A picture is coloured if more than one pixel in this many is. A melt pool is a small part of a dark frame.
const PIXELS_A_COLOURED_ONE: usize = 2000;

/// A palette's reds and yellows have next to no blue: under this part of their red. A glow that a camera films has more.
const PURE_DIVISOR: u32 = 10;
/// A palette's oranges and yellows, whose green is over this part of their red, are never dimmer than this.
const ORANGE_DIVISOR: u32 = 4;
const DIM: u32 = 176 << 8;
/// A colour camera shows greys of middling brightness, and a palette does not.
const MIDDLING: std::ops::Range<u32> = 48 << 8..208 << 8;
/// Black in most videos.
const VIDEO_BLACK: u32 = 16 << 8;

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
    /// Whether the picture is painted with a palette, and so holds no counts. A colour camera's is not.
    pub false_colour: bool,
}

impl Greyed {
    /// Takes grey or RGB pixels, with or without alpha, of one or two bytes a channel.
    pub fn new(pixels: Vec<u8>, channels: usize, bytes: usize, big_endian: bool) -> Self {
        if channels == 1 {
            return Self { bytes: pixels, false_colour: false };
        }
        let count = pixels.len() / (channels * bytes);
        // A channel of one byte is both its high and its low byte, which scales it to 16 bits.
        let (high, low) = if big_endian { (0, bytes - 1) } else { (bytes - 1, 0) };
        let colours = pixels.chunks_exact(channels * bytes).map(|pixel| {
            let channel =
                |index: usize| u32::from(pixel[index * bytes + high]) << 8 | u32::from(pixel[index * bytes + low]);
            if channels < 3 { [channel(0); 3] } else { [0, 1, 2].map(channel) }
        });
        let (mut grey, mut coloured) = (vec![0; count * bytes], 0);
        for (grey, [r, g, b]) in grey.chunks_exact_mut(bytes).zip(colours.clone()) {
            coloured += usize::from(spread(r, g, b) > MAX_GREY_SPREAD);
            let brightness = brightness(r, g, b);
            grey[low] = brightness as u8;
            grey[high] = (brightness >> 8) as u8;
        }
        Self { bytes: grey, false_colour: coloured > count / PIXELS_A_COLOURED_ONE && is_painted(colours) }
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
        let (pixels, shift) = (|| plane(0).zip(plane(1)).zip(plane(2)), 16u32.saturating_sub(bits));
        let is_colourful = |coloured: usize| coloured > count / PIXELS_A_COLOURED_ONE;
        match planes {
            Planes::LumaAndChroma => {
                let offsets = |cb: u32, cr: u32| {
                    let neutral = 1 << (bits.min(16) - 1);
                    chroma_offsets(cb as i32 - neutral, cr as i32 - neutral)
                };
                let spreads = plane(1).zip(plane(2)).map(|(cb, cr)| {
                    let [r, g, b] = offsets(cb, cr);
                    r.max(g).max(b).abs_diff(r.min(g).min(b))
                });
                let black = VIDEO_BLACK >> shift;
                let colours = pixels().map(|((luma, cb), cr)| {
                    offsets(cb, cr).map(|offset| luma.saturating_add_signed(offset).saturating_sub(black) << shift)
                });
                let false_colour =
                    is_colourful(spreads.filter(|&spread| spread > max_spread).count()) && is_painted(colours);
                Self { bytes: frame[..count * BYTES].to_vec(), false_colour }
            }
            Planes::GreenBlueRed => {
                let greys = pixels().flat_map(|((g, b), r)| brightness(r, g, b).to_le_bytes().into_iter().take(BYTES));
                let coloured = pixels().filter(|&((g, b), r)| spread(r, g, b) > max_spread).count();
                let colours = pixels().map(|((g, b), r)| [r, g, b].map(|channel| channel << shift));
                Self { bytes: greys.collect(), false_colour: is_colourful(coloured) && is_painted(colours) }
            }
        }
    }
}

/// Whether more of some 16-bit `[r, g, b]` look like a palette's than like a camera's. Black and white are in both.
fn is_painted(colours: impl Iterator<Item = [u32; 3]>) -> bool {
    let vote = |[r, g, b]: [u32; 3]| {
        if spread(r, g, b) <= MAX_GREY_SPREAD {
            return -i64::from(MIDDLING.contains(&brightness(r, g, b)));
        }
        let is_warm = b <= r.min(g) && g <= r + r / 2;
        let is_pale_or_dim = b > r / PURE_DIVISOR || (r < DIM && g > r / ORANGE_DIVISOR);
        if is_warm && is_pale_or_dim { -1 } else { 1 }
    };
    colours.map(vote).sum::<i64>() > 0
}

fn brightness(r: u32, g: u32, b: u32) -> u32 {
    (RED_SHARE * r + GREEN_SHARE * g + BLUE_SHARE * b) >> 8
}

fn spread(r: u32, g: u32, b: u32) -> u32 {
    r.max(g).max(b) - r.min(g).min(b)
}

/// How far red, green and blue lie from the brightness. The factors are those of BT.601, out of 256.
fn chroma_offsets(cb: i32, cr: i32) -> [i32; 3] {
    [359 * cr, -88 * cb - 183 * cr, 454 * cb].map(|offset| offset >> 8)
}
