use wasm_bindgen::prelude::*;
use weldscope::Snapshot;
use weldscope::detect::{Cpu, Filter};
use weldscope::output::Picture;

/// One frame in all its stages, pixel by pixel.
#[wasm_bindgen(getter_with_clone)]
pub struct FrameStages {
    /// The boxes, as JSON.
    #[wasm_bindgen(readonly)]
    pub overlay: String,
    /// The spatter threshold in force, in grey levels.
    #[wasm_bindgen(readonly)]
    pub threshold: f64,
    /// In the file's units.
    #[wasm_bindgen(readonly)]
    pub values: Vec<f32>,
    /// Apparent temperatures, or none if the file has no calibration.
    #[wasm_bindgen(readonly)]
    pub celsius: Vec<f32>,
    /// For the palette.
    #[wasm_bindgen(readonly)]
    pub shades: Vec<u8>,
    /// In grey levels.
    #[wasm_bindgen(readonly)]
    pub response: Vec<f32>,
    /// 0 or 255.
    #[wasm_bindgen(readonly)]
    pub mask: Vec<u8>,
}

impl FrameStages {
    pub(crate) fn new(snapshot: &Snapshot<'_>) -> Result<Self, JsError> {
        let &Snapshot { frame, ref plan, ref info, .. } = snapshot;
        let (Picture { overlay, shades }, stages) = (Picture::new(snapshot), Cpu::default().stages(plan, frame));
        Ok(Self {
            overlay: serde_json::to_string(&overlay)?,
            threshold: plan.setup().spatter_threshold,
            values: (0..shades.len()).map(|pixel| frame.encoding.value(frame.count(pixel).into()) as f32).collect(),
            celsius: info.planck.map_or_else(Vec::new, |planck| {
                frame
                    .words
                    .iter()
                    .map(|&count| planck.apparent_celsius(count.into()).map_or(f32::NAN, |c| c as f32))
                    .collect()
            }),
            shades,
            response: stages.response.iter().map(|&response| response as f32 / Filter::SCALE as f32).collect(),
            mask: stages.mask.iter().map(|&set| 255 * u8::from(set)).collect(),
        })
    }
}
