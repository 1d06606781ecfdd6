//! Features compare only under one setup and one range, so a model learns from nothing else.

use weldscope_classify::Rig;
use weldscope_detect::{Findings, Plan, Settings};
use weldscope_frames::{Recording, Size};

use crate::{Error, Extraction, FALSE_COLOUR, Input, Result, Sampler};

/// Recordings that are opened one at a time, as often as needed.
pub struct Recordings<'a> {
    /// Their names, for errors.
    pub names: &'a [String],
    /// Opens the one at an index.
    pub open: &'a dyn Fn(usize) -> Result<Recording>,
    /// The frame rate that the user gave.
    pub fps: Option<f64>,
}

impl Recordings<'_> {
    async fn about<T>(&self, index: usize, work: impl AsyncFnOnce(Recording) -> Result<T>) -> Result<T> {
        let done = async { work((self.open)(index)?).await }.await;
        done.map_err(|error| Error::In(self.names[index].clone(), Box::new(error)))
    }

    /// Each one's plan, or none as soon as one is not like `rig`.
    async fn plans(&self, settings: &Settings, rig: Option<&Rig>) -> Result<Option<Vec<Plan>>> {
        let mut plans = Vec::new();
        for index in 0..self.names.len() {
            let plan = self.about(index, async |recording| {
                let mut extraction = Extraction::new(recording, settings.clone())?;
                let fits = |extraction: &Extraction| rig.is_none_or(|rig| extraction.misfit(rig, self.fps).is_none());
                while fits(&extraction) && extraction.prepare().await? {}
                Ok(extraction.plan().filter(|_| fits(&extraction)).cloned())
            });
            let Some(plan) = plan.await? else { return Ok(None) };
            plans.push(plan);
        }
        Ok(Some(plans))
    }

    /// Calibrates on all of them together.
    pub async fn sample(&self, given: &Settings) -> Result<Sampler> {
        let mut sampler = Sampler::new(self.names.len(), given.clone());
        for index in sampler.chosen() {
            self.about(index, async |mut recording| sampler.take_from(&mut recording).await).await?;
        }
        Ok(sampler)
    }

    /// Calibrated settings, unless all of them are like a rig and clear of the noise. Then, or without a rig, it is
    /// `settings` with a range that spans them all.
    pub async fn settings_or_calibration(
        &self,
        settings: &Settings,
        rig: Option<&Rig>,
    ) -> Result<(Settings, Option<Findings>)> {
        if rig.is_none() && settings.range.is_some() {
            return Ok((settings.clone(), None));
        }
        let Some(plans) = self.plans(settings, rig).await? else {
            let calibration = self.sample(settings).await?.calibrate().await?;
            return Ok((calibration.settings, Some(calibration.findings)));
        };
        let ranges = plans.iter().map(|plan| plan.range().values(plan.encoding()));
        let range = settings.range.or(ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]));
        Ok((Settings { range, ..settings.clone() }, None))
    }

    /// The settings with thresholds above the noise of all, so that the guard raises them for none.
    pub async fn above_all_noise(&self, mut settings: Settings) -> Result<Settings> {
        for plan in self.plans(&settings, None).await?.unwrap_or_default() {
            settings.setup.spatter_threshold = settings.setup.spatter_threshold.max(plan.setup().spatter_threshold);
            settings.setup.zone_threshold = settings.setup.zone_threshold.max(plan.setup().zone_threshold);
        }
        Ok(settings)
    }
}

/// The rig of tables that do not say: the paper's, but for what the user gave.
pub fn assumed_rig(settings: &Settings, size: Option<Size>, fps: Option<f64>) -> Rig {
    let size = size.or(settings.sensor.as_ref().map(|sensor| sensor.size())).unwrap_or(Rig::PUBLISHED.size);
    let fps = fps.or(Rig::PUBLISHED.fps.filter(|_| size == Rig::PUBLISHED.size));
    Rig::new(size, fps, settings.clone())
}

/// The one rig that all inputs come from. Tables that do not say are taken to come from `assumed`, whose sensor is also
/// the only one at hand.
pub fn common_rig(inputs: &[Input], assumed: &Rig) -> Result<Rig> {
    let own_pattern = assumed.settings().pattern_checksum();
    let rig_of = |input: &Input| match &input.origin {
        Some(origin) => {
            let sensor = assumed.settings.sensor.clone().filter(|sensor| sensor.size() == origin.size);
            let settings = Settings { setup: origin.setup, range: origin.fixed_range, sensor, ..assumed.settings };
            (Rig::new(origin.size, input.fps, settings), origin.pattern)
        }
        None => (Rig { fps: input.fps.or(assumed.fps), ..assumed.clone() }, own_pattern),
    };
    let first = inputs.iter().find(|input| input.fps.is_some()).or(inputs.first());
    let first = first.ok_or_else(|| Error::Invalid("there are no welds".into()))?;
    let (rig, pattern) = rig_of(first);
    for (input, (other, other_pattern)) in inputs.iter().map(|input| (input, rig_of(input))) {
        if input.is_false_colour() {
            return Err(Error::Invalid(format!("{}: {FALSE_COLOUR}", input.name)));
        }
        const REMEDY: &str = ". Give the recordings themselves, or make all their features with one setup file";
        let differences = [
            ("frame size", other.size != rig.size, ""),
            ("frame rate", !rig.has_rate(other.fps), ""),
            ("setup", other.settings.setup != rig.settings.setup || other_pattern != pattern, REMEDY),
            ("range", other.settings.range != rig.settings.range, REMEDY),
        ];
        if let Some((what, _, remedy)) = differences.into_iter().find(|(_, differs, _)| *differs) {
            let (a, b) = (&first.name, &input.name);
            return Err(Error::Invalid(format!(
                "{a} and {b} differ in their {what}, but a model knows only one rig{remedy}"
            )));
        }
    }
    if pattern != rig.settings().pattern_checksum() {
        return Err(Error::Invalid(format!(
            "{}: the model must hold the fixed pattern that these features were made with. Name their setup file with --setup",
            first.name
        )));
    }
    Ok(rig)
}
