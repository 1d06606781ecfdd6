//! Rows of cells, as cameras and spreadsheets save them: with any usual separator, and either decimal mark.
//!
//! A table's separator is the one that reveals its header, and a matrix's is the one in its last line.
//!
//! ```
//! use weldscope_frames::delimited::{Separator, number, rows};
//!
//! let text = b"Weld 7\r\n\r\n20,5;21,0\r\n";
//! let last = rows(text, Separator::of_matrix(text)).last().unwrap();
//! assert_eq!((last.line, number(last.cell(0))), (3, Some(20.5)));
//! ```

use csv::{ByteRecord, ReaderBuilder};

/// How many rows down a table's header may be: room for a title and a block of notes.
const HEADER_WITHIN: usize = 30;
/// How many rows of a matrix must agree that its commas have two jobs. So many do not by chance.
const ROWS_SAMPLED: usize = 8;

/// What lies between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// A tab.
    Tab,
    /// A space. Several in a row have empty cells between them.
    Space,
}

impl Separator {
    /// Those that a table may have, in the order in which to try them on its header. Its names may hold spaces.
    const OF_TABLES: [Self; 3] = [Self::Comma, Self::Semicolon, Self::Tab];

    /// That of a matrix of numbers, whatever lies above it. A comma is the last choice, since it may mark decimals.
    pub fn of_matrix(text: &[u8]) -> Self {
        let line = lines_from_last(text.trim_ascii_end()).next().unwrap_or_default();
        let space_follows_digit = line.trim_ascii().windows(2).any(|pair| matches!(pair, [b'0'..=b'9', b' ']));
        let space_pads_comma = line.windows(2).any(|pair| pair == b" ,");
        if line.contains(&b';') {
            Self::Semicolon
        } else if line.contains(&b'\t') {
            Self::Tab
        } else if space_follows_digit && !space_pads_comma {
            Self::Space
        } else {
            Self::Comma
        }
    }

    fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Space => b' ',
        }
    }
}

/// The cells of one row, without their quotes and the ASCII white space round them.
#[derive(Clone, Debug)]
pub struct Row {
    /// The line that it starts on, counted from 1.
    pub line: u64,
    record: ByteRecord,
}

impl Row {
    /// Each cell in turn.
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.record.iter().map(<[u8]>::trim_ascii)
    }

    /// One cell, which is empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &[u8] {
        self.record.get(column).unwrap_or_default().trim_ascii()
    }
}

/// A row for each line that is not empty. Rows may differ in length.
pub fn rows(text: &[u8], separator: Separator) -> impl Iterator<Item = Row> {
    let reader = ReaderBuilder::new().delimiter(separator.byte()).has_headers(false).flexible(true).from_reader(text);
    // Flexible records of bytes in memory cannot fail.
    reader.into_byte_records().flatten().map(move |record| {
        // A record's position is where the one before it ended, which is short of empty lines and of a CRLF's LF.
        let line = record.position().map_or(0, |position| {
            let line_ends = text[position.byte() as usize..].iter().take_while(|&&byte| is_line_end(byte));
            position.line() + line_ends.filter(|&&byte| byte == b'\n').count() as u64
        });
        Row { line, record }
    })
}

/// A table's header and the rows under it, with the first separator that gives a header near the top. Blank rows are
/// left out.
pub fn table(text: &str, mut is_header: impl FnMut(&TextRow) -> bool) -> Option<(TextRow, Vec<TextRow>)> {
    Separator::OF_TABLES.into_iter().find_map(|separator| {
        let mut rows = rows(text.as_bytes(), separator).map(TextRow).filter(|row| row.width() > 0);
        let header = rows.by_ref().take(HEADER_WITHIN).find(&mut is_header)?;
        Some((header, rows.collect()))
    })
}

/// A row of a [`table`]. Its cells are text, without white space of any script round them.
#[derive(Clone, Debug)]
pub struct TextRow(Row);

impl TextRow {
    /// The line that it starts on, counted from 1.
    pub fn line(&self) -> u64 {
        self.0.line
    }

    /// One cell, which is empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &str {
        // Text that is split at ASCII characters stays UTF-8.
        str::from_utf8(self.0.cell(column)).unwrap_or_default().trim()
    }

    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        (0..self.0.record.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Each cell in turn, without the empty ones at the end.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.cell(column))
    }
}

/// A cell's value, with a point or a comma as its decimal mark.
pub fn number(cell: &[u8]) -> Option<f64> {
    if let Ok(value) = fast_float2::parse(cell) {
        return Some(value);
    }
    let comma = cell.iter().position(|&byte| byte == b',')?;
    let mut with_point = cell.to_vec();
    with_point[comma] = b'.';
    fast_float2::parse(with_point).ok()
}

/// Whether the commas in some cells could as well group thousands: others have points, or all look like `1,234`.
pub fn commas_may_group_thousands<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let looks_grouped = |cell: &str| {
        cell.split_once(',').is_none_or(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
    };
    cells.clone().any(|cell| cell.contains('.')) || cells.into_iter().all(looks_grouped)
}

/// Some Optris exports use the comma as separator and decimal mark, so `23,4,23,5` is two values. Every second cell
/// is then a fraction: all of one length, and either shorter than every whole part or with a leading zero somewhere.
pub fn has_comma_for_both(text: &[u8]) -> bool {
    let rows: Vec<&[u8]> = lines_from_last(text)
        .map(|line| line.strip_suffix(b",").unwrap_or(line))
        .filter(|line| !line.is_empty() && line.iter().all(|byte| b"0123456789,-".contains(byte)))
        .take(ROWS_SAMPLED)
        .collect();
    let Some(last) = rows.first() else { return false };
    let width = split_at_commas(last).count();
    let digits = split_at_commas(last).nth(1).map_or(0, <[u8]>::len);
    if width < 4 || !width.is_multiple_of(2) || !(1..=3).contains(&digits) {
        return false;
    }
    let cells = || rows.iter().filter(|row| split_at_commas(row).count() == width).flat_map(|row| split_at_commas(row));
    let wholes = || cells().step_by(2);
    let fractions = || cells().skip(1).step_by(2);
    let are_alike = fractions().all(|fraction| fraction.len() == digits && !fraction.starts_with(b"-"));
    let are_shorter = wholes().all(|whole| whole.len() > digits);
    let has_leading_zero = digits > 1 && fractions().any(|fraction| fraction.starts_with(b"0"));
    are_alike && (are_shorter || has_leading_zero)
}

fn split_at_commas(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b',')
}

fn lines_from_last(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.rsplit(|&byte| is_line_end(byte))
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}
