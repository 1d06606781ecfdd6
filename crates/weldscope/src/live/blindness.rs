use crate::verdict::{AlarmKind, WhyUnjudged};

/// Why a stream's welds are not being seen or judged.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Blindness {
    Stalled { seconds: f64 },
    Slow { arriving_fps: f64, fps: f64 },
    Frozen { frames: usize },
    Noisy,
    Unjudged { windows: usize, why: WhyUnjudged },
}

impl Blindness {
    pub fn kind(self) -> AlarmKind {
        match self {
            Self::Stalled { .. } => AlarmKind::Stalled,
            Self::Slow { .. } => AlarmKind::Slow,
            Self::Frozen { .. } => AlarmKind::Frozen,
            Self::Noisy => AlarmKind::Noisy,
            Self::Unjudged { .. } => AlarmKind::Unjudged,
        }
    }
}
