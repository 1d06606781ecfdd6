use crate::Size;

/// Why a recording could not be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// No reader knows the file's first bytes.
    #[error("this is not a recording that weldscope reads: it takes NumPy .npy and FLIR/Cedip .ptw files")]
    UnknownFormat,
    /// The format is known, but the file contradicts it.
    #[error("the {format} file is damaged: {cause}")]
    Damaged {
        /// The format's name.
        format: &'static str,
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
    /// The source could not supply the bytes.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// The result of reading.
pub type Result<T> = std::result::Result<T, Error>;
