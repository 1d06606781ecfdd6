//! The results of training and evaluation, as tables, plots and a report.

mod plots;
mod report;
mod sections;

pub use sections::Section;
