//! Chooses the parts to teach from: all but those that plainly do not belong.

use weldscope_detect::quantile;

use super::groups::smaller_group;
use super::inputs::{Measured, no_weld};
use super::leeway::is_erratic;
use super::lesson::Example;
use super::structure::{FoundPart, Structure};
use super::{Difference, LEAST_PARTS, TeachOptions, Unlike, timing};
use crate::error::{Error, Result};
use crate::verdict::taught::Reading;
use crate::verdict::{Fault, Finding, Stretch};
use crate::words::counted;

/// A group that stands apart is left out if it has at most one part in this many.
const STRANGER_IN: usize = 3;

/// The parts to teach from, and what is to be said of the others.
pub(super) fn choose<'a>(
    inputs: &[&Measured],
    readings: &'a [Vec<Reading>],
    structure: &Structure,
    options: &TeachOptions,
) -> Result<(Vec<Example<'a>>, Vec<Unlike>)> {
    let usual = structure.welds_in_part;
    if let Some(given) = options.welds.filter(|&given| given != usual) {
        return Err(Error::Invalid(format!("the inputs do not show {LEAST_PARTS} like parts of {given} welds each")));
    }
    let by_input = Vec::from_iter(structure.parts.chunk_by(|a, b| a.input == b.input));
    if let Some(index) =
        (0..inputs.len()).find(|&index| by_input.get(index).is_none_or(|parts| parts[0].input != index))
    {
        return Err(no_weld(&inputs[index].0));
    }
    let all = by_input
        .iter()
        .zip(inputs)
        .zip(readings)
        .flat_map(|((parts, (input, _)), readings)| of_input(&input.name, parts, readings));
    let (mut examples, odd): (Vec<_>, Vec<_>) = all.partition(|example| example.found.welds.len() == usual);
    let of_count =
        |example: &Example<'_>| example.unlike(Difference::Welds { found: example.found.welds.len(), usual }, false);
    let mut unlike = Vec::from_iter(odd.iter().map(of_count));
    if examples.len() < LEAST_PARTS {
        let found = counted(examples.len(), "weld");
        return Err(Error::Invalid(format!(
            "teaching needs {LEAST_PARTS} good welds, and is best with ten, but has {found}"
        )));
    }

    let mut spare = (examples.len() / STRANGER_IN).min(examples.len() - LEAST_PARTS);
    for position in (0..usual).filter(|_| !options.accepts_any_duration()) {
        let lengths = Vec::from_iter(examples.iter().map(|example| example.found.welds[position].frames() as f64));
        let odd = timing::odd_lengths(&lengths, spare);
        let usual_frames = quantile(lengths, 0.5) as usize;
        spare -= odd.len();
        for example in odd.into_iter().rev().map(|index| examples.remove(index)) {
            let weld = example.found.welds[position];
            let fault = Stretch::of(Fault::Duration { frames: weld.frames(), usual: usual_frames }, weld);
            let fault = Stretch { weld: (usual > 1).then_some(position + 1), ..fault };
            unlike.push(example.unlike(Difference::Fails(Finding::Faults(vec![fault])), false));
        }
    }
    while let Some(group) =
        smaller_group(&examples, have_any_length(&examples), is_erratic(structure.reading().cue, usual))
    {
        let mut names = Vec::from_iter(group.members.iter().map(|&index| examples[index].name.clone()));
        names.sort();
        let is_taught = group.members.len() > spare;
        unlike.push(Unlike { names, difference: Difference::Level(group.departure), is_taught });
        if is_taught {
            break;
        }
        spare -= group.members.len();
        group.members.iter().rev().for_each(|&index| drop(examples.remove(index)));
    }
    Ok((examples, unlike))
}

pub(super) fn have_any_length(examples: &[Example<'_>]) -> bool {
    let lengths = Vec::from_iter(examples.iter().map(|example| example.span().frames() as f64));
    examples[0].found.welds.len() == 1 && timing::differ(&lengths)
}

/// The dark frames between two parts of one input are shared between them.
fn of_input<'a>(name: &str, parts: &[FoundPart], readings: &'a [Reading]) -> Vec<Example<'a>> {
    let first = |part: &FoundPart| part.welds[0].first;
    let end = |part: &FoundPart| part.welds[part.welds.len() - 1].last + 1;
    let border = |index: usize| match index {
        0 => 0,
        _ if index == parts.len() => readings.len(),
        _ => end(&parts[index - 1]).midpoint(first(&parts[index])),
    };
    let example = |(index, part): (usize, &FoundPart)| {
        let kind = if part.welds.len() > 1 { "part" } else { "weld" };
        let name = if parts.len() > 1 { format!("{kind} {} of {name}", index + 1) } else { name.into() };
        Example {
            name,
            found: part.clone(),
            readings,
            lead: first(part) - border(index),
            trail: border(index + 1) - end(part),
        }
    };
    parts.iter().enumerate().map(example).collect()
}
