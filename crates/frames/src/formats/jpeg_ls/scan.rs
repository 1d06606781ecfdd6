//! The decoding of pixels. A pixel's neighbours are `a` to its left, and `c`, `b` and `d` above it from left to right.

use super::Outcome;
use super::bits::Bits;
use super::parameters::Parameters;
use crate::Size;

/// J: the log of a run's length, by how long runs have lately been.
const RUN_ORDER: [u32; 32] =
    [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Three gradients of nine classes each, with opposite signs taken together.
const REGULAR_CONTEXTS: usize = 365;
/// Two more serve the pixel that interrupts a run.
const CONTEXTS: usize = REGULAR_CONTEXTS + 2;
/// No sound image reaches it, and it keeps a garbled one's codes within an `i32`.
const MAX_GOLOMB_ORDER: u32 = 24;
/// A code that is shorter than this before its stop bit lies whole within one [`Bits::peek`].
const PEEKED_BITS: u32 = 56;
/// An encoder pads its last bytes. With more bits left over than this, the decoder has fallen out of step.
const MAX_SPARE_BITS: usize = 256;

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
    (rough + u32::from(count << rough < magnitude)).min(MAX_GOLOMB_ORDER)
}

pub(super) struct Scan {
    bits: Bits,
    /// MAXVAL: the largest pixel.
    most: i32,
    /// NEAR: how far off a pixel may be.
    near: i32,
    /// RANGE: how many different errors there are.
    range: i32,
    /// RESET: the count at which a context halves what it has learnt.
    reset: i32,
    /// qbpp: the bits of an error that is written out in full.
    error_bits: u32,
    /// LIMIT: the most bits of a code.
    limit: u32,
    /// Each gradient's class from -4 to 4, looked up by the gradient plus MAXVAL.
    classes: Vec<i8>,
    contexts: [Context; CONTEXTS],
    run_index: usize,
}

impl Scan {
    pub fn new(parameters: Parameters, scan: &[u8]) -> Self {
        let Parameters { most, near, thresholds: [t1, t2, t3], reset } = parameters;
        let mut classes = vec![0; 2 * most as usize + 1];
        for (class, from) in (1..).zip([near + 1, t1, t2, t3]).filter(|&(_, from)| from <= most) {
            classes[(most + from) as usize..].fill(class);
            classes[..=(most - from) as usize].fill(-class);
        }

        // The standard's starting values.
        let range = (most + 2 * near) / (2 * near + 1) + 1;
        let bits_of = |values: i32| (values as u32).next_power_of_two().ilog2();
        let sample_bits = bits_of(most + 1).max(2);
        Self {
            bits: Bits::new(scan),
            most,
            near,
            range,
            reset,
            error_bits: bits_of(range),
            limit: 2 * (sample_bits + sample_bits.max(8)),
            classes,
            contexts: [Context { magnitude: ((range + 32) / 64).max(2), bias: 0, correction: 0, count: 1 }; CONTEXTS],
            run_index: 0,
        }
    }

    pub fn pixels(mut self, size: Size) -> Outcome<Vec<u8>> {
        let width = size.width();
        // Each line has one more pixel at both ends.
        let (mut above, mut line) = (vec![0; width + 2], vec![0; width + 2]);
        let mut pixels = Vec::new();
        for _ in 0..size.height() {
            above[width + 1] = above[width];
            line[0] = above[1];
            self.line(&above, &mut line)?;
            if self.bits.position > self.bits.length {
                return Err("its JPEG-LS image ends too soon");
            }
            pixels.extend(line[1..=width].iter().flat_map(|&pixel| (pixel as u16).to_le_bytes()));
            std::mem::swap(&mut above, &mut line);
        }
        // A wrong bit usually throws the decoder out of step, so that it does not end where the data does.
        if self.bits.length - self.bits.position > MAX_SPARE_BITS {
            Err("its JPEG-LS image is garbled")
        } else {
            Ok(pixels)
        }
    }

    fn line(&mut self, above: &[i32], line: &mut [i32]) -> Outcome<()> {
        let end = line.len() - 1;
        let (mut x, mut a) = (1, line[0]);
        while x < end {
            let (c, b, d) = (above[x - 1], above[x], above[x + 1]);
            let class = |gradient: i32| i32::from(self.classes[(gradient + self.most) as usize]);
            let context = 81 * class(d - b) + 9 * class(b - c) + class(c - a);
            if context != 0 {
                let predicted = (a + b - c).min(a.max(b)).max(a.min(b));
                a = self.regular(context, predicted);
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
        if zeros + order < PEEKED_BITS && zeros < escape {
            self.bits.position += (zeros + 1 + order) as usize;
            let after_stop_bit = window << zeros << 1;
            let low_bits = after_stop_bit >> 1 >> (63 - order);
            return (u64::from(zeros) << order | low_bits).min(2 * self.range as u64) as i32;
        }
        self.bits.position += zeros.min(escape) as usize + 1;
        let value = if zeros < escape {
            (zeros << order) as i32 | self.bits.take(order)
        } else {
            self.bits.take(self.error_bits) + 1
        };
        value.min(2 * self.range)
    }

    /// The pixel from its prediction and its error, which is stored modulo RANGE.
    #[inline(always)]
    fn reconstruct(&self, predicted: i32, error: i32) -> i32 {
        let step = 2 * self.near + 1;
        let value = predicted + error * step;
        let wraps = i32::from(value < -self.near) - i32::from(value > self.most + self.near);
        (value + wraps * self.range * step).max(0).min(self.most)
    }

    /// A pixel outside a run. Noise makes every choice here unpredictable, so none is a branch.
    #[inline(always)]
    fn regular(&mut self, signed_context: i32, predicted: i32) -> i32 {
        let sign = signed_context >> 31 | 1; // -1 or 1
        let index = signed_context.unsigned_abs() as usize;
        let Context { magnitude, bias, correction, count } = self.contexts[index];
        let order = golomb_order(count, magnitude);
        let code = self.code(order, self.limit);
        // Codes 0, 1, 2, 3 are the errors 0, -1, 1, -2. Where errors lean below 0, they are -1, 0, -2, 1.
        let is_flipped = (self.near == 0) & (order == 0) & (2 * bias <= -count);
        let error = (code >> 1) ^ -((code & 1) ^ i32::from(is_flipped));

        let halve = u32::from(count == self.reset);
        let magnitude = magnitude.saturating_add(error.abs()) >> halve;
        let count = (count >> halve) + 1;
        let bias = (bias + error * (2 * self.near + 1)) >> halve;
        // The correction moves by one whenever the mean error leaves the range from -1 to 0.
        let nudge = i32::from(bias > 0) - i32::from(bias <= -count);
        let bias = (bias - nudge * count).max(1 - count).min(0);
        self.contexts[index] =
            Context { magnitude, bias, correction: (correction + nudge).clamp(i8::MIN.into(), i8::MAX.into()), count };
        self.reconstruct((predicted + sign * correction).max(0).min(self.most), sign * error)
    }

    /// The length of a run with room for `room` pixels. A shorter one is interrupted.
    fn run(&mut self, room: usize) -> Outcome<usize> {
        let mut length = 0;
        while self.bits.take(1) == 1 {
            length += 1 << RUN_ORDER[self.run_index];
            if length <= room {
                self.run_index = (self.run_index + 1).min(RUN_ORDER.len() - 1);
            }
            if length >= room {
                return Ok(room);
            }
        }
        length += self.bits.take(RUN_ORDER[self.run_index]) as usize;
        if length < room { Ok(length) } else { Err("its JPEG-LS image is garbled") }
    }

    /// The pixel that ends a run.
    fn interruption(&mut self, a: i32, b: i32) -> i32 {
        let alike = i32::from((a - b).abs() <= self.near);
        let index = REGULAR_CONTEXTS + alike as usize;
        let Context { magnitude, bias: negatives, count, .. } = self.contexts[index];
        let order = golomb_order(count, magnitude.saturating_add(alike * (count >> 1)));
        let code = self.code(order, self.limit - RUN_ORDER[self.run_index] - 1);
        let size = (code + alike + 1) / 2;
        let is_negative = ((code + alike) % 2 == 1) == (order != 0 || 2 * negatives >= count);
        let error = if is_negative { -size } else { size };

        let halve = u32::from(count == self.reset);
        let magnitude = magnitude.saturating_add((code + 1 - alike) >> 1) >> halve;
        let bias = (negatives + i32::from(error < 0)) >> halve;
        self.contexts[index] = Context { magnitude, bias, correction: 0, count: (count >> halve) + 1 };
        self.run_index = self.run_index.saturating_sub(1);
        if alike == 1 { self.reconstruct(a, error) } else { self.reconstruct(b, if a > b { -error } else { error }) }
    }
}
