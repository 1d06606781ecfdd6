/// Why a model could not be read, run or trained.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The bytes are not a whole, sound model file.
    #[error("this is not a weldscope model, or it is damaged: {0}")]
    Damaged(String),
    /// The file comes from a later release.
    #[error("the model has format version {0}, but this weldscope reads up to {max}; update weldscope", max = crate::Card::FORMAT_VERSION)]
    LaterVersion(u64),
    /// The welds, labels or options do not allow what was asked.
    #[error("{0}")]
    Data(String),
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
}

/// The result of work with a model.
pub type Result<T> = std::result::Result<T, Error>;
