//! A folder of results over many runs: nothing is lost, nothing is mixed, and its lists are true.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::SIMULATED;
use crate::support::{Scratch, cells, features_csv, spliced};

fn sound() -> String {
    features_csv(&SIMULATED[0])
}

fn faulty() -> String {
    features_csv(&spliced(&SIMULATED[0], &SIMULATED[1]))
}

/// `mon/w.csv` fails, and `tue/w.csv` passes.
fn two_days() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mon/w.csv", faulty());
    scratch.write("tue/w.csv", sound());
    scratch
}

/// Gives what the run said on standard error.
fn analyze(scratch: &Scratch, inputs: &str) -> String {
    String::from_utf8(scratch.run(&format!("analyze {inputs} --model builtin --out out")).stderr).unwrap()
}

fn summary(scratch: &Scratch, folder: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("out/{folder}/summary.json"))).unwrap()
}

fn whole_path(scratch: &Scratch, name: &str) -> String {
    scratch.path(name).canonicalize().unwrap().display().to_string().replace(r"\\?\", "")
}

/// Each row's folder and verdict, on which both lists and the results must agree.
#[track_caller]
fn listed(scratch: &Scratch) -> Vec<String> {
    let rows = cells(&scratch.read("out/summary.csv"));
    let index = scratch.read("out/index.html");
    let data = index.split(r#"type="application/json">"#).nth(1).unwrap().split("</script>").next().unwrap();
    let entries: Vec<Value> = serde_json::from_str(data).unwrap();
    assert_eq!(entries.len(), rows.len());
    for (entry, row) in entries.iter().zip(&rows) {
        assert!(entry["folder"].as_str().unwrap_or("") == row[1] && entry["verdict"] == row[2]);
        assert!(row[1].is_empty() || summary(scratch, &row[1])["verdict"] == row[2]);
    }
    rows.iter().map(|row| format!("{} {}", row[1], row[2])).collect()
}

fn hidden(scratch: &Scratch, folder: &str) -> Vec<String> {
    scratch.list(folder).into_iter().filter(|name| name.starts_with('.')).collect()
}

#[test]
fn another_inputs_result_is_moved_aside_and_named() {
    let scratch = two_days();
    analyze(&scratch, "mon/w.csv");
    assert_eq!(listed(&scratch), ["w fail"]);
    let failed = scratch.bytes("out/w/report.html");
    let said = analyze(&scratch, "tue/w.csv");
    assert!(said.contains(&whole_path(&scratch, "mon/w.csv")) && said.contains("w-earlier"), "{said}");
    assert_eq!(listed(&scratch), ["w-earlier fail", "w pass"]);
    assert_eq!(scratch.bytes("out/w-earlier/report.html"), failed);
    let row = &cells(&scratch.read("out/summary.csv"))[0];
    assert_eq!([&row[7], &row[9]], [&whole_path(&scratch, "mon/w.csv"), "true"]);

    assert_eq!(analyze(&scratch, "mon/../tue/w.csv"), "");
    analyze(&scratch, "mon/w.csv");
    assert_eq!(listed(&scratch), ["w-earlier-2 pass", "w fail"]);
    analyze(&scratch, "tue/w.csv mon/w.csv");
    assert_eq!(listed(&scratch), ["w pass", "w-2 fail"]);
    assert_eq!(scratch.list("out"), ["index.html", "summary.csv", "w", "w-2"]);
}

#[test]
fn a_result_without_a_path_is_replaced_only_by_equal_features() {
    let scratch = two_days();
    let forget_run = || {
        let mut old = summary(&scratch, "w");
        old.as_object_mut().unwrap().remove("run").unwrap();
        scratch.write("out/w/summary.json", old.to_string());
    };
    analyze(&scratch, "mon/w.csv");
    forget_run();
    analyze(&scratch, "mon/w.csv");
    assert_eq!(listed(&scratch), ["w fail"]);
    forget_run();
    analyze(&scratch, "tue/w.csv");
    assert_eq!(listed(&scratch), ["w-earlier fail", "w pass"]);
}

#[test]
fn a_demo_replaces_only_a_demo() {
    let scratch = Scratch::new();
    scratch.write("demo.csv", faulty());
    analyze(&scratch, "demo.csv");
    scratch.ok("demo --backend cpu --scene laser-off");
    scratch.ok("demo --backend cpu --scene sound");
    assert_eq!(listed(&scratch), ["demo-earlier fail", "demo pass"]);
}

#[test]
fn the_lists_follow_every_run() {
    let scratch = Scratch::new();
    ["a.csv", "b.csv", "c.csv"].iter().for_each(|name| scratch.write(name, sound()));
    analyze(&scratch, "c.csv a.csv b.csv");
    assert_eq!(listed(&scratch), ["c pass", "a pass", "b pass"]);
    scratch.write("a.csv", faulty());
    analyze(&scratch, "a.csv");
    assert_eq!(listed(&scratch), ["c pass", "a fail", "b pass"]);

    fs::remove_file(scratch.path("c.csv")).unwrap();
    analyze(&scratch, "c.csv");
    assert_eq!(listed(&scratch), [" error", "a fail", "b pass"]);
    assert!(scratch.list("out/c") == ["outdated"] && summary(&scratch, "c/outdated")["verdict"] == "pass");
    assert!(scratch.read("out/summary.csv").contains("c/outdated"));

    fs::remove_dir_all(scratch.path("out/b")).unwrap();
    analyze(&scratch, "a.csv");
    assert_eq!(listed(&scratch), [" error", "a fail"]);
    scratch.write("c.csv", sound());
    analyze(&scratch, "a.csv c.csv");
    assert_eq!(listed(&scratch), ["a fail", "c pass"]);
    scratch.write("out/index.html", "damaged");
    analyze(&scratch, "b.csv");
    assert_eq!(listed(&scratch), ["a fail", "c pass", "b pass"]);
}

#[test]
fn a_fail_is_kept_when_its_file_is_saved_over() {
    let scratch = Scratch::new();
    for content in [faulty(), faulty(), sound(), sound()] {
        scratch.write("current.csv", content);
        analyze(&scratch, "current.csv");
    }
    assert_eq!(listed(&scratch), ["current-earlier fail", "current pass"]);
}

#[test]
fn long_lists_are_true_when_a_batch_ends() {
    let scratch = Scratch::new();
    let short = features_csv(&SIMULATED[0][..3]);
    (0..230).for_each(|number| scratch.write(&format!("all/{number}.csv"), &short));
    analyze(&scratch, "all");
    scratch.write("all/7.csv", "");
    scratch.write("all/229.csv", faulty());
    analyze(&scratch, "all/7.csv all/229.csv");
    let mut expected = Vec::from_iter((0..230).map(|number| format!("{number} none")));
    (expected[7], expected[229]) = (" error".into(), "229 fail".into());
    assert_eq!(listed(&scratch), expected);
    assert!(hidden(&scratch, "out").is_empty());
}

#[test]
fn a_users_own_index_stays() {
    let scratch = two_days();
    scratch.write("out/index.html", "<h1>Our plant</h1>");
    assert!(analyze(&scratch, "mon/w.csv").contains("not listed"));
    assert!(scratch.read("out/index.html") == "<h1>Our plant</h1>" && scratch.list("out") == ["index.html", "w"]);
}

#[test]
fn runs_at_once_keep_each_result_whole() {
    let scratch = Scratch::new();
    (0..6).for_each(|run| scratch.write(&format!("{run}/w.csv"), features_csv(&SIMULATED[0][..100 + run])));
    let start = |run| {
        let mut command = scratch.command(&format!("analyze {run}/w.csv --out out"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut run in Vec::from_iter((0..6).chain(0..6).map(start)) {
        assert!(run.wait().unwrap().success());
    }
    let mut lengths = Vec::new();
    for row in listed(&scratch) {
        let folder = row.split(' ').next().unwrap();
        lengths.push(cells(&scratch.read(&format!("out/{folder}/features.csv"))).len());
        assert_eq!(summary(&scratch, folder)["frames"], lengths[lengths.len() - 1]);
    }
    lengths.sort_unstable();
    assert!(lengths == [100, 101, 102, 103, 104, 105] && hidden(&scratch, "out").is_empty(), "{lengths:?}");
}

#[test]
fn a_summary_records_its_run() {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 20 --size 40x30");
    scratch.write("s.toml", "format_version = 2\nmm_per_pixel = 0.25\n");
    let run = scratch.analyze("w.npy --fps 200 --speed 30 --setup s.toml")["run"].clone();
    let time = run["time"].as_str().unwrap();
    assert_eq!(time.replace(|sign: char| sign.is_ascii_digit(), "0"), "0000-00-00T00:00:00.000Z");
    let expected = json!({
        "time": time,
        "version": env!("CARGO_PKG_VERSION"),
        "input_path": whole_path(&scratch, "w.npy"),
        "fps": { "value": 200.0, "from": "option" },
        "mm_per_pixel": { "value": 0.25, "from": "setup" },
        "speed_mm_s": { "value": 30.0, "from": "option" },
    });
    assert_eq!(run, expected);
    scratch.write("again.csv", scratch.bytes("out/w/features.csv"));
    assert_eq!(scratch.analyze("again.csv")["run"]["fps"], json!({ "value": 200.0, "from": "input" }));
    let run = &scratch.analyze("w.npy --scale 0.5 --setup s.toml")["run"];
    assert!(run["fps"].is_null() && run["mm_per_pixel"] == json!({ "value": 0.5, "from": "option" }));
}

#[cfg(unix)]
mod signals {
    use std::io::Write;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Child;

    use libc::{SIGINT, SIGKILL, SIGSTOP, SIGTERM};

    use super::*;

    /// Makes `long.npy`, which takes long to analyse and no room on the disk.
    fn with_long_recording() -> Scratch {
        let scratch = two_days();
        let mut file = fs::File::create(scratch.path("long.npy")).unwrap();
        let dictionary = "{'descr': '<u2', 'fortran_order': False, 'shape': (200000, 256, 320), }";
        file.write_all(&[b"\x93NUMPY\x01\0\x76\0", format!("{dictionary:117}\n").as_bytes()].concat()).unwrap();
        file.set_len(128 + 200_000 * 256 * 320 * 2).unwrap();
        scratch
    }

    /// Starts a command, and waits until it writes one more hidden output in `out`.
    #[expect(unsafe_code, reason = "a test that runs in the background passes on that it ignores Ctrl-C")]
    fn writing(scratch: &Scratch, args: &str) -> Child {
        let is_written = |name: &String| {
            let files = scratch.list(&format!("out/{name}"));
            files.iter().any(|file| file.ends_with(".part"))
        };
        let before = hidden(scratch, "out");
        let mut command = scratch.command(args);
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(SIGINT, libc::SIG_DFL);
                Ok(())
            });
        }
        let mut child = command.spawn().unwrap();
        while !hidden(scratch, "out").iter().any(|name| !before.contains(name) && is_written(name)) {
            assert!(child.try_wait().unwrap().is_none(), "{args} has ended");
            std::thread::yield_now();
        }
        child
    }

    fn send(child: &Child, signal: i32) {
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn end(mut child: Child, signal: i32) {
        send(&child, signal);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
    }

    #[test]
    fn ctrl_c_and_sigterm_leave_nothing_hidden() {
        let scratch = with_long_recording();
        analyze(&scratch, "mon/w.csv");
        for signal in [SIGINT, SIGTERM] {
            for args in ["analyze long.npy --backend cpu --out out", "simulate out/s.npy --frames 200000"] {
                end(writing(&scratch, args), signal);
                assert_eq!(scratch.list("out"), ["index.html", "summary.csv", "w"], "{args}");
            }
        }
    }

    #[test]
    fn the_next_run_sweeps_up_after_a_kill_but_not_after_a_live_run() {
        let scratch = with_long_recording();
        let live = writing(&scratch, "analyze long.npy --backend cpu --out out");
        send(&live, SIGSTOP);
        let of_live = hidden(&scratch, "out");
        end(writing(&scratch, "simulate out/s.npy --frames 200000"), SIGKILL);
        let after_kill = hidden(&scratch, "out");
        analyze(&scratch, "mon/w.csv");
        let after_sweep = hidden(&scratch, "out");
        end(live, SIGKILL);
        assert!(after_kill.len() == 2 && after_sweep == of_live, "{after_kill:?} {after_sweep:?}");
        analyze(&scratch, "mon/w.csv");
        assert!(hidden(&scratch, "out").is_empty());
    }
}
