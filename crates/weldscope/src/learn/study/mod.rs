//! Training and evaluation on labelled welds: the folder that describes them, and the results.

mod authors;
mod data_folder;
mod defect_column;
mod evaluation;
mod held_out;
mod labels;
mod prepared;
mod side_tables;
mod training;
mod trial;
mod workbook;

pub use authors::{read_authors_features, read_authors_labels};
pub use evaluation::{Correlation, Evaluation, EvaluationOptions, OperatingPoint, Swept, ThresholdStep};
pub use held_out::HeldOutWeld;
pub use labels::{LabelledWeld, Labels};
pub use prepared::{HoldOut, Study, StudyOptions, Tolerance};
pub use training::Training;
