//! Small things that every sentence and name is made with.

use std::fmt;

use serde::Serializer;

/// A column's name as words for a person.
pub fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

/// A number of things, such as `1 weld` or `2 welds`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Serializes a value as the text that it displays.
pub(crate) fn as_text<S: Serializer>(value: &impl fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

/// Like [`as_text`], for a value that may be absent.
pub(crate) fn as_optional_text<S: Serializer>(
    value: &Option<impl fmt::Display>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => serializer.collect_str(value),
        None => serializer.serialize_none(),
    }
}

/// Like [`as_text`], for each of a list.
pub(crate) fn as_texts<S: Serializer>(values: &[impl fmt::Display], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(ToString::to_string))
}
