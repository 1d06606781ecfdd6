//! Tells weldscope's own kinds of file apart, to say so when one is given for another.

use weldscope_classify::Model;

use crate::error::{Error, Result};

/// Enough for the comments above a setup file's first key.
pub(super) const HEAD_BYTES: u64 = 4096;
/// A model's header follows its length, and starts with its one entry of metadata.
const MODEL_HEADER_AT: usize = 8;
const MODEL_HEADER: &[u8] = br#"{"__metadata__":{"weldscope""#;

/// A kind of file that weldscope writes for its own use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OwnFile {
    Model,
    Setup,
}

impl OwnFile {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(HEAD_BYTES as usize)];
        let is_version = |line: &[u8]| {
            line.trim_ascii().strip_prefix(b"format_version").is_some_and(|rest| rest.trim_ascii().starts_with(b"="))
        };
        if Model::may_start_with(head) && head[MODEL_HEADER_AT..].starts_with(MODEL_HEADER) {
            Some(Self::Model)
        } else if head.split(|&byte| byte == b'\n').any(is_version) {
            Some(Self::Setup)
        } else {
            None
        }
    }

    /// The error for when it is given in place of something else.
    pub fn is_not(self, wanted: &str) -> Error {
        let kind = match self {
            Self::Model => "model",
            Self::Setup => "setup file",
        };
        Error::Invalid(format!("this is a weldscope {kind}, not {wanted}"))
    }
}

/// The text of a file that should be `wanted`, such as `a table`.
pub(crate) fn text<'a>(bytes: &'a [u8], wanted: &str) -> Result<&'a str> {
    if OwnFile::of(bytes) == Some(OwnFile::Model) {
        return Err(OwnFile::Model.is_not(wanted));
    }
    str::from_utf8(bytes).map_err(|error| {
        let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
        Error::Invalid(format!("line {line} is not UTF-8 text. If this is {wanted}, save it as UTF-8"))
    })
}
