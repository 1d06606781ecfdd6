//! No damage to a recording makes a faulty weld pass, and a file and a stream of it get the same verdict.

use std::ops::Range;
use std::sync::LazyLock;

use pollster::block_on;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use weldscope::detect::{Detector, Features};
use weldscope::frames::Size;
use weldscope::{
    Ending, InputSource, Judge, JudgeOptions, Notice, Options, Overrides, Results, Scene, Simulation, Verdict, analyze,
};

use crate::live::{RANGE, watch};
use crate::{builtin, counts, on_rig};

const WIDTH: usize = 320;
const PIXELS: usize = WIDTH * 256;
const FRAMES: usize = 700;
/// The frames in which the laser is on, less a margin.
const SEAM: Range<usize> = 50..650;
/// The frames that hold the faulty scene's fault.
const FAULT: Range<usize> = 290..600;

static SOUND: LazyLock<Vec<u16>> = LazyLock::new(|| counts(on_rig(Scene::Sound)));
static FAULTY: LazyLock<Vec<u16>> = LazyLock::new(|| counts(on_rig(Scene::Faulty)));

static DARK: LazyLock<Vec<u16>> = LazyLock::new(|| counts(on_rig(Scene::LaserOff)));

fn pixels(frames: Range<usize>) -> Range<usize> {
    frames.start * PIXELS..frames.end * PIXELS
}

#[derive(Clone, Debug)]
enum Damage {
    /// Some rows of some frames hold one value.
    Fill {
        frames: Range<usize>,
        rows: Range<usize>,
        value: u16,
    },
    Garbage {
        frames: Range<usize>,
        rows: Range<usize>,
    },
    /// Some rows of one frame have each word changed.
    Mangle {
        frame: usize,
        rows: Range<usize>,
        change: fn(u16) -> u16,
    },
    /// A grabber hands out its last buffers again and again.
    Replay {
        frames: Range<usize>,
        buffers: usize,
    },
    /// A frame counter and some settings take the place of one row.
    Telemetry {
        row: usize,
    },
    Freeze(Range<usize>),
    SentTimes(usize),
    Keep(Range<usize>),
    Dropout(Range<usize>),
    Stutter {
        dark: usize,
        every: usize,
    },
    Relight {
        after: usize,
        frames: usize,
    },
}

impl Damage {
    fn random(random: &mut ChaCha8Rng, kind: usize) -> Self {
        let start = random.random_range(SEAM.start..SEAM.end - 20);
        let longest = if random.random() { 20 } else { SEAM.end - start };
        let span = start..start + random.random_range(1..=longest);
        let row = random.random_range(0..250);
        let rows = row..row + random.random_range(2..=256 - row);
        match kind % 11 {
            0 => Self::Fill { frames: span, rows, value: [0, u16::MAX][random.random_range(0..2)] },
            1 => Self::Garbage { frames: span, rows },
            2 => Self::Telemetry { row: [0, 255][random.random_range(0..2)] },
            3 => Self::Freeze(span),
            4 => Self::SentTimes(random.random_range(2..=3)),
            5 => Self::Keep(if random.random() { 0..start } else { start..FRAMES }),
            6 => Self::Dropout(span),
            7 => Self::Stutter { dark: random.random_range(1..20), every: random.random_range(30..100) },
            8 => Self::Replay { frames: span, buffers: random.random_range(2..=32) },
            9 => Self::Mangle { frame: start, rows, change: |word| word >> 4 },
            _ => Self::Relight { after: random.random_range(1..200), frames: random.random_range(1..60) },
        }
    }

    fn of(&self, whole: &[u16]) -> Vec<u16> {
        let mut words = whole.to_vec();
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let frame = |index: usize| &whole[pixels(index..index + 1)];
        let dark = |index: usize| &DARK[pixels(index..index + 1)];
        let mut change = |frames: Range<usize>, change: &mut dyn FnMut(usize, &mut [u16])| {
            frames.for_each(|index| change(index, &mut words[pixels(index..index + 1)]));
        };
        let of_rows = |rows: &Range<usize>| rows.start * WIDTH..rows.end * WIDTH;
        match self {
            Self::Fill { frames, rows, value } => {
                change(frames.clone(), &mut |_, words| words[of_rows(rows)].fill(*value));
            }
            Self::Garbage { frames, rows } => {
                change(frames.clone(), &mut |_, words| random.fill(&mut words[of_rows(rows)]));
            }
            Self::Mangle { frame, rows, change: mangle } => change(*frame..frame + 1, &mut |_, words| {
                words[of_rows(rows)].iter_mut().for_each(|word| *word = mangle(*word));
            }),
            Self::Replay { frames, buffers } => change(frames.clone(), &mut |index, words| {
                words.copy_from_slice(frame(frames.start - buffers + (index - frames.start) % buffers));
            }),
            Self::Telemetry { row } => change(0..FRAMES, &mut |index, words| {
                let words = &mut words[of_rows(&(*row..row + 1))];
                words.fill(0);
                words[..6].copy_from_slice(&[0xa5a5, index as u16, 40_000, 65_535, 30_000 + 7 * index as u16, 12]);
            }),
            Self::Freeze(frames) => change(frames.clone(), &mut |_, words| words.copy_from_slice(frame(frames.start))),
            Self::Dropout(frames) => change(frames.clone(), &mut |index, words| words.copy_from_slice(dark(index))),
            Self::Stutter { dark: frames, every } => change(SEAM, &mut |index, words| {
                if index % every < *frames {
                    words.copy_from_slice(dark(index));
                }
            }),
            Self::SentTimes(times) => words = whole.chunks(PIXELS).flat_map(|frame| frame.repeat(*times)).collect(),
            Self::Keep(frames) => words = whole[pixels(frames.clone())].to_vec(),
            Self::Relight { after, frames } => {
                (0..*after).for_each(|index| words.extend(dark(index)));
                words.extend(&whole[pixels(100..100 + frames)]);
                (200..210).for_each(|index| words.extend(dark(index)));
            }
        }
        words
    }
}

fn analysed(words: &[u16], judge: &Judge, range: Option<[f64; 2]>) -> Results {
    let options = Options { overrides: Overrides { range, ..Overrides::default() }, ..Options::default() };
    analyze(InputSource::from_counts("weld", words.to_vec(), Size::PUBLISHED), judge, &options).unwrap()
}

/// The verdict on each weld, and on the whole stream.
fn watched(words: &[u16], judge: &Judge) -> (Vec<Verdict>, Verdict) {
    let mut watch = watch(judge);
    let mut notices = block_on(watch.push(&mut Detector::cpu(), words)).unwrap();
    notices.extend(watch.finish());
    let welds = notices.iter().filter_map(|notice| match notice {
        Notice::WeldEnd { result, .. } => Some(result.verdict),
        _ => None,
    });
    (welds.collect(), watch.verdict(Ending::EndOfInput { bytes_left_over: 0 }))
}

/// A file and a stream must both give no verdict, and the file for this reason.
#[track_caller]
fn assert_withheld(whole: &[u16], damage: &Damage, code: &str) {
    let (words, judge) = (damage.of(whole), builtin());
    let results = analysed(&words, &judge, None);
    assert_eq!((results.verdict(), results.summary().reason_code()), (Verdict::None, Some(code)), "{damage:?}");
    let (welds, stream) = watched(&words, &judge);
    assert!(stream == Verdict::None && !welds.contains(&Verdict::Pass), "{damage:?}: {welds:?}");
}

#[test]
fn no_damage_makes_a_fault_pass_and_a_stream_agrees_with_a_file() {
    let (judge, mut random) = (builtin(), ChaCha8Rng::seed_from_u64(12));
    let cases = std::env::var("WELDSCOPE_DAMAGE_CASES").map_or(22, |cases| cases.parse().unwrap());
    assert_eq!(analysed(&FAULTY, &judge, None).verdict(), Verdict::Fail);
    for case in 0..cases {
        let damage = Damage::random(&mut random, case);
        let words = damage.of(&FAULTY);
        assert_ne!(analysed(&words, &judge, None).verdict(), Verdict::Pass, "{damage:?}");
        let verdict = analysed(&words, &judge, Some(RANGE)).verdict();
        assert!(verdict != Verdict::Pass && verdict == watched(&words, &judge).1, "{damage:?}: {verdict}");

        let words = damage.of(&SOUND);
        assert_eq!(analysed(&words, &judge, Some(RANGE)).verdict(), watched(&words, &judge).1, "sound, {damage:?}");
    }
}

#[test]
fn a_damaged_frame_changes_no_other_frame() {
    let judge = builtin();
    let whole = analysed(&FAULTY, &judge, None);
    for damage in [
        Damage::Fill { frames: 200..201, rows: 100..103, value: 0 },
        Damage::Fill { frames: 200..201, rows: 0..256, value: 0 },
        Damage::Fill { frames: 200..201, rows: 254..256, value: u16::MAX },
        Damage::Garbage { frames: 200..201, rows: 40..42 },
        Damage::Mangle { frame: 200, rows: 50..53, change: |word| word % 16 },
        Damage::Mangle { frame: 200, rows: 50..53, change: u16::swap_bytes },
        Damage::Mangle { frame: 200, rows: 0..256, change: |word| word / 16 },
    ] {
        let results = analysed(&damage.of(&FAULTY), &judge, None);
        let differing = (0..FRAMES).filter(|&frame| results.analysis.features[frame] != whole.analysis.features[frame]);
        assert_eq!((results.verdict(), Vec::from_iter(differing)), (Verdict::Fail, vec![200]), "{damage:?}");
    }
}

#[test]
fn neither_a_cold_first_frame_nor_a_black_bar_lowers_the_range() {
    let range = |words: &[u16]| analysed(words, &builtin(), None).summary().input.detection.as_ref().unwrap().range;
    let [lo, hi] = range(&FAULTY);
    for damage in [
        Damage::Mangle { frame: 0, rows: 0..256, change: |word| word / 2 },
        Damage::Fill { frames: 0..FRAMES, rows: 0..30, value: 0 },
    ] {
        let found = range(&damage.of(&FAULTY));
        // The coldest pixel may be among those that are hidden.
        assert!((lo..lo + 10.0).contains(&found[0]) && found[1] == hi, "{damage:?}: {found:?}");
    }
}

#[test]
fn a_camera_that_goes_blind_does_not_show_that_the_laser_is_off() {
    let (judge, lit, dark) = (builtin(), &SOUND[pixels(0..325)], &DARK[pixels(0..3)]);
    let (flat, empty) = (vec![600; PIXELS], vec![0; PIXELS]);
    for (case, words) in [
        [lit, &dark[..PIXELS].repeat(100)].concat(),
        [lit, dark, &empty.repeat(100)].concat(),
        [lit, &flat.repeat(100)].concat(),
        [lit, &flat].concat(),
        [&empty, &SOUND[pixels(300..FRAMES)]].concat(),
    ]
    .iter()
    .enumerate()
    {
        let verdicts = (analysed(words, &judge, None).verdict(), watched(words, &judge));
        assert_eq!(verdicts, (Verdict::None, (vec![Verdict::None], Verdict::None)), "case {case}");
    }
}

#[test]
fn a_row_of_telemetry_changes_neither_the_range_nor_the_zone() {
    let judge = builtin();
    let zones = |results: &Results| Vec::from_iter(results.analysis.features.iter().map(|frame| frame.zone_level));
    let spatters = |results: &Results| results.summary().spatters as f64;
    let whole = analysed(&FAULTY, &judge, None);
    for row in [0, 255] {
        let results = analysed(&Damage::Telemetry { row }.of(&FAULTY), &judge, None);
        assert_eq!((results.verdict(), zones(&results)), (Verdict::Fail, zones(&whole)));
        // Those that crossed that row are hidden by it.
        assert!((spatters(&results) / spatters(&whole) - 1.0).abs() < 0.02);
        assert!(results.analysis.features.iter().all(|frame| !frame.condition.is_damaged()));
    }
}

#[test]
fn a_fault_that_the_camera_missed_is_no_pass() {
    assert_withheld(&FAULTY, &Damage::Freeze(FAULT), "camera_frozen");
    assert_withheld(&FAULTY, &Damage::Fill { frames: FAULT, rows: 10..14, value: 0 }, "more_welds");
    assert_withheld(&FAULTY, &Damage::Replay { frames: FAULT, buffers: 4 }, "camera_frozen");
    assert_withheld(&FAULTY, &Damage::Keep(0..FAULT.start), "ended_while_welding");
    assert_withheld(&SOUND, &Damage::Keep(200..FRAMES), "started_while_welding");
    assert_withheld(&SOUND, &Damage::Garbage { frames: 300..320, rows: 10..14 }, "frames_damaged");
}

#[test]
fn a_laser_that_drops_out_or_relights_is_no_pass() {
    assert_withheld(&SOUND, &Damage::Dropout(300..400), "more_welds");
    assert_withheld(&SOUND, &Damage::Dropout(300..312), "zone_lost");
    assert_withheld(&SOUND, &Damage::Stutter { dark: 6, every: 64 }, "zone_lost");
    assert_withheld(&SOUND, &Damage::Relight { after: 1, frames: 5 }, "zone_lost");
    assert_withheld(&SOUND, &Damage::Relight { after: 100, frames: 20 }, "stray_flash");
}

#[test]
fn a_stream_of_two_welds_passes_if_two_are_expected() {
    let judge = Judge::new(builtin().model().clone(), &JudgeOptions { welds: Some(2), ..JudgeOptions::default() });
    let (judge, two) = (judge.unwrap(), Damage::Dropout(300..400).of(&SOUND));
    assert_eq!(watched(&two, &judge), (vec![Verdict::Pass; 2], Verdict::Pass));
    assert_eq!(watched(&SOUND, &judge).1, Verdict::None);
}

#[test]
fn a_weld_as_long_as_the_models_own_passes_although_it_ends_lit() {
    let (judge, long) = (builtin(), counts(Simulation::new(Scene::Sound)));
    let lit = &long[pixels(0..1150)];
    assert_eq!((analysed(lit, &judge, None).verdict(), watched(lit, &judge).1), (Verdict::Pass, Verdict::Pass));
}

#[test]
fn frames_that_are_sent_again_add_no_tracks() {
    let judge = builtin();
    let whole = analysed(&SOUND, &judge, None).analysis;
    for times in [2, 3] {
        let results = analysed(&Damage::SentTimes(times).of(&SOUND), &judge, None);
        assert_eq!((results.verdict(), results.analysis.tracks.len()), (Verdict::None, whole.tracks.len()));
        assert_eq!(results.analysis.features.iter().step_by(times).copied().collect::<Vec<Features>>(), whole.features);
    }
}
