//! One frame's lines: perhaps a header, and then its rows.

use super::line::Line;
use crate::Result;

/// So many numbers in a row, or in a column, do not count up by one by chance.
const LEAST_NUMBERED: usize = 8;

const WIDTH_KEYS: [&str; 3] = ["imagewidth", "width", "columns"];
const HEIGHT_KEYS: [&str; 3] = ["imageheight", "height", "rows"];

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub header: &'a [Line],
    /// At least one.
    pub rows: &'a [Line],
}

pub(super) struct Matrix {
    pub width: usize,
    pub height: usize,
    /// Row after row.
    pub values: Vec<f64>,
}

impl Block<'_> {
    /// Its pixels, if each row has `cells` numbers.
    pub fn matrix(self, cells: usize) -> Result<Matrix> {
        let (rows, first_column) = without_numbering(self.rows, cells);
        for row in rows {
            if let Some(words) = &row.words {
                return Err(row.error(format!("has {words:?} where a number should be")));
            }
            if row.cells != cells {
                return Err(row.error(format!("has {} values, but others have {cells}", row.cells)));
            }
        }
        let (width, height) = (cells - first_column, rows.len());
        self.check_stated_size(width, height)?;
        Ok(Matrix { width, height, values: rows.iter().flat_map(|row| &row.values[first_column..]).copied().collect() })
    }

    /// The number that the export gives this frame.
    pub fn frame(self) -> Option<f64> {
        let in_header = || self.header.iter().find_map(|line| line.frame.or(line.setting(&["framenumber"])));
        self.rows[0].frame.or_else(in_header)
    }

    fn check_stated_size(self, width: usize, height: usize) -> Result<()> {
        let setting = |keys| self.header.iter().find_map(|line| Some((line, line.setting(keys)?)));
        let (line, columns, rows) = match (self.header.last(), setting(&WIDTH_KEYS), setting(&HEIGHT_KEYS)) {
            // Optris gives the size on the line above the matrix.
            (Some(line), ..) if line.is_numbers() && line.cells == 2 => (line, line.values[0], line.values[1]),
            // With another width, the header gives the sensor's size and the values are a region of it.
            (_, Some((_, columns)), Some((line, rows))) if columns == width as f64 => (line, columns, rows),
            _ => return Ok(()),
        };
        if (columns, rows) != (width as f64, height as f64) {
            return Err(line.error(format!("gives the size as {columns}x{rows}, but the values make {width}x{height}")));
        }
        Ok(())
    }
}

/// pandas and spreadsheets number the columns, the rows or both. Gives the rows of pixels, and their first column.
fn without_numbering(rows: &[Line], cells: usize) -> (&[Line], usize) {
    let [top, below @ ..] = rows else { return (rows, 0) };
    let Some(second) = below.first() else { return (rows, 0) };
    // The corner above numbered rows is empty, which makes the top line shorter.
    if top.cells + 1 == cells && counts_up(&top.values) && counts_up(column(below, 0)) {
        return (below, 1);
    }
    // In a test picture of a ramp, the next line counts up too.
    let has_column_numbers =
        top.values.len() >= LEAST_NUMBERED && counts_up(&top.values) && !rises_by_one(&second.values);
    let rows = if has_column_numbers { below } else { rows };
    let has_row_numbers = rows.len() >= LEAST_NUMBERED && counts_up(column(rows, 0)) && !rises_by_one(column(rows, 1));
    (rows, usize::from(has_row_numbers))
}

fn column(rows: &[Line], index: usize) -> impl Iterator<Item = &f64> + Clone {
    rows.iter().filter_map(move |row| row.values.get(index))
}

/// From 0 or from 1.
fn counts_up<'a>(values: impl IntoIterator<Item = &'a f64> + Clone) -> bool {
    matches!(values.clone().into_iter().next(), Some(0.0 | 1.0)) && rises_by_one(values)
}

fn rises_by_one<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().is_sorted_by(|a, b| **a + 1.0 == **b)
}
