//! Finds drops of every size, and streaks, by their shape.
//!
//! A frame is blurred and halved in turn, which gives a pyramid of levels. On some level, any drop is a few cells
//! across. There its brightest cell is a *seed*, and the cells round it that reach half its height are a *patch*.
//! A patch that closes is a drop. One that runs on, or into anything brighter, is part of the pool, the plume, the seam
//! or another drop. So no radius has to hide those.
//!
//! A back end finds the patches, in whole numbers. [`select`] then keeps one for each drop.

mod search;
mod select;
mod surroundings;

pub(crate) use self::search::*;
pub(crate) use self::select::select;
