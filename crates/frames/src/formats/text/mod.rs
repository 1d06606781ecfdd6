//! Frames as matrices of numbers, as FLIR, Optris and InfraTec software exports them.

mod line;
mod matrix;

use self::line::Line;
use self::matrix::{Block, Matrix};
use super::CTRL_Z;
use crate::layout::Layout;
use crate::{Error, Format, Info, Result, Sample, Size, Source, Timeline};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A table of features has all of these in its header, spread over at least as many columns.
const FEATURE_WORDS: [&str; 3] = ["spatter", "zone", "level"];
/// Where they are looked for: far more than a title and a header take.
const HEAD_BYTES: u64 = 64 << 10;
/// After so many frames of one size, a last one that falls short was cut off. After one, a blank line may have split it.
const FRAMES_BEFORE_A_CUT: usize = 2;

pub(super) fn open(source: &Source) -> Result<Layout> {
    let head = String::from_utf8_lossy(&source.bytes(0, HEAD_BYTES)?).to_lowercase();
    if head.split(['\r', '\n']).any(names_features) {
        return Err(Error::NotAMatrix);
    }
    let bytes = source.whole()?;
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
    let end = text.iter().rposition(|&byte| byte != CTRL_Z && !byte.is_ascii_whitespace()).map_or(0, |last| last + 1);
    let lines = line::lines(&text[..end])?;
    // The matrix is as wide as the widest line of numbers.
    let cells = lines.iter().filter(|line| line.is_numbers()).map(|line| line.cells).max().unwrap_or(0);
    if cells < 2 {
        return Err(Error::NotAMatrix);
    }
    frames(&blocks(&lines, cells)?, cells)
}

fn names_features(line: &str) -> bool {
    let columns = line.split([',', ';', '\t']).filter(|cell| FEATURE_WORDS.iter().any(|word| cell.contains(word)));
    FEATURE_WORDS.iter().all(|word| line.contains(word)) && columns.count() >= FEATURE_WORDS.len()
}

/// At least one. A frame ends at a blank line, or where the next one's header or label is.
fn blocks(lines: &[Line], cells: usize) -> Result<Vec<Block<'_>>> {
    let mut first_row = lines.iter().position(|line| line.could_be_row_of(cells)).ok_or(Error::NotAMatrix)?;
    // A line above that is just as wide names a table's columns, or else is a row with a fault in it.
    if let Some(above) = lines[..first_row].last()
        && above.cells == cells
    {
        if above.values.is_empty() {
            return Err(Error::NotAMatrix);
        }
        first_row -= 1;
    }
    let is_row = |line: &Line| line.could_be_row_of(cells) || line.cells == cells;
    // Python's csv module, on Windows, can leave a blank line after every row.
    let distances = lines[first_row..].windows(2).map(|pair| pair[1].number - pair[0].number);
    let spacing = distances.min().unwrap_or(1);
    let goes_on =
        |pair: &[Line]| is_row(&pair[1]) && pair[1].frame.is_none() && pair[1].number - pair[0].number == spacing;

    let (mut blocks, mut rest) = (Vec::new(), lines);
    loop {
        let (header, from_rows) = rest.split_at(first_row);
        let height = 1 + from_rows.windows(2).take_while(|pair| goes_on(pair)).count();
        rest = &from_rows[height..];
        let Some(next_row) = rest.iter().position(is_row) else {
            // What follows the last frame counts among its rows, so that a row that was cut short is named.
            blocks.push(Block { header, rows: from_rows });
            return Ok(blocks);
        };
        blocks.push(Block { header, rows: &from_rows[..height] });
        first_row = next_row;
    }
}

fn frames(blocks: &[Block<'_>], cells: usize) -> Result<Layout> {
    let Matrix { width, height, .. } = blocks[0].matrix(cells)?;
    if let Some(second) = blocks.get(1)
        && height == 1
    {
        return Err(second.header.first().unwrap_or(&second.rows[0]).error("interrupts the rows of values".into()));
    }
    let mut info = Info::new(Format::Text, Size::new(width as u64, height as u64)?, Sample::F64);
    let mut bytes = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let may_be_cut_off = index >= FRAMES_BEFORE_A_CUT && index == blocks.len() - 1;
        match block.matrix(cells) {
            Ok(frame) if (frame.width, frame.height) == (width, height) => {
                bytes.extend(frame.values.into_iter().flat_map(f64::to_le_bytes));
            }
            _ if may_be_cut_off && block.rows.len() <= blocks[0].rows.len() => info.missing_frames = 1,
            Ok(frame) => {
                return Err(block.rows[0].error(format!(
                    "starts a frame of {}x{} values, but the first has {}",
                    frame.width, frame.height, info.size
                )));
            }
            Err(error) => return Err(error),
        }
    }
    let frames = bytes.len() / info.frame_bytes();
    let numbers: Option<Vec<f64>> = blocks[..frames].iter().map(|block| block.frame()).collect();
    info.set_holes(numbers.and_then(|numbers| Timeline::of_counter(&numbers)));
    Layout::even(info, &bytes.into(), 0, 0, frames as u64)
}
