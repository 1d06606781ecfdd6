//! What `bench` measured, as JSON and as a table.

use std::fmt;

use indicatif::HumanCount;
use serde::Serialize;
use weldscope::frames::Size;

/// Frames a second over several rounds.
#[derive(Clone, Copy, Serialize)]
pub struct Rate {
    median: f64,
    least: f64,
    most: f64,
    /// Half the distance between the quartiles, as a share of the median.
    spread: f64,
    rounds: usize,
}

impl Rate {
    pub fn of(mut rates: Vec<f64>) -> Self {
        rates.sort_by(f64::total_cmp);
        let [least, low, median, high, most] =
            [0, 1, 2, 3, 4].map(|quarter| rates[((rates.len() - 1) * quarter + 2) / 4]);
        Self { median, least, most, spread: (high - low) / 2.0 / median, rounds: rates.len() }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} ±{:2.0}%", HumanCount(self.median as u64), 100.0 * self.spread))
    }
}

#[derive(Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub us_per_frame: f64,
}

#[derive(Serialize)]
pub struct GpuRates {
    /// Such an adapter's timings say nothing about a GPU.
    pub software: bool,
    pub batch: usize,
    pub start_up_ms: f64,
    pub on_device: Rate,
    pub upload: Rate,
}

#[derive(Serialize)]
pub struct Path {
    pub name: String,
    pub agrees: bool,
    /// From frames in the host's memory to boxes.
    pub detection: Rate,
    /// With the range, the features, the tracks and the model.
    pub end_to_end: Rate,
    /// The median and the 99th percentile.
    pub latency_us: [f64; 2],
    pub stages: Vec<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu: Option<GpuRates>,
}

#[derive(Serialize)]
pub struct Hardware {
    cpu: String,
    threads: usize,
    system: String,
    weldscope: &'static str,
}

impl Hardware {
    pub fn find() -> Self {
        let system = sysinfo::System::new_with_specifics(
            sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing()),
        );
        Self {
            cpu: system.ok().and_then(|system| Some(system.cpus().first()?.brand().trim().into())).unwrap_or_default(),
            threads: rayon::current_num_threads(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            weldscope: env!("CARGO_PKG_VERSION"),
        }
    }
}

#[derive(Serialize)]
pub struct Workload {
    pub name: String,
    pub simulated: bool,
    pub size: Size,
    pub frames: usize,
    pub setup: String,
    pub spatters: usize,
}

#[derive(Serialize)]
pub struct Results {
    pub hardware: Hardware,
    pub input: Workload,
    pub read_once: Rate,
    pub agree: bool,
    pub paths: Vec<Path>,
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Hardware { cpu, system, weldscope, .. }, Workload { name, size, frames, setup, spatters, .. }) =
            (&self.hardware, &self.input);
        writeln!(f, "weldscope {weldscope} on {cpu}, {system}")?;
        writeln!(
            f,
            "{name}: {frames} frames of {size} in memory, {:.1} spatters a frame",
            *spatters as f64 / *frames as f64
        )?;
        writeln!(f, "Setup: {setup}\n")?;

        let width = self.paths.iter().map(|path| path.name.chars().count()).max().unwrap_or(0).max(32);
        writeln!(f, "{:width$}  {:>15}  {:>15}  {:>19}", "Frames/s", "Detection", "End to end", "One frame, µs (99%)")?;
        writeln!(f, "{:width$}  {:>15}", "Reading each pixel, 1 thread", self.read_once)?;
        for Path { name, detection, end_to_end, latency_us: [usual, worst], gpu, .. } in &self.paths {
            writeln!(
                f,
                "{name:width$}  {detection:>15}  {end_to_end:>15}  {:>19}",
                format!("{usual:.0} ({worst:.0})")
            )?;
            if let Some(GpuRates { on_device, upload, batch, start_up_ms, .. }) = gpu {
                writeln!(f, "{:width$}  {on_device:>15}", "  with frames on the device")?;
                writeln!(f, "{:width$}  {upload:>15}", "  upload alone, the limit")?;
                writeln!(f, "  {batch} frames a submission, and {start_up_ms:.0} ms to start")?;
            }
        }
        for path in self.paths.iter().filter(|path| !path.stages.is_empty()) {
            writeln!(f, "\n{:width$}  {:>15}  {:>15}", path.name, "µs a frame", "Pixel reads")?;
            for Stage { name, us_per_frame } in &path.stages {
                let reads = us_per_frame * self.read_once.median / 1e6;
                writeln!(f, "{:width$}  {us_per_frame:15.2}  {reads:15.2}", format!("  {name}"))?;
            }
        }
        if self.paths.iter().any(|path| path.gpu.as_ref().is_some_and(|gpu| gpu.software)) {
            write!(f, "\nA software adapter runs on the CPU, so its timings say nothing about a GPU.")?;
        }
        write!(f, "\n{}", if self.agree { "All paths found the same boxes." } else { "The paths disagree." })
    }
}
