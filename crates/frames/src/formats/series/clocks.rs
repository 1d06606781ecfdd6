//! Joins the columns of names that make up one time, so that a new second or minute is no jump.

use super::names::Column;

const SECONDS_A_DAY: i128 = 86_400;
/// A Unix time in seconds has ten digits, and no counter gets so far.
const UNIX_TIMES_FROM: i128 = 1_000_000_000;
/// The digits of `HHMMSS`.
const TIME_DIGITS: u32 = 6;

/// Takes columns whose rows are in the frames' order.
pub(super) fn join(mut columns: Vec<Column>) -> Vec<Column> {
    // A date may have three such columns too, and comes first.
    let mut triples = columns.windows(3).enumerate().rev();
    if let Some((start, clock)) = triples.find_map(|(start, parts)| Some((start, of_three_columns(parts)?))) {
        columns.splice(start..start + 3, [clock]);
    }
    let mut joined: Vec<Column> = Vec::new();
    for column in columns {
        if let Some(seconds) = joined.last_mut()
            && let Some(with_fraction) = with_fraction(seconds, &column)
        {
            *seconds = with_fraction;
        } else {
            let is_clock = column.is_clock || column.values[0] >= UNIX_TIMES_FROM;
            joined.push(of_one_column(&column).unwrap_or(Column { is_clock, ..column }));
        }
    }
    joined
}

/// `10-15-30`.
fn of_three_columns(parts: &[Column]) -> Option<Column> {
    let [hours, minutes, seconds] = parts else { return None };
    if parts.iter().any(|part| part.width != Some(2)) {
        return None;
    }
    let rows = hours.values.iter().zip(&minutes.values).zip(&seconds.values);
    time_of_day(rows.map(|((hour, minute), second)| hour * 10_000 + minute * 100 + second), 1)
}

/// `101530`, perhaps with a date's digits before it and decimals after it.
fn of_one_column(column: &Column) -> Option<Column> {
    let width = column.width?;
    let date_digits: &[u32] = match width {
        // No clock gives tenths of a second, and a long counter could pass for them.
        7 => &[],
        12 | 15 => &[6, 0],
        14.. => &[8],
        _ => &[0],
    };
    date_digits.iter().find_map(|&date_digits| {
        let ticks_a_second = 10i128.pow(width.checked_sub(date_digits + TIME_DIGITS)?);
        let a_date = 10i128.pow(width - date_digits);
        // A counter that is padded with zeros would pass for the hour after midnight.
        let is_padded_counter = column.values[0] < 10i128.pow(width - 2);
        if is_padded_counter {
            return None;
        }
        time_of_day(column.values.iter().map(|value| value % a_date), ticks_a_second)
    })
}

/// Ticks since the first midnight, if each reading is `HHMMSS` and then its decimals.
fn time_of_day(readings: impl Iterator<Item = i128>, ticks_a_second: i128) -> Option<Column> {
    let (mut values, mut days, mut last_hour) = (Vec::new(), 0, 0);
    for reading in readings {
        let (whole, ticks) = (reading / ticks_a_second, reading % ticks_a_second);
        let (hour, minute, second) = (whole / 10_000, whole / 100 % 100, whole % 100);
        if reading < 0 || hour >= 24 || minute >= 60 || second >= 60 {
            return None;
        }
        days += i128::from(last_hour == 23 && hour == 0);
        last_hour = hour;
        values.push((days * SECONDS_A_DAY + hour * 3600 + minute * 60 + second) * ticks_a_second + ticks);
    }
    let clock = Column { values, is_clock: true, ..Column::default() };
    clock.never_falls().then_some(clock)
}

/// Both as one, if the second is decimals of the first, and not a counter.
fn with_fraction(seconds: &Column, next: &Column) -> Option<Column> {
    let width = next.width.filter(|&width| width <= 9)?;
    let ticks_a_second = 10i128.pow(width);
    let may_be_decimals = next.follows_point || width.is_multiple_of(3) || seconds.is_clock && width > 1;
    // A count within each second stops short of the largest value, unless it is as good as decimals.
    let reaches_the_top = next.values.contains(&(ticks_a_second - 1));
    let wraps_as_decimals = !next.never_falls() && (next.follows_point || seconds.is_clock && reaches_the_top);
    // Two numbers that both rise with each frame are a counter and a clock.
    let is_own_clock = !next.follows_point && seconds.always_rises();
    if !may_be_decimals || is_own_clock || !(wraps_as_decimals || next.usual_step() > 1.0) {
        return None;
    }
    let joined =
        |(whole, ticks): (&i128, &i128)| Some((whole - seconds.values[0]).checked_mul(ticks_a_second)? + ticks);
    let values: Vec<i128> = seconds.values.iter().zip(&next.values).map(joined).collect::<Option<_>>()?;
    // Keeps the differences of the values from overflowing.
    let fits = values.iter().all(|&value| i64::try_from(value).is_ok());
    fits.then(|| Column { values, is_clock: true, ..Column::default() })
}
