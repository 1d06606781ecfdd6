use weldscope::classify::Cue;
use weldscope::detect::Features;
use weldscope::{Judge, Monitor, Notice, TeachOptions, Verdict};

use crate::made_up::{Program, assert_judged, changed, hotter, judge_of, named, summary, teach};

fn without(program: &Program, weld: usize) -> Program {
    let mut program = program.clone();
    program.welds.remove(weld - 1);
    program
}

fn with_extra(program: &Program, jump: usize) -> Program {
    let start = program.welds[5].end + jump;
    Program { welds: [&program.welds[..], &[start..start + 24; 1]].concat(), frames: start + 44, ..program.clone() }
}

/// Each part's verdict and failing welds, when they come one straight after another.
fn in_a_stream(judge: &Judge, parts: &[Vec<Features>]) -> Vec<(Verdict, Vec<usize>)> {
    let mut monitor = Monitor::new(judge, true);
    let mut notices = Vec::from_iter(parts.concat().into_iter().flat_map(|frame| monitor.push(frame).unwrap()));
    notices.extend(monitor.finish());
    assert!(!notices.iter().any(|notice| matches!(notice, Notice::WeldEnd { .. })));
    let of_part = |notice| {
        if let Notice::PartEnd { result, .. } = notice { Some((result.verdict, result.failed_welds)) } else { None }
    };
    notices.into_iter().filter_map(of_part).collect()
}

#[test]
fn a_missing_extra_short_or_odd_weld_fails_its_part_by_its_number() {
    // The seam goes out at once, fades slowly, or saturates the camera.
    for (afterglow, speed) in [(0.0, 0.0), (0.0, 0.5), (0.96, 0.0), (1.0, 0.0)] {
        let part = Program { afterglow, speed, ..Program::part() };
        let judge = part.judge();
        assert_eq!(judge.model().card().reference().unwrap().separation.cue == Cue::Glow, afterglow > 0.0);
        let failed =
            |features| summary(&judge, features).parts.into_iter().map(|part| part.failed_welds).collect::<Vec<_>>();
        (10..20)
            .for_each(|seed| assert_judged(&judge, part.features(seed), &["pass", "All 6 welds", "10 taught parts"]));
        for weld in [1, 3, 6] {
            assert_judged(&judge, without(&part, weld).features(50), &["fail", &format!("finds weld {weld} missing")]);
            let (mut halved, frames) = (part.clone(), part.welds[weld - 1].clone());
            halved.welds[weld - 1].end -= 12;
            assert_judged(
                &judge,
                halved.features(50),
                &["fail", &format!("duration 50% shorter than taught in weld {weld}")],
            );
            assert_eq!(failed(changed(part.features(50), frames, hotter(1.5))), [[weld]]);
        }
        assert_eq!([30, 300].map(|jump| failed(with_extra(&part, jump).features(50))), [[[7]], [[7]]]);
    }
}

#[test]
fn a_missing_first_weld_is_told_from_a_missing_last_by_its_place_or_else_both_are_named() {
    for (speed, words) in [(0.5, "finds weld 1 missing."), (0.0, "weld 6 missing (or weld 1,")] {
        let part = Program { speed, ..Program::part() };
        // The camera starts as long before the first weld that there is.
        assert_judged(&part.judge(), without(&part, 1).features(50)[54..].into(), &["fail", words]);
    }
}

#[test]
fn a_late_weld_is_named_alone_and_unlike_welds_keep_their_numbers() {
    let part = Program { frames: 500, ..Program::part() };
    let delayed = |welds: std::ops::Range<usize>, frames: usize| {
        let mut late = part.clone();
        late.welds[welds].iter_mut().for_each(|weld| *weld = weld.start + frames..weld.end + frames);
        late.features(50)
    };
    let judge = part.judge();
    assert_judged(&judge, delayed(2..3, 4), &["pass"]);
    for (welds, frames) in [(2..3, 12), (2..6, 20), (5..6, 100)] {
        assert_eq!(summary(&judge, delayed(welds.clone(), frames)).parts[0].failed_welds, [welds.start + 1]);
        assert_judged(&judge, delayed(welds, frames), &["fail", &format!("a start {frames} frames late")]);
    }
    let free = TeachOptions { limits: vec!["timing=off".parse().unwrap()], ..TeachOptions::default() };
    assert_judged(&judge_of(&teach(&part.inputs(0..10), free)), delayed(2..6, 20), &["pass"]);

    let unlike = Program { welds: vec![20..80, 110..130, 210..310, 330..360, 410..455], speed: 0.4, ..part };
    let judge = unlike.judge();
    for weld in 1..=5 {
        assert_judged(&judge, without(&unlike, weld).features(50), &["fail", &format!("finds weld {weld} missing.")]);
    }
}

#[test]
fn a_part_that_was_cut_short_or_made_twice_gets_no_verdict() {
    let part = Program::part();
    let (judge, good) = (part.judge(), part.features(50));
    assert_judged(&judge, good[..210].into(), &["none", "holds 4 of the part's 6 welds"]);
    assert_judged(&judge, good[120..].into(), &["none", "holds 4 of the part's 6 welds"]);
    assert_judged(&judge, good[..300].into(), &["none", "Weld 6", "ends with the laser on"]);
    assert_judged(&judge, [good, part.features(51)].concat(), &["none", "12 welds, not 6"]);
}

#[test]
fn parts_that_follow_each_other_at_once_get_one_verdict_each() {
    // With ten frames after the last weld, the gap between parts is just like a jump.
    for frames in [334, 324, 500] {
        let part = Program { frames, ..Program::part() };
        let extra = Program { frames: frames + 54, ..with_extra(&part, 30) };
        let mut programs = vec![&part, &part];
        let faulty = [without(&part, 3), without(&part, 6)];
        programs.extend([&faulty[0], &part, &faulty[1], &part]);
        programs.extend(if frames == 324 { vec![&extra] } else { vec![&extra, &part] });
        let found = in_a_stream(
            &part.judge(),
            &Vec::from_iter((50..).zip(&programs).map(|(seed, program)| program.features(seed))),
        );
        let failed: [&[usize]; 8] = [&[], &[], &[3], &[], &[6], &[], &[7], &[]];
        let expected =
            failed.map(|welds| (if welds.is_empty() { Verdict::Pass } else { Verdict::Fail }, welds.to_vec()));
        assert_eq!(found, expected[..programs.len()], "{frames}");
    }
}

#[test]
fn parts_are_found_in_one_long_recording_and_one_that_lacks_a_weld_is_left_out() {
    let part = Program { frames: 500, ..Program::part() };
    let mut parts = Vec::from_iter((0..9).map(|seed| part.features(seed)));
    parts[4] = without(&part, 6).features(4);
    let teaching = teach(&[(named("shift"), parts.concat())], TeachOptions::default());
    let told = teaching.to_string();
    assert!(
        told.contains("8 parts of 6 welds") && told.contains("part 5 of shift is unlike the rest: 5 welds, not 6"),
        "{told}"
    );
    assert_judged(&judge_of(&teaching), part.features(50), &["pass"]);

    let alone = teach(&part.inputs(0..3), TeachOptions { welds: Some(1), ..TeachOptions::default() });
    assert_judged(&judge_of(&alone), Program::seam(24).features(50), &["pass", "18 taught welds"]);
}
