//! JPEG-LS (ITU-T T.87) of one component, lossless or near-lossless, as FLIR's CSQ uses it.
//!
//! Names in capitals are the standard's.

use crate::Size;
use crate::source::Fields;

pub(super) const END: [u8; 2] = [0xff, 0xd9];
const FRAME: u8 = 0xf7;
const PRESETS: u8 = 0xf8;
const SCAN: u8 = 0xda;
const RESTARTS: u8 = 0xdd;

/// J: the log of a run's length, by how long runs have lately been.
const RUN_ORDER: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];

type Outcome<T> = Result<T, &'static str>;

/// The pixels as little-endian 16-bit words. The picture must have the given size.
pub(super) fn decode(mut bytes: &[u8], size: Size) -> Outcome<Vec<u8>> {
    let (mut precision, mut presets) = (0, [0; 5]);
    bytes = bytes.strip_prefix(&[0xff, 0xd8]).ok_or("its image is not JPEG-LS")?;
    loop {
        let &[0xff, marker, high, low, ..] = bytes else { return Err("its JPEG-LS header is broken") };
        let length = usize::from(u16::from_be_bytes([high, low])).max(2);
        let (segment, rest) = bytes[4..].split_at_checked(length - 2).ok_or("its JPEG-LS header is cut off")?;
        let field = |offset, length| Fields { bytes: segment, big_endian: true }.number(offset, length) as i32;
        match marker {
            FRAME if [field(3, 2), field(1, 2), field(5, 1)] != [size.width() as i32, size.height() as i32, 1] => {
                return Err("its JPEG-LS image has another size than its record");
            }
            FRAME => precision = field(0, 1),
            PRESETS if field(0, 1) == 1 => presets = [1, 3, 5, 7, 9].map(|offset| field(offset, 2)),
            RESTARTS if segment.iter().any(|&byte| byte != 0) => return Err("its JPEG-LS image has restart markers"),
            SCAN if field(2, 1) != 0 || field(5, 1) != 0 => {
                return Err("its JPEG-LS image has a mapping or a point transform");
            }
            SCAN => return Scan::new(precision, field(3, 1), presets, rest)?.pixels(size),
            _ => {}
        }
        bytes = rest;
    }
}

/// The scan's bits with the stuffing taken out, and zeros after their end.
struct Bits {
    bytes: Vec<u8>,
    length: usize,
    position: usize,
}

impl Bits {
    fn new(scan: &[u8]) -> Self {
        let (mut bytes, mut held, mut count) = (Vec::with_capacity(scan.len() + 16), 0u64, 0);
        let mut after_ff = false;
        for &byte in scan {
            if after_ff && byte >= 0x80 {
                break;
            }
            let width = 8 - usize::from(after_ff);
            (held, count, after_ff) = (held << width | u64::from(byte), count + width, byte == 0xff);
            if count >= 32 {
                count -= 32;
                bytes.extend(((held >> count) as u32).to_be_bytes());
            }
        }
        let length = 8 * bytes.len() + count;
        bytes.extend(((held << (32 - count)) as u32).to_be_bytes());
        bytes.extend([0; 8]);
        Self { bytes, length, position: 0 }
    }

    /// At least the next 57 bits, from the top.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let word = self
            .bytes
            .get(self.position / 8..)
            .and_then(<[u8]>::first_chunk)
            .map_or(0, |word| u64::from_be_bytes(*word));
        word << (self.position % 8)
    }

    #[inline(always)]
    fn take(&mut self, count: u32) -> i32 {
        let value = self.peek() >> 1 >> (63 - count);
        self.position += count as usize;
        value as i32
    }
}

/// What has been learnt about the errors in one kind of neighbourhood.
#[derive(Clone, Copy)]
struct Context {
    /// A: their summed magnitude.
    magnitude: i32,
    /// B: their bias. In a run's interruption, Nn: how many were negative.
    bias: i32,
    /// C: the correction of the prediction.
    correction: i32,
    /// N: their number.
    count: i32,
}

/// k: the least shift that brings `count` up to `magnitude`.
#[inline(always)]
fn golomb_order(count: i32, magnitude: i32) -> u32 {
    let rough = count.leading_zeros().saturating_sub(magnitude.leading_zeros());
    (rough + u32::from(count << rough < magnitude)).min(24)
}

struct Scan {
    bits: Bits,
    /// MAXVAL, NEAR, RANGE, RESET, qbpp and LIMIT.
    most: i32,
    near: i32,
    range: i32,
    reset: i32,
    error_bits: u32,
    limit: u32,
    /// Each gradient's class from -4 to 4, looked up by the gradient plus MAXVAL.
    classes: Vec<i8>,
    /// 365 regular ones, then two for a run's interruption.
    contexts: [Context; 367],
    run_index: usize,
}

impl Scan {
    fn new(precision: i32, near: i32, [most, t1, t2, t3, reset]: [i32; 5], scan: &[u8]) -> Outcome<Self> {
        let or = |given: i32, default: i32| if given == 0 { default } else { given };
        let most = or(most, (1 << precision.min(16)) - 1);
        let reset = or(reset, 64);
        if !(2..=16).contains(&precision) || near > most / 2 || reset < 3 {
            return Err("its JPEG-LS parameters are impossible");
        }
        let default = |basic: i32, least: i32, nears: i32, floor: i32| {
            let value = match most {
                128.. => (most.min(4095) + 128) / 256 * (basic - least) + least + nears * near,
                _ => least.max(basic / (256 / (most + 1)) + nears * near),
            };
            if value > most || value < floor { floor } else { value }
        };
        let t1 = or(t1, default(3, 2, 3, near + 1));
        let t2 = or(t2, default(7, 3, 5, t1));
        let t3 = or(t3, default(21, 4, 7, t2));
        let mut classes = vec![0; 2 * most as usize + 1];
        for (class, from) in (1..).zip([near + 1, t1, t2, t3]).filter(|&(_, from)| from <= most) {
            classes[(most + from) as usize..].fill(class);
            classes[..=(most - from) as usize].fill(-class);
        }

        let range = (most + 2 * near) / (2 * near + 1) + 1;
        let bits_of = |values: i32| (values as u32).next_power_of_two().ilog2();
        let sample_bits = bits_of(most + 1).max(2);
        Ok(Self {
            bits: Bits::new(scan),
            most,
            near,
            range,
            reset,
            error_bits: bits_of(range),
            limit: 2 * (sample_bits + sample_bits.max(8)),
            classes,
            contexts: [Context { magnitude: ((range + 32) / 64).max(2), bias: 0, correction: 0, count: 1 }; 367],
            run_index: 0,
        })
    }

    fn pixels(mut self, size: Size) -> Outcome<Vec<u8>> {
        let width = size.width();
        // Each line has one more pixel at both ends.
        let (mut above, mut line, mut pixels) = (vec![0; width + 2], vec![0; width + 2], Vec::new());
        for _ in 0..size.height() {
            (above[width + 1], line[0]) = (above[width], above[1]);
            self.line(&above, &mut line)?;
            if self.bits.position > self.bits.length {
                return Err("its JPEG-LS image ends too soon");
            }
            pixels.extend(line[1..=width].iter().flat_map(|&pixel| (pixel as u16).to_le_bytes()));
            std::mem::swap(&mut above, &mut line);
        }
        // A wrong bit usually throws the decoder out of step, so that it does not end where the data does.
        if self.bits.length - self.bits.position > 256 { Err("its JPEG-LS image is garbled") } else { Ok(pixels) }
    }

    fn line(&mut self, above: &[i32], line: &mut [i32]) -> Outcome<()> {
        let (end, mut x, mut a) = (line.len() - 1, 1, line[0]);
        while x < end {
            let (c, b, d) = (above[x - 1], above[x], above[x + 1]);
            let class = |gradient: i32| i32::from(self.classes[(gradient + self.most) as usize]);
            let context = 81 * class(d - b) + 9 * class(b - c) + class(c - a);
            if context != 0 {
                a = self.regular(context, (a + b - c).min(a.max(b)).max(a.min(b)));
            } else {
                let run = self.run(end - x)?;
                line[x..x + run].fill(a);
                x += run;
                if x == end {
                    break;
                }
                a = self.interruption(a, above[x]);
            }
            line[x] = a;
            x += 1;
        }
        Ok(())
    }

    /// A Golomb code of limited length. A garbled one is capped, so that no sum overflows.
    #[inline(always)]
    fn code(&mut self, order: u32, limit: u32) -> i32 {
        let (window, escape) = (self.bits.peek(), limit - self.error_bits - 1);
        let zeros = window.leading_zeros();
        if zeros + order < 56 && zeros < escape {
            self.bits.position += (zeros + 1 + order) as usize;
            return (u64::from(zeros) << order | window << zeros << 1 >> 1 >> (63 - order)).min(2 * self.range as u64)
                as i32;
        }
        self.bits.position += zeros.min(escape) as usize + 1;
        let value = if zeros < escape {
            (zeros << order) as i32 | self.bits.take(order)
        } else {
            self.bits.take(self.error_bits) + 1
        };
        value.min(2 * self.range)
    }

    #[inline(always)]
    fn reconstruct(&self, predicted: i32, error: i32) -> i32 {
        let step = 2 * self.near + 1;
        let value = predicted + error * step;
        let wraps = i32::from(value < -self.near) - i32::from(value > self.most + self.near);
        (value + wraps * self.range * step).max(0).min(self.most)
    }

    #[inline(always)]
    fn regular(&mut self, signed_context: i32, predicted: i32) -> i32 {
        let (sign, index) = (signed_context >> 31 | 1, signed_context.unsigned_abs() as usize);
        let Context { magnitude, bias, correction, count } = self.contexts[index];
        let order = golomb_order(count, magnitude);
        let code = self.code(order, self.limit);
        let is_flipped = (self.near == 0) & (order == 0) & (2 * bias <= -count);
        let error = (code >> 1) ^ -((code & 1) ^ i32::from(is_flipped));

        let halve = u32::from(count == self.reset);
        let (magnitude, count) = (magnitude.saturating_add(error.abs()) >> halve, (count >> halve) + 1);
        let bias = (bias + error * (2 * self.near + 1)) >> halve;
        let nudge = i32::from(bias > 0) - i32::from(bias <= -count);
        let bias = (bias - nudge * count).max(1 - count).min(0);
        self.contexts[index] = Context { magnitude, bias, correction: (correction + nudge).clamp(-128, 127), count };
        self.reconstruct((predicted + sign * correction).max(0).min(self.most), sign * error)
    }

    /// The length of a run with room for `room` pixels. A shorter one is interrupted.
    fn run(&mut self, room: usize) -> Outcome<usize> {
        let mut length = 0;
        while self.bits.take(1) == 1 {
            length += 1 << RUN_ORDER[self.run_index];
            if length <= room {
                self.run_index = (self.run_index + 1).min(31);
            }
            if length >= room {
                return Ok(room);
            }
        }
        length += self.bits.take(RUN_ORDER[self.run_index]) as usize;
        if length < room { Ok(length) } else { Err("its JPEG-LS image is garbled") }
    }

    fn interruption(&mut self, a: i32, b: i32) -> i32 {
        let alike = i32::from((a - b).abs() <= self.near);
        let index = 365 + alike as usize;
        let Context { magnitude, bias: negatives, count, .. } = self.contexts[index];
        let order = golomb_order(count, magnitude.saturating_add(alike * (count >> 1)));
        let code = self.code(order, self.limit - RUN_ORDER[self.run_index] - 1);
        let size = (code + alike + 1) / 2;
        let is_negative = ((code + alike) % 2 == 1) == (order != 0 || 2 * negatives >= count);
        let error = if is_negative { -size } else { size };

        let halve = u32::from(count == self.reset);
        let (magnitude, bias) =
            (magnitude.saturating_add((code + 1 - alike) >> 1) >> halve, (negatives + i32::from(error < 0)) >> halve);
        self.contexts[index] = Context { magnitude, bias, correction: 0, count: (count >> halve) + 1 };
        self.run_index = self.run_index.saturating_sub(1);
        if alike == 1 { self.reconstruct(a, error) } else { self.reconstruct(b, if a > b { -error } else { error }) }
    }
}
