//! The JSON layout that the paper's authors publish.

use std::collections::BTreeMap;

use serde::Deserialize;
use weldscope_detect::Features;

use super::labels::{LabelledCut, LabelledWeld, Labels};
use crate::error::{Error, Result};

/// The defects that the paper predicts, among the seven sizes of a cut.
const DEFECTS: [(usize, &str); 4] =
    [(1, "shrinkage_groove"), (4, "sagging"), (5, "linear_misalignment"), (6, "incomplete_penetration")];

#[derive(Deserialize)]
struct Columns {
    size: Vec<f64>,
    n_spatters: Vec<f64>,
    temp: Vec<f64>,
    welding_zone_temp: Vec<f64>,
}

/// `thermogram_7.npy` becomes `weld_07`, as the folds name it.
fn by_weld<T: for<'a> Deserialize<'a>>(bytes: &[u8]) -> Result<BTreeMap<String, T>> {
    let by_file: BTreeMap<String, T> =
        serde_json::from_slice(bytes).map_err(|error| Error::Invalid(error.to_string()))?;
    let name = |file: &str| {
        let stem = file.trim_end_matches(".npy");
        stem.strip_prefix("thermogram_").map_or(stem.into(), |number| format!("weld_{number:0>2}"))
    };
    Ok(by_file.into_iter().map(|(file, value)| (name(&file), value)).collect())
}

/// Reads `markup.json`.
pub fn read_authors_labels(bytes: &[u8]) -> Result<Labels> {
    let cut = |sizes: [f64; 7]| LabelledCut {
        row: 1,
        name: String::new(),
        place: None,
        sizes: DEFECTS.map(|(i, _)| sizes[i]).into(),
    };
    let weld = |(name, cuts): (String, Vec<[f64; 7]>)| {
        if cuts.is_empty() {
            return Err(Error::Invalid(format!("{name} has no cuts")));
        }
        Ok(LabelledWeld { name, cuts: cuts.into_iter().map(cut).collect() })
    };
    let welds = by_weld(bytes)?.into_iter().map(weld).collect::<Result<_>>()?;
    Ok(Labels { defects: DEFECTS.map(|(_, name)| name.into()).into(), header_row: 1, welds })
}

/// Reads `without_tracker.json`.
pub fn read_authors_features(bytes: &[u8]) -> Result<BTreeMap<String, Vec<Features>>> {
    let weld = |(name, columns): (String, Columns)| {
        let Columns { size, n_spatters, temp, welding_zone_temp } = columns;
        if [&n_spatters, &temp, &welding_zone_temp].iter().any(|column| column.len() != size.len()) {
            return Err(Error::Invalid(format!("the columns of {name} differ in length")));
        }
        let frame = |i: usize| [size[i], n_spatters[i], temp[i], welding_zone_temp[i], f64::NAN, f64::NAN].into();
        Ok((name, (0..size.len()).map(frame).collect()))
    };
    by_weld(bytes)?.into_iter().map(weld).collect()
}
