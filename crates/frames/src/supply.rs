use crate::{Frame, Frames, Result};

/// A batch of frames, which may not have been read yet.
#[expect(async_fn_in_trait, reason = "a browser's futures are not Send, so no bound could be named")]
pub trait Supply {
    /// All the frames at once.
    async fn frames(&mut self) -> Result<Frames<'_>>;

    /// Maps each frame, on rayon's pool where there are threads. `scratch` makes a worker's own state.
    async fn map<State, T: Send>(
        &mut self,
        scratch: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, Frame<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let frames = self.frames().await?;
        Ok(map_indexes(frames.len(), scratch, |state, index| work(state, frames.get(index))))
    }
}

impl Supply for Frames<'_> {
    async fn frames(&mut self) -> Result<Frames<'_>> {
        Ok(*self)
    }
}

/// Maps `0..count` in order, on rayon's pool where there are threads. Each thread makes its state once, and takes the
/// next few indexes whenever it is free.
pub fn map_indexes<State, T: Send>(
    count: usize,
    scratch: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, usize) -> T + Sync,
) -> Vec<T> {
    #[cfg(not(target_arch = "wasm32"))]
    if count > 1 && rayon::current_num_threads() > 1 {
        return map_on_threads(count, scratch, work);
    }
    let mut state = scratch();
    (0..count).map(|index| work(&mut state, index)).collect()
}

#[cfg(not(target_arch = "wasm32"))]
fn map_on_threads<State, T: Send>(
    count: usize,
    scratch: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, usize) -> T + Sync,
) -> Vec<T> {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rayon::prelude::*;

    /// Neighbours stay with one thread, which can then read ahead. This many are enough for that.
    const LONGEST_RUN: usize = 8;
    /// Runs are shorter where a thread would get fewer than this, so that all threads finish at about the same time.
    const RUNS_A_THREAD: usize = 16;

    let threads = rayon::current_num_threads();
    let run = (count / RUNS_A_THREAD / threads).clamp(1, LONGEST_RUN);
    let next = AtomicUsize::new(0);
    let worker = |_| {
        let (mut state, mut done) = (None, Vec::new());
        loop {
            let first = next.fetch_add(run, Ordering::Relaxed);
            if first >= count {
                return done;
            }
            let state = state.get_or_insert_with(&scratch);
            done.extend((first..count.min(first + run)).map(|index| (index, work(state, index))));
        }
    };
    let mut done: Vec<_> = (0..threads.min(count)).into_par_iter().flat_map_iter(worker).collect();
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
