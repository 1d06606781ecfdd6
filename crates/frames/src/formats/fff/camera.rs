//! The camera record: when a frame was taken, and how its counts become temperatures.

use super::block::Record;
use crate::fields::{Field, Fields};
use crate::timeline::read_sparsely;
use crate::{Info, Planck, Result, Source, Timeline};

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

    /// Unix time in milliseconds, or 0.
    fn time(self, source: &Source) -> Result<f64> {
        let bytes = self.read(source)?;
        let camera = Record::fields(&bytes);
        Ok(camera.get(UNIX_SECONDS) as f64 * 1e3 + f64::from(camera.get(MILLISECONDS) as u16))
    }
}

/// Adds what a recording's camera records tell.
pub(super) fn describe(source: &Source, cameras: &[Camera], info: &mut Info) -> Result<()> {
    let (Some(&first), Some(&last)) = (cameras.first(), cameras.last()) else { return Ok(()) };
    let bytes = first.read(source)?;
    let settings = Record::fields(&bytes);
    info.planck = planck(settings);
    let started = first.time(source)?;
    info.started = (started > 0.0).then_some(started / 1e3);
    if info.frames == 1 {
        return Ok(());
    }

    let mut step = (last.time(source)? - started) / (last.frame - first.frame) as f64;
    let follow_each_other = last.frame - first.frame + 1 == cameras.len();
    if follow_each_other && step != 0.0 {
        let times = read_sparsely(cameras.len(), 1e3, |index| cameras[index].time(source))?;
        if let Some(mut timeline) = Timeline::of_clock(&times, 1.0) {
            timeline.holes.iter_mut().for_each(|hole| hole.after_frame += first.frame);
            step = timeline.step;
            info.set_holes(Some(timeline));
        }
    }
    // The stated rate is the camera's and not the recording's, so it is the last resort.
    info.set_rate([1e3 / step, settings.get(STATED_RATE) as f64]);
    Ok(())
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
