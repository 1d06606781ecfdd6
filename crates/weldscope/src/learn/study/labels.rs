//! The labels: one row a cut, with each defect's size.

use weldscope_classify::Card;
use weldscope_classify::train::{Cut, Target, Weld};
use weldscope_detect::Features;

use super::defect_column::{DefectColumn, without_unit};
use super::workbook::read_table;
use crate::error::{Error, Result};
use crate::input::table::{Row, plain};

const CUT_COLUMNS: [&str; 2] = ["section", "cut"];
const PLACE_COLUMNS: [&str; 2] = ["frame", "position"];
const REMARK_COLUMNS: [&str; 7] = ["", "remark", "remarks", "note", "notes", "comment", "comments"];
/// The outputs have columns of these names beside the defects'.
const RESERVED: [&str; 2] = ["start_frame", "status"];

/// Whether two spellings name one weld.
pub(super) fn same_weld(a: &str, b: &str) -> bool {
    a == b || plain(a) == plain(b)
}

/// Where along its weld a cut was made.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Place {
    Frame(f64),
    /// From 0 at the weld's start to 1 at its end.
    Share(f64),
}

#[derive(Clone, Debug)]
pub(super) struct LabelledCut {
    pub row: u64,
    pub name: String,
    pub place: Option<Place>,
    pub sizes: Vec<f64>,
}

/// One weld's rows.
#[derive(Clone, Debug)]
pub struct LabelledWeld {
    /// Its name.
    pub name: String,
    pub(super) cuts: Vec<LabelledCut>,
}

/// A labels table.
#[derive(Clone, Debug)]
pub struct Labels {
    /// The defects' names.
    pub defects: Vec<String>,
    pub(super) header_row: u64,
    /// The welds, by name.
    pub welds: Vec<LabelledWeld>,
}

impl Labels {
    /// Reads and checks a CSV or an Excel workbook.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (table, [weld_column]) = read_table(bytes, "labels", ["weld"])?;
        let cut_column = CUT_COLUMNS.into_iter().find_map(|name| table.column(name));
        let [frame, position] = PLACE_COLUMNS.map(|name| table.column(name));
        let is_defect = |&column: &usize| {
            let name = plain(table.header.text(column));
            ![&["weld"][..], &CUT_COLUMNS, &PLACE_COLUMNS, &REMARK_COLUMNS].concat().contains(&name.as_str())
        };
        let columns = (0..table.header.width()).filter(is_defect).map(|index| DefectColumn::new(&table.header, index));
        let columns: Vec<DefectColumn> = columns.collect::<Result<_>>()?;
        let defects: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        if !(1..=Card::MAX_DEFECTS).contains(&defects.len()) {
            return Err(table
                .header
                .error(format!("there must be 1 to {} columns of defect sizes", Card::MAX_DEFECTS)));
        }
        check_names(&defects).map_err(|cause| table.header.error(cause))?;

        let numbers = table.numbers(columns.iter().map(|column| column.index).chain(frame).chain(position))?;
        let cut = |row: &Row| {
            let share = numbers.optional(row, position)?;
            if let Some(share) = share.filter(|share| !(0.0..=1.0).contains(share)) {
                return Err(
                    row.error(format!("position is {share}, but goes from 0 at the weld's start to 1 at its end"))
                );
            }
            Ok(LabelledCut {
                row: row.line,
                name: cut_column.map_or("", |column| row.text(column)).to_uppercase(),
                place: numbers.optional(row, frame)?.map(Place::Frame).or(share.map(Place::Share)),
                sizes: columns.iter().map(|column| column.size_mm(&numbers, row)).collect::<Result<_>>()?,
            })
        };
        let mut welds = std::collections::BTreeMap::new();
        for row in &table.rows {
            let name = row.text(weld_column);
            if name.is_empty() {
                return Err(row.error("weld is empty"));
            }
            let weld = welds.entry(plain(name)).or_insert_with(|| LabelledWeld { name: name.into(), cuts: Vec::new() });
            weld.cuts.push(cut(row)?);
        }
        let welds = welds.into_values().map(LabelledWeld::in_welding_order).collect::<Result<_>>()?;
        Ok(Self { defects, header_row: table.header.line, welds })
    }

    /// Checks that some cuts have a defect and some do not.
    pub fn check_both_classes(&self, defect: usize, target: &Target) -> Result<()> {
        let present = || self.welds.iter().flat_map(|weld| &weld.cuts).map(|cut| target.is_present(cut.sizes[defect]));
        let which = match (present().any(|present| present), present().any(|present| !present)) {
            (true, true) => return Ok(()),
            (true, false) => "every",
            (false, _) => "no",
        };
        let (name, mm) = (&self.defects[defect], target.tolerance_mm);
        let cause =
            format!("{name} has one class only: it is over {mm} mm in {which} row below, so it cannot be learnt");
        Err(Error::Row { row: self.header_row, cause })
    }
}

fn check_names(defects: &[String]) -> std::result::Result<(), String> {
    let names = Vec::from_iter(defects.iter().map(|name| plain(&without_unit(name))));
    for (index, (name, defect)) in names.iter().zip(defects).enumerate() {
        if RESERVED.contains(&name.as_str()) {
            return Err(format!("a defect cannot be named {defect}"));
        }
        if PLACE_COLUMNS.contains(&name.as_str()) {
            return Err(format!(
                "{name} takes no unit. Give a position from 0 at the weld's start to 1 at its end, or a frame"
            ));
        }
        if names[..index].contains(name) {
            return Err(format!("two columns are named {name}"));
        }
    }
    Ok(())
}

/// The place of a cut's name in A, B, C or 1, 2, 3.
fn ordinal(name: &str) -> Option<u32> {
    match name.as_bytes() {
        &[letter @ b'A'..=b'Z'] => Some(u32::from(letter - b'A') + 1),
        _ => name.parse::<u16>().ok().map(u32::from),
    }
}

impl LabelledWeld {
    /// An error about this weld's first row.
    pub fn error(&self, cause: String) -> Error {
        Error::Row { row: self.cuts.iter().map(|cut| cut.row).min().unwrap_or_default(), cause }
    }

    /// Cuts without a place share the weld equally, so a missing one would shift every label after it.
    fn in_welding_order(mut self) -> Result<Self> {
        let wrong = |cut: &LabelledCut, cause: String| Err(Error::Row { row: cut.row, cause });
        let (weld, cuts) = (&self.name, &mut self.cuts);
        for (index, cut) in cuts.iter().enumerate() {
            if !cut.name.is_empty() && cuts[..index].iter().any(|earlier| earlier.name == cut.name) {
                return wrong(cut, format!("{weld} has cut {} twice", cut.name));
            }
            if cut.place.is_some() != cuts[0].place.is_some() {
                return wrong(cut, format!("some cuts of {weld} have a place and some have none"));
            }
            if cut.name.is_empty() != cuts[0].name.is_empty() {
                return wrong(cut, format!("some cuts of {weld} have a name and some have none"));
            }
        }
        if cuts[0].place.is_none() && cuts.iter().all(|cut| ordinal(&cut.name).is_some()) {
            cuts.sort_by_key(|cut| ordinal(&cut.name));
            let first = u32::from(cuts[0].name != "0");
            if let Some((_, cut)) = (first..).zip(&*cuts).find(|(expected, cut)| ordinal(&cut.name) != Some(*expected))
            {
                let advice = "Add it, or give each cut's position";
                return wrong(cut, format!("the cut before {} of {weld} is missing. {advice}", cut.name));
            }
        }
        Ok(self)
    }

    /// Joins the labels to the weld's features.
    pub fn with_frames(&self, frames: Vec<Features>) -> Result<Weld> {
        let extent = Weld::extent(&frames);
        if extent.is_empty() {
            return Err(self.error(format!("{} has no frame with a welding zone", self.name)));
        }
        let placed = |cut: &LabelledCut| {
            let frame = cut.place.map(|place| match place {
                Place::Frame(frame) => frame,
                Place::Share(share) => extent.start as f64 + share * (extent.len() - 1) as f64,
            });
            if let Some(frame) = frame.filter(|frame| !(0.0..frames.len() as f64).contains(frame)) {
                let cause = format!("frame {frame} is not among the {} of {}", frames.len(), self.name);
                return Err(Error::Row { row: cut.row, cause });
            }
            Ok(Cut { frame: frame.map(|frame| frame as usize), sizes: cut.sizes.clone() })
        };
        let mut cuts: Vec<Cut> = self.cuts.iter().map(placed).collect::<Result<_>>()?;
        cuts.sort_by_key(|cut| cut.frame);
        Ok(Weld { name: self.name.clone(), frames, cuts, process: None })
    }
}
