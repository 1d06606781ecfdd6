use weldscope_classify::Rig;
use weldscope_detect::Setup;
use weldscope_frames::Size;

/// One way in which an input is not what a model's rig gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Misfit {
    /// The frames are coloured pictures, and not counts.
    FalseColour,
    /// The frames have another size.
    FrameSize {
        /// The input's.
        found: Size,
        /// The rig's.
        known: Size,
    },
    /// The frames come at another rate.
    FrameRate {
        /// The input's.
        found: f64,
        /// The rig's.
        known: f64,
    },
    /// The rig's thresholds lie in the sensor's noise.
    TooNoisy,
    /// The zone is too large for the paper's setup.
    ZoneTooLarge,
    /// The features were made with another setup.
    Setup {
        /// The input's.
        found: Box<Setup>,
        /// The rig's.
        known: Box<Setup>,
    },
    /// The features were not made with the rig's fixed pattern.
    FixedPattern,
    /// The features were not made with the rig's range, which is this.
    Range([f64; 2]),
    /// The user asked for a calibration in place of the rig's setup.
    CalibratedOnRequest,
}

/// Every way in which an input is not what a rig gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Misfits(pub Vec<Misfit>);

impl Misfits {
    /// How a camera differs from a rig's, as far as it is known.
    pub(crate) fn of_camera(size: Option<Size>, fps: Option<f64>, rig: &Rig) -> Self {
        let mut misfits = Vec::new();
        if let Some(found) = size
            && found != rig.size
        {
            misfits.push(Misfit::FrameSize { found, known: rig.size });
        }
        if let Some((found, known)) = fps.zip(rig.fps)
            && !rig.has_rate(fps)
        {
            misfits.push(Misfit::FrameRate { found, known });
        }
        Self(misfits)
    }

    /// Whether the input fits.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
