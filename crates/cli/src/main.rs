//! The weldscope command line. It turns arguments into the library's options, and shows its results.

mod advice;
mod args;
mod bench;
mod commands;
mod signals;
mod terminal;
mod watch;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use weldscope::{Error, Result};

use crate::args::{Cli, Command};

/// How a command that ran to its end turned out. Later ones are worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    CheckFailed = 1,
    Error = 2,
}

fn main() -> ExitCode {
    // Windows leaves it to each program to expand wildcards.
    let cli = Cli::parse_from(wild::args_os());
    configure_libraries();
    keep_freed_memory();
    ExitCode::from(exit_of(run(cli)) as u8)
}

/// Reports an error.
fn exit_of(outcome: Result<Exit>) -> Exit {
    terminal::clear_progress();
    match outcome {
        Ok(exit) => exit,
        // The reader of our output has seen enough.
        Err(error) if matches!(error.cause(), Error::Io(cause) if cause.kind() == io::ErrorKind::BrokenPipe) => {
            Exit::Done
        }
        Err(error) => {
            terminal::error(&error);
            Exit::Error
        }
    }
}

fn run(cli: Cli) -> Result<Exit> {
    let pool = rayon::ThreadPoolBuilder::new().use_current_thread().num_threads(cli.threads.map_or(0, usize::from));
    pool.build_global().map_err(io::Error::other)?;
    // `watch` ends in its own way, with a summary.
    if !matches!(cli.command, Command::Watch(_)) {
        signals::tidy_up_before_ending()?;
    }
    match cli.command {
        Command::Analyze(args) => return commands::analyze(&args),
        Command::Demo(args) => return commands::demo(&args),
        Command::Teach(args) => return commands::teach(&args),
        Command::Watch(args) => return watch::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Calibrate(args) => commands::calibrate(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "weldscope", &mut script);
            terminal::write(&script)
        }
        Command::Features(args) => commands::features(&args),
        Command::Info(args) => commands::info(&args),
        Command::Convert(args) => commands::convert(&args),
        Command::Simulate(args) => commands::simulate(&args),
        Command::Train(args) => commands::train(&args),
        Command::Evaluate(args) => commands::evaluate(&args),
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
