//! One frame as a matrix of numbers, as FLIR, Optris and InfraTec software exports it.

use crate::delimited::{self, Row, Separator};
use crate::layout::{Decoded, Layout};
use crate::{Error, Format, Info, Result, Sample, Size, Source};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A table of features has all of these in its header.
const FEATURE_WORDS: [&str; 3] = ["spatter", "zone", "level"];
/// Where they are looked for: far more than a title and a header take.
const HEAD_BYTES: u64 = 64 << 10;

/// Twice the largest frame, so that a header fits and a frame that is just too large is refused with its size.
const MAX_CELLS: u64 = 2 * Size::MAX_PIXELS;
const MAX_LINES: u64 = 2 * Size::MAX_SIDE;
/// A line takes about as much memory as this many cells, and counts as so many towards the limit.
const CELLS_A_LINE: u64 = 8;

/// A header may hold a line of one or two numbers, such as the size. More are pixels.
const MIN_ROW_CELLS: usize = 3;
/// In a matrix this wide, no header has half as many numbers as a row, so a line that does is a damaged row.
const WIDE_MATRIX: usize = 7;
/// Enough of a wrong cell to find it by.
const QUOTED_BYTES: usize = 30;

/// One line that is not blank.
struct Line {
    number: u64,
    cells: usize,
    values: Vec<f64>,
    /// Its first cell that is no number.
    words: Option<String>,
}

impl Line {
    fn parse(number: u64, cells: &[&[u8]]) -> Self {
        let mut line = Self { number, cells: cells.len(), values: Vec::with_capacity(cells.len()), words: None };
        for cell in cells {
            if let Some(value) = delimited::number(cell) {
                line.values.push(value);
            } else if line.words.is_none() {
                line.words = Some(String::from_utf8_lossy(&cell[..cell.len().min(QUOTED_BYTES)]).into_owned());
            }
        }
        line
    }

    fn is_numbers(&self) -> bool {
        self.words.is_none()
    }

    fn could_be_row_of(&self, width: usize) -> bool {
        let is_sound = self.is_numbers() && self.cells >= MIN_ROW_CELLS.min(width);
        let is_damaged = width >= WIDE_MATRIX && self.values.len() > width / 2;
        is_sound || is_damaged
    }

    fn error(&self, cause: String) -> Error {
        Format::Text.damaged(format!("line {} {cause}", self.number))
    }
}

pub(super) fn open(source: &Source) -> Result<Layout> {
    let head = String::from_utf8_lossy(&source.bytes(0, HEAD_BYTES)?).to_lowercase();
    if FEATURE_WORDS.iter().all(|word| head.contains(word)) {
        return Err(Error::NotAMatrix);
    }
    let bytes = source.whole()?;
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).trim_ascii_end();
    let Matrix { width, values } = matrix(&lines(text)?)?;
    let info = Info::new(Format::Text, Size::new(width as u64, (values.len() / width) as u64)?, Sample::F64);
    Layout::single(info, Decoded::plain(values.into_iter().flat_map(f64::to_le_bytes).collect()))
}

fn lines(text: &[u8]) -> Result<Vec<Line>> {
    let separator = Separator::of_matrix(text);
    let comma_for_both = separator == Separator::Comma && delimited::has_comma_for_both(text);
    let (mut lines, mut total_cells) = (Vec::new(), 0);
    for row in delimited::rows(text, separator) {
        let mut cells = cells_without_padding(&row, separator);
        let joined: Vec<Vec<u8>>;
        // A line of two cells is the size, and no value.
        if comma_for_both && cells.len() > 2 {
            joined = cells.chunks(2).map(|pair| pair.join(&b'.')).collect();
            cells = joined.iter().map(Vec::as_slice).collect();
        }
        total_cells += cells.len() as u64 + CELLS_A_LINE;
        if total_cells > MAX_CELLS || lines.len() as u64 > MAX_LINES {
            return Err(Error::Unsupported("the text holds more than the largest frame".into()));
        }
        if !cells.is_empty() {
            lines.push(Line::parse(row.line, &cells));
        }
    }
    Ok(lines)
}

fn cells_without_padding(row: &Row, separator: Separator) -> Vec<&[u8]> {
    let mut cells: Vec<&[u8]> = row.cells().collect();
    if separator == Separator::Space {
        cells.retain(|cell| !cell.is_empty());
    }
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    // FLIR Tools puts "Frame 1" in front of the first row, and an empty cell in front of the others.
    if cells.first().is_some_and(|cell| cell.is_empty() || cell.eq_ignore_ascii_case(b"frame 1")) {
        cells.remove(0);
    }
    cells
}

struct Matrix {
    width: usize,
    /// Row after row.
    values: Vec<f64>,
}

/// The matrix is as wide as the widest line of numbers, and runs from the first line that could be a row to the end.
fn matrix(lines: &[Line]) -> Result<Matrix> {
    let width = lines.iter().filter(|line| line.is_numbers()).map(|line| line.cells).max().unwrap_or(0);
    if width < 2 {
        return Err(Error::NotAMatrix);
    }
    let mut first_row = lines.iter().position(|line| line.could_be_row_of(width)).ok_or(Error::NotAMatrix)?;
    let above = lines[..first_row].last();
    // A line above that is just as wide names a table's columns, or else is a row with a fault in it.
    if let Some(above) = above
        && above.cells == width
    {
        if above.values.is_empty() {
            return Err(Error::NotAMatrix);
        }
        first_row -= 1;
    }
    let (rows, first_column) = without_numbering(&lines[first_row..], width);
    for row in rows {
        if let Some(words) = &row.words {
            return Err(row.error(format!("has {words:?} where a number should be. A file holds one frame")));
        }
        if row.cells != width {
            return Err(row.error(format!("has {} values, but others have {width}", row.cells)));
        }
    }
    if let Some(above) = above {
        check_stated_size(above, width, rows.len())?;
    }
    let values = rows.iter().flat_map(|row| &row.values[first_column..]).copied().collect();
    Ok(Matrix { width: width - first_column, values })
}

/// pandas numbers the columns, and by default the rows too. Gives the rows of pixels, and their first column.
fn without_numbering(rows: &[Line], width: usize) -> (&[Line], usize) {
    match rows {
        [top, rest @ ..] if !rest.is_empty() && top.values.len() >= MIN_ROW_CELLS && counts_up(&top.values) => {
            let has_index = top.cells + 1 == width && counts_up(rest.iter().filter_map(|row| row.values.first()));
            (rest, usize::from(has_index))
        }
        _ => (rows, 0),
    }
}

fn counts_up<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().enumerate().all(|(index, &value)| value == index as f64)
}

/// Optris gives the size on the line above the matrix.
fn check_stated_size(line: &Line, width: usize, height: usize) -> Result<()> {
    match line.values[..] {
        [columns, rows] if line.is_numbers() && (columns, rows) != (width as f64, height as f64) => {
            Err(line.error(format!("gives the size as {columns}x{rows}, but the values make {width}x{height}")))
        }
        _ => Ok(()),
    }
}
