//! Holds both back ends to a plain reference, on seeded random frames and on shapes that trouble labelling.
//!
//! The GPU runs on whatever adapter there is. `WELDSCOPE_SKIP_GPU=1` leaves it out.

use std::sync::{LazyLock, Mutex};

use pollster::block_on;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use weldscope_detect::{
    Blob, Calibration, CountRange, Cpu, Detection, Detector, Filter, Plan, RangeScan, Rect, Settings, Setup, Stages,
};
use weldscope_frames::{Encoding, Frame, Frames, Size};

static DETECTORS: LazyLock<Mutex<Vec<Detector>>> = LazyLock::new(|| {
    let mut all: Vec<_> = Cpu::every_width().into_iter().map(Detector::Cpu).collect();
    if std::env::var_os("WELDSCOPE_SKIP_GPU").is_none() {
        all.push(block_on(Detector::gpu()).expect("an adapter, or WELDSCOPE_SKIP_GPU=1"));
    }
    Mutex::new(all)
});

fn flood_fill(mut mask: Vec<bool>, width: i32, height: i32) -> Vec<Rect> {
    let mut boxes = Vec::new();
    for start in 0..width * height {
        let (mut stack, mut seen) = (vec![(start % width, start / width)], Vec::new());
        while let Some((x, y)) = stack.pop() {
            if (0..width).contains(&x)
                && (0..height).contains(&y)
                && std::mem::take(&mut mask[(y * width + x) as usize])
            {
                seen.push((x as u16, y as u16));
                stack.extend((0..9).map(|n| (x + n % 3 - 1, y + n / 3 - 1)));
            }
        }
        if !seen.is_empty() {
            let (xs, ys) = (seen.iter().map(|p| p.0), seen.iter().map(|p| p.1));
            let (x, y) = (xs.clone().min().unwrap(), ys.clone().min().unwrap());
            boxes.push(Rect { x, y, w: xs.max().unwrap() - x + 1, h: ys.max().unwrap() - y + 1 });
        }
    }
    boxes.sort();
    boxes
}

fn reference(plan: &Plan, frame: Frame<'_>) -> Detection {
    let (setup, width, height) = (plan.setup(), frame.size.width() as i32, frame.size.height() as i32);
    let counts = |left: i32, top: i32, rect: Rect| {
        let (xs, ys) = (left.max(0)..(left + i32::from(rect.w)).max(1), top.max(0)..(top + i32::from(rect.h)).max(1));
        ys.flat_map(move |y| xs.clone().map(move |x| frame.count((y * width + x) as usize)))
    };
    let measure = |rect: Rect| {
        let [x, y, w, h] = [rect.x, rect.y, rect.w, rect.h].map(i32::from);
        Blob::new(rect, counts(x - w % 2, y - h % 2, rect).map(u64::from).sum(), counts(x, y, rect).max().unwrap())
    };
    let [lo, hi] = plan.range().values(frame.encoding).map(|value| frame.encoding.count(value) as i64);
    let [left, top, across, down] = setup.region.map_or([0, 0, width, height], |region| region.map(i32::from));
    let bright = (0..width * height).map(|i| {
        let grey = (i64::from(frame.count(i as usize)) - lo) * 255 / (hi - lo).max(1);
        let in_region = (left..left + across).contains(&(i % width)) && (top..top + down).contains(&(i / width));
        hi > lo && grey > setup.zone_threshold.into() && in_region
    });
    let zone = flood_fill(bright.collect(), width, height).into_iter().rev().max_by_key(|rect| rect.area());
    let zone = zone.filter(|rect| rect.area() >= setup.zone_min_area);
    let centre = |r: Rect| (f64::from(r.x + r.w / 2), f64::from(r.y + r.h / 2));
    let is_clear = |a: (f64, f64), b: (f64, f64)| {
        (a.0 - b.0).powi(2) + (a.1 - b.1).powi(2) > f64::from(setup.exclusion_radius).powi(2)
    };
    let spatters = flood_fill(Stages::new(plan, frame).mask, width, height)
        .into_iter()
        .filter(|rect| u32::from(rect.w) <= setup.spatter_max_side && u32::from(rect.h) <= setup.spatter_max_side)
        .filter(|&rect| zone.is_none_or(|zone| is_clear(centre(zone), centre(rect))));
    Detection { zone: zone.map(measure), spatters: spatters.map(measure).collect(), ..Detection::default() }
}

/// Without what the host measures afterwards, which the reference does not.
fn boxes_of(found: &Detection) -> Detection {
    let spatters = found.spatters.iter().map(|blob| Blob::new(blob.rect, blob.sum, blob.peak)).collect();
    Detection { zone: found.zone, spatters, ..Detection::default() }
}

/// Runs every back end, and gives what they agree on.
fn check(setup: Setup, range: [f64; 2], frames: Frames<'_>) -> Vec<Detection> {
    let range = CountRange::of_values(range, frames.encoding()).unwrap();
    let plan = Plan::literal(setup, frames.size(), frames.encoding(), range).unwrap();
    let expected = Cpu::detect_plainly(&plan, frames).unwrap();
    for (found, frame) in expected.iter().zip(frames.iter()) {
        assert_eq!(boxes_of(found), reference(&plan, frame));
        assert_eq!(found.pool.is_some(), found.zone.is_some());
    }
    assert_all_find(&plan, frames, &expected);
    expected
}

fn assert_all_find(plan: &Plan, frames: Frames<'_>, expected: &[Detection]) {
    for detector in DETECTORS.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).iter_mut() {
        let found = block_on(detector.detect(plan, frames)).unwrap();
        assert_eq!(found.len(), expected.len());
        for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
            assert_eq!(found, expected, "frame {index} of {} on {}", frames.size(), detector.adapter());
        }
    }
}

type Shape = fn(usize, usize, usize, usize) -> bool;

fn spiral(x: usize, y: usize, width: usize, height: usize) -> bool {
    let ring = x.min(y).min(width - 1 - x).min(height - 1 - y);
    // Each ring is cut below its top left corner, and joined there to the next one in.
    ring.is_multiple_of(2) != (x == ring && y == ring + 1)
}

const SHAPES: [Shape; 12] = [
    |_, _, _, _| false,
    |_, _, _, _| true,
    spiral,
    |x, y, w, h| spiral(w - 1 - x, h - 1 - y, w, h),
    |x, y, _, _| (x + y) % 2 == 0,
    |x, y, _, _| x % 2 == 0 && y % 2 == 0,
    |x, y, _, _| (x + y) % 7 == 0,
    |x, y, w, _| (w - x + y) % 5 == 0,
    |x, y, _, h| x % 2 == 0 || y == h - 1,
    |x, y, _, h| x % 2 == 0 || y == if x % 4 == 1 { 0 } else { h - 1 },
    // Squares across the corners of every strip and word, then pairs that touch only at those corners.
    |x, y, _, _| (x + 1) % 16 < 2 && (y + 1) % 8 < 2,
    |x, y, _, _| [(31, 7), (0, 8), (0, 15), (31, 0)].contains(&(x % 32, y % 16)),
];

fn draw_shapes(size: Size) -> Vec<u16> {
    let (w, h) = (size.width(), size.height());
    SHAPES.iter().flat_map(|shape| (0..w * h).map(move |i| if shape(i % w, i / w, w, h) { 65535 } else { 0 })).collect()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

prop_compose! {
    fn setups()(
        sigma in prop_oneof![Just(1.8), Just(1.0), Just(8.0), 1.0..8.0],
        spatter_threshold in prop_oneof![Just(0.0), Just(2.0), 0.0..40.0],
        spatter_max_side in prop_oneof![1..8u32, Just(128)],
        zone_threshold in 0..=300u32,
        zone_min_area in 0..30u32,
        exclusion_radius in 0..40u32,
    ) -> Setup {
        Setup { sigma, spatter_threshold, spatter_max_side, zone_threshold, zone_min_area, exclusion_radius, ..Setup::PUBLISHED }
    }
}

fn sizes() -> impl Strategy<Value = Size> {
    (1..150u64, 1..100u64).prop_map(|(width, height)| Size::new(width, height).unwrap())
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn shapes_of_any_size(size in sizes(), setup in setups()) {
        check(setup, [0.0, 65535.0], Frames::new(&draw_shapes(size), size, Encoding::UNSIGNED));
    }

    /// Noise and spots of about the threshold's height, which is where a wrong screen would show.
    #[test]
    fn noisy_frames(
        size in sizes(), setup in setups(), seed: u64, signed: bool,
        span in prop_oneof![0..300u32, 0..=65535u32], lo in -50..400i32, noise in 0.0..1.5f64, sparsity in 2..400u32,
    ) {
        let encoding = if signed { Encoding::SIGNED } else { Encoding::UNSIGNED };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let threshold = (setup.spatter_threshold + 1.0) * f64::from(span) / 255.0;
        let floor = f64::from(lo) + f64::from(span) * f64::from(random.next_u32() % 100) / 100.0 - threshold / 2.0;
        let words: Vec<u16> = (0..3 * size.pixels()).map(|_| {
            let height = if random.next_u32() % sparsity == 0 { 3.0 } else { noise };
            (floor + height * threshold * f64::from(random.next_u32()) / f64::from(u32::MAX)) as u16 ^ encoding.flip
        }).collect();
        let frames = Frames::new(&words, size, encoding);
        let lo = lo.max(-(span as i32));
        check(setup, [lo, lo + span as i32].map(|count| encoding.value(count.into())), frames);

        let range = CountRange::of_values([lo, lo + span as i32].map(|count| encoding.value(count.into())), encoding).unwrap();
        let confirming = Plan::literal(Setup { confirm_peaks: true, ..setup }, size, encoding, range).unwrap();
        assert_all_find(&confirming, frames, &Cpu::detect_plainly(&confirming, frames).unwrap());

        let mut scan = RangeScan::default();
        block_on(scan.push(frames, None)).unwrap();
        let counts = words.iter().map(|word| word ^ encoding.flip);
        let ends = [counts.clone().min(), counts.max()].map(|count| encoding.value(count.unwrap().into()));
        prop_assert_eq!(scan.range().values(encoding), ends);
    }

    #[test]
    fn regions(size in sizes(), setup in setups(), corners: [u16; 4]) {
        let span = |side: usize, a: u16, b: u16| [a % side as u16, 1 + b % (side as u16 - a % side as u16)];
        let ([x, w], [y, h]) = (span(size.width(), corners[0], corners[1]), span(size.height(), corners[2], corners[3]));
        let setup = Setup { region: Some([x, y, w, h]), ..setup };
        check(setup, [0.0, 9999.0], Frames::new(&draw_shapes(size), size, Encoding::UNSIGNED));
    }

    /// Random masks near the percolation threshold have the most tangled components.
    #[test]
    fn tangled_masks(size in sizes(), seed: u64, percent in 25..60u32) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let words: Vec<u16> = (0..2 * size.pixels()).map(|_| 255 * u16::from(random.next_u32() % 100 < percent)).collect();
        let setup = Setup { spatter_max_side: 128, exclusion_radius: 0, ..Setup::PUBLISHED };
        check(setup, [0.0, 255.0], Frames::new(&words, size, Encoding::UNSIGNED));
    }
}

proptest! {
    #![proptest_config(config(40))]

    /// Discs and streaks of every size on noise, some of them saturated, overlapping or cut by the frame's edge.
    #[test]
    fn drops_of_any_size(
        size in sizes(), setup in setups(), seed: u64, signed: bool, outside_light: bool,
        lo in prop_oneof![Just(0u32), 0..60_000u32], span in prop_oneof![1..300u32, 1..=65535u32],
    ) {
        let encoding = if signed { Encoding::SIGNED } else { Encoding::UNSIGNED };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut below = |end: f64| end * f64::from(random.next_u32()) / f64::from(u32::MAX);
        let (width, height) = (size.width(), size.height());
        let mut words = Vec::new();
        for _ in 0..3 {
            let mut light: Vec<f64> = (0..size.pixels()).map(|_| below(0.02)).collect();
            for _ in 0..12 {
                let [x, y, radius, slant] = [below(width as f64), below(height as f64), below(3.2).exp(), below(2.0) - 1.0];
                let (length, brightness) = (radius * below(2.5).exp(), below(1.5));
                for (pixel, light) in light.iter_mut().enumerate() {
                    let (along, down) = ((pixel % width) as f64 - x, (pixel / width) as f64 - y);
                    *light += brightness * f64::from((along / length).hypot((down - slant * along) / radius) < 0.5);
                }
            }
            words.extend(light.into_iter().map(|light| (f64::from(lo) + light * f64::from(span)) as u16 ^ encoding.flip));
        }
        let drop_thresholds = Some([1.0, 0.5, 0.25, 0.1, 0.0]);
        let setup = Setup { drop_thresholds, pool_threshold: Some(9.5), core_pixels: Some(20), outside_light, ..setup };
        let range = CountRange::of_values([lo, lo + span].map(|count| encoding.value(count.into())), encoding).unwrap();
        for setup in [setup, Setup { spatter_max_side: 128, zone_threshold: 65535, ..setup }] {
            let plan = Plan::literal(setup, size, encoding, range).unwrap();
            for words in [&words, &draw_shapes(size)] {
                let frames = Frames::new(words, size, encoding);
                assert_all_find(&plan, frames, &Cpu::detect_plainly(&plan, frames).unwrap());
            }
        }
    }

    #[test]
    fn calibrated_setups(width in 40..150u64, height in 40..100u64, seed: u64, signed: bool, noise in 2..400u32) {
        let (size, mut random) = (Size::new(width, height).unwrap(), ChaCha8Rng::seed_from_u64(seed));
        let encoding = if signed { Encoding::SIGNED } else { Encoding::UNSIGNED };
        let sensor: Vec<u32> = (0..size.pixels()).map(|_| 3000 + random.next_u32() % (4 * noise)).collect();
        let mut words = Vec::new();
        for _ in 0..12 {
            let mut frame: Vec<u32> = sensor.iter().map(|level| level + random.next_u32() % noise).collect();
            for _ in 0..6 {
                let at = random.next_u32() as usize % (size.pixels() - size.width() - 1);
                [0, 1, size.width(), size.width() + 1].iter().for_each(|step| frame[at + step] += 5 * noise);
            }
            frame[size.pixels() / 2] = 65535;
            words.extend(frame.into_iter().map(|count| count as u16 ^ encoding.flip));
        }
        let frames = Frames::new(&words, size, encoding);
        let Calibration { settings, findings, .. } = block_on(Calibration::new(frames, &[12], &Settings::default())).unwrap();
        prop_assert!(settings.pattern_checksum().is_some() && findings.stuck_pixels == 1);
        prop_assert_eq!(&Settings::from_toml(&settings.to_toml("")).unwrap(), &settings);

        let range = CountRange::of_values(settings.range.unwrap(), encoding).unwrap();
        let plan = Plan::new(&settings, size, encoding, range).unwrap();
        let expected = Cpu::detect_plainly(&plan, frames).unwrap();
        prop_assert!((12..=72).contains(&expected.iter().map(|found| found.spatters.len()).sum::<usize>()));
        assert_all_find(&plan, frames, &expected);
    }
}

#[test]
fn large_frames_have_long_chains_huge_sums_and_more_spatters_than_the_first_buffer() {
    let size = Size::new(1024, 768).unwrap();
    let found = check(Setup::PUBLISHED, [0.0, 65535.0], Frames::new(&draw_shapes(size), size, Encoding::UNSIGNED));
    let whole = Rect { x: 0, y: 0, w: 1024, h: 768 };
    assert_eq!(found[0], Detection::default());
    assert_eq!(found[1].zone, Some(Blob::new(whole, 65535 * 1024 * 768, 65535)));
    assert_eq!(found[2].zone.unwrap().rect, whole);
    assert_eq!(found[5].spatters.len(), 508 * 380);
}

#[test]
fn a_batch_of_many_submissions_keeps_its_order() {
    let size = Size::new(21, 13).unwrap();
    let spot = |frame: usize| (4 + frame % 5) * 21 + 4 + frame % 13;
    let words: Vec<u16> =
        (0..5000).flat_map(|frame| (0..size.pixels()).map(move |i| if i == spot(frame) { 200 } else { 0 })).collect();
    let found = check(Setup::PUBLISHED, [0.0, 255.0], Frames::new(&words, size, Encoding::UNSIGNED));
    assert_eq!(found[4999].spatters[0].rect, Rect { x: 11, y: 8, w: 1, h: 1 });
}

#[test]
fn the_measuring_calls_find_what_detection_finds() {
    if std::env::var_os("WELDSCOPE_SKIP_GPU").is_some() {
        return;
    }
    let Detector::Gpu(mut gpu) = block_on(Detector::gpu()).unwrap() else { unreachable!() };
    let (size, encoding) = (Size::new(97, 61).unwrap(), Encoding::UNSIGNED);
    let words = draw_shapes(size);
    let frames = Frames::new(&words, size, encoding);
    let range = CountRange::of_values([0.0, 65535.0], encoding).unwrap();
    let plan = Plan::literal(Setup::PUBLISHED, size, encoding, range).unwrap();
    let expected = Cpu::detect_plainly(&plan, frames).unwrap();

    // More submissions than are in flight at once, and some overflow their spatters' buffer.
    gpu.set_batch(Some(2));
    assert_eq!(gpu.batch_of(frames), 2);
    let kept = gpu.keep(&plan, frames).unwrap();
    assert_eq!(block_on(gpu.detect_resident(&plan, frames, &kept)).unwrap(), expected);
    block_on(gpu.upload_only(&plan, frames)).unwrap();
    // An adapter without a clock gives none.
    let stages = block_on(gpu.stage_seconds(&plan, frames)).unwrap();
    assert!(stages.is_empty() || stages.iter().map(|(_, seconds)| seconds).sum::<f64>() > 0.0);
    assert_eq!(block_on(Detector::Gpu(gpu).detect(&plan, frames)).unwrap(), expected);
}

#[test]
fn the_published_sigma_gives_the_published_weights() {
    assert_eq!(Filter::new(1.8).weights(), [10288, 6096, -1898, -6649, -5001, -2126, -586, -110, -14]);
}
