/// Why detection could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is outside its limits, or a setup file cannot be read.
    #[error("{0}")]
    Setup(String),
    /// The frames could not be read.
    #[error(transparent)]
    Frames(#[from] weldscope_frames::Error),
    /// The computer offers no adapter.
    #[error("no GPU adapter was found")]
    NoAdapter,
    /// The device was lost, or cannot do the work.
    #[error("the GPU failed: {0}")]
    Gpu(String),
}

/// The result of detection.
pub type Result<T> = std::result::Result<T, Error>;
