//! weldscope for a browser's worker: files and JSON in, results out. `www/worker.js` is its only caller.
#![cfg(target_arch = "wasm32")]

mod advice;
mod benchmark;
mod blob_reader;
mod blob_stream;
mod engine;
mod frame_stages;
mod picked;
mod setups;
