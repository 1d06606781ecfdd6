//! Pushes frames into the library one at a time, as a camera's callback would.
//!
//! `cargo run --release --package weldscope --example live`

use weldscope::classify::Model;
use weldscope::detect::{Detector, Settings};
use weldscope::{Judge, JudgeOptions, Notice, Scene, Simulation, Watch};

fn main() -> weldscope::Result<()> {
    pollster::block_on(async {
        // For your own camera: `Model::from_bytes` of a taught model, whose settings have a range already.
        let judge = Judge::new(Model::builtin()?, &JudgeOptions::default())?;
        let rig = &judge.model().card().rig;
        let settings = Settings { range: Some([520.0, 11_600.0]), ..rig.settings() };
        let (mut watch, mut detector) = (Watch::new(&judge, settings, rig.size, None)?, Detector::cpu());

        let mut camera = Simulation::new(Scene::Faulty).into_recording()?;
        for index in 0..camera.info().frames {
            let counts: &[u16] = camera.frames(index..index + 1).await?.get(0).words;
            watch.push(&mut detector, counts).await?.iter().for_each(tell);
        }
        watch.finish().iter().for_each(tell);
        Ok(())
    })
}

fn tell(notice: &Notice) {
    match notice {
        Notice::Alarm { frame, message, .. } => println!("alarm at frame {frame}: {message}"),
        Notice::WeldEnd { weld, result } => println!("simulated weld {weld}: {}", result.verdict),
        _ => {}
    }
}
