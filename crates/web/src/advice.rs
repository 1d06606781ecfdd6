//! The library's advice, in the words of the page.

use wasm_bindgen::JsError;
use weldscope::{Advice, Error};

pub fn wording(advice: Advice) -> String {
    match advice {
        Advice::NameModel => "The probabilities are only indications until you tick, below, that the recording comes \
                              from the model’s rig."
            .into(),
        Advice::ExpectWelds(welds) => format!("If {welds} welds were meant, say so under “Model”."),
        Advice::FindCalibratedSetup => "Download it as setup.toml.".into(),
        Advice::NameSetupFile => "Open their setup file first".into(),
        Advice::GiveFrameSize => String::new(),
        Advice::GiveFrameRate => "Give the frame rate for the delay in ms".into(),
        other => other.for_library(),
    }
}

/// An error about the open input, which the page names itself.
pub fn of_open_input(error: Error) -> JsError {
    JsError::new(&error.cause().worded(wording))
}
