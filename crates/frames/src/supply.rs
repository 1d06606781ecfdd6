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
        use std::sync::atomic::{AtomicUsize, Ordering};

        use rayon::prelude::*;

        // Neighbours stay with one thread, which can then read ahead.
        let (next, run) = (AtomicUsize::new(0), (count / 16 / rayon::current_num_threads()).clamp(1, 8));
        let worker = |_| {
            let mut state = None;
            let firsts =
                std::iter::repeat_with(|| next.fetch_add(run, Ordering::Relaxed)).take_while(|&first| first < count);
            let indexes = firsts.flat_map(|first| first..count.min(first + run));
            indexes.map(|index| (index, work(state.get_or_insert_with(&scratch), index))).collect::<Vec<_>>()
        };
        let mut done: Vec<_> =
            (0..rayon::current_num_threads().min(count)).into_par_iter().flat_map_iter(worker).collect();
        done.sort_by_key(|(index, _)| *index);
        return done.into_iter().map(|(_, result)| result).collect();
    }
    let mut state = scratch();
    (0..count).map(|index| work(&mut state, index)).collect()
}
