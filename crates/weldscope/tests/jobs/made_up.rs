//! Features that are made up without any pictures, for tests of what is done with them.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use weldscope::classify::Rig;
use weldscope::detect::{Features, Pool};
use weldscope::{Analysis, Input, Judge, JudgeOptions, Summary, TeachOptions, Teaching};

/// The laser's program, and how the camera sees it.
#[derive(Clone, Debug)]
pub struct Program {
    pub welds: Vec<Range<usize>>,
    pub frames: usize,
    /// The pixels a frame that the pool moves across the picture.
    pub speed: f32,
    /// The share of its heat that the seam keeps in a frame. At 1 it saturates the camera.
    pub afterglow: f64,
}

impl Program {
    pub fn seam(frames: usize) -> Self {
        Self { welds: vec![20..20 + frames; 1], frames: frames + 100, speed: 0.0, afterglow: 0.0 }
    }

    /// Six welds of 24 frames with jumps of 30. The camera stops 20 frames after the last.
    pub fn part() -> Self {
        Self { welds: (0..6).map(|weld| 20 + 54 * weld..44 + 54 * weld).collect(), frames: 334, ..Self::seam(0) }
    }

    pub fn features(&self, seed: u64) -> Vec<Features> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut near_one =
            move |spread: f64| 1.0 + spread * (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
        let (gain, mut heat, mut size) = (near_one(0.01), 0.0, 0.0);
        let frame = |frame: usize| {
            let is_lit = self.welds.iter().any(|weld| weld.contains(&frame));
            heat = if is_lit { 1.0 } else { heat * self.afterglow };
            size = if is_lit { size + (1.0 - size) / 3.0 } else { size * self.afterglow };
            let level = if heat > 0.2 { gain * heat * near_one(0.01) } else { 0.0 };
            let count = if is_lit { (5.0 * near_one(0.3)).round() } else { 0.0 };
            let [length, width] = [40.0, 18.0].map(|usual| (usual * size * near_one(0.02)) as f32);
            let area = length * width;
            let (x, y, emission) = (100.0 + self.speed * frame as f32, 60.0, area * level as f32 * 3000.0);
            let pool = Pool { x, y, area, length, width, emission, hollow: 0.0, seam: None };
            let of_spatter = |value: f64| if count > 0.0 { value } else { 0.0 };
            Features {
                pool: (level > 0.0).then_some(pool),
                surroundings: Some((900.0 * near_one(0.001) + if is_lit { 100.0 * near_one(0.1) } else { 0.0 }) as f32),
                ..Features::from([
                    of_spatter(9.0),
                    count,
                    of_spatter(4000.0),
                    4000.0 * level,
                    of_spatter(8000.0),
                    9000.0 * level,
                ])
            }
        };
        (0..self.frames).map(frame).collect()
    }

    pub fn inputs(&self, seeds: Range<u64>) -> Vec<(Input, Vec<Features>)> {
        seeds.map(|seed| (named(&format!("good{seed}")), self.features(seed))).collect()
    }

    pub fn judge(&self) -> Judge {
        judge_of(&teach(&self.inputs(0..10), TeachOptions::default()))
    }
}

pub fn named(name: &str) -> Input {
    Input { name: name.into(), ..Input::default() }
}

pub fn teach(inputs: &[(Input, Vec<Features>)], options: TeachOptions) -> Teaching {
    Teaching::new(inputs, &Rig { fps: Some(1000.0), ..Rig::PUBLISHED }, options).unwrap()
}

pub fn judge_of(teaching: &Teaching) -> Judge {
    Judge::new(teaching.model.clone(), &JudgeOptions { model_name: Some("taught".into()), ..Default::default() })
        .unwrap()
}

pub fn summary(judge: &Judge, features: Vec<Features>) -> Summary {
    Analysis::new(named("new"), features, judge).unwrap().summary
}

/// The verdict and its explanation must read as some words do, in their order.
#[track_caller]
pub fn assert_judged(judge: &Judge, features: Vec<Features>, words: &[&str]) {
    let summary = summary(judge, features);
    let told = format!("{}: {}", summary.verdict, summary.explanation);
    let rest = words.iter().try_fold(&told[..], |rest, word| Some(rest.split_once(word)?.1));
    assert!(rest.is_some(), "{words:?} are not in {told:?}");
}

/// Some features, with a change in some frames.
pub fn changed(mut features: Vec<Features>, frames: Range<usize>, change: impl Fn(&mut Features)) -> Vec<Features> {
    features[frames].iter_mut().for_each(change);
    features
}

pub fn narrower(factor: f32) -> impl Fn(&mut Features) {
    move |frame| frame.pool.iter_mut().for_each(|pool| pool.width *= factor)
}

pub fn hotter(factor: f64) -> impl Fn(&mut Features) {
    move |frame| frame.zone_level *= factor
}

pub fn dark(frame: &mut Features) {
    *frame = Features { surroundings: Some(900.0), ..Features::default() };
}
