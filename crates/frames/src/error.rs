use crate::{Format, Size};

/// Why a recording could not be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// No reader knows the file's first bytes.
    #[error(
        "this is not a recording that weldscope knows. It reads NumPy, PTW, FLIR SEQ, CSQ, FFF and JPEG, TIFF, PNG, \
         BMP, text exports and video, and raw 16-bit frames if their size is given"
    )]
    UnknownFormat,
    /// The file is text, but no picture. It may be a table of features.
    #[error("this is text, but not a matrix of pixel values")]
    NotAMatrix,
    /// The file is a video, which the caller must decode.
    #[error("this is a video, which is read only from a path, through ffmpeg, as the command line does")]
    Video,
    /// The format is known, but the file contradicts it.
    #[error("the {} file is damaged: {cause}", format.name())]
    Damaged {
        /// The format.
        format: Format,
        /// What is wrong.
        cause: String,
    },
    /// The file is sound, but holds something that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// The frame is empty, or too large.
    #[error(
        "frames of {width}x{height} pixels are outside the limits: 1 to {} a side, and {} in all",
        Size::MAX_SIDE,
        Size::MAX_PIXELS
    )]
    FrameSize {
        /// The claimed columns.
        width: u64,
        /// The claimed rows.
        height: u64,
    },
    /// The file ends before its first frame does.
    #[error("the file holds no whole frame")]
    NoFrames,
    /// A frame past the last was asked for.
    #[error("there is no frame {0}")]
    NoSuchFrame(usize),
    /// One frame, or one file of a folder, is at fault.
    #[error("{0}: {1}")]
    In(String, Box<Error>),
    /// The source could not supply the bytes.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn within(self, place: impl Into<String>) -> Self {
        Self::In(place.into(), Box::new(self))
    }
}

/// The result of reading.
pub type Result<T> = std::result::Result<T, Error>;
