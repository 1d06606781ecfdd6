//! Each checks its output first, so that a wrong one is refused before the long work.

use std::path::PathBuf;

use weldscope::output::{self, Section, check_file, check_folder, findings_lines, labelled};
use weldscope::study::EvaluationOptions;
use weldscope::{Calibrated, InputSource, Options, Result, TeachOptions, Teaching, jobs};

use crate::args::{Calibrate, Evaluate, Teach, Train};
use crate::{Exit, advice, terminal};

pub fn calibrate(args: &Calibrate) -> Result<()> {
    let (options, picture) = (args.detection.options()?, Calibrated::picture_path(&args.out));
    let files = files_behind(&args.inputs, &options);
    check_file(&args.out, &files)?;
    check_file(&picture, &files)?;
    let calibrated = weldscope::calibrate(&args.inputs, &options)?;
    calibrated.save(&args.out)?;
    let findings = labelled(&findings_lines(&calibrated.findings));
    terminal::print(&format!("{findings}\nSaved {}. Check what it finds in {}", args.out.display(), picture.display()))
}

pub fn teach(args: &Teach) -> Result<Exit> {
    let options = args.detection.options()?;
    check_file(&args.out, &files_behind(&[&args.inputs[..], &args.bad].concat(), &options))?;
    args.keep_features.iter().try_for_each(|folder| Teaching::check_features_folder(folder))?;
    let teach_options = TeachOptions {
        sensitivity: args.sensitivity,
        limits: args.limit.clone(),
        known_bad: args.bad.iter().map(InputSource::from).collect(),
        welds: args.welds,
        window: args.window.map(usize::from),
        date: None,
    };
    let teaching = weldscope::teach(&args.inputs, teach_options, &options)?;
    args.keep_features.iter().try_for_each(|folder| teaching.save_features(folder))?;
    teaching.save(&args.out)?;
    terminal::print(&format!("{}\nSaved {}", labelled(&teaching.lines(advice::wording)), args.out.display()))?;
    Ok(if teaching.catches_known_bad() { Exit::Done } else { Exit::CheckFailed })
}

/// What a job on some inputs reads.
fn files_behind(inputs: &[PathBuf], options: &Options) -> Vec<PathBuf> {
    let sources = jobs::sources(inputs, options);
    sources.iter().filter_map(InputSource::path).chain(options.setup.path()).map(PathBuf::from).collect()
}

pub fn train(args: &Train) -> Result<()> {
    let study = jobs::read_study(&args.study.data, &args.study.options()?).run()?;
    check_file(&args.out, &study.files)?;
    let trained = study.train()?;
    trained.save(&args.out)?;
    print_sections(&trained.sections())?;
    terminal::print(&format!("Saved {}", args.out.display()))
}

pub fn evaluate(args: &Evaluate) -> Result<()> {
    let study = jobs::read_study(&args.study.data, &args.study.options()?).run()?;
    args.predictions.iter().try_for_each(|path| check_file(path, &study.files))?;
    args.out.iter().try_for_each(|folder| check_folder(folder))?;
    let evaluated = study.evaluate(EvaluationOptions { peek: args.peek, sweep: args.sweep })?;
    args.predictions.iter().try_for_each(|path| evaluated.write_predictions(path))?;
    args.out.iter().try_for_each(|folder| evaluated.write(folder))?;
    terminal::clear_progress();
    if args.json { terminal::write(&output::json(&*evaluated)) } else { print_sections(&evaluated.sections()) }
}

fn print_sections(sections: &[Section]) -> Result<()> {
    sections.iter().try_for_each(|section| terminal::print(&section.to_string()))
}
