//! How a long job tells of itself, and lets its caller in.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use weldscope_detect::Findings;

use crate::error::{Error, Result};

/// Something that a job did or left out, and that its user should know. The job goes on.
#[derive(Debug)]
#[non_exhaustive]
pub enum Warning {
    /// The recordings that a model learns from were calibrated.
    CalibratedForAll(Findings),
    /// These files of a data folder have no labels.
    Unlabelled(Vec<String>),
    /// A defect that fails no weld cannot be learnt.
    Unlearnable(Error),
    /// A trained fold could not be saved for resuming.
    FoldNotKept(Error),
}

/// Hears of a job while it runs.
pub trait Listener: Send + Sync {
    /// A share of a task is done, from 0 to 1. The task is an input's name, or `training`.
    fn progress(&self, _task: &str, _share: f64) {}

    /// See [`Warning`].
    fn warning(&self, _warning: &Warning) {}
}

/// Where a job reports to. By default nobody listens.
#[derive(Clone, Default)]
pub struct Progress {
    listener: Option<Arc<dyn Listener>>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// The share at which the job has paused, until [`Job::step`] takes it.
    paused_at: Option<f64>,
    /// The part of the job that is under way, if it has several.
    part: Option<Part>,
}

/// One of a job's equal parts.
#[derive(Clone, Copy)]
struct Part {
    index: usize,
    of: usize,
}

impl Progress {
    /// Reports to a listener.
    pub fn to(listener: impl Listener + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..Self::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// From now on, shares are of one of the job's equal parts.
    pub(crate) fn begin_part(&self, index: usize, parts: usize) {
        self.state().part = Some(Part { index, of: parts });
    }

    pub(crate) fn warn(&self, warning: Warning) {
        if let Some(listener) = &self.listener {
            listener.warning(&warning);
        }
    }

    /// Reports without a pause, from any thread.
    pub(crate) fn tell(&self, task: &str, share: f64) {
        if let Some(listener) = &self.listener {
            listener.progress(task, share);
        }
    }

    /// Reports, and ends the step of the [`Job`] that this runs in.
    pub(crate) async fn pause(&self, task: &str, share: f64) {
        self.tell(task, share);
        let part = self.state().part;
        self.state().paused_at = Some(part.map_or(share, |Part { index, of }| (index as f64 + share) / of as f64));
        let mut has_paused = false;
        let once = std::future::poll_fn(|context| {
            if has_paused {
                return Poll::Ready(());
            }
            has_paused = true;
            context.waker().wake_by_ref();
            Poll::Pending
        });
        once.await;
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}

/// Long work that its caller drives a short step at a time. Dropping it cancels it, and leaves no partial file behind.
///
/// It stays on the thread that made it, since a browser's work cannot move.
#[must_use = "a job does nothing until it is stepped or run"]
pub struct Job<'a, T> {
    /// There is none once it has ended.
    work: Option<Pin<Box<dyn Future<Output = Result<T>> + 'a>>>,
    progress: Progress,
    /// Its own, between steps, since other jobs may report to the same place.
    part: Option<Part>,
}

/// How far a [`Job`] has come.
#[derive(Debug)]
pub enum Step<T> {
    /// This share of it is done, from 0 to 1.
    Working(f64),
    /// Its result.
    Done(T),
}

impl<'a, T> Job<'a, T> {
    /// Makes a job of work that reports to `progress`. A step ends wherever it does.
    pub fn new(progress: &Progress, work: impl Future<Output = Result<T>> + 'a) -> Self {
        Self { work: Some(Box::pin(work)), progress: progress.clone(), part: None }
    }

    /// Works for about one batch of frames.
    pub async fn step(&mut self) -> Result<Step<T>> {
        let work = self.work.as_mut().ok_or_else(|| Error::invalid("the job has ended"))?;
        *self.progress.state() = State { paused_at: None, part: self.part };
        let step = std::future::poll_fn(|context| match work.as_mut().poll(context) {
            Poll::Ready(outcome) => Poll::Ready(outcome.map(Step::Done)),
            Poll::Pending => match self.progress.state().paused_at.take() {
                Some(share) => Poll::Ready(Ok(Step::Working(share))),
                None => Poll::Pending,
            },
        });
        let step = step.await;
        self.part = self.progress.state().part;
        if !matches!(step, Ok(Step::Working(_))) {
            self.work = None;
        }
        step
    }

    /// Does all the steps that are left, as a part of other asynchronous work or of a larger job.
    pub async fn finish(self) -> Result<T> {
        self.work.ok_or_else(|| Error::invalid("the job has ended"))?.await
    }

    /// Like [`Self::step`], but it blocks.
    #[cfg(feature = "native")]
    pub fn run_step(&mut self) -> Result<Step<T>> {
        pollster::block_on(self.step())
    }

    /// Like [`Self::finish`], but it blocks.
    #[cfg(feature = "native")]
    pub fn run(self) -> Result<T> {
        pollster::block_on(self.finish())
    }
}

impl<T> fmt::Debug for Job<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}
