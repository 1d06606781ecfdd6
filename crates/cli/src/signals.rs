//! Ctrl-C and its kin end the program as usual, once its unfinished outputs are gone.

use std::io;

use weldscope::output::abandon_unfinished;

/// The program then dies of the same signal, which is how a shell knows to leave its loop.
#[cfg(unix)]
pub fn tidy_up_before_ending() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let heeded = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            abandon_unfinished();
            _ = signal_hook::low_level::emulate_default_handler(signal);
            std::process::exit(crate::Exit::Error as i32);
        }
    })?;
    Ok(())
}

/// Whoever started the program may have shielded it, as `nohup` does.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe interface tells what a signal does")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid action, and without a new action the call only writes the current one into it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
pub fn tidy_up_before_ending() -> io::Result<()> {
    /// What Windows itself reports of a program that Ctrl-C has ended.
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

    let end = || {
        abandon_unfinished();
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    };
    ctrlc::set_handler(end).map_err(io::Error::other)
}
