/// Something that a user can do. Each front has its own way to do it, and so its own words: an option, a field on the
/// page, or a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// No model was named, so there are only indications. Its words say that, and how to name one.
    NameModel,
    /// Say that the input holds this many welds.
    ExpectWelds(usize),
    /// Look at the setup that was calibrated.
    FindCalibratedSetup,
    /// Calibrate once, and use that setup for every recording.
    CalibrateOnce,
    /// Give the setup file that some features were made with.
    NameSetupFile,
    /// Give the size of raw frames. Its words end a sentence.
    GiveFrameSize,
    /// Give the frame rate.
    GiveFrameRate,
    /// Give a stream its range.
    GiveRange,
    /// Choose a shorter window.
    ShortenWindow,
    /// Make all the features that are taught together in one way.
    MakeFeaturesAlike,
    /// Teach again with this sensitivity, in tenths.
    RaiseSensitivity(u32),
}

/// A front's words for each piece of advice.
pub type Wording = fn(Advice) -> String;

impl Advice {
    /// The [`Wording`] for a program that calls the library.
    pub fn for_library(self) -> String {
        match self {
            Self::NameModel => "No model was named, so the probabilities are only indications. If the recording comes \
                                from the model's rig, say so with JudgeOptions::model_name."
                .into(),
            Self::ExpectWelds(welds) => format!("If {welds} welds were meant, say so with JudgeOptions::welds."),
            Self::FindCalibratedSetup => {
                "It is saved as setup.toml. To compare recordings, give them all one setup.".into()
            }
            Self::CalibrateOnce => {
                "For features that compare between recordings, calibrate once, and give that as Options::setup.".into()
            }
            Self::NameSetupFile => "Give their setup file as Options::setup".into(),
            Self::GiveFrameSize => "in Options::raw_size".into(),
            Self::GiveFrameRate => "Give Options::fps for the delay in ms".into(),
            Self::GiveRange => "Analyze a good weld from this camera, and give its range as Settings::range".into(),
            Self::ShortenWindow => "Choose a shorter window".into(),
            Self::MakeFeaturesAlike => {
                "Give the recordings themselves, or make all their features with one setup".into()
            }
            Self::RaiseSensitivity(tenths) => format!("A sensitivity of {} would fail it", f64::from(tenths) / 10.0),
        }
    }
}
