//! Teaching from dropped files. The page extracts each in turn, as it does any other.

use wasm_bindgen::prelude::*;
use web_sys::File;
use weldscope::classify::Rig;
use weldscope::frames::{self, Recording};
use weldscope::{Recordings, Teaching, assumed_rig};

use crate::blob_reader::source;
use crate::engine::Engine;

/// A taught model.
#[wasm_bindgen(getter_with_clone)]
pub struct Taught {
    /// Its file.
    #[wasm_bindgen(readonly)]
    pub bytes: Vec<u8>,
    /// What to tell of it: pairs of a label and a text, as JSON.
    #[wasm_bindgen(readonly)]
    pub lines: String,
}

#[wasm_bindgen]
impl Engine {
    /// Forgets earlier lessons, and gives as JSON the one setup for all these files. With `auto` it may be calibrated.
    pub async fn begin_teaching(
        &mut self,
        files: Vec<File>,
        settings: &str,
        auto: bool,
        fps: Option<f64>,
    ) -> Result<String, JsError> {
        self.lessons.clear();
        let is_table = |file: &File| matches!(Recording::open(&source(file)), Err(frames::Error::NotAMatrix));
        let files: Vec<File> = files.into_iter().filter(|file| !is_table(file)).collect();
        let names: Vec<String> = files.iter().map(File::name).collect();
        let open = |index: usize| Ok(Recording::open(&source(&files[index]))?);
        let recordings = Recordings { names: &names, open: &open, fps };
        let given = if auto { Rig::PUBLISHED.settings() } else { self.sensors.read(settings)? };
        let (settings, _) = recordings.settings_or_calibration(&given, Some(&Rig::PUBLISHED).filter(|_| auto)).await?;
        Ok(self.sensors.write(&recordings.above_all_noise(settings).await?)?)
    }

    /// Keeps the open input's features as a good weld's.
    pub fn keep_lesson(&mut self, fps: Option<f64>) {
        let session = std::mem::take(&mut self.session);
        self.lessons.push((session.input.at_rate(fps), session.features));
    }

    /// Makes a model of the lessons, which were extracted with these settings.
    pub fn teach(&mut self, settings: &str, window: usize, fps: Option<f64>) -> Result<Taught, JsError> {
        let assumed = assumed_rig(&self.sensors.read(settings)?, None, fps);
        let teaching = Teaching::new(&std::mem::take(&mut self.lessons), &assumed, window)?;
        Ok(Taught { bytes: teaching.model.to_bytes()?, lines: serde_json::to_string(&teaching.lines())? })
    }
}
