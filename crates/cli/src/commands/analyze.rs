use std::path::Path;

use weldscope::classify::Rig;
use weldscope::jobs::{self, Written};
use weldscope::{Options, Result, Results, Simulation, Verdict, load_model, output};

use crate::args::{Analyze, Demo, Features, Verdicts};
use crate::{Exit, advice, terminal};

pub fn analyze(args: &Analyze) -> Result<Exit> {
    let judge = args.verdicts.judge(args.verdicts.model.as_deref())?;
    let options = args.verdicts.options(&args.detection)?;
    let mut exit = Exit::Done;
    let show_each = |outcome: Result<Written>| match outcome {
        Ok(written) => exit = exit.max(show(&written, &args.verdicts)),
        Err(error) => {
            terminal::error(&error);
            exit = Exit::Error;
        }
    };
    if let Some(unlisted) = jobs::analyze_all(&args.inputs, &args.out, &judge, &options, show_each).run()? {
        terminal::message(&format!("warning: {unlisted}"));
    }
    Ok(exit)
}

pub fn demo(args: &Demo) -> Result<Exit> {
    let judge = args.verdicts.judge(args.verdicts.model.as_deref().or(Some(Path::new("builtin"))))?;
    let options = args.verdicts.options(&args.detection)?;
    let written =
        jobs::analyze_into(Simulation::new(args.scene.into()), args.out.join("demo"), &judge, &options).run()?;
    Ok(show(&written, &args.verdicts))
}

/// The files matter more than the terminal, so a closed pipe neither stops a batch nor hides a failed check.
fn show(Written { summary, folder, moved_aside }: &Written, verdicts: &Verdicts) -> Exit {
    if let Some(moved_aside) = moved_aside {
        terminal::message(&format!("note: {moved_aside}"));
    }
    let _ = terminal::print(&format!("{summary}  Report    {}\n", folder.join(Results::REPORT_FILE).display()));
    if verdicts.rules.check && summary.verdict != Verdict::Pass { Exit::CheckFailed } else { Exit::Done }
}

pub fn features(args: &Features) -> Result<()> {
    let model = args.model.as_ref().map(load_model).transpose()?;
    let rig = model.map_or(Rig::PUBLISHED, |model| model.card().rig.clone());
    let options = Options { names_model: args.model.is_some(), ..args.detection.options()? };
    let input = jobs::stream_features(&args.input, &rig, &options, terminal::write).run()?;
    for note in output::features_notes(&input, advice::wording) {
        terminal::message(&format!("note: {}: {note}", args.input.display()));
    }
    Ok(())
}
