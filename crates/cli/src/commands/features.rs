use anyhow::Result;
use weldscope::classify::Rig;
use weldscope::output::{FEATURES_HEADER, features_rows};
use weldscope::{Extraction, FALSE_COLOUR, counted};

use crate::args::Features;
use crate::detection::Extractor;
use crate::setups::{AutoSetup, load_model};
use crate::{inputs, terminal};

const CALIBRATED: &str = "The model's setup does not suit it, so one was calibrated on it alone. For features that compare \
    between recordings, run `weldscope calibrate` once, and name its file with --setup.";

pub fn run(args: &Features) -> Result<()> {
    let model = args.model.as_deref().map(|name| load_model(Some(name))).transpose()?;
    let rig = model.map_or(Rig::PUBLISHED, |model| model.card().rig.clone());
    let (settings, mut auto) = (args.detection.settings(rig.settings())?, AutoSetup::new(&args.detection, &rig, &[]));
    let mut extraction = Extraction::new(inputs::open_recording(&args.input, args.detection.size)?, settings)?;
    let input = Extractor::new(&args.detection)?.run(&args.input, &mut extraction, auto.as_mut(), |batch, input| {
        if batch.first == 0 {
            terminal::write(FEATURES_HEADER)?;
        }
        terminal::write(&features_rows(batch.first, &batch.features, input.origin.as_ref()))
    })?;

    let mut notes = Vec::from_iter(input.is_false_colour().then(|| FALSE_COLOUR.into()));
    notes.extend(input.incomplete);
    if let Some(detection) = input.detection {
        notes.extend(detection.calibrated_because.map(|_| CALIBRATED.into()));
        let stuck = detection.stuck_pixels;
        notes.extend((stuck > 0).then(|| format!("{} repaired.", counted(stuck, "stuck pixel"))));
        notes.extend(detection.raised_for_noise.then(|| "The thresholds were raised above the sensor's noise.".into()));
    }
    notes.iter().for_each(|note| terminal::message(&format!("note: {}: {note}", args.input.display())));
    Ok(())
}
