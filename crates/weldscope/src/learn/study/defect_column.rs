//! A column of a defect's sizes, whose header may end in their unit: `Undercut (µm)`, `undercut / mm`, `undercut_mm`.

use unicode_normalization::UnicodeNormalization;

use crate::error::Result;
use crate::input::table::{Numbers, Row};

const MILLIMETRE: f64 = 1e6;

/// Each unit's spellings, and its length in nanometres. Those are whole numbers, so 400 µm is exactly what 0.4 mm is.
const LENGTHS: [(&[&str], f64); 7] = [
    (&["nm", "nanometre", "nanometer"], 1.0),
    (&["um", "\u{3bc}m", "\u{3bc}", "micron", "micrometre", "micrometer"], 1e3),
    (&["mil", "thou"], 25_400.0),
    (&["mm", "millimetre", "millimeter"], MILLIMETRE),
    (&["cm", "centimetre", "centimeter"], 1e7),
    (&["in", "inch", "inches", "\""], 25.4e6),
    (&["m", "metre", "meter"], 1e9),
];
/// These are also words or initials, and so are units only where nothing else could stand: `(in)`, but not `lead_in`.
const AMBIGUOUS: [&str; 3] = ["in", "m", "\""];
/// Units that are not converted.
const OTHER_UNITS: [&str; 14] =
    ["per", "yd", "px", "pixel", "percent", "pct", "ppm", "deg", "degree", "rad", "ft", "feet", "dm", "km"];
const SIGNS_OF_OTHER_UNITS: [char; 4] = ['%', '‰', '°', '^'];
const BETWEEN_WORDS: [char; 9] = [' ', '_', '-', ',', '/', '(', ')', '[', ']'];

/// With full-width brackets, the micro sign, raised digits and unbroken spaces in their usual forms.
fn normalised(header: &str) -> String {
    header.nfkc().collect()
}

fn is_one_of(word: &str, spellings: &[&str]) -> bool {
    let word = word.trim_end_matches('.').to_lowercase();
    spellings.iter().any(|&spelling| word == spelling || word.strip_suffix('s') == Some(spelling) && spelling.len() > 2)
}

fn nanometres(word: &str) -> Option<f64> {
    LENGTHS.iter().find(|(spellings, _)| is_one_of(word, spellings)).map(|&(_, length)| length)
}

/// A header's name and the length of its unit, if it ends in one.
fn split(header: &str) -> Option<(String, f64)> {
    let header = normalised(header);
    let header = header.trim_end_matches([')', ']', ' ']);
    let unit = header.rsplit(BETWEEN_WORDS).next()?;
    let before = header[..header.len() - unit.len()].trim_end_matches([' ', '_']);
    if unit == "M" || (is_one_of(unit, &AMBIGUOUS) && !before.ends_with(['(', '[', '/', ','])) {
        return None;
    }
    let before = [" in", "_in", "(in", "[in"].iter().find_map(|word| before.strip_suffix(word)).unwrap_or(before);
    let mut name = before.trim_end_matches([' ', '_', '-', ',', '/', '(', '[']).to_owned();
    // As in `Undercut (left, mm)`.
    for (open, close) in [('(', ')'), ('[', ']')] {
        if name.matches(open).count() > name.matches(close).count() {
            name.push(close);
        }
    }
    if name.is_empty() { None } else { Some((name, nanometres(unit)?)) }
}

/// The defect that a header or an option names.
pub(super) fn without_unit(header: &str) -> String {
    split(header).map_or(header.into(), |(name, _)| name)
}

/// Whether what is left of a header still speaks of a unit, as `Pores (%)`, `Area (mm2)` and `Depth (1/100 mm)` do.
fn has_other_unit(name: &str, had_length: bool) -> bool {
    let is_unit = |word: &str| {
        let letters = word.trim_matches(|character: char| character.is_ascii_digit() || character == '.');
        let is_length = nanometres(letters).is_some_and(|length| length != MILLIMETRE || letters != word);
        is_one_of(word, &OTHER_UNITS) || (is_length && !is_one_of(letters, &AMBIGUOUS))
    };
    if name.contains(SIGNS_OF_OTHER_UNITS) || name.split(BETWEEN_WORDS).skip(1).any(is_unit) {
        return true;
    }
    if !had_length {
        // Round brackets may say where on the seam, but square ones hold a unit.
        return name.ends_with(']');
    }
    let last_bracket = name.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    last_bracket.is_some_and(|(_, inside)| inside.chars().all(|sign| "0123456789.,/x×-e ".contains(sign)))
}

pub(super) struct DefectColumn {
    pub index: usize,
    pub name: String,
    unit_nanometres: f64,
}

impl DefectColumn {
    pub fn new(header: &Row, index: usize) -> Result<Self> {
        let text = header.text(index);
        let with_length = split(text);
        let had_length = with_length.is_some();
        let (name, unit_nanometres) = with_length.unwrap_or((text.into(), MILLIMETRE));
        if has_other_unit(&normalised(&name), had_length) {
            return Err(header.error(format!("the unit of {text:?} cannot be turned into mm. Give its sizes in mm")));
        }
        // Scripts know a column such as `porosity_mm` by that name.
        let name = if text.ends_with("_mm") { text.into() } else { name };
        Ok(Self { index, name, unit_nanometres })
    }

    pub fn size_mm(&self, numbers: &Numbers<'_>, row: &Row) -> Result<f64> {
        let size = numbers.not_negative(row, self.index)?;
        Ok(if self.unit_nanometres == MILLIMETRE { size } else { size * self.unit_nanometres / MILLIMETRE })
    }
}
