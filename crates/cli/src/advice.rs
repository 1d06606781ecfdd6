//! The library's advice, in the words of the command line.

use weldscope::detect::Error::{Gpu, NoAdapter};
use weldscope::{Advice, Error, output};

pub fn wording(advice: Advice) -> String {
    match advice {
        Advice::CalibrateOnce => "For features that compare between recordings, run `weldscope calibrate` once, and \
                                  name its file with --setup."
            .into(),
        Advice::NameSetupFile => "Give --setup the very file that they were made with".into(),
        Advice::GiveFrameRate => "Give --fps for the delay in ms".into(),
        Advice::GiveRange => "Run `weldscope analyze` on a recording of a good weld from this camera, and give the \
                              range that it prints as --range LO HI"
            .into(),
        Advice::ShortenWindow => "Choose a shorter --window".into(),
        Advice::RaiseSensitivity(tenths) => format!("--sensitivity {} would fail it", f64::from(tenths) / 10.0),
        // Saved results name these options too.
        other => output::in_files(other),
    }
}

pub fn message(error: &Error) -> String {
    match error {
        // No file is at fault, and only this option insists on a GPU.
        Error::Detect(NoAdapter | Gpu(_)) => format!("--backend gpu: {error}"),
        _ => error.worded(wording),
    }
}
