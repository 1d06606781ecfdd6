//! The library's jobs, called as a program would call them, on simulated welds.

mod analyze;
mod damage;
mod layers;
mod learn;
mod live;
mod made_up;
mod results;
mod stepping;
mod taught_parts;
mod taught_seams;

use std::path::PathBuf;

use tempfile::TempDir;
use weldscope::frames::Size;
use weldscope::{Judge, Options, Scene, Simulation, jobs};

/// Through the built-in model's camera.
fn on_rig(scene: Scene) -> Simulation {
    Simulation { frames: 700, ..Simulation::new(scene) }
}

/// Through a camera that no model knows.
fn small(scene: Scene, seed: u64) -> Simulation {
    Simulation { size: Size::new(160, 128).unwrap(), frames: 500, seed, ..Simulation::new(scene) }
}

fn builtin() -> Judge {
    Judge::open("builtin").unwrap()
}

fn counts(simulation: Simulation) -> Vec<u16> {
    pollster::block_on(simulation.into_recording().unwrap().gather(0..simulation.frames)).unwrap()
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, name: &str, simulation: Simulation) -> PathBuf {
        jobs::convert(simulation, self.path(name), &Options::default()).run().unwrap();
        self.path(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
