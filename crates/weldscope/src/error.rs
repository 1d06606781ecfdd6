/// Why work could not be done. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A recording could not be read.
    #[error(transparent)]
    Frames(#[from] weldscope_frames::Error),
    /// Detection could not run.
    #[error(transparent)]
    Detect(#[from] weldscope_detect::Error),
    /// A model could not be read, run or trained.
    #[error(transparent)]
    Classify(#[from] weldscope_classify::Error),
    /// One row of a table is wrong.
    #[error("row {row}: {cause}")]
    Row {
        /// Its line in the file, from 1.
        row: u64,
        /// What is wrong.
        cause: String,
    },
    /// One of several inputs is at fault.
    #[error("{0}: {1}")]
    In(String, Box<Error>),
    /// A whole table, or an option, is wrong.
    #[error("{0}")]
    Invalid(String),
}

/// The result of any work in this crate.
pub type Result<T> = std::result::Result<T, Error>;
