use anyhow::Result;

use crate::install::{self, WASM};
use crate::page;
use crate::shell::run;

pub fn lint() -> Result<()> {
    install::linters()?;
    run("cargo fmt --all --check")?;

    run("cargo clippy --locked --workspace --all-targets --all-features -- -D warnings")?;
    for features in ["", "native", "gpu"] {
        run(&format!(
            "cargo clippy --locked --package weldscope --no-default-features --features={features} -- -D warnings"
        ))?;
    }
    // This also checks that everything below the two fronts builds for the browser.
    run(&format!("cargo clippy --locked --package weldscope-web --target {WASM} -- -D warnings"))?;
    run("target/venv/bin/ruff check")?;
    run("target/venv/bin/ruff format --check")?;
    run("node_modules/.bin/biome ci --error-on-warnings")?;
    // The type checker needs the declarations that the build writes.
    page::build(&page::default_folder())?;
    run("node_modules/.bin/tsc")
}

pub fn test() -> Result<()> {
    install::programs_for_tests()?;
    run("cargo test --locked --workspace --exclude weldscope-fuzz")?;
    run("node --test --test-concurrency=1 tests/browser/page.test.js tests/browser/report.test.js")
}
