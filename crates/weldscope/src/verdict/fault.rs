use weldscope_classify::Departure;

/// How a weld or a part differs from the taught ones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// A measure lies outside its limits.
    Outside(Departure),
    /// The laser is off in the middle of the weld, or so weak that it seems to be.
    Dropout,
    /// The weld is too short or too long.
    Duration {
        /// Its frames.
        frames: usize,
        /// The usual ones.
        usual: usize,
    },
    /// A weld of the part is missing.
    Missing {
        /// Whether all that is known is that the first or the last is: they look alike, and the part's start is not known.
        may_be_first: bool,
    },
    /// A weld of the part starts too late, or too early.
    Timing {
        /// The frames by which it is late.
        late: isize,
    },
    /// The part has a weld too many.
    Extra,
}

impl Fault {
    /// The `defect` of a stretch or an alarm, such as `zone_level_high` or `weld_missing`.
    pub fn name(&self) -> String {
        match self {
            Self::Outside(departure) => departure.name(),
            Self::Dropout => "dropout".into(),
            Self::Duration { frames, usual } if frames < usual => "duration_low".into(),
            Self::Duration { .. } => "duration_high".into(),
            Self::Missing { .. } => "weld_missing".into(),
            Self::Timing { late: 0.. } => "weld_late".into(),
            Self::Timing { .. } => "weld_early".into(),
            Self::Extra => "weld_extra".into(),
        }
    }
}
