use std::time::Duration;

use pollster::block_on;
use weldscope::detect::{Detector, Settings};
use weldscope::frames::Size;
use weldscope::{AlarmKind, Ending, Judge, Notice, Scene, Verdict, Watch};

use crate::{builtin, counts, on_rig};

pub const RANGE: [f64; 2] = [500.0, 11_600.0];
const WHOLE: Ending = Ending::EndOfInput { bytes_left_over: 0 };

pub fn watch(judge: &Judge) -> Watch<'_> {
    let settings = Settings { range: Some(RANGE), ..judge.rig().settings() };
    Watch::new(judge, settings, Size::PUBLISHED, None).unwrap()
}

/// Streams a sound weld, with each frame at the time in seconds that `clock` gives it.
fn stream(watch: &mut Watch<'_>, clock: impl Fn(f64) -> f64) -> Vec<Notice> {
    let (mut detector, mut notices) = (Detector::cpu(), Vec::new());
    for (index, frame) in counts(on_rig(Scene::Sound)).chunks(Size::PUBLISHED.pixels()).enumerate() {
        let now = Duration::from_secs_f64(clock(index as f64));
        notices.extend(watch.tick(now));
        notices.extend(block_on(watch.push(&mut detector, frame)).unwrap());
        notices.extend(watch.tick(now));
    }
    notices.extend(watch.finish());
    notices
}

fn alarms_and_code(notices: &[Notice]) -> (Vec<AlarmKind>, Option<&'static str>) {
    let (mut alarms, mut code) = (Vec::new(), None);
    for notice in notices {
        match notice {
            Notice::Alarm { kind, .. } => alarms.push(*kind),
            Notice::WeldEnd { result, .. } => code = result.reasons.code(),
            _ => {}
        }
    }
    (alarms, code)
}

#[test]
fn a_stream_passes_only_if_it_ends_well() {
    let judge = builtin();
    let mut watch = watch(&judge);
    assert_eq!(watch.verdict(WHOLE), Verdict::None);
    assert_eq!(alarms_and_code(&stream(&mut watch, |frame| frame / 150.0)), (vec![], None));
    let endings = [WHOLE, Ending::Interrupted, Ending::EndOfInput { bytes_left_over: 1 }, Ending::Failed];
    assert_eq!(
        endings.map(|ending| watch.verdict(ending)),
        [Verdict::Pass, Verdict::Pass, Verdict::None, Verdict::None]
    );
    watch.tick(Duration::from_secs(60));
    assert_eq!(watch.verdict(WHOLE), Verdict::None);
}

#[test]
fn a_stall_within_a_weld_bars_its_pass() {
    let judge = builtin();
    let mut watch = watch(&judge);
    let notices = stream(&mut watch, |frame| frame / 150.0 + if frame < 300.0 { 0.0 } else { 1.5 });
    assert_eq!(alarms_and_code(&notices), (vec![AlarmKind::Stalled, AlarmKind::Unjudged], Some("camera_stalled")));
    assert_eq!(watch.verdict(WHOLE), Verdict::None);
}

#[test]
fn frames_that_come_too_slowly_bar_a_pass() {
    let notices = stream(&mut watch(&builtin()), |frame| frame / 100.0);
    assert_eq!(alarms_and_code(&notices), (vec![AlarmKind::Slow, AlarmKind::Unjudged], Some("camera_slow")));
}
