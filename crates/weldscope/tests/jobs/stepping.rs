use std::sync::{Arc, Mutex};

use pollster::block_on;
use weldscope::{Listener, Options, Progress, Scene, Step, Teaching, Warning, jobs};

use crate::{Folder, builtin, on_rig, small};

#[test]
fn a_stepped_job_only_advances_and_gives_what_a_blocking_call_does() {
    let (options, good) = (Options::default(), [1, 2, 3].map(|seed| small(Scene::Sound, seed)));
    let (mut job, mut shares) = (jobs::teach(good, 32, &options), Vec::new());
    let teaching: Teaching = loop {
        match block_on(job.step()).unwrap() {
            Step::Working(share) => shares.push(share),
            Step::Done(teaching) => break teaching,
        }
    };
    assert!(shares.len() > 3 && shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
    assert!(block_on(job.step()).is_err());
    let blocking = weldscope::teach(good, 32, &options).unwrap();
    assert_eq!(teaching.model.to_bytes().unwrap(), blocking.model.to_bytes().unwrap());
}

#[test]
fn a_cancelled_job_leaves_no_file() {
    let (folder, judge, options) = (Folder::new(), builtin(), Options::default());
    let mut job = jobs::analyze_into(on_rig(Scene::Sound), folder.path("weld"), &judge, &options);
    while !matches!(block_on(job.step()).unwrap(), Step::Working(0.6..)) {}
    assert_eq!(folder.list("").len(), 1);
    drop(job);
    assert!(folder.list("").is_empty());
}

#[test]
fn a_listener_hears_of_progress_and_warnings() {
    struct Log(Arc<Mutex<Vec<String>>>);

    impl Listener for Log {
        fn progress(&self, task: &str, share: f64) {
            self.0.lock().unwrap().push(format!("{task} {share}"));
        }

        fn warning(&self, warning: &Warning) {
            self.0.lock().unwrap().push(warning.to_string());
        }
    }

    let log = Arc::new(Mutex::new(Vec::new()));
    let options = Options { progress: Progress::to(Log(log.clone())), ..Options::default() };
    weldscope::teach([1, 2, 3].map(|seed| small(Scene::Sound, seed)), 32, &options).unwrap();
    let log = log.lock().unwrap();
    assert_eq!(log.iter().filter(|line| line.starts_with("Calibrated once")).count(), 1);
    assert_eq!(log.iter().filter(|line| *line == "simulated weld 1").count(), 3);
}
