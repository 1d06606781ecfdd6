use std::collections::BTreeSet;

use weldscope_detect::{Calibration, Findings, Settings};
use weldscope_frames::{Encoding, Frames, Recording, Size};

use crate::{Error, Result, counted};

/// More recordings than this would leave each too few frames.
const MOST_RECORDINGS: usize = 8;
/// Frames this far apart cannot miss a weld of half a window.
const WIDEST_STEP: usize = 32;
const LEAST_PROBES: usize = 64;
const FEW_PROBES: usize = 12;

/// Gathers the frames that calibration looks at: from each recording, some with the laser on and some with it off.
///
/// ```
/// use weldscope::detect::Settings;
/// use weldscope::{Sampler, Scene, Simulation};
///
/// # pollster::block_on(async {
/// let mut recording = Simulation { size: "160x128".parse()?, ..Simulation::new(Scene::Sound) }.into_recording()?;
/// let mut sampler = Sampler::new(1, Settings::default());
/// sampler.take_from(&mut recording).await?;
/// let calibration = sampler.calibrate().await?;
/// assert!(calibration.findings.pool_peak.is_some() && calibration.settings.range.is_some());
/// # Ok::<(), weldscope::Error>(())
/// # }).unwrap();
/// ```
#[derive(Debug)]
pub struct Sampler {
    given: Settings,
    offered: usize,
    size: Option<Size>,
    /// Each recording's samples.
    taken: Vec<(Vec<u16>, Encoding)>,
}

/// `count` of the items, evenly spread, or all of them if there are fewer.
fn spread(items: &[usize], count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(items.len());
    (0..count).map(move |index| items[(2 * index + 1) * items.len() / (2 * count)])
}

/// The probed frames with the laser off, and those with it on.
fn off_and_on(probes: &[usize], heats: &[f64]) -> [Vec<usize>; 2] {
    let mut kinds = [Vec::new(), Vec::new()];
    probes.iter().zip(Calibration::welding(heats)).for_each(|(&frame, on)| kinds[usize::from(on)].push(frame));
    kinds
}

impl Sampler {
    /// For a number of recordings. Of `given`, the range, the region and the scale are kept.
    pub fn new(recordings: usize, given: Settings) -> Self {
        Self { given, offered: recordings.max(1), size: None, taken: Vec::new() }
    }

    /// Which of the recordings to take from, which of very many is not all.
    pub fn chosen(&self) -> Vec<usize> {
        spread(&Vec::from_iter(0..self.offered), MOST_RECORDINGS).collect()
    }

    /// Reads a few frames.
    pub async fn take_from(&mut self, recording: &mut Recording) -> Result<()> {
        let (size, frames) = (recording.info().size, recording.info().frames);
        let first = *self.size.get_or_insert(size);
        if size != first {
            return Err(Error::Invalid(format!(
                "its frames are {size} pixels and others {first}, but a setup is for one camera"
            )));
        }
        recording.make_room_for(self.given.range);
        let (step, mut heats) = ((frames / LEAST_PROBES).clamp(1, WIDEST_STEP), Vec::new());
        let mut probes = Vec::from_iter((0..frames).step_by(step));
        self.probe(recording, &probes, &mut heats).await?;
        let [_, on] = off_and_on(&probes, &heats);
        // A few frames of a short weld could all be flares.
        if on.len() < FEW_PROBES {
            let near =
                |frame: usize| (frame.saturating_sub(step - 1)..frames.min(frame + step)).step_by(step.div_ceil(4));
            let more: BTreeSet<usize> = on.into_iter().flat_map(near).filter(|frame| frame % step != 0).collect();
            probes.extend(more);
            self.probe(recording, &probes, &mut heats).await?;
        }
        let [off, on] = off_and_on(&probes, &heats);
        let wanted = (Calibration::samples_wanted(size) / self.offered.min(MOST_RECORDINGS)).max(1);
        let of_off = (wanted / 3).max(wanted.saturating_sub(on.len())).min(off.len());
        let mut chosen: Vec<usize> = spread(&off, of_off).chain(spread(&on, wanted - of_off)).collect();
        chosen.sort_unstable();

        let mut words = Vec::with_capacity(chosen.len() * size.pixels());
        for frame in chosen {
            words.extend_from_slice(recording.frames(frame..frame + 1).await?.get(0).words);
        }
        self.taken.push((words, recording.encoding().await?));
        Ok(())
    }

    /// Adds the heat of each probe that has none yet.
    async fn probe(&self, recording: &mut Recording, probes: &[usize], heats: &mut Vec<f64>) -> Result<()> {
        for &frame in &probes[heats.len()..] {
            heats.push(Calibration::heat(recording.frames(frame..frame + 1).await?.get(0), &self.given)?);
        }
        Ok(())
    }

    /// Calibrates on what was taken.
    pub async fn calibrate(&mut self) -> Result<Calibration> {
        let size = self.size.filter(|_| !self.taken.is_empty());
        let size = size.ok_or_else(|| Error::Invalid("there is no recording to calibrate on".into()))?;
        let frames: Vec<usize> = self.taken.iter().map(|(words, _)| words.len() / size.pixels()).collect();
        let (words, encoding) = self.samples();
        Ok(Calibration::new(Frames::new(&words, size, encoding), &frames, &self.given).await?)
    }

    /// The samples end to end, in one encoding, although files of floats each have their own.
    pub fn samples(&self) -> (Vec<u16>, Encoding) {
        let first = self.taken.first().map_or(Encoding::UNSIGNED, |(_, encoding)| *encoding);
        if self.taken.iter().all(|(_, encoding)| *encoding == first) {
            return (Vec::from_iter(self.taken.iter().map(|(words, _)| &words[..])).concat(), first);
        }
        let values =
            self.taken.iter().flat_map(|(words, own)| words.iter().map(|word| own.value((word ^ own.flip).into())));
        let ends = values.clone().chain(self.given.range.into_iter().flatten());
        let (lo, hi) = ends.fold((f64::MAX, f64::MIN), |(lo, hi), value| (lo.min(value), hi.max(value)));
        let finest = self.taken.iter().map(|(_, own)| own.scale).fold(f64::MAX, f64::min);
        let encoding = Encoding { flip: 0, offset: lo, scale: finest.max((hi - lo) / 65535.0) };
        (values.map(|value| encoding.count(value).round() as u16).collect(), encoding)
    }
}

/// What calibration found, as lines of a label and a text.
pub fn findings_lines(findings: &Findings) -> Vec<(&'static str, String)> {
    let level = |value: f64| format!("{value:.*}", if value.abs() < 100.0 { 2 } else { 0 });
    let pattern = findings.noise_with_pattern.map(|noise| format!("taken off. With it the noise would be {noise}"));
    let pool = findings.pool_peak.map(|peak| format!("peaks at about {}", level(peak)));
    let spatter = findings.spatter_width.map(|width| format!("about {width:.1} pixels wide at half height"));
    vec![
        ("Looked at", counted(findings.frames, "frame")),
        ("Background", format!("{}, with noise of {}", level(findings.background), findings.noise)),
        ("Stuck", counted(findings.stuck_pixels, "pixel")),
        ("Pattern", pattern.unwrap_or("none found".into())),
        ("Melt pool", pool.unwrap_or("none seen. Calibrate on a recording of a weld before you rely on this".into())),
        ("Spatter", spatter.unwrap_or("none seen".into())),
    ]
}

/// A calibration's setup file, with its findings on top.
pub fn setup_toml(settings: &Settings, findings: Option<&Findings>) -> String {
    let lines = findings.map(findings_lines).unwrap_or_default();
    settings.to_toml(&lines.iter().map(|(label, text)| format!("{label}: {text}\n")).collect::<String>())
}
