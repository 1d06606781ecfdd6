use std::{fmt, io};

use crate::advice::{Advice, Wording};

/// Why work could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// One row of a table is wrong.
    #[error("row {row}: {cause}")]
    Row {
        /// Its line in the file, from 1.
        row: u64,
        /// What is wrong.
        cause: String,
    },
    /// The named file is at fault.
    #[error("{0}: {1}")]
    In(String, Box<Error>),
    /// Something is wrong that the user can put right.
    #[error("{cause} {}", advice.for_library())]
    Advised {
        /// What is wrong.
        cause: String,
        /// What to do.
        advice: Advice,
    },
    /// A whole table, or an option, is wrong.
    #[error("{0}")]
    Invalid(String),
}

/// The result of any work in this crate.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }

    /// Its message, with any advice in a front's own words.
    pub fn worded(&self, wording: Wording) -> String {
        match self {
            Self::In(name, cause) => format!("{name}: {}", cause.worded(wording)),
            Self::Advised { cause, advice } => format!("{cause} {}", wording(*advice)).trim_end().into(),
            other => other.to_string(),
        }
    }

    /// The error without the name of its file.
    pub fn cause(&self) -> &Self {
        match self {
            Self::In(_, cause) => cause,
            other => other,
        }
    }
}

/// Adds a file's name to whatever went wrong with it.
pub(crate) trait About<T> {
    fn about(self, name: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Error>> About<T> for std::result::Result<T, E> {
    fn about(self, name: impl fmt::Display) -> Result<T> {
        self.map_err(|error| Error::In(name.to_string(), Box::new(error.into())))
    }
}
