//! A study's tables as CSVs or as Excel workbooks. A sheet is written out as a CSV, so that both meet the same checks.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible, Xlsx};

use crate::error::{Error, Result};
use crate::input::table::{Table, plain};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// Like [`Table::parse`]. Of a workbook it reads the sheet named `title`, or else the one that has the columns.
pub(super) fn read_table<const N: usize>(
    bytes: &[u8],
    title: &str,
    required: [&str; N],
) -> Result<(Table, [usize; N])> {
    if !bytes.starts_with(ZIP_MAGIC) {
        return Table::parse(bytes, required);
    }
    let unreadable = |error| Error::Invalid(format!("this is not an Excel workbook, or it is damaged: {error}"));
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter();
    let shown = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let mut names = Vec::from_iter(shown.map(|sheet| sheet.name.clone()));
    if let Some(titled) = names.iter().find(|name| plain(name) == title) {
        names = vec![titled.clone()];
    }
    let mut found = Vec::new();
    for name in names {
        match Table::parse(&as_csv(&workbook.worksheet_range(&name).map_err(unreadable)?), required) {
            // Any other error is about a row, and so comes from a sheet with the header.
            Err(Error::Invalid(_)) => {}
            table => found.push((name, table)),
        }
    }
    if let [(first, _), (second, _), ..] = &found[..] {
        let cause = format!("the sheets {first:?} and {second:?} could both be meant. Name the right one {title:?}");
        return Err(Error::Invalid(cause));
    }
    let no_sheet = || Error::Invalid(format!("no sheet has a header that names {}", required.join(", ")));
    found.pop().ok_or_else(no_sheet)?.1
}

/// Each row keeps its number, as a line.
fn as_csv(sheet: &Range<Data>) -> Vec<u8> {
    let cell = |value: &Data| match value {
        // Excel takes 1.5 for a date in some countries, and stores the number of its day.
        Data::DateTime(day) => format!("the date {day}"),
        other => format!("\"{}\"", other.to_string().replace('"', "\"\"").replace(['\r', '\n'], " ")),
    };
    let mut csv = "\n".repeat(sheet.start().map_or(0, |(row, _)| row as usize));
    for row in sheet.rows() {
        let width = row.iter().rposition(|value| *value != Data::Empty).map_or(0, |last| last + 1);
        csv += &Vec::from_iter(row[..width].iter().map(cell)).join(",");
        csv.push('\n');
    }
    csv.into_bytes()
}
