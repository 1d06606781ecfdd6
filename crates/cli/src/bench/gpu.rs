//! Each GPU adapter's path.

use std::time::Instant;

use pollster::block_on;
use weldscope::detect::{Adapter, Detector, Gpu};
use weldscope::{Error, Result};

use super::Work;
use super::results::{GpuRates, Path, Stage};
use crate::args::{Backend, Bench};

/// What a software adapter gets, since it is slower than the plain path.
const SOFTWARE_PIXELS: usize = 4 << 20;

pub fn paths(work: &Work<'_>, args: &Bench) -> Result<Vec<Path>> {
    if args.detection.backend == Backend::Cpu {
        return Ok(Vec::new());
    }
    let started = Instant::now();
    let all = block_on(Adapter::all());
    let search_ms = 1e3 * started.elapsed().as_secs_f64();
    let wanted = args.adapter.as_deref().unwrap_or("").to_lowercase();
    let chosen: Vec<_> = all.iter().filter(|adapter| adapter.to_string().to_lowercase().contains(&wanted)).collect();
    let is_asked_for = args.adapter.is_some() || args.detection.backend == Backend::Gpu;
    if is_asked_for && chosen.is_empty() {
        let found =
            if all.is_empty() { "none".into() } else { Vec::from_iter(all.iter().map(Adapter::to_string)).join("; ") };
        return Err(Error::Invalid(format!("no GPU adapter matches {wanted:?}. Found: {found}")));
    }
    if !is_asked_for && !Gpu::fits(work.frames.size()) {
        return Ok(Vec::new());
    }
    // An adapter's failure is told under its name.
    let timed = |adapter: &Adapter| {
        let path = path(work, adapter, args.batch.map(usize::from), search_ms);
        path.map_err(|error| Error::In(adapter.to_string(), Box::new(error)))
    };
    chosen.into_iter().map(timed).collect()
}

fn path(work: &Work<'_>, adapter: &Adapter, batch: Option<usize>, search_ms: f64) -> Result<Path> {
    let (software, plan, started) = (adapter.is_software(), work.plan, Instant::now());
    let mut gpu = block_on(Gpu::new(adapter.clone()))?;
    let start_up_ms = search_ms + 1e3 * started.elapsed().as_secs_f64();
    gpu.set_batch(batch);
    let (frames, expected) = work.part(if software { SOFTWARE_PIXELS } else { usize::MAX });

    let kept = gpu.keep(plan, frames)?;
    let agrees = block_on(gpu.detect_resident(plan, frames, &kept))? == expected;
    let rates = GpuRates {
        on_device: work.rate(frames.len(), || Ok(block_on(gpu.detect_resident(plan, frames, &kept))?))?,
        upload: work.rate(frames.len(), || Ok(block_on(gpu.upload_only(plan, frames))?))?,
        batch: gpu.batch_of(frames),
        software,
        start_up_ms,
    };
    let stages = block_on(gpu.stage_seconds(plan, frames))?;
    let stages = stages.into_iter().map(|(name, seconds)| Stage { name, us_per_frame: 1e6 * seconds }).collect();
    let path = work.path(adapter.to_string(), &mut Detector::Gpu(Box::new(gpu)), (frames, expected))?;
    Ok(Path { agrees: agrees && path.agrees, stages, gpu: Some(rates), ..path })
}
