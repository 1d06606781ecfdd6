//! Reads the welds that a model learns from, all under one setup.

use weldscope_classify::Rig;
use weldscope_detect::{Features, Settings};

use crate::error::Result;
use crate::input::{Input, InputSource};
use crate::measure::{Backend, Measurer};
use crate::setup::{Options, Overrides, SetupChoice, assumed_rig, settings_for_all};

/// Some inputs' features, which compare with each other.
pub(crate) struct Welds {
    /// The rig of tables that do not say.
    pub assumed: Rig,
    pub measured: Vec<(Input, Vec<Features>)>,
}

impl Welds {
    /// `own_setup` is one that came with the welds. It takes the place of the automatic one.
    pub async fn read(inputs: &[InputSource], own_setup: Option<&Settings>, options: &Options) -> Result<Self> {
        let given = options.settings(&own_setup.cloned().unwrap_or_default())?;
        let mut recordings = Vec::new();
        for input in inputs {
            if input.is_recording(options.raw_size)? {
                recordings.push(input.clone());
            }
        }
        let may_calibrate = own_setup.is_none() && options.may_calibrate() && !recordings.is_empty();
        let shared = settings_for_all(&recordings, &given, may_calibrate, options).await?;
        let mut assumed = assumed_rig(&given, options.raw_size, options.fps);
        assumed.settings.sensor = shared.sensor.clone();

        let options = Options { setup: SetupChoice::Exact(shared), overrides: Overrides::default(), ..options.clone() };
        let mut backend = Backend::open(options.backend).await?;
        let mut measurer = Measurer::new(&options, &assumed, &mut backend)?;
        let mut measured = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            options.progress.begin_part(index, inputs.len());
            measured.push(measurer.features(input).await?);
        }
        Ok(Self { assumed, measured })
    }
}
