use std::path::Path;

use weldscope::output::labelled;
use weldscope::{Error, Gap, Misfit, Options, Result, Simulation, jobs};

use crate::args::{Convert, Info, Simulate};
use crate::{advice, terminal};

pub fn info(args: &Info) -> Result<()> {
    if let Some(model) = jobs::model_info(&args.input)? {
        args.write_setup.iter().try_for_each(|path| model.save_setup(path, &args.input))?;
        return terminal::write(&if args.json { model.json() } else { labelled(&model.lines(advice::wording)).into() });
    }
    if args.write_setup.is_some() {
        let cause = "only a model has a setup to write. For a recording's, run `weldscope calibrate`";
        return Err(Error::In(args.input.display().to_string(), Error::Invalid(cause.into()).into()));
    }
    let description = pollster::block_on(jobs::info(&args.input, args.size))?;
    terminal::write(&if args.json { description.json() } else { description.to_string().into() })
}

pub fn convert(args: &Convert) -> Result<()> {
    let options = Options { raw_size: args.size, ..Options::default() };
    let info = if args.out == Path::new("-") {
        // A bar would be drawn over the output of whatever reads the frames.
        jobs::stream_counts(&args.input, &options, terminal::write).run()?
    } else {
        jobs::convert(&args.input, &args.out, &Options { progress: terminal::progress(), ..options }).run()?
    };
    let name = args.input.display();
    if info.false_colour {
        terminal::message(&format!("warning: {name}: {}", Misfit::FalseColour));
    }
    if let Some(gap) = Gap::of(&info) {
        let filled = if info.gaps.is_empty() { "" } else { " The frame before each hole is repeated over it." };
        terminal::message(&format!("warning: {name}: {gap}{filled}"));
    }
    Ok(())
}

pub fn simulate(args: &Simulate) -> Result<()> {
    let simulation = Simulation {
        scene: args.scene.into(),
        size: args.size,
        frames: args.frames as usize,
        spatter: f32::from(args.spatter) / 100.0,
        seed: args.seed,
    };
    let options = Options { progress: terminal::progress(), ..Options::default() };
    jobs::convert(simulation, &args.out, &options).run().map(drop)
}
