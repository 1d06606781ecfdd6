//! The weldscope command line. It supplies files and a terminal, and the library does the rest.

mod args;
mod bench;
mod calibration_picture;
mod checkpoints;
mod commands;
mod data_folder;
mod detection;
mod inputs;
mod outputs;
mod race;
mod setups;
mod terminal;
mod video;
mod watch;
mod welds;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::args::{Cli, Command};

/// How a command that ran to its end turned out. Later ones are worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    CheckFailed = 1,
    Error = 2,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    configure_libraries();
    keep_freed_memory();
    ExitCode::from(exit_of(run(cli)) as u8)
}

/// Reports an error.
fn exit_of(outcome: anyhow::Result<Exit>) -> Exit {
    outcome.unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        // The reader of our output has seen enough.
        Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Exit::Done,
        _ => {
            terminal::error(&error);
            Exit::Error
        }
    })
}

fn run(cli: Cli) -> anyhow::Result<Exit> {
    // An LSTM's backward pass recurses once for each of its operations.
    let stack = if matches!(cli.command, Command::Train(_) | Command::Evaluate(_)) { 64 << 20 } else { 2 << 20 };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(stack).use_current_thread();
    pool.num_threads(cli.threads.map_or(0, usize::from)).build_global()?;
    match cli.command {
        Command::Analyze(args) => return commands::analyze::files(&args),
        Command::Demo(args) => return commands::analyze::demo(&args),
        Command::Watch(args) => return watch::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Calibrate(args) => commands::calibrate::run(&args),
        Command::Teach(args) => commands::teach::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "weldscope", &mut script);
            terminal::write(&script)
        }
        Command::Features(args) => commands::features::run(&args),
        Command::Info(args) => commands::info::run(&args),
        Command::Convert(args) => commands::convert::file(&args),
        Command::Simulate(args) => commands::convert::simulation(&args),
        Command::Train(args) => commands::train::run(&args),
        Command::Evaluate(args) => commands::evaluate::run(&args),
    }?;
    Ok(Exit::Done)
}

#[expect(unsafe_code, reason = "these libraries take settings only from the environment")]
fn configure_libraries() {
    // SAFETY: no other thread has started yet.
    unsafe {
        // Our threads already fill the cores, and candle's own would spin against them.
        std::env::set_var("CANDLE_NUM_THREADS", "1");
        // Without a desktop, Mesa's device-select layer prints errors about Wayland that concern nobody.
        if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
}

/// Each training step and each decoded frame frees and allocates the same large blocks. By default glibc gives them back
/// to the kernel, and faulting them in again can take as long as the work.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "glibc's allocator has no safe interface")]
    // SAFETY: these calls only set thresholds, under the allocator's own lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}
