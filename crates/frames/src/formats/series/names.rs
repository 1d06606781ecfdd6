//! The numbers in the names of a folder's files, as columns with a row for each file.

use crate::timeline::{median, steps};

/// More digits than this are no counter or clock, and would not fit.
const MAX_DIGITS: usize = 24;
/// Nanoseconds. Further digits are those of a float that was printed in full.
const MAX_FRACTION_DIGITS: usize = 9;
/// Sorts a name that lacks the last number before those that have it.
const ABSENT: i128 = -1;

/// A name without its extension, split into words and numbers.
pub(super) struct Name<'a> {
    /// The name in lower case, with a `/` for each number. No file's name holds one.
    pub pattern: String,
    numbers: Vec<Number<'a>>,
}

struct Number<'a> {
    /// Those in front of it. One may be a minus.
    dashes: usize,
    whole: &'a str,
    /// The digits after a point, if any.
    fraction: &'a str,
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

impl<'a> Name<'a> {
    pub fn parse(mut rest: &'a str) -> Self {
        let (mut pattern, mut numbers) = (String::new(), Vec::new());
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let words = rest[..start].trim_end_matches('-');
            let (whole, after) = split_digits(&rest[start..]);
            let (fraction, after) = match after.strip_prefix('.').map(split_digits) {
                Some((fraction, after_fraction)) if !fraction.is_empty() => (fraction, after_fraction),
                _ => ("", after),
            };
            pattern.extend([words, "/"]);
            numbers.push(Number { dashes: start - words.len(), whole, fraction });
            rest = after;
        }
        Self { pattern: (pattern + rest).to_lowercase(), numbers }
    }

    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Optris numbers only the further frames of each second: `10-15-30`, `10-15-30_0`, `10-15-30_1`.
    pub fn is_like(&self, usual: &Self) -> bool {
        let extends = |longer: &Self, shorter: &Self| {
            shorter.has_numbers() && matches!(longer.pattern.strip_prefix(&shorter.pattern), Some("_/" | "/" | " (/)"))
        };
        self.pattern == usual.pattern || extends(self, usual) || extends(usual, self)
    }
}

/// One number of each name.
#[derive(Clone, Default)]
pub(super) struct Column {
    pub values: Vec<i128>,
    /// The number of digits, if all have as many.
    pub width: Option<u32>,
    pub follows_point: bool,
    /// Whether some names end before it.
    pub is_optional: bool,
    pub is_clock: bool,
}

impl Column {
    fn parse(cells: &[&str], signs: &[i128]) -> Self {
        let value = |(digits, sign): (&&str, &i128)| {
            digits[digits.len().saturating_sub(MAX_DIGITS)..].parse().map_or(ABSENT, |value: i128| sign * value)
        };
        let width = cells.first().map_or(0, |first| first.len());
        let is_padded = width <= MAX_DIGITS && cells.iter().all(|cell| cell.len() == width);
        Self {
            values: cells.iter().zip(signs).map(value).collect(),
            width: is_padded.then_some(width as u32),
            is_optional: cells.iter().any(|cell| cell.is_empty()),
            ..Self::default()
        }
    }

    /// Counted from the first, since a float cannot hold a Unix time in nanoseconds.
    pub fn since_first(&self) -> Vec<f64> {
        self.values.iter().map(|value| (value - self.values[0]) as f64).collect()
    }

    pub fn usual_step(&self) -> f64 {
        median(steps(&self.since_first())).unwrap_or(0.0)
    }

    pub fn varies(&self) -> bool {
        self.values.iter().any(|&value| value != self.values[0])
    }

    pub fn never_falls(&self) -> bool {
        self.values.is_sorted()
    }

    pub fn always_rises(&self) -> bool {
        self.values.is_sorted_by(|a, b| a < b)
    }
}

/// From left to right. Digits after a point are a column of their own.
pub(super) fn columns(names: &[Name<'_>]) -> Vec<Column> {
    let mut columns = Vec::new();
    for place in 0..names.iter().map(|name| name.numbers.len()).max().unwrap_or(0) {
        let numbers: Vec<Option<&Number<'_>>> = names.iter().map(|name| name.numbers.get(place)).collect();
        // A dash that all have is no minus.
        let usual_dashes = numbers.iter().flatten().map(|number| number.dashes).min().unwrap_or(0);
        let is_negative = |number: &Option<&Number<'_>>| number.is_some_and(|number| number.dashes > usual_dashes);
        let signs: Vec<i128> = numbers.iter().map(|number| if is_negative(number) { -1 } else { 1 }).collect();
        let wholes: Vec<&str> = numbers.iter().map(|number| number.map_or("", |number| number.whole)).collect();
        let fractions: Vec<&str> = numbers.iter().map(|number| number.map_or("", |number| number.fraction)).collect();
        let whole = Column::parse(&wholes, &signs);
        let has_point = fractions.iter().any(|digits| !digits.is_empty());
        let fraction = has_point.then(|| after_point(&fractions, &signs, whole.varies()));
        columns.push(whole);
        columns.extend(fraction);
    }
    columns
}

/// In `weld1.9` and `weld1.10` a counter follows the point. In `1.9` and `1.95` decimals do, which have lost their zeros.
fn after_point(cells: &[&str], signs: &[i128], whole_varies: bool) -> Column {
    let mut as_counter = Column::parse(cells, signs);
    let long_cells = || cells.iter().filter(|cell| cell.len() > 1);
    let counts_up = || {
        let mut sorted = as_counter.clone();
        sorted.values.sort_unstable();
        sorted.usual_step() == 1.0
    };
    let are_decimals = !long_cells().any(|cell| cell.ends_with('0'))
        && (whole_varies || long_cells().any(|cell| cell.starts_with('0')) || !counts_up());
    if !are_decimals {
        as_counter.follows_point = true;
        return as_counter;
    }
    let width = cells.iter().map(|cell| cell.len()).max().unwrap_or(0).min(MAX_FRACTION_DIGITS);
    let padded: Vec<String> = cells.iter().map(|cell| format!("{cell:0<width$.width$}")).collect();
    Column { follows_point: true, ..Column::parse(&padded.iter().map(String::as_str).collect::<Vec<_>>(), signs) }
}
