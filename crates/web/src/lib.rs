//! weldscope for a browser's worker: files and JSON in, results out. `www/worker.js` is its only caller.
#![cfg(target_arch = "wasm32")]

mod benchmark;
mod engine;
mod picked_file;
mod shot;
