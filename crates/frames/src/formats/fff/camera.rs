//! The camera record: when a frame was taken, and how its counts become temperatures.

use super::block::Record;
use crate::fields::{Field, Fields};
use crate::{Info, Planck, Result, Source};

const PLANCK_R1: Field = Field::u32(0x58);
const PLANCK_B: Field = Field::u32(0x5c);
const PLANCK_F: Field = Field::u32(0x60);
const PLANCK_O: Field = Field::u32(0x308);
const PLANCK_R2: Field = Field::u32(0x30c);
const UNIX_SECONDS: Field = Field::u32(0x384);
/// In its low 16 bits.
const MILLISECONDS: Field = Field::u32(0x388);
const STATED_RATE: Field = Field::u16(0x464);

/// A camera record, and the frame whose block it is in.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    pub frame: usize,
    pub record: Record,
}

impl Camera {
    fn read(self, source: &Source) -> Result<Vec<u8>> {
        source.bytes(self.record.start, self.record.length.min(STATED_RATE.end()))
    }
}

/// Adds what a recording's first and last camera records tell.
pub(super) fn describe(source: &Source, first: Camera, last: Camera, info: &mut Info) -> Result<()> {
    let frames_between = (last.frame - first.frame) as f64;
    let (first, last) = (first.read(source)?, last.read(source)?);
    let (first, last) = (Record::fields(&first), Record::fields(&last));
    let started = unix_time(first);
    info.started = (started > 0.0).then_some(started);
    if info.frames > 1 {
        // The stated rate is the camera's and not the recording's, so it is the last resort.
        info.set_rate([frames_between / (unix_time(last) - started), first.get(STATED_RATE) as f64]);
    }
    info.planck = planck(first);
    Ok(())
}

fn unix_time(camera: Fields<'_>) -> f64 {
    camera.get(UNIX_SECONDS) as f64 + f64::from(camera.get(MILLISECONDS) as u16) / 1e3
}

fn planck(camera: Fields<'_>) -> Option<Planck> {
    let planck = Planck {
        r1: camera.float(PLANCK_R1),
        r2: camera.float(PLANCK_R2),
        b: camera.float(PLANCK_B),
        f: camera.float(PLANCK_F),
        o: (camera.get(PLANCK_O) as i32).into(),
    };
    let is_calibrated = planck.r1.is_normal() && planck.r2.is_normal() && planck.b.is_normal() && planck.f.is_finite();
    is_calibrated.then_some(planck)
}
