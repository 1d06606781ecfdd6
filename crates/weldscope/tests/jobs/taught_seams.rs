use weldscope::classify::{Measure, Rig};
use weldscope::detect::{Condition, Features};
use weldscope::{Advice, Analysis, Gap, Input, Monitor, Notice, TeachOptions, Teaching, Verdict, output};

use crate::made_up::{Program, assert_judged, changed, dark, hotter, judge_of, named, narrower, summary, teach};

fn with_limits(limits: &[&str]) -> TeachOptions {
    TeachOptions { limits: limits.iter().map(|limit| limit.parse().unwrap()).collect(), ..TeachOptions::default() }
}

#[test]
fn good_seams_pass_and_a_brief_fault_fails_wherever_it_lies() {
    let seam = Program { speed: 0.3, ..Program::seam(400) };
    let judge = seam.judge();
    (10..40).for_each(|seed| assert_judged(&judge, seam.features(seed), &["pass", "10 taught welds"]));
    for first in [21, 200, 413] {
        let with = |change: &dyn Fn(&mut Features)| changed(seam.features(50), first..first + 6, change);
        assert_judged(&judge, with(&hotter(1.5)), &["fail", "zone up to ", "% hotter than taught in frames"]);
        assert_judged(&judge, with(&dark), &["fail", "dropout", &format!("frames {first} to {}", first + 5)]);
        assert_judged(&judge, with(&|frame| frame.spatter_count = 40.0), &["fail", "spatter"]);
    }
    // A drop that crosses the pool for two frames is nothing.
    assert_judged(&judge, changed(seam.features(50), 200..202, hotter(3.0)), &["pass"]);
    let aside = |frame: &mut Features| frame.pool.iter_mut().for_each(|pool| pool.y += 15.0);
    assert_judged(
        &judge,
        changed(seam.features(50), 0..500, aside),
        &["fail", "15.0 pixels further down", "20 to 419"],
    );
    assert_judged(&judge, changed(seam.features(50), 150..250, dark), &["fail", "dropout", "150 to 249"]);
    assert_judged(&judge, Program { speed: 0.3, ..Program::seam(200) }.features(50), &["fail", "duration 50% shorter"]);
    assert_judged(&judge, Program { speed: 0.3, ..Program::seam(440) }.features(50), &["fail", "duration 10% longer"]);
}

#[test]
fn a_seam_that_was_not_seen_whole_neither_passes_nor_fails() {
    let seam = Program { speed: 0.3, ..Program::seam(400) };
    let (judge, good) = (seam.judge(), seam.features(50));
    assert_judged(&judge, good[..300].into(), &["none", "ends with the laser on"]);
    let skipping = Input { incomplete: Some(Gap::SkippedRows { from: 199.0, to: 230.0 }), ..named("new") };
    let analysis = Analysis::new(skipping, [&good[..200], &good[230..]].concat(), &judge).unwrap();
    assert_eq!(analysis.summary.reason_code(), Some("frames_missing"));
    assert_judged(&judge, good[150..].into(), &["none", "starts with the laser on"]);
    let frozen = |frame: &mut Features| *frame = Features { condition: Condition::Repeated, ..good[200] };
    assert_judged(&judge, changed(good.clone(), 201..300, frozen), &["none", "repeats its frames"]);
    assert_judged(&judge, changed(good.clone(), 0..500, |frame| frame.pool = None), &["none", "no pool_area"]);
}

#[test]
fn seams_of_differing_lengths_accept_any_and_are_watched_to_its_end() {
    let seam = |frames| Program { speed: 0.3, afterglow: 0.9, ..Program::seam(frames) };
    let inputs = Vec::from_iter((0..10).flat_map(|seed| seam(300 + 25 * seed as usize).inputs(seed..seed + 1)));
    let judge = judge_of(&teach(&inputs, TeachOptions::default()));
    for frames in [60, 400, 3000] {
        assert_judged(&judge, seam(frames).features(50), &["pass"]);
        assert_judged(
            &judge,
            changed(seam(frames).features(50), frames + 10..frames + 20, hotter(1.5)),
            &["fail", "hotter"],
        );
    }
}

#[test]
fn a_gross_fault_raises_its_alarm_within_ten_frames_and_a_weld_s_end_raises_none() {
    let seam = Program { afterglow: 0.9, ..Program::seam(400) };
    let judge = seam.judge();
    let alarms = |features: Vec<Features>| {
        let mut monitor = Monitor::new(&judge, true);
        let notices = Vec::from_iter(features.into_iter().flat_map(|frame| monitor.push(frame).unwrap()));
        Vec::from_iter(
            notices
                .into_iter()
                .filter_map(|notice| if let Notice::Alarm { frame, .. } = notice { Some(frame) } else { None }),
        )
    };
    assert!(alarms(seam.features(50)).is_empty());
    for change in [&dark as &dyn Fn(&mut Features), &hotter(0.6), &narrower(0.4)] {
        assert!((200..210).contains(&alarms(changed(seam.features(50), 200..230, change))[0]));
    }
}

#[test]
fn the_smallest_change_that_is_told_fails_and_half_of_it_passes() {
    let seam = Program::seam(400);
    let teaching = teach(&seam.inputs(0..10), TeachOptions::default());
    let (judge, told) = (judge_of(&teaching), teaching.lines(Advice::for_library));
    let of_width = &told.iter().find(|(_, text)| text.starts_with("pool width")).unwrap().1;
    let share = |text: &str| {
        text.split_once("% narrower").unwrap().0.rsplit(' ').next().unwrap().parse::<f32>().unwrap() / 100.0
    };
    let (briefly, throughout) = of_width.split_once(" for 16 ms;").unwrap();
    for (share, frames) in [(share(briefly), 200..216), (share(throughout), 0..500)] {
        for seed in 50..60 {
            assert_judged(
                &judge,
                changed(seam.features(seed), frames.clone(), narrower(1.0 - share)),
                &["fail", "narrower"],
            );
            assert_judged(&judge, changed(seam.features(seed), frames.clone(), narrower(1.0 - share / 2.0)), &["pass"]);
        }
    }
    let keen = judge_of(&teach(&seam.inputs(0..10), TeachOptions { sensitivity: 2.5, ..TeachOptions::default() }));
    assert_judged(&keen, changed(seam.features(50), 0..500, narrower(1.0 - share(throughout) / 2.0)), &["fail"]);
}

#[test]
fn a_limit_of_ones_own_replaces_the_taught_one_on_its_side() {
    let seam = Program::seam(400);
    let (inputs, good) = (seam.inputs(0..10), seam.features(50));
    let judge = |limit| judge_of(&teach(&inputs, with_limits(&[limit])));
    let with_width = |factor| changed(good.clone(), 100..300, narrower(factor));
    for limit in ["pool_width=16.5..", "pool_width=8%"] {
        assert_judged(&judge(limit), good.clone(), &["pass"]);
        assert_judged(&judge(limit), with_width(0.9), &["fail", "pool width down to 1", "under your limit of 16."]);
    }
    assert_judged(&judge("pool_width=9.."), with_width(0.6), &["pass"]);
    assert_judged(&judge("pool_width=9.."), with_width(1.6), &["fail", "wider than taught"]);
    assert_judged(&judge("zone_level=off"), changed(good.clone(), 0..500, hotter(2.0)), &["pass", "lacks zone level"]);
    let burst = changed(good.clone(), 200..220, |frame| frame.spatter_count = 25.0);
    assert_judged(&judge("spatter_count=..30"), burst, &["fail", "burst of spatter"]);
    assert_judged(&judge("duration=300..500ms"), Program::seam(320).features(50), &["pass"]);
    assert_judged(&judge("duration=300..500ms"), Program::seam(290).features(50), &["fail", "shorter"]);

    let refusal = |limit| Teaching::new(&inputs, &Rig::PUBLISHED, with_limits(&[limit])).unwrap_err().to_string();
    assert!(
        refusal("pool_width=20..").contains("would fail the good welds")
            && refusal("pool_width=1..2mm").contains("scale")
    );
    assert!(refusal("seam_cooling=..1").contains("do not have") && refusal("zone_level=1..9999ms").contains("unit"));
    for text in
        ["pool_width", "pool_width=", "pool_width=..", "pool_width=5", "glow=1..NaN", "glow=1..2@0", "width=1..2"]
    {
        assert!(text.parse::<weldscope::OwnLimit>().is_err(), "{text}");
    }
}

#[test]
fn the_order_changes_nothing_and_a_stranger_is_left_out() {
    let seam = Program::seam(300);
    let mut inputs = seam.inputs(0..8);
    let model = |inputs: &[_]| teach(inputs, TeachOptions::default()).model.to_bytes().unwrap();
    let usual = model(&inputs);
    inputs.reverse();
    assert!(model(&inputs) == usual);

    let (hot, short) = (changed(seam.features(8), 0..400, hotter(1.2)), Program::seam(100).features(9));
    inputs.extend(
        [("hot", hot), ("short", short), ("cut", seam.features(10)[..200].into())]
            .map(|(name, features)| (named(name), features)),
    );
    let teaching = teach(&inputs, TeachOptions::default());
    assert_eq!(
        Vec::from_iter(teaching.unlike.iter().map(|unlike| (&unlike.names[0][..], unlike.is_taught))),
        [("cut", false), ("hot", false), ("short", false)]
    );
    assert_judged(&judge_of(&teaching), inputs[8].1.clone(), &["fail", "hotter"]);
    assert_judged(&judge_of(&teaching), inputs[9].1.clone(), &["fail", "shorter"]);
    assert_judged(&judge_of(&teach(&inputs, with_limits(&["duration=off"]))), inputs[9].1.clone(), &["pass"]);
}

#[test]
fn a_weld_is_drawn_outside_its_band_just_where_it_fails() {
    let seam = Program::seam(400);
    let judge = seam.judge();
    let outside = |features| {
        let analysis = Analysis::new(named("new"), features, &judge).unwrap();
        let view = serde_json::to_value(output::View::new(&analysis)).unwrap();
        let band =
            view["bands"].as_array().unwrap().iter().find(|band| band["measure"] == Measure::PoolWidth.name()).unwrap();
        let points: Vec<Vec<[f64; 4]>> = serde_json::from_value(band["pieces"].clone()).unwrap();
        assert!(points.concat().len() > 300);
        Vec::from_iter(
            points.concat().into_iter().filter(|[_, mean, low, high]| mean < low || mean > high).map(|point| point[0]),
        )
    };
    assert!(outside(seam.features(50)).is_empty() && summary(&judge, seam.features(50)).verdict == Verdict::Pass);
    let frames = outside(changed(seam.features(50), 200..240, narrower(0.6)));
    assert!(frames.len() > 30 && frames.iter().all(|frame| (195.0..248.0).contains(frame)), "{frames:?}");
}
