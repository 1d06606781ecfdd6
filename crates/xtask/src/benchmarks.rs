use anyhow::Result;

use crate::install;
use crate::shell::{command, finish, run};

/// Runs one of the scripts in `benches` against the release build.
pub fn script(name: &str, args: &[String]) -> Result<()> {
    // The peers are a large download, and the other scripts need only what the tests do.
    let folder = if ["compare", "gpu", "physical_truth", "tracking"].contains(&name) {
        install::peers()
    } else {
        install::test_python()
    }?;
    run("cargo build --locked --release")?;
    finish(command(&format!("{folder}/bin/python -B benches/{name}.py")).args(args))
}

/// Software adapters hide races, so the shaders are held to the reference on this adapter before they are timed.
pub fn gpu() -> Result<()> {
    run("cargo test --locked --package weldscope-detect --test parity")?;
    script("gpu", &[])
}
