//! Tables as people save them: any of three separators, either decimal mark, any letter case, and a title on top.

use std::collections::HashSet;

use weldscope_frames::delimited::{self, TextRow};

use super::own_files::text;
use crate::error::{Error, Result};

/// Larger values stand for "no data", as they do among pixels.
const LARGEST: f64 = 1e30;

/// A name with its case, spaces and hyphens evened out.
pub(crate) fn plain(name: &str) -> String {
    name.to_lowercase()
        .split(|c: char| c.is_whitespace() || c == '-')
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

pub(crate) struct Row {
    pub line: u64,
    cells: TextRow,
}

impl From<TextRow> for Row {
    fn from(cells: TextRow) -> Self {
        Self { line: cells.line(), cells }
    }
}

impl Row {
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::Row { row: self.line, cause: cause.into() }
    }

    pub fn text(&self, column: usize) -> &str {
        self.cells.cell(column)
    }

    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells.width()
    }
}

fn position(header: &TextRow, name: &str) -> Option<usize> {
    header.cells().position(|cell| plain(cell) == name)
}

pub(crate) struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
}

impl Table {
    /// Reads a table whose header has the required columns, and gives their positions.
    pub fn parse<const N: usize>(bytes: &[u8], required: [&str; N]) -> Result<(Self, [usize; N])> {
        // What the row that comes nearest to being the header lacks.
        let mut missing = required.to_vec();
        let is_header = |row: &TextRow| {
            let lacks: Vec<_> = required.into_iter().filter(|name| position(row, name).is_none()).collect();
            if lacks.is_empty() {
                return row.width() > 1;
            }
            if lacks.len() < missing.len() {
                missing = lacks;
            }
            false
        };
        let Some((header, rows)) = delimited::table(text(bytes, "a table")?, is_header) else {
            return Err(Error::Invalid(if bytes.is_empty() {
                "the file is empty".into()
            } else if missing.len() == N {
                format!("it is not a CSV in UTF-8 with a header that names {}", required.join(", "))
            } else {
                format!("its header lacks {}", missing.join(", "))
            }));
        };
        let columns = required.map(|name| position(&header, name).unwrap_or_default());
        let table = Self { header: header.into(), rows: rows.into_iter().map(Row::from).collect() };
        Ok((table.checked()?, columns))
    }

    fn checked(self) -> Result<Self> {
        let mut seen = HashSet::new();
        for name in self.header.cells.cells().map(plain) {
            if !name.is_empty() && !seen.insert(name.clone()) {
                return Err(self.header.error(format!("two columns are named {name}")));
            }
        }
        if self.rows.is_empty() {
            return Err(self.header.error("there are no rows under the header"));
        }
        if let Some(row) = self.rows.iter().find(|row| row.width() > self.header.width()) {
            let (cells, columns) = (row.width(), self.header.width());
            return Err(row.error(format!(
                "it has {cells} cells under {columns} columns. Is a comma both the separator and the decimal mark?"
            )));
        }
        Ok(self)
    }

    /// The position of a column, by its plain name.
    pub fn column(&self, name: &str) -> Option<usize> {
        position(&self.header.cells, name)
    }

    /// A reader for the numbers of some columns, which must agree on one decimal mark.
    pub fn numbers(&self, columns: impl IntoIterator<Item = usize>) -> Result<Numbers<'_>> {
        let columns: Vec<usize> = columns.into_iter().collect();
        let cells = self.rows.iter().flat_map(|row| columns.iter().map(move |&column| (row, row.text(column))));
        let numerals = cells.filter(|(_, cell)| !cell.starts_with(char::is_alphabetic));
        if let Some((row, cell)) = numerals.clone().find(|(_, cell)| cell.contains(','))
            && delimited::commas_may_group_thousands(numerals.map(|(_, cell)| cell.trim_start_matches(['-', '+'])))
        {
            return Err(row.error(format!(
                "the comma in {cell:?} could mark decimals or thousands. Save the numbers with one decimal mark and no grouping"
            )));
        }
        Ok(Numbers { header: &self.header })
    }
}

pub(crate) struct Numbers<'a> {
    header: &'a Row,
}

impl Numbers<'_> {
    pub fn optional(&self, row: &Row, column: Option<usize>) -> Result<Option<f64>> {
        match column {
            Some(column) if !row.text(column).is_empty() => self.get(row, column).map(Some),
            _ => Ok(None),
        }
    }

    pub fn get(&self, row: &Row, column: usize) -> Result<f64> {
        let (cell, name) = (row.text(column), self.header.text(column));
        match delimited::number(cell.as_bytes()) {
            Some(value) if value.abs() < LARGEST => Ok(value),
            _ if cell.is_empty() => Err(row.error(format!("{name} is empty"))),
            _ => Err(row.error(format!("{name} is {cell:?}, which is not a number"))),
        }
    }

    pub fn not_negative(&self, row: &Row, column: usize) -> Result<f64> {
        let value = self.get(row, column)?;
        if value < 0.0 {
            return Err(row.error(format!("{} is {value}, but cannot be negative", self.header.text(column))));
        }
        Ok(value)
    }
}
