//! Installs what the checks need, where it is missing.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::shell::{command, finish, output, root, run};

pub const WASM: &str = "wasm32-unknown-unknown";

pub fn wasm_target() -> Result<()> {
    let libraries = output(&format!("rustc --print target-libdir --target {WASM}"));
    if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
        Ok(())
    } else {
        run(&format!("rustup target add {WASM}"))
    }
}

/// Debian's packages. Elsewhere, a missing program is named when it is first run.
fn packages(needs: &[(&str, &str)]) -> Result<()> {
    let missing: Vec<&str> =
        needs.iter().filter(|(probe, _)| output(probe).is_none()).map(|(_, packages)| *packages).collect();
    if missing.is_empty() || output("apt-get --version").is_none() {
        return Ok(());
    }
    let sudo = if output("id -u").as_deref() == Some("0") { "" } else { "sudo " };
    run(&format!("{sudo}apt-get update -qq"))?;
    let mut install = command(&format!("{sudo}apt-get install -qqy --no-install-recommends {}", missing.join(" ")));
    finish(install.env("DEBIAN_FRONTEND", "noninteractive"))
}

/// Runs `install` unless it has already succeeded for this content of a list.
fn once_for(list: &str, stamp: &str, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let wanted = fs::read(root().join(list))?;
    if fs::read(root().join(stamp)).ok().as_ref() != Some(&wanted) {
        install()?;
        fs::write(root().join(stamp), wanted)?;
    }
    Ok(())
}

pub fn linters() -> Result<()> {
    wasm_target()?;
    if output("cargo clippy --version").and(output("cargo fmt --version")).is_none() {
        run("rustup component add clippy rustfmt")?;
    }
    packages(&[("npm --version", "nodejs npm")])?;
    once_for("package-lock.json", "node_modules/.installed", || run("npm ci --no-audit --no-fund"))?;
    test_python().map(drop)
}

/// Gives the environment's folder, as does [`peers`].
pub fn test_python() -> Result<&'static str> {
    python("tests/requirements.txt", "target/venv")
}

pub fn peers() -> Result<&'static str> {
    python("benches/requirements.txt", "target/peers")
}

fn python(requirements: &str, folder: &'static str) -> Result<&'static str> {
    packages(&[("python3 -m ensurepip --version", "python3-venv")])?;
    once_for(requirements, &format!("{folder}/installed"), || {
        run(&format!("python3 -m venv {folder}"))?;
        run(&format!("{folder}/bin/python -m pip install --quiet --requirement {requirements}"))
    })?;
    Ok(folder)
}

pub fn programs_for_tests() -> Result<()> {
    let chromium = ("chromium --version", "chromium fonts-dejavu-core");
    let vulkan = ("dpkg -s mesa-vulkan-drivers libvulkan1", "mesa-vulkan-drivers libvulkan1");
    packages(&[("ffprobe -version", "ffmpeg")])?;
    packages(&if std::env::var_os("CHROMIUM").is_some() { vec![vulkan] } else { vec![chromium, vulkan] })
}
