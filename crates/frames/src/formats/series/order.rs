//! The order of a folder's frames, and the holes between them, from their names alone.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{self, Column, Name};
use super::{Member, clocks};
use crate::{Error, Result, Timeline};

/// A number with no more values than this, which keeps changing, names a camera or a channel.
const MOST_CHANNELS: usize = 4;

pub(super) struct Ordered {
    pub members: Vec<Member>,
    pub timeline: Option<Timeline>,
}

/// Takes at least one file, in alphabetical order. Names that leave the order in doubt are refused.
pub(super) fn by_name(members: Vec<Member>) -> Result<Ordered> {
    let members = without_notes(members)?;
    let names: Vec<Name<'_>> = members.iter().map(|member| Name::parse(member.stem())).collect();
    let mut columns = names::columns(&names);
    if members.len() == 1 || columns.is_empty() {
        return Ok(Ordered { members, timeline: None });
    }

    let mut rows: Vec<(usize, Member)> = members.into_iter().enumerate().collect();
    rows.sort_by_cached_key(|&(row, _)| columns.iter().map(|column| column.values[row]).collect::<Vec<_>>());
    for column in &mut columns {
        column.values = rows.iter().map(|&(row, _)| column.values[row]).collect();
    }
    let members: Vec<Member> = rows.into_iter().map(|(_, member)| member).collect();
    let mut columns = clocks::join(columns);
    columns.retain(Column::varies);

    if !are_one_series(&columns) {
        return Err(Error::Unsupported(format!(
            "the names from {} to {} do not count up as one series, so the folder seems to hold several cameras, \
             channels or recordings. Give each a folder of its own",
            members[0].name,
            members[members.len() - 1].name
        )));
    }
    Ok(Ordered { members, timeline: Timeline::least_whole(columns.iter().filter_map(timeline)) })
}

/// Leaves out the files that are named otherwise and hold no frame. One that holds a frame has no place in the order.
fn without_notes(members: Vec<Member>) -> Result<Vec<Member>> {
    let names: Vec<Name<'_>> = members.iter().map(|member| Name::parse(member.stem())).collect();
    let count_in_letters = members.iter().all(|member| member.name.len() == members[0].name.len());
    if count_in_letters && !names.iter().any(Name::has_numbers) {
        return Ok(members);
    }
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for name in &names {
        *counts.entry(&name.pattern).or_default() += 1;
    }
    let usual = (0..names.len()).rev().max_by_key(|&index| counts[names[index].pattern.as_str()]).unwrap_or(0);
    let are_alike: Vec<bool> = names.iter().map(|name| name.is_like(&names[usual])).collect();
    if let Some((stray, _)) =
        members.iter().zip(&are_alike).find(|&(file, is_alike)| !is_alike && !file.is_no_recording())
    {
        return Err(Error::Unsupported(format!(
            "{} is not named like the other frames, such as {}, so its place among them is unknown. Keep only one \
             recording's frames in the folder",
            stray.name, members[usual].name
        )));
    }
    Ok(members.into_iter().zip(are_alike).filter_map(|(member, is_alike)| is_alike.then_some(member)).collect())
}

fn are_one_series(columns: &[Column]) -> bool {
    if columns.iter().any(Column::always_rises) {
        return !columns.iter().any(names_a_channel);
    }
    match columns {
        // Frames that share a time are counted after it.
        [clock, count] => {
            let mut neighbours = clock.values.windows(2).zip(count.values.windows(2));
            let are_distinct = neighbours.all(|(times, counts)| times[0] < times[1] || counts[0] < counts[1]);
            clock.is_clock && are_distinct && (count.is_optional || !names_a_channel(count))
        }
        _ => false,
    }
}

fn names_a_channel(column: &Column) -> bool {
    let changes = column.values.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let values: BTreeSet<&i128> = column.values.iter().collect();
    !column.never_falls() && values.len() <= MOST_CHANNELS && changes > column.values.len() / 2
}

/// There is none for a number that tells nothing of time, such as a temperature.
fn timeline(column: &Column) -> Option<Timeline> {
    let values = column.since_first();
    if column.is_clock && column.never_falls() {
        Timeline::of_clock(&values, 1.0)
    } else if column.always_rises() {
        Timeline::of_counter(&values).or_else(|| Timeline::of_clock(&values, 1.0))
    } else {
        Timeline::of_counter(&values)
    }
}
