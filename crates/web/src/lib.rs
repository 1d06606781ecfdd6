//! weldscope for a browser's worker: files and JSON in, results out. `www/worker.js` is its only caller.
#![cfg(target_arch = "wasm32")]

mod benchmark;
mod blob_reader;
mod blob_stream;
mod engine;
mod setups;
mod shot;
mod teaching;
