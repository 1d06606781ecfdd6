//! One frame as a matrix of numbers, as FLIR, Optris and InfraTec software exports it.

use csv::{ByteRecord, ReaderBuilder};

use crate::layout::{Decoded, Layout};
use crate::{Error, Format, Info, Result, Sample, Size, Source};

/// One line that is not blank.
struct Line {
    number: usize,
    values: Vec<f64>,
    /// Its first cell that is no number.
    words: Option<String>,
    cells: usize,
}

pub(super) fn open(source: &Source) -> Result<Layout> {
    let head = String::from_utf8_lossy(&source.bytes(0, 1 << 16)?).to_lowercase();
    if head.contains("spatter") && head.contains("zone") && head.contains("level") {
        return Err(Error::NotAMatrix);
    }
    let bytes = source.whole()?;
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii_end();
    let last_line = text.rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let is_spaced = last_line.trim_ascii().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b' ')
        && !last_line.windows(2).any(|pair| pair == b" ,");
    let separator =
        b";\t".iter().copied().find(|mark| last_line.contains(mark)).unwrap_or(if is_spaced { b' ' } else { b',' });
    let (width, values) = matrix(lines(text, separator, separator == b',' && has_comma_for_both(text))?)?;
    let info = Info::new(Format::Text, Size::new(width as u64, (values.len() / width) as u64)?, Sample::F64);
    Layout::single(info, Decoded::plain(values.into_iter().flat_map(f64::to_le_bytes).collect()))
}

fn number(cell: &[u8]) -> Option<f64> {
    let with_comma =
        || fast_float2::parse(cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect::<Vec<_>>());
    fast_float2::parse(cell).or_else(|_| with_comma()).ok()
}

/// Some Optris exports use the comma as separator and decimal mark, so `23,4,23,5` is two values. Every second cell
/// is then a fraction: all of one length, and either shorter than every whole part or with a leading zero somewhere.
fn has_comma_for_both(text: &[u8]) -> bool {
    let rows = text.rsplit(|byte| b"\r\n".contains(byte)).map(|row| row.strip_suffix(b",").unwrap_or(row));
    let rows = rows.filter(|row| !row.is_empty() && row.iter().all(|byte| b"0123456789,-".contains(byte)));
    let rows: Vec<Vec<&[u8]>> = rows.take(8).map(|row| row.split(|&byte| byte == b',').collect()).collect();
    let Some(digits) = rows.first().and_then(|row| row.get(1)).map(|cell| cell.len()) else { return false };
    let width = rows[0].len();
    let pairs = || rows.iter().filter(|row| row.len() == width).flat_map(|row| row.chunks_exact(2));
    (1..=3).contains(&digits)
        && width >= 4
        && width.is_multiple_of(2)
        && pairs().all(|pair| pair[1].len() == digits && pair[1][0] != b'-')
        && (pairs().all(|pair| pair[0].len() > digits) || digits > 1 && pairs().any(|pair| pair[1][0] == b'0'))
}

fn lines(text: &[u8], separator: u8, comma_for_both: bool) -> Result<Vec<Line>> {
    let mut reader = ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text);
    let (mut record, mut lines, mut total) = (ByteRecord::new(), Vec::new(), 0);
    while reader.read_byte_record(&mut record).map_err(|error| Format::Text.damaged(error))? {
        let mut cells: Vec<&[u8]> =
            record.iter().map(<[u8]>::trim_ascii).filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // FLIR Tools puts "Frame 1" in front of the first row, and nothing in front of the others.
        if cells.first().is_some_and(|cell| cell.is_empty() || cell.eq_ignore_ascii_case(b"frame 1")) {
            cells.remove(0);
        }
        let joined: Vec<Vec<u8>>;
        if comma_for_both && cells.len() > 2 {
            joined = cells.chunks(2).map(|pair| pair.join(&b'.')).collect();
            cells = joined.iter().map(Vec::as_slice).collect();
        }
        total += cells.len() as u64 + 8;
        if total > 2 * Size::MAX_PIXELS || lines.len() as u64 > 2 * Size::MAX_SIDE {
            return Err(Error::Unsupported("the text holds more than the largest frame".into()));
        }
        let values: Vec<f64> = cells.iter().filter_map(|cell| number(cell)).collect();
        let words = (values.len() < cells.len()).then(|| cells.iter().find(|cell| number(cell).is_none())).flatten();
        let words = words.map(|cell| String::from_utf8_lossy(&cell[..cell.len().min(30)]).into_owned());
        // After CRLF, the reader has not yet counted the line that a record starts on.
        let start = record.position().map_or((0, 0), |position| (position.line() as usize, position.byte() as usize));
        let skipped =
            text[start.1..].iter().take_while(|byte| b"\r\n".contains(byte)).filter(|&&byte| byte == b'\n').count();
        lines.extend((!cells.is_empty()).then_some(Line {
            number: start.0 + skipped,
            values,
            words,
            cells: cells.len(),
        }));
    }
    Ok(lines)
}

/// The matrix is as wide as the widest line of numbers, and runs from the first such line to the end.
fn matrix(lines: Vec<Line>) -> Result<(usize, Vec<f64>)> {
    let width =
        lines.iter().filter(|line| line.words.is_none()).map(|line| line.cells).max().ok_or(Error::NotAMatrix)?;
    let is_row = |line: &Line| {
        line.words.is_none() && line.cells > 2.min(width - 1) || width > 6 && line.values.len() > width / 2
    };
    let (above, rows) = lines.split_at(lines.iter().position(is_row).ok_or(Error::NotAMatrix)?);
    if width < 2 || above.last().is_some_and(|header| header.values.is_empty() && header.cells == width) {
        return Err(Error::NotAMatrix);
    }
    let rows = if above.last().is_some_and(|line| line.cells == width) { &lines[above.len() - 1..] } else { rows };
    let wrong = |line: &Line, cause: String| Err(Format::Text.damaged(format!("line {} {cause}", line.number)));
    // pandas numbers the columns, and by default the rows too.
    let counts_up =
        |values: &mut dyn Iterator<Item = f64>| values.zip(0u32..).all(|(value, index)| value == f64::from(index));
    let is_numbered = rows.len() > 1 && rows[0].values.len() > 2 && counts_up(&mut rows[0].values.iter().copied());
    let has_index = is_numbered
        && rows[0].cells + 1 == width
        && counts_up(&mut rows[1..].iter().flat_map(|row| row.values.first().copied()));
    let rows = &rows[usize::from(is_numbered)..];
    for row in rows {
        if let Some(words) = &row.words {
            return wrong(row, format!("has {words:?} where a number should be. A file holds one frame"));
        }
        if row.cells != width {
            return wrong(row, format!("has {} values, but others have {width}", row.cells));
        }
    }
    // Optris gives the size on the line above.
    if let Some(header @ Line { values, words: None, .. }) = above.last()
        && let &[columns, lines] = &values[..]
        && [columns, lines] != [width as f64, rows.len() as f64]
    {
        return wrong(
            header,
            format!("gives the size as {columns}x{lines}, but the values make {width}x{}", rows.len()),
        );
    }
    let skipped = usize::from(has_index);
    Ok((width - skipped, rows.iter().flat_map(|row| &row.values[skipped..]).copied().collect()))
}
