//! The `watch` command: the pipe, the clock and the signals round the library's [`Watch`].
//!
//! One thread reads, detects and writes, so that nothing stands between a frame and its window. Another keeps the time.

mod state;

use std::io::{self, IsTerminal, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use weldscope::detect::Detector;
use weldscope::frames::{Buffer, Size};
use weldscope::{Backend, Ending, Error, Result, Watch};

use self::state::State;
use crate::{Exit, args};

/// The most that is read at once, unless one frame is larger. It is also the pipe's size, where that can be set.
const READ_BYTES: usize = 1 << 20;
/// How often the clock is read: well within the shortest stall that is worth an alarm.
const TICK: Duration = Duration::from_millis(20);

/// How long a signal waits for the summary and the last clip.
const PATIENCE: Duration = Duration::from_secs(10);

type Shared<'a> = Mutex<State<'a>>;

fn lock<'a, 'b>(state: &'a Shared<'b>) -> MutexGuard<'a, State<'b>> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn bad_input(cause: impl Into<String>) -> Error {
    Error::In("standard input".into(), Box::new(Error::Invalid(cause.into())))
}

pub fn run(args: &args::Watch) -> Result<Exit> {
    let size = args.detection.size.ok_or_else(|| Error::Invalid("--size is needed".into()))?;
    let judge = args.rules.judge(Some(&args.model), args.welds)?;
    let options = args.detection.options()?;
    let mut watch = Watch::new(&judge, options.settings(&judge.rig().settings)?, size, options.fps)?;
    watch.frozen_after = args.frozen;
    watch.stall_seconds = args.stall;
    if io::stdin().is_terminal() {
        let cause = "watch reads frames from standard input. Pipe a camera or a recording into it";
        return Err(Error::Invalid(cause.into()));
    }
    let mut detector = pollster::block_on(Backend::open(options.backend))?.into_detector();

    let (stop, stopped) = mpsc::channel();
    let on_signal = stop.clone();
    ctrlc::set_handler(move || {
        _ = on_signal.send(Stop::Signal);
        // The summary cannot be written if nobody reads it.
        std::thread::sleep(PATIENCE);
        weldscope::output::abandon_unfinished();
        std::process::exit(Exit::Error as i32);
    })
    .map_err(io::Error::other)?;
    let state = Mutex::new(State::start(watch, args, size)?);
    let keep_time = |stopped: Receiver<Stop>| {
        let outcome = loop {
            match stopped.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => match lock(&state).tick() {
                    Ok(()) => {}
                    Err(error) => break Err(error),
                },
                Ok(Stop::Signal) => break lock(&state).finish(Ending::Interrupted),
                Ok(Stop::FramesEnded) | Err(RecvTimeoutError::Disconnected) => return,
            }
        };
        // The other thread may wait for ever on a silent camera, and must write nothing after the summary.
        let _held = lock(&state);
        std::process::exit(exit_of(outcome, args) as i32);
    };
    let take_frames = || {
        let ending = read_frames(&state, &mut detector, size);
        let exit = lock(&state).finish(*ending.as_ref().unwrap_or(&Ending::Failed));
        exit_of(ending.and(exit), args)
    };
    Ok(beside_clock(take_frames, keep_time, stop, stopped))
}

/// What ends the clock's thread.
enum Stop {
    Signal,
    FramesEnded,
}

/// Runs `work` with `clock` on another thread, and stops that when the work ends. Heartbeats must end with the frames,
/// even if a panic ends those.
fn beside_clock<T>(
    work: impl FnOnce() -> T,
    clock: impl FnOnce(Receiver<Stop>) + Send,
    stop: Sender<Stop>,
    stopped: Receiver<Stop>,
) -> T {
    struct StopsOnDrop(Sender<Stop>);

    impl Drop for StopsOnDrop {
        fn drop(&mut self) {
            _ = self.0.send(Stop::FramesEnded);
        }
    }

    std::thread::scope(|scope| {
        scope.spawn(|| clock(stopped));
        let _stops_the_clock = StopsOnDrop(stop);
        work()
    })
}

/// A closed pipe ends quietly, but is no pass.
fn exit_of(outcome: Result<Exit>, args: &args::Watch) -> Exit {
    let least = if outcome.is_err() && args.rules.check { Exit::CheckFailed } else { Exit::Done };
    crate::exit_of(outcome).max(least)
}

fn read_frames(state: &Shared<'_>, detector: &mut Detector, size: Size) -> Result<Ending> {
    let (mut input, frame_bytes) = (io::stdin().lock(), 2 * size.pixels());
    // A pipe of the usual 64 KiB would wake both ends several times a frame. If this is no pipe, nothing is lost.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&input, READ_BYTES);
    let mut buffer = Buffer::default();
    let bytes = buffer.bytes((READ_BYTES / frame_bytes).max(1) * frame_bytes);
    let (mut done, mut filled, mut is_first) = (0, 0, true);
    loop {
        // A frame that has begun is finished where it lies, so that no byte is ever moved.
        let end = if filled == 0 { bytes.len() } else { done + frame_bytes };
        match input.read(&mut bytes[filled..end]) {
            Ok(0) => return Ok(Ending::EndOfInput { bytes_left_over: filled - done }),
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(bad_input(error.to_string())),
        }
        let whole = filled / frame_bytes * frame_bytes;
        if whole > done {
            if std::mem::take(&mut is_first) && bytes.starts_with(b"\x93NUMPY") {
                return Err(bad_input("this is a NumPy file, and not raw frames. Pipe in `weldscope convert FILE -`"));
            }
            let words: &mut [u16] = bytemuck::cast_slice_mut(&mut bytes[done..whole]);
            words.iter_mut().for_each(|word| *word = u16::from_le(*word));
            lock(state).take(detector, words)?;
            (done, filled) = if whole == filled { (0, 0) } else { (whole, filled) };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn a_panic_among_the_frames_stops_the_clock() {
        let (stop, stopped) = mpsc::channel();
        // The signal handler holds one too, so the channel never closes.
        let _of_handler = stop.clone();
        let mut was_stopped = false;
        let clock = |stopped: Receiver<Stop>| was_stopped = stopped.recv_timeout(Duration::from_secs(60)).is_ok();
        let outcome = catch_unwind(AssertUnwindSafe(|| beside_clock(|| panic!("a bug"), clock, stop, stopped)));
        assert!(outcome.is_err() && was_stopped);
    }
}
