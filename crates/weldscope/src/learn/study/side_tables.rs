//! The tables with one row a weld: its fold, and its laser's settings.

use weldscope_classify::train::{Dataset, Folds, Process};

use super::labels::same_weld;
use super::workbook::read_table;
use crate::error::{Error, Result};
use crate::input::table::{Row, Table, plain};

/// A weld's row. Rows of other welds are passed over, so that one table serves any subset.
fn row_of<'a>(table: &'a Table, column: usize, weld: &str) -> Result<Option<&'a Row>> {
    let mut rows = table.rows.iter().filter(|row| same_weld(row.text(column), weld));
    match (rows.next(), rows.next()) {
        (_, Some(second)) => Err(second.error(format!("{weld} is listed twice"))),
        (first, None) => Ok(first),
    }
}

/// Folds are numbered in this order, so that 10 comes after 9.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum FoldName {
    Number(i64),
    Word(String),
}

/// What people and programs write for a missing value, in letters alone.
const NO_VALUE: [&str; 15] = [
    "",
    "na",
    "nan",
    "nd",
    "nat",
    "null",
    "nil",
    "none",
    "missing",
    "unknown",
    "tbd",
    "todo",
    "empty",
    "notavailable",
    "notapplicable",
];

fn means_no_value(cell: &str) -> bool {
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    let letters = cell.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
    is_spreadsheet_error || NO_VALUE.contains(&letters.as_str())
}

/// Reads a table of `weld` and `fold`.
pub(super) fn read_folds(bytes: &[u8], data: &Dataset) -> Result<Folds> {
    let (table, [weld_column, fold]) = read_table(bytes, "folds", ["weld", "fold"])?;
    let key = |name: &str| {
        let row =
            row_of(&table, weld_column, name)?.ok_or_else(|| Error::Invalid(format!("it has no row for {name}")))?;
        match (row.text(fold), row.text(fold).replace(',', ".").parse::<f64>()) {
            ("", _) => Err(row.error("fold is empty")),
            (cell, _) if means_no_value(cell) => Err(row.error(format!("fold is {cell:?}, but {name} needs a fold"))),
            (_, Ok(number)) if number.fract() == 0.0 => Ok(FoldName::Number(number as i64)),
            (name, _) => Ok(FoldName::Word(plain(name))),
        }
    };
    Ok(Folds::by_key(&data.welds.iter().map(|weld| key(&weld.name)).collect::<Result<Vec<_>>>()?)?)
}

/// Reads a table of `weld`, `speed_mm_s` and `power_w` into a dataset.
pub(super) fn read_process(bytes: &[u8], data: &mut Dataset) -> Result<()> {
    let (table, [weld_column, speed, power]) = read_table(bytes, "process", ["weld", "speed_mm_s", "power_w"])?;
    let numbers = table.numbers([speed, power])?;
    let process =
        |row| Ok::<_, Error>(Process { speed_mm_s: numbers.get(row, speed)?, power_w: numbers.get(row, power)? });
    for weld in &mut data.welds {
        weld.process = row_of(&table, weld_column, &weld.name)?.map(process).transpose()?;
    }
    Ok(())
}
