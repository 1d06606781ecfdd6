//! Welds and their windows, whether the model applies, and the verdict with its reasons.

mod analysis;
pub(crate) mod applicability;
mod borderline;
mod by_windows;
pub(crate) mod count;
mod course;
mod evidence;
mod fault;
mod judge;
mod monitor;
mod notice;
mod part;
mod reason;
mod summary;
pub(crate) mod taught;
mod weld;
mod window;
mod windowing;

pub use analysis::Analysis;
pub(crate) use by_windows::DARK_FRAMES;
pub(crate) use course::{Course, Span};
pub(crate) use evidence::SUSTAINED;
pub use fault::Fault;
#[cfg(feature = "train")]
pub(crate) use judge::find_defect;
pub use judge::{Judge, JudgeOptions, Rule};
pub use monitor::Monitor;
pub(crate) use monitor::Monitored;
pub use notice::{AlarmKind, Notice, Totals};
pub use part::PartResult;
pub use reason::{Reason, Reasons, WeldEnd};
pub use summary::{Explanation, Finding, ModelSummary, Note, Summary};
pub use taught::DrawnBand;
pub use weld::{Stretch, Verdict, WeldResult};
pub(crate) use window::WhyUnjudged;
pub use window::{Status, Window};
