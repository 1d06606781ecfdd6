//! The weights of weldscope's built-in model. `README.md` beside this file is its model card.

/// The model file.
pub const BUILTIN: &[u8] = include_bytes!("builtin.safetensors");
