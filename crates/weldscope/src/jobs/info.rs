use weldscope_frames::{Recording, Size};

use crate::error::{About, Result};
use crate::input::InputSource;
use crate::output::Description;

/// What a recording holds. `raw_size` is the size of its frames, if they are raw.
pub async fn info(input: impl Into<InputSource>, raw_size: Option<Size>) -> Result<Description> {
    let input = input.into();
    let mut recording = input.recording_for_one_pass(raw_size)?;
    let first_frame_apparent_celsius = apparent_celsius(&mut recording).await.about(&input)?;
    Ok(Description { info: recording.info().clone(), first_frame_apparent_celsius })
}

/// What a model knows, if a path is a model file's or the name `builtin`.
#[cfg(feature = "native")]
pub fn model_info(path: &std::path::Path) -> Result<Option<crate::output::ModelDescription>> {
    use crate::input::files::{is_model, load_model};

    is_model(path).then(|| load_model(path).map(crate::output::ModelDescription)).transpose()
}

async fn apparent_celsius(recording: &mut Recording) -> Result<Option<[f64; 2]>> {
    let Some(planck) = recording.info().planck else { return Ok(None) };
    let frame = recording.frames(0..1).await?.get(0);
    let all = frame.words.iter().filter_map(|&count| planck.apparent_celsius(count.into()));
    Ok(all.clone().reduce(f64::min).zip(all.reduce(f64::max)).map(Into::into))
}
