//! Training and evaluation on labelled welds: the tables that describe them, and the results.

mod authors;
mod evaluation;
mod labels;
mod plots;
mod report;
mod sections;
mod side_tables;
mod training;

pub use authors::{read_authors_features, read_authors_labels};
pub use evaluation::{Correlation, Evaluation, EvaluationOptions, HeldOutWeld, OperatingPoint, Swept, ThresholdStep};
pub use labels::{LabelledWeld, Labels, same_weld};
pub use sections::{Section, training_sections};
pub use side_tables::{read_folds, read_process};
pub use training::{targets, train};
