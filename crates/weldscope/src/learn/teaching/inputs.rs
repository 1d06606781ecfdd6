//! Checks that the inputs can be taught together, and puts them in one order.

use std::collections::BTreeMap;

use weldscope_classify::{Measure, Rig};
use weldscope_detect::Features;

use crate::advice::Advice;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::setup::common_rig;

pub(super) type Measured = (Input, Vec<Features>);

/// The inputs in an order that does not depend on the given one, and their rig.
pub(super) fn in_order<'a>(inputs: &'a [Measured], assumed: &Rig) -> Result<(Vec<&'a Measured>, Rig)> {
    let mut by_content = BTreeMap::new();
    for measured @ (input, features) in inputs {
        if !features.iter().any(Features::has_zone) {
            return Err(no_weld(input));
        }
        let levels = Vec::from_iter(features.iter().map(|frame| frame.zone_level.to_bits()));
        // A copy would vouch for itself when it is left out.
        if let Some((twin, _)) = by_content.insert(levels, measured) {
            return Err(Error::Invalid(format!("{} and {} are the same weld", twin.name, input.name)));
        }
    }
    let ordered = Vec::from_iter(by_content.into_values());
    check_alike(&ordered)?;
    let rig = common_rig(&Vec::from_iter(ordered.iter().map(|(input, _)| input.clone())), assumed)?;
    Ok((ordered, rig))
}

pub(super) fn no_weld(input: &Input) -> Error {
    Error::In(
        input.name.clone(),
        Error::invalid("it shows no weld. Check that the laser was on, the melt pool in view, and the camera set as for the other inputs").into(),
    )
}

/// What [`common_rig`] cannot tell: a table that does not say how it was made may come from anywhere.
fn check_alike(inputs: &[&Measured]) -> Result<()> {
    let apart = |has: &dyn Fn(&Measured) -> bool| {
        let find = |wanted: bool| inputs.iter().find(|measured| has(measured) == wanted).map(|(input, _)| &input.name);
        find(true).zip(find(false))
    };
    if let Some((tagged, untagged)) = apart(&|(input, _)| input.origin.is_some()) {
        let cause =
            format!("{untagged} does not say which camera and setup made it, so it cannot be taught with {tagged}.");
        return Err(Error::Advised { cause, advice: Advice::MakeFeaturesAlike });
    }
    for measure in [Measure::ZonePeak, Measure::PoolArea] {
        if let Some((with, without)) = apart(&|(_, features)| features.iter().any(|frame| measure.of(frame).is_some()))
        {
            let cause = format!("{with} has {} and {without} has not, so they were not made alike.", measure.name());
            return Err(Error::Advised { cause, advice: Advice::MakeFeaturesAlike });
        }
    }
    Ok(())
}
