use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is two folders down").into()
}

/// A command in the repository's root. The line is split at spaces.
pub fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(if program.contains('/') { root().join(program) } else { program.into() });
    command.args(words).current_dir(root());
    // What `cargo run` sets for xtask would make build scripts run again in the inner cargo.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PKG_")) {
        command.env_remove(name);
    }
    command
}

pub fn finish(command: &mut Command) -> Result<()> {
    let words: Vec<_> =
        [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy()).collect();
    let line = words.join(" ");
    eprintln!("> {line}");
    ensure!(command.status().with_context(|| format!("could not start: {line}"))?.success(), "failed: {line}");
    Ok(())
}

pub fn run(line: &str) -> Result<()> {
    finish(&mut command(line))
}

/// The output of a command, if it runs and succeeds.
pub fn output(line: &str) -> Option<String> {
    let output = command(line).stderr(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}
