use weldscope_detect::{Features, Pool};

use super::table::{Row, Table};
use super::{Gap, Input, SourceTag};
use crate::error::Result;

/// A table in which more than one row in this many jumps was thinned or sorted, and has not just lost frames.
const MOST_JUMPS_IN: usize = 10;

/// Reads a features CSV. Only the paper's four columns are required; a peak that is not given is NaN.
pub fn read_features(name: &str, bytes: &[u8]) -> Result<(Input, Vec<Features>)> {
    let [required @ .., spatter_peak, zone_peak] = Features::NAMES;
    let (table, [area, count, spatter_level, zone_level]) = Table::parse(bytes, required)?;
    let [frame, source, spatter_peak, zone_peak, surroundings] =
        ["frame", "source", spatter_peak, zone_peak, "surroundings"].map(|name| table.column(name));
    let of_pool = Pool::NAMES.map(|name| table.column(name));
    let optional = [frame, spatter_peak, zone_peak, surroundings].into_iter().chain(of_pool).flatten();
    let numbers = table.numbers(optional.chain([area, count, spatter_level, zone_level]))?;

    let (mut features, mut frames) = (Vec::with_capacity(table.rows.len()), Vec::new());
    for row in &table.rows {
        frames.extend(frame.map(|column| numbers.get(row, column)).transpose()?);
        let mut pool = [f32::NAN; Pool::NAMES.len()];
        for (value, column) in pool.iter_mut().zip(of_pool) {
            *value = numbers.optional(row, column)?.map_or(f32::NAN, |value| value as f32);
        }
        features.push(Features {
            spatter_area: numbers.not_negative(row, area)?,
            spatter_count: numbers.not_negative(row, count)?,
            spatter_level: numbers.get(row, spatter_level)?,
            zone_level: numbers.get(row, zone_level)?,
            spatter_peak: numbers.optional(row, spatter_peak)?.unwrap_or(f64::NAN),
            zone_peak: numbers.optional(row, zone_peak)?.unwrap_or(f64::NAN),
            pool: Pool::from_array(pool),
            surroundings: numbers.optional(row, surroundings)?.map(|level| level as f32),
            condition: SourceTag::split_ending(source.map_or("", |column| row.text(column))).1,
        });
    }

    let origin = read_tag(&table)?;
    let incomplete = first_gap(&table, &frames)?.or_else(|| shortfall(origin.as_ref()?, features.len()));
    let fps = origin.as_ref().and_then(|origin| origin.fps);
    Ok((Input { name: name.into(), format: "csv", fps, origin, incomplete, ..Input::default() }, features))
}

fn shortfall(tag: &SourceTag, rows: usize) -> Option<Gap> {
    if tag.cut_off {
        Some(Gap::TableOfCutOff)
    } else if tag.frames > rows {
        Some(Gap::MissingRows { rows, frames: tag.frames })
    } else {
        None
    }
}

/// A `source` column that holds no tag at all is somebody else's.
fn read_tag(table: &Table) -> Result<Option<SourceTag>> {
    let Some(column) = table.column("source") else { return Ok(None) };
    let tag_of = |row: &Row| SourceTag::parse(SourceTag::split_ending(row.text(column)).0);
    let mut distinct = table.rows.chunk_by(|a, b| a.text(column) == b.text(column)).map(|rows| &rows[0]);
    let Some(origin) = distinct.clone().find_map(tag_of) else { return Ok(None) };
    match distinct.find(|row| tag_of(row).as_ref() != Some(&origin)) {
        Some(row) => {
            Err(row.error(format!("its source is {:?}, but other rows come from \"{origin}\"", row.text(column))))
        }
        None => Ok(Some(origin)),
    }
}

/// Numbers may start again, where tables were joined.
fn first_gap(table: &Table, frames: &[f64]) -> Result<Option<Gap>> {
    let gaps: Vec<usize> =
        (1..frames.len()).filter(|&i| frames[i] != frames[i - 1] + 1.0 && frames[i] != frames[0]).collect();
    let Some(&first) = gaps.first() else { return Ok(None) };
    let (from, to) = (frames[first - 1], frames[first]);
    if gaps.len() > frames.len() / MOST_JUMPS_IN {
        let cause = format!("frame {to} follows frame {from}, but the table must have every frame, in order");
        return Err(table.rows[first].error(cause));
    }
    Ok(Some(Gap::SkippedRows { from, to }))
}
