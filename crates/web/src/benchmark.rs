use serde_json::json;
use wasm_bindgen::prelude::*;
use weldscope::detect::{Detection, Detector, Features, Plan, RangeScan, Setup};
use weldscope::frames::{Encoding, Frames, Size};
use weldscope::{Scene, Simulation};

/// Too many for a processor's cache, as a real recording is.
const FRAMES: usize = 400;
const WARM_UP_FRAMES: usize = 16;

/// Simulated frames in memory, for the caller to time each back end on.
#[wasm_bindgen]
pub struct Benchmark {
    words: Vec<u16>,
    detector: Detector,
    /// What the first round found.
    expected: Option<Vec<Detection>>,
}

#[wasm_bindgen]
impl Benchmark {
    /// The frames in a round.
    pub fn frames() -> usize {
        FRAMES
    }

    /// Simulates the frames.
    pub async fn prepare() -> Result<Self, JsError> {
        let mut recording = Simulation { frames: FRAMES, ..Simulation::new(Scene::Sound) }.into_recording()?;
        let words = recording.gather(0..FRAMES).await?;
        Ok(Self { words, detector: Detector::cpu(), expected: None })
    }

    /// Opens `gpu` or `cpu`, and describes it as JSON.
    pub async fn warm_up(&mut self, backend: &str) -> Result<String, JsError> {
        self.detector = if backend == "gpu" { Detector::gpu().await? } else { Detector::cpu() };
        self.extract(WARM_UP_FRAMES).await?;
        let software = matches!(&self.detector, Detector::Gpu(gpu) if gpu.adapter().is_software());
        Ok(json!({ "adapter": self.detector.adapter(), "software": software }).to_string())
    }

    /// Scans the range, detects and sums up every frame, and says whether the boxes equal the first round's.
    pub async fn round(&mut self) -> Result<bool, JsError> {
        let found = self.extract(FRAMES).await?;
        Ok(*self.expected.get_or_insert_with(|| found.clone()) == found)
    }

    async fn extract(&mut self, frames: usize) -> Result<Vec<Detection>, JsError> {
        let frames = Frames::new(&self.words, Size::PUBLISHED, Encoding::UNSIGNED).slice(FRAMES - frames..FRAMES);
        let mut scan = RangeScan::default();
        scan.push(frames, None).await?;
        let plan = Plan::literal(Setup::PUBLISHED, frames.size(), frames.encoding(), scan.range())?;
        let found = self.detector.detect(&plan, frames).await?;
        found.iter().for_each(|detection| _ = std::hint::black_box(Features::new(detection, plan.encoding())));
        Ok(found)
    }
}
