//! The length of the whole recording, as some writers put it in the first page's description.

use super::page::Shape;

pub(super) enum Described {
    Pages(u64),
    Values(u64),
}

impl Described {
    /// ImageJ's `images=9`, or tifffile's `{"shape": [9, 256, 320]}` and its older `shape=(9, 256, 320)`.
    pub fn parse(text: &str) -> Option<Self> {
        if text.starts_with("ImageJ=") {
            return text.lines().find_map(|line| line.strip_prefix("images=")?.parse().ok()).map(Self::Pages);
        }
        let sides = text.strip_prefix("{\"shape\": [").or(text.strip_prefix("shape=("))?.split([']', ')']).next()?;
        let mut values = 1u64;
        for side in sides.split(',') {
            values = values.saturating_mul(side.trim().parse().ok()?);
        }
        Some(Self::Values(values))
    }

    pub fn frames(self, shape: Shape) -> u64 {
        match self {
            Self::Pages(pages) => pages,
            Self::Values(values) => values / (shape.size.pixels() * shape.channels) as u64,
        }
    }
}
