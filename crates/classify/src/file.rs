//! A model file is safetensors with one JSON metadata entry.

use std::collections::{BTreeMap, HashMap};

use candle_core::safetensors::Load;
use candle_core::{Device, Tensor};
use safetensors::{SafeTensors, View};
use serde::{Deserialize, Serialize};

use crate::{Card, Error, Result};

const ENTRY: &str = "weldscope";

#[derive(Serialize, Deserialize)]
struct Entry {
    format_version: u64,
    kind: Kind,
    /// See [`checksum`]. A flipped bit must not become a verdict.
    checksum: u32,
    #[serde(flatten)]
    card: Card,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Net,
    Ensemble,
    Taught,
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

/// An entry's JSON after its version, kind and checksum, none of which has a comma in it.
fn card_text(json: &str) -> &str {
    const KEYS_BEFORE_CARD: usize = 3;
    json.splitn(KEYS_BEFORE_CARD + 1, ',').last().unwrap_or_default()
}

/// The CRC-32 of the tensors' bytes, in the order of their names. Version 2 adds the card's text, and version 3 all
/// else: each tensor's name, type and shape, and the entry's version and kind.
fn checksum(tensors: &BTreeMap<String, impl View>, entry: &Entry, json: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for (name, tensor) in tensors {
        hasher.update(&tensor.data());
        if entry.format_version >= 3 {
            let shape = Vec::from_iter(tensor.shape().iter().map(usize::to_string)).join("x");
            hasher.update(format!("{name} {} {shape}", tensor.dtype()).as_bytes());
        }
    }
    if entry.format_version >= 2 {
        hasher.update(card_text(json).as_bytes());
    }
    if entry.format_version >= 3 {
        hasher.update(json.split("\"checksum\"").next().unwrap_or_default().as_bytes());
    }
    hasher.finalize()
}

pub(crate) fn read(bytes: &[u8]) -> Result<(Card, BTreeMap<String, Tensor>)> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u64,
    }
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let json = header.metadata().as_ref().and_then(|entries| entries.get(ENTRY));
    let json = json.ok_or_else(|| damaged("it has no weldscope entry"))?;
    let Versioned { format_version } = serde_json::from_str(json).map_err(damaged)?;
    if format_version > Card::FORMAT_VERSION {
        return Err(Error::LaterVersion(format_version));
    }
    let entry: Entry = serde_json::from_str(json).map_err(damaged)?;
    let views: BTreeMap<_, _> = SafeTensors::deserialize(bytes).map_err(damaged)?.tensors().into_iter().collect();
    if checksum(&views, &entry, json) != entry.checksum {
        return Err(damaged("it does not match its checksum"));
    }
    let tensors = views.into_iter().map(|(name, view)| Ok((name, view.load(&Device::Cpu).map_err(damaged)?)));
    Ok((entry.card, tensors.collect::<Result<_>>()?))
}

pub(crate) fn write(card: &Card, tensors: &BTreeMap<String, Tensor>) -> Result<Vec<u8>> {
    let kind = match card.members {
        0 => Kind::Taught,
        1 if card.forest_share == 0.0 => Kind::Net,
        _ => Kind::Ensemble,
    };
    let mut entry = Entry { format_version: Card::FORMAT_VERSION, kind, checksum: 0, card: card.clone() };
    entry.checksum = checksum(tensors, &entry, &serde_json::to_string(&entry).map_err(damaged)?);
    let metadata = HashMap::from([(ENTRY.to_owned(), serde_json::to_string(&entry).map_err(damaged)?)]);
    safetensors::serialize(tensors, Some(metadata)).map_err(damaged)
}
