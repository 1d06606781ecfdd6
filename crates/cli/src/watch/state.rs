//! What both of `watch`'s threads act on.

use std::time::{Duration, Instant};

use pollster::block_on;
use weldscope::detect::Detector;
use weldscope::frames::Size;
use weldscope::output::{Clips, json_lines};
use weldscope::{Ending, Notice, Result, Verdict, Watch};

use super::bad_input;
use crate::{Exit, args, terminal};

fn write(notices: &[Notice]) -> Result<()> {
    if notices.is_empty() { Ok(()) } else { terminal::write(&json_lines(notices)) }
}

pub struct State<'a> {
    watch: Watch<'a>,
    args: &'a args::Watch,
    clips: Option<Clips>,
    started: Instant,
    last_heartbeat: Duration,
    finished: Option<Exit>,
}

impl<'a> State<'a> {
    pub fn start(watch: Watch<'a>, args: &'a args::Watch, size: Size) -> Result<Self> {
        // If standard output has closed, the other threads find that out too.
        let tell = |saved| _ = write(&[saved]);
        let each_side = args.save_frames.map(usize::from);
        let clips = args.save.as_deref().map(|folder| Clips::new(folder, size, each_side, tell)).transpose()?;
        let mut state =
            Self { watch, args, clips, started: Instant::now(), last_heartbeat: Duration::ZERO, finished: None };
        state.heartbeat().map(|()| state)
    }

    pub fn take(&mut self, detector: &mut Detector, words: &[u16]) -> Result<()> {
        if self.finished.is_some() {
            return Ok(());
        }
        let notices = block_on(self.watch.push(detector, words))?;
        self.tell(&notices, words)?;
        self.read_clock()
    }

    pub fn tick(&mut self) -> Result<()> {
        if self.finished.is_some() {
            return Ok(());
        }
        self.read_clock()?;
        let is_due = (self.started.elapsed() - self.last_heartbeat).as_secs_f64() >= self.args.heartbeat;
        if is_due { self.heartbeat() } else { Ok(()) }
    }

    fn read_clock(&mut self) -> Result<()> {
        let notices = self.watch.tick(self.started.elapsed());
        self.tell(&notices, &[])
    }

    fn tell(&mut self, notices: &[Notice], words: &[u16]) -> Result<()> {
        write(notices)?;
        if let Some(clips) = &mut self.clips {
            clips.push(words, notices);
        }
        Ok(())
    }

    fn heartbeat(&mut self) -> Result<()> {
        self.last_heartbeat = self.started.elapsed();
        write(&[self.watch.heartbeat(self.last_heartbeat)])
    }

    /// Writes the summary, once.
    pub fn finish(&mut self, ending: Ending) -> Result<Exit> {
        if let Some(exit) = self.finished {
            return Ok(exit);
        }
        self.finished = Some(Exit::Error);
        let notices = self.watch.finish_as(ending);
        self.tell(&notices, &[])?;
        self.clips.take().map_or(Ok(()), Clips::finish)?;
        write(&[self.watch.summary(ending)])?;
        if let Ending::EndOfInput { bytes_left_over: bytes @ 1.. } = ending {
            return Err(bad_input(format!("it ended {bytes} bytes into a frame. Check --size and the pixel format")));
        }
        let has_failed_check = self.args.rules.check && self.watch.verdict(ending) != Verdict::Pass;
        Ok(*self.finished.insert(if has_failed_check { Exit::CheckFailed } else { Exit::Done }))
    }
}
