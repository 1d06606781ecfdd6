//! The form in which ffmpeg hands frames over. It keeps the stored depth and range, since ffmpeg would scale the counts.

use weldscope_frames::{Greyed, Planes, Sample};

use super::probe::PixelFormat;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Channels {
    Grey,
    Interleaved,
    Planar(Planes),
}

pub(super) struct Pixels {
    channels: Channels,
    bits: u32,
}

impl Pixels {
    pub fn like(stored: &PixelFormat) -> Result<Self> {
        let bits = stored.components.iter().map(|component| component.bit_depth).fold(8, u32::max);
        if bits > 16 || stored.name.contains("f16") {
            return Err(Error::invalid("the video holds floats or more than 16 bits; export its frames as TIFF"));
        }
        let is_rgb = stored.flags.rgb == 1 || stored.flags.palette == 1;
        let channels = if is_rgb && bits.is_multiple_of(8) {
            Channels::Interleaved
        } else if is_rgb {
            Channels::Planar(Planes::GreenBlueRed)
        } else if stored.components.len() < 3 {
            Channels::Grey
        } else {
            Channels::Planar(Planes::LumaAndChroma)
        };
        Ok(Self { channels, bits })
    }

    /// ffmpeg's name for it.
    pub fn name(&self) -> String {
        let family = match self.channels {
            Channels::Interleaved => return if self.bits == 8 { "rgb24" } else { "rgb48le" }.into(),
            Channels::Grey => "gray",
            Channels::Planar(Planes::GreenBlueRed) => "gbrp",
            Channels::Planar(Planes::LumaAndChroma) => "yuv444p",
        };
        if self.bits == 8 { family.into() } else { format!("{family}{}le", self.bits) }
    }

    pub fn is_stretched_in_players(&self, color_range: &str) -> bool {
        match self.channels {
            Channels::Grey | Channels::Interleaved => false,
            Channels::Planar(_) => color_range != "pc" || !self.bits.is_multiple_of(8),
        }
    }

    pub fn sample(&self) -> Sample {
        if self.bits == 8 { Sample::U8 } else { Sample::U16 }
    }

    pub fn bytes_a_pixel(&self) -> usize {
        self.sample().bytes() * if self.channels == Channels::Grey { 1 } else { 3 }
    }

    pub fn grey(&self, frame: &[u8]) -> Greyed {
        match self.channels {
            Channels::Grey => Greyed { bytes: frame.to_vec(), false_colour: false },
            Channels::Interleaved => Greyed::new(frame.to_vec(), 3, self.sample().bytes(), false),
            Channels::Planar(planes) => Greyed::of_planes(frame, planes, self.bits),
        }
    }
}
