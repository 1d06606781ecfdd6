//! Tables as people save them: any of three separators, either decimal mark, any letter case, and a title on top.

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::error::{Error, Result};

/// How far down the header may be.
const HEADER_WITHIN: usize = 30;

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
    cells: StringRecord,
}

impl Row {
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::Row { row: self.line, cause: cause.into() }
    }

    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("")
    }

    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells.len() - self.cells.iter().rev().take_while(|cell| cell.is_empty()).count()
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.cells.iter().position(|cell| plain(cell) == name)
    }
}

pub(crate) struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Flexible records of text in memory cannot fail. The reader's own line count is off after CRLF and blank lines.
    let (mut line, mut counted_to) = (1, 0);
    let numbered = builder.from_reader(text.as_bytes()).into_records().flatten().map(move |cells| {
        let from = cells.position().map_or(counted_to, |position| position.byte() as usize);
        let start = from + text.as_bytes()[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += text.as_bytes()[counted_to..start].iter().filter(|&&byte| byte == b'\n').count() as u64;
        counted_to = start;
        Row { line, cells }
    });
    numbered.filter(|row| row.width() > 0)
}

impl Table {
    /// Reads a table whose header has the required columns, and gives their positions.
    pub fn parse<const N: usize>(bytes: &[u8], required: [&str; N]) -> Result<(Self, [usize; N])> {
        let text = String::from_utf8_lossy(bytes);
        let mut missing = required.to_vec();
        for separator in *b",;\t" {
            let mut rows = rows(&text, separator);
            for _ in 0..HEADER_WITHIN {
                let Some(header) = rows.next() else { break };
                let lacks: Vec<_> = required.into_iter().filter(|name| header.position(name).is_none()).collect();
                if lacks.is_empty() && header.width() > 1 {
                    let columns = required.map(|name| header.position(name).unwrap_or_default());
                    return Self { header, rows: rows.collect() }.checked().map(|table| (table, columns));
                }
                if !lacks.is_empty() && lacks.len() < missing.len() {
                    missing = lacks;
                }
            }
        }
        Err(Error::Invalid(match missing.len() {
            _ if bytes.is_empty() => "the file is empty".into(),
            lacking if lacking == N => {
                format!("it is not a CSV in UTF-8 with a header that names {}", required.join(", "))
            }
            _ => format!("its header lacks {}", missing.join(", ")),
        }))
    }

    fn checked(self) -> Result<Self> {
        let names: Vec<String> = self.header.cells.iter().map(plain).filter(|name| !name.is_empty()).collect();
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(self.header.error(format!("two columns are named {twice}")));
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
        self.header.position(name)
    }

    /// A reader for the numbers of some columns, which must agree on one decimal mark.
    pub fn numbers(&self, columns: impl IntoIterator<Item = usize>) -> Result<Numbers<'_>> {
        let columns: Vec<usize> = columns.into_iter().collect();
        let cells = || self.rows.iter().flat_map(|row| columns.iter().map(move |&column| (row, row.text(column))));
        let with = |mark: char| {
            cells().filter(move |(_, cell)| cell.contains(mark) && cell.starts_with(|c: char| !c.is_alphabetic()))
        };
        let may_be_thousands = |cell: &str| {
            cell.split_once(',')
                .is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
        };
        if let Some((row, cell)) = with(',').next()
            && (with('.').next().is_some() || with(',').all(|(_, cell)| may_be_thousands(cell)))
        {
            return Err(row.error(format!(
                "the comma in {cell:?} could mark decimals or thousands. Save the numbers with one decimal mark and no grouping"
            )));
        }
        Ok(Numbers(&self.header))
    }
}

pub(crate) struct Numbers<'a>(&'a Row);

impl Numbers<'_> {
    pub fn optional(&self, row: &Row, column: Option<usize>) -> Result<Option<f64>> {
        column.filter(|&column| !row.text(column).is_empty()).map(|column| self.get(row, column)).transpose()
    }

    pub fn get(&self, row: &Row, column: usize) -> Result<f64> {
        let (cell, name) = (row.text(column), self.0.text(column));
        let value = cell.parse().or_else(|_| cell.replacen(',', ".", 1).parse::<f64>());
        value.ok().filter(|value| value.abs() < 1e30).ok_or_else(|| match cell {
            "" => row.error(format!("{name} is empty")),
            _ => row.error(format!("{name} is {cell:?}, which is not a number")),
        })
    }

    pub fn not_negative(&self, row: &Row, column: usize) -> Result<f64> {
        let negative = |value| row.error(format!("{} is {value}, but cannot be negative", self.0.text(column)));
        self.get(row, column).and_then(|value| if value < 0.0 { Err(negative(value)) } else { Ok(value) })
    }
}
