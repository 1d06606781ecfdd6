use std::path::PathBuf;

use anyhow::{Result, ensure};
use pollster::block_on;
use weldscope::detect::Settings;
use weldscope::frames::Frames;
use weldscope::output::labelled;
use weldscope::{findings_lines, setup_toml};

use crate::args::Calibrate;
use crate::outputs::PendingFile;
use crate::{calibration_picture, terminal, welds};

pub fn run(args: &Calibrate) -> Result<()> {
    let options = &args.detection;
    ensure!(
        options.may_calibrate(),
        "calibrate finds the thresholds itself. To change them, edit the file that it writes"
    );
    let mut picture_path = args.out.clone().into_os_string();
    picture_path.push(".png");
    let picture_path = PathBuf::from(picture_path);
    let (out, picture) = (PendingFile::new(&args.out, &args.inputs)?, PendingFile::new(&picture_path, &args.inputs)?);

    let (paths, given) =
        (Vec::from_iter(args.inputs.iter().map(PathBuf::as_path)), options.overriding(Settings::default())?);
    let mut sampler = welds::with_recordings(&paths, options, |recordings| Ok(block_on(recordings.sample(&given))?))?;
    let calibration = block_on(sampler.calibrate())?;
    let (settings, (words, encoding)) = (options.overriding(calibration.settings)?, sampler.samples());
    let samples = Frames::new(&words, calibration.size, encoding);
    picture.finish_with(&calibration_picture::png(&settings, samples)?)?;
    out.finish_with(setup_toml(&settings, Some(&calibration.findings)).as_bytes())?;
    terminal::print(&format!(
        "{}\nSaved {}. Check what it finds in {}",
        labelled(&findings_lines(&calibration.findings)),
        args.out.display(),
        picture_path.display()
    ))
}
