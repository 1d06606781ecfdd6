use weldscope_detect::{Features, Sighting};

use crate::input::SourceTag;
use crate::measure::Sightings;
use crate::verdict::{Analysis, Window};

/// The first line of `features.csv`.
pub const FEATURES_HEADER: &[u8] = b"frame,spatter_area,spatter_count,spatter_level,zone_level,spatter_peak,zone_peak,\
pool_x,pool_y,pool_area,pool_length,pool_width,pool_emission,pool_hollow,seam_evenness,seam_cooling,surroundings,source\n";
/// The first line of `spatters.csv`.
pub const SPATTERS_HEADER: &[u8] = b"frame,x,y,particle,width,height,level,peak\n";

/// Appends numbers with round-trip precision, each followed by a comma. NaN is an empty cell.
fn push_numbers<T: zmij::Float + Into<f64>>(row: &mut Vec<u8>, numbers: impl IntoIterator<Item = T>) {
    for number in numbers {
        let value: f64 = number.into();
        if value as i64 as f64 == value {
            row.extend_from_slice(itoa::Buffer::new().format(value as i64).as_bytes());
        } else if value.is_finite() {
            row.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
        }
        row.push(b',');
    }
}

/// The rows of `features.csv` for frames from `first` on.
pub fn features_rows(first: usize, features: &[Features], tag: Option<&SourceTag>) -> Vec<u8> {
    let tag = tag.map(SourceTag::to_string).unwrap_or_default();
    let mut rows = Vec::with_capacity(features.len() * (160 + tag.len()));
    for (frame, features) in (first..).zip(features) {
        push_numbers(&mut rows, [frame as f64].into_iter().chain(features.to_array()));
        push_numbers(&mut rows, features.pool_columns().into_iter().chain([features.surroundings.unwrap_or(f32::NAN)]));
        for part in [&tag, SourceTag::ending(features.condition), "\n"] {
            rows.extend_from_slice(part.as_bytes());
        }
    }
    rows
}

/// Appends a whole row of numbers.
pub(super) fn push_row(rows: &mut Vec<u8>, values: impl IntoIterator<Item = f64>) {
    push_numbers(rows, values);
    rows.pop();
    rows.push(b'\n');
}

/// The rows of `spatters.csv`. A position is its box's middle.
pub fn spatters_rows(sightings: &Sightings) -> Vec<u8> {
    let Sightings { ref list, encoding } = *sightings;
    let mut rows = Vec::with_capacity(48 * list.len());
    for Sighting { frame, particle, blob } in list {
        let ([x, y], [w, h]) = (blob.rect.middle().map(f64::from), [blob.rect.w, blob.rect.h].map(f64::from));
        push_row(
            &mut rows,
            [*frame as f64, x, y, *particle as f64, w, h, blob.level(encoding), blob.peak_value(encoding)],
        );
    }
    rows
}

/// A user's text as a cell that no spreadsheet takes for a formula.
pub(super) fn text_cell(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    // Where the separator is a semicolon or a tab, a cell could also start after one.
    let mut cell = String::from(if is_formula { "'" } else { "" });
    for character in text.chars() {
        if "=+-@".contains(character) && cell.trim_end_matches([' ', '"']).ends_with([';', '\t', '\r', '\n']) {
            cell.push('\'');
        }
        cell.push(character);
    }
    cell
}

/// A CSV of a header and rows. The header is made safe here; in rows, users' text goes through [`text_cell`].
pub(super) fn text_table(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let header = header.into_iter().map(|name| text_cell(name.as_ref())).collect();
    [header].into_iter().chain(rows).try_for_each(|row| writer.write_record(row)).expect("memory takes any row");
    writer.into_inner().expect("memory takes any row")
}

/// The whole of `windows.csv`.
pub(super) fn windows_csv(analysis: &Analysis) -> Vec<u8> {
    let defects = &analysis.summary.model.defects;
    let is_taught = analysis.summary.model.envelope.is_some();
    let row = |window: &Window| {
        let probabilities = (0..defects.len())
            .map(|i| window.probabilities.get(i).map_or_else(String::new, |(_, probability)| probability.to_string()));
        let departures = || window.departures.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
        [window.start_frame.to_string(), window.status.name().into()]
            .into_iter()
            .chain(probabilities)
            .chain(is_taught.then(departures))
            .collect()
    };
    let names = defects.iter().map(|rule| rule.defect.name.as_str());
    text_table(
        ["start_frame", "status"].into_iter().chain(names).chain(is_taught.then_some("departures")),
        analysis.windows.iter().map(row),
    )
}
