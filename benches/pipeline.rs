//! Detection on both back ends, the range scan and each net, with everything already in memory.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pollster::block_on;
use weldscope::classify::train::{Cut, Dataset, Recipe, Target, Trainer, Weld};
use weldscope::classify::{Architecture, Model, Rig};
use weldscope::detect::{Cpu, Detector, Features, RangeScan, Settings};
use weldscope::frames::Size;
use weldscope::{Planner, Scene, Simulation};

fn detection(criterion: &mut Criterion) {
    let mut detectors: Vec<_> = Cpu::every_width().into_iter().map(Detector::Cpu).collect();
    detectors.extend(block_on(Detector::gpu()));
    let usual = Simulation { frames: 256, ..Simulation::new(Scene::Sound) };
    for (name, simulation) in [
        ("usual", usual),
        ("heavy spatter", Simulation { spatter: 20.0, ..usual }),
        ("pure noise", Simulation { scene: Scene::LaserOff, frames: 64, ..usual }),
        ("1280x1024", Simulation { size: Size::new(1280, 1024).unwrap(), frames: 64, ..usual }),
    ] {
        let mut planner = Planner::new(simulation.into_recording().unwrap(), Settings::PUBLISHED).unwrap();
        while block_on(planner.step()).unwrap() {}
        let plan = planner.plan().unwrap().clone();
        let frames = block_on(planner.recording().frames(0..simulation.frames)).unwrap();

        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(simulation.frames as u64)).sample_size(10);
        group.bench_function("range scan", |bench| bench.iter(|| block_on(RangeScan::default().push(frames, None))));
        for detector in &mut detectors {
            // The adapter's name says if it is a software one.
            let name = format!("{} ({})", detector.backend(), detector.adapter());
            group.bench_function(name, |bench| bench.iter(|| block_on(detector.detect(&plan, frames)).unwrap()));
        }
    }
}

fn window(criterion: &mut Criterion) {
    let frame =
        |i: u32| Features::from([4.0, 10.0, 700.0, 1900.0, 0.0, 0.0].map(|v| v * (1.0 + 0.1 * f64::from(i * i).sin())));
    let cuts = vec![Cut { frame: None, sizes: vec![0.0; 4] }];
    let weld = Weld { name: String::new(), frames: (0..64).map(frame).collect(), cuts, process: None };
    let data = Dataset { rig: Rig::PUBLISHED, defects: vec![String::new(); 4], welds: Vec::new() };
    let mut group = criterion.benchmark_group("one window");
    for (net, name) in Architecture::ALL {
        let recipe = Recipe::new(net, vec![Target::default(); 4]);
        let untrained = || Trainer::new(&data, &[&weld], &recipe)?.model();
        let model = if recipe.is_published() { untrained() } else { Model::builtin() }.unwrap();
        group.bench_function(name, |bench| bench.iter(|| model.predict(&[&weld.frames]).unwrap()));
    }
}

criterion_group!(benches, detection, window);
criterion_main!(benches);
