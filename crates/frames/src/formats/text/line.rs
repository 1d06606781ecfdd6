//! A text's lines, as numbers.

use crate::delimited::{self, Row, Separator};
use crate::{Error, Format, Result, Size};

/// Twice the largest frame, so that a header fits and a frame that is just too large is refused with its size.
const MAX_CELLS: u64 = 2 * Size::MAX_PIXELS;
/// A line takes about as much memory as this many cells, and counts as so many towards the limit.
const CELLS_A_LINE: u64 = 16;

/// A header may hold a line of one or two numbers, such as the size. More are pixels.
const MIN_ROW_CELLS: usize = 3;
/// In a matrix this wide, no header has half as many numbers as a row, so a line that does is a damaged row.
const WIDE_MATRIX: usize = 7;
/// Enough of a wrong cell to find it by.
const QUOTED_BYTES: usize = 30;

/// One line that is not blank.
pub(super) struct Line {
    pub number: u64,
    pub cells: usize,
    pub values: Vec<f64>,
    /// Its first cell that is no number.
    pub words: Option<String>,
    /// The number of the frame that it starts, as in `Frame 2`.
    pub frame: Option<f64>,
}

impl Line {
    fn parse(number: u64, cells: &[&[u8]], frame: Option<f64>) -> Self {
        let mut line = Self { number, cells: cells.len(), values: Vec::with_capacity(cells.len()), words: None, frame };
        for cell in cells {
            if let Some(value) = delimited::number(cell) {
                line.values.push(value);
            } else if line.words.is_none() {
                line.words = Some(String::from_utf8_lossy(&cell[..cell.len().min(QUOTED_BYTES)]).into_owned());
            }
        }
        line
    }

    pub fn is_numbers(&self) -> bool {
        self.words.is_none()
    }

    pub fn could_be_row_of(&self, width: usize) -> bool {
        let is_sound = self.is_numbers() && self.cells >= MIN_ROW_CELLS.min(width);
        let is_damaged = width >= WIDE_MATRIX && self.values.len() > width / 2;
        is_sound || is_damaged
    }

    /// The value of a header's line such as `ImageWidth=1024` or `Width:,1024`, under one of some keys in lower case.
    pub fn setting(&self, keys: &[&str]) -> Option<f64> {
        let words = self.words.as_deref()?;
        let (key, value) = words.split_once(['=', ':']).unwrap_or((words, ""));
        if !keys.contains(&key.replace([' ', '_'], "").to_lowercase().as_str()) {
            return None;
        }
        value.trim().parse().ok().or(self.values.first().copied())
    }

    pub fn error(&self, cause: String) -> Error {
        Format::Text.damaged(format!("line {} {cause}", self.number))
    }
}

pub(super) fn lines(text: &[u8]) -> Result<Vec<Line>> {
    let separator = Separator::of_matrix(text);
    let comma_for_both = separator == Separator::Comma && delimited::has_comma_for_both(text);
    let (mut lines, mut total_cells) = (Vec::new(), 0);
    for row in delimited::rows(text, separator) {
        let mut cells = cells_without_padding(&row, separator);
        // FLIR Tools puts "Frame 1" in front of a frame's first row, and an empty cell in front of the others.
        let frame = cells.first().and_then(|cell| frame_number(cell));
        if cells.len() > 1 && (frame.is_some() || cells[0].is_empty()) {
            cells.remove(0);
        }
        let joined: Vec<Vec<u8>>;
        // A line of two cells is the size, and no value.
        if comma_for_both && cells.len() > 2 {
            joined = cells.chunks(2).map(|pair| pair.join(&b'.')).collect();
            cells = joined.iter().map(Vec::as_slice).collect();
        }
        total_cells += cells.len() as u64 + CELLS_A_LINE;
        if total_cells > MAX_CELLS {
            return Err(Error::Unsupported(format!(
                "the text holds more than {} million values; export one frame a file",
                MAX_CELLS / 1_000_000
            )));
        }
        if !cells.is_empty() {
            lines.push(Line::parse(row.line, &cells, frame));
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
    cells
}

fn frame_number(cell: &[u8]) -> Option<f64> {
    let (word, number) = cell.split_at_checked("frame ".len())?;
    if word.eq_ignore_ascii_case(b"frame ") { delimited::number(number) } else { None }
}
