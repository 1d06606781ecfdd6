//! Welds and their windows, whether the model applies, and the verdict with its reasons.

mod analysis;
pub(crate) mod applicability;
mod borderline;
pub(crate) mod count;
mod course;
mod evidence;
mod judge;
mod monitor;
mod notice;
mod reason;
mod summary;
mod weld;
mod window;

pub use analysis::Analysis;
pub(crate) use course::{Course, Span};
pub(crate) use evidence::{GAPS_ALLOWED, SUSTAINED, SUSTAINED_IF_SURE};
#[cfg(feature = "train")]
pub(crate) use judge::find_defect;
pub use judge::{Judge, JudgeOptions, Rule};
pub use monitor::Monitor;
pub(crate) use monitor::Monitored;
pub use notice::{AlarmKind, Notice, Totals};
pub use reason::{Reason, Reasons, WeldEnd};
pub use summary::{Explanation, Finding, ModelSummary, Note, Summary};
pub use weld::{Stretch, Verdict, WeldResult};
pub(crate) use window::WhyUnjudged;
pub use window::{Status, Window};
