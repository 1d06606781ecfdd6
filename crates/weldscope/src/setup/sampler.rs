use std::collections::BTreeSet;

use weldscope_detect::{Calibration, HeatGauge, NoiseProfile, Settings};
use weldscope_frames::{Encoding, Frames, Recording, Size, evenly_spaced};

use super::Options;
use crate::error::{About, Error, Result};
use crate::input::InputSource;

/// Enough to outvote one that is damaged itself.
const SAMPLES_FOR_DAMAGE: usize = 3;
/// More recordings than this would leave each too few frames.
const MOST_RECORDINGS: usize = 8;
/// Frames this far apart cannot miss a weld of half a window.
const WIDEST_STEP: usize = 32;
/// Twice the frames that calibration takes, so that there is a choice of lit and of dark ones.
const LEAST_PROBES: usize = 64;
/// Fewer lit probes than this could all be flares, so more are made round them.
const FEW_LIT_PROBES: usize = 12;
/// Those lie this many times closer together.
const CLOSER_PROBES: usize = 4;
/// One sample in this many has the laser off, if enough frames do: the fixed pattern shows best there.
const ONE_DARK_IN: usize = 3;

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
    taken: Vec<Samples>,
}

/// One recording's samples.
#[derive(Debug)]
struct Samples {
    words: Vec<u16>,
    encoding: Encoding,
}

/// Frames that were looked at, by whether the laser was on.
#[derive(Default)]
struct Probed {
    dark: Vec<usize>,
    lit: Vec<usize>,
}

impl Probed {
    /// Of frames with their heats.
    fn new(probes: &[(usize, f64)]) -> Self {
        let mut probed = Self::default();
        let heats = Vec::from_iter(probes.iter().map(|&(_, heat)| heat));
        for (&(frame, _), is_lit) in probes.iter().zip(HeatGauge::welding(&heats)) {
            match is_lit {
                Some(true) => probed.lit.push(frame),
                Some(false) => probed.dark.push(frame),
                None => {}
            }
        }
        probed
    }
}

/// `count` of the frames, evenly spread, or all of them if there are fewer.
fn some_of(frames: &[usize], count: usize) -> impl Iterator<Item = usize> {
    evenly_spaced(frames.len(), count).map(|index| frames[index])
}

/// Each of some frames with its heat, but for damaged ones.
async fn heats(
    recording: &mut Recording,
    indexes: impl IntoIterator<Item = usize>,
    noise: &NoiseProfile,
    gauge: &mut HeatGauge,
) -> Result<Vec<(usize, f64)>> {
    let (mut heats, mut scratch) = (Vec::new(), Vec::new());
    for index in indexes {
        let frame = recording.frames(index..index + 1).await?.get(0);
        if !noise.inspect(frame).is_damaged {
            heats.push((index, gauge.heat(noise.repaired(frame, &mut scratch))));
        }
    }
    Ok(heats)
}

impl Sampler {
    /// For a number of recordings. Of `given`, the range, the region and the scale are kept.
    pub fn new(recordings: usize, given: Settings) -> Self {
        Self { given, offered: recordings.max(1), size: None, taken: Vec::new() }
    }

    /// Takes from each recording, or from a few of very many. The order in which they are given changes nothing.
    pub(crate) async fn take_from_each(&mut self, recordings: &[InputSource], options: &Options) -> Result<()> {
        let mut recordings = Vec::from_iter(recordings);
        recordings.sort_by_key(|source| (source.name(), source.path()));
        for source in evenly_spaced(recordings.len(), MOST_RECORDINGS).map(|index| recordings[index]) {
            self.take_from(&mut source.recording(options.raw_size)?).await.about(source)?;
            options.progress.pause(source.name(), 0.0).await;
        }
        Ok(())
    }

    /// Reads a few frames.
    pub async fn take_from(&mut self, recording: &mut Recording) -> Result<()> {
        let size = recording.info().size;
        let first = *self.size.get_or_insert(size);
        if size != first {
            return Err(Error::Invalid(format!(
                "its frames are {size} pixels and others {first}, but a setup is for one camera"
            )));
        }
        recording.make_room_for(self.given.range);
        let Probed { dark, lit } = self.probe(recording).await?;
        let wanted = (Calibration::samples_wanted(size) / self.offered.min(MOST_RECORDINGS)).max(1);
        let of_dark = (wanted / ONE_DARK_IN).max(wanted.saturating_sub(lit.len())).min(dark.len());
        let mut chosen: Vec<usize> = some_of(&dark, of_dark).chain(some_of(&lit, wanted - of_dark)).collect();
        chosen.sort_unstable();
        self.taken.push(Samples { words: recording.gather(chosen).await?, encoding: recording.encoding().await? });
        Ok(())
    }

    async fn probe(&self, recording: &mut Recording) -> Result<Probed> {
        let frames = recording.info().frames;
        let step = (frames / LEAST_PROBES).clamp(1, WIDEST_STEP);
        let words = recording.gather(evenly_spaced(frames, SAMPLES_FOR_DAMAGE)).await?;
        let few = Frames::new(&words, recording.info().size, recording.encoding().await?);
        let noise = NoiseProfile::new(few, &Settings::default());
        // A pool that never moves is in all of those, and would pass for a fixture. The laser is most often off at the ends.
        let ends = recording.gather(BTreeSet::from([0, frames - 1])).await?;
        let ends = Frames::new(&ends, few.size(), few.encoding());
        let sound_ends = ends.iter().filter(|frame| !frame.is_blank() && !noise.inspect(*frame).is_damaged);
        let words = Vec::from_iter(few.iter().chain(sound_ends).flat_map(|frame| frame.words).copied());
        let mut gauge = HeatGauge::new(Frames::new(&words, few.size(), few.encoding()), &self.given)?;
        let mut probes = heats(recording, (0..frames).step_by(step), &noise, &mut gauge).await?;
        if probes.is_empty() {
            return Err(Error::invalid("all its frames are damaged"));
        }
        let lit = Probed::new(&probes).lit;
        if lit.len() < FEW_LIT_PROBES {
            let near = |frame: usize| {
                (frame.saturating_sub(step - 1)..frames.min(frame + step)).step_by(step.div_ceil(CLOSER_PROBES))
            };
            let more: BTreeSet<usize> = lit.into_iter().flat_map(near).filter(|frame| frame % step != 0).collect();
            probes.extend(heats(recording, more, &noise, &mut gauge).await?);
        }
        Ok(Probed::new(&probes))
    }

    /// Calibrates on what was taken.
    pub async fn calibrate(&self) -> Result<Calibration> {
        let (Some(size), false) = (self.size, self.taken.is_empty()) else {
            return Err(Error::invalid("there is no recording to calibrate on"));
        };
        let frames: Vec<usize> = self.taken.iter().map(|samples| samples.words.len() / size.pixels()).collect();
        let (words, encoding) = self.samples();
        Ok(Calibration::new(Frames::new(&words, size, encoding), &frames, &self.given).await?)
    }

    /// The samples end to end, in one encoding, although files of floats each have their own.
    pub fn samples(&self) -> (Vec<u16>, Encoding) {
        let first = self.taken.first().map_or(Encoding::UNSIGNED, |samples| samples.encoding);
        if self.taken.iter().all(|samples| samples.encoding == first) {
            return (Vec::from_iter(self.taken.iter().map(|samples| &samples.words[..])).concat(), first);
        }
        let values = self.taken.iter().flat_map(|Samples { words, encoding }| {
            words.iter().map(|word| encoding.value((word ^ encoding.flip).into()))
        });
        let ends = values.clone().chain(self.given.range.into_iter().flatten());
        let (lo, hi) = ends.fold((f64::MAX, f64::MIN), |(lo, hi), value| (lo.min(value), hi.max(value)));
        let finest = self.taken.iter().map(|samples| samples.encoding.scale).fold(f64::MAX, f64::min);
        let encoding = Encoding { flip: 0, offset: lo, scale: finest.max((hi - lo) / f64::from(u16::MAX)) };
        (values.map(|value| encoding.count(value).round() as u16).collect(), encoding)
    }
}
