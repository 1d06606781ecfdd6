use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Output, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Scratch, backends, cells};

const FRAME: usize = 2 * 320 * 256;
const WATCH: &str = "watch --size 320x256 --model builtin --range 500 11600";

/// A simulated faulty weld, as raw frames.
static FRAMES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --scene faulty --frames 700");
    scratch.run("convert w.npy -").stdout
});

fn start(scratch: &Scratch, args: &str) -> Child {
    scratch.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Stalls are left out, since a busy computer can cause one.
fn feed(scratch: &Scratch, args: &str, bytes: &[u8], chunk: usize) -> (Output, Vec<Value>) {
    let mut child = start(scratch, &format!("{args} --stall 1000"));
    let mut input = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || bytes.chunks(chunk).try_for_each(|chunk| input.write_all(chunk)));
        child.wait_with_output().unwrap()
    });
    let lines = output.stdout.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let lines = lines.filter(|line| line["kind"] != "slow").collect();
    (output, lines)
}

fn of_type(lines: &[Value], wanted: &str) -> Vec<Value> {
    lines.iter().filter(|line| line["type"] == wanted).cloned().collect()
}

/// Such as `alarm:frozen weld_end:none`, without windows and heartbeats.
fn story(lines: &[Value]) -> String {
    let told = lines.iter().filter(|line| !["window", "heartbeat", "saved"].contains(&line["type"].as_str().unwrap()));
    let word = |line: &Value| {
        [&line["type"], &line["kind"], &line["verdict"]]
            .map(Value::as_str)
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(":")
    };
    told.map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_windows_are_those_of_analyze_however_the_bytes_come() {
    let scratch = Scratch::new();
    scratch.write("w.raw", &*FRAMES);
    let summary = scratch.analyze("w.raw --size 320x256 --model builtin --range 500 11600");
    let expected = cells(&scratch.read("out/w/windows.csv"));
    let last = *backends().last().unwrap();
    for (chunk, backend) in [(FRAME, "cpu"), (4099, "cpu"), (FRAME + 1, "cpu"), (FRAMES.len(), last)] {
        let (output, lines) = feed(&scratch, &format!("{WATCH} --backend {backend}"), &FRAMES, chunk);
        let row = |window: &Value| {
            let names =
                summary["model"]["defects"].as_array().unwrap().iter().map(|rule| rule["name"].as_str().unwrap());
            let probabilities = names.map(|name| window["probabilities"][name].as_f64().unwrap().to_string());
            [window["start_frame"].to_string(), "ok".into()].into_iter().chain(probabilities).collect::<Vec<_>>()
        };
        assert_eq!(of_type(&lines, "window").iter().map(row).collect::<Vec<_>>(), expected);
        assert_eq!(story(&lines), "weld_start alarm:defect clear:defect weld_end:fail summary:fail");
        assert_eq!(of_type(&lines, "weld_end")[0]["flagged"], summary["welds"][0]["flagged"]);
        assert!(output.status.success() && lines[0]["time"].is_string() && lines.last().unwrap()["frames"] == 700);
    }
}

#[test]
fn the_frames_round_an_alarm_are_saved() {
    let scratch = Scratch::new();
    let (output, lines) = feed(&scratch, &format!("{WATCH} --save clips --save-frames 20 --check"), &FRAMES, FRAME);
    let (saved, alarm) =
        (&of_type(&lines, "saved")[0], of_type(&lines, "alarm")[0]["frame"].as_u64().unwrap() as usize);
    let [first, count] = ["first_frame", "frames"].map(|key| saved[key].as_u64().unwrap() as usize);
    assert!(first + 20 <= alarm && alarm + 20 < first + count && output.status.code() == Some(1));
    assert!(scratch.bytes(saved["file"].as_str().unwrap())[128..] == FRAMES[first * FRAME..][..count * FRAME]);
    assert_eq!(scratch.list("clips").len(), 1);
}

#[test]
fn it_is_never_silently_blind() {
    let scratch = Scratch::new();
    let told = |args: &str, bytes: &[u8]| story(&feed(&scratch, args, bytes, FRAME).1);
    let (sound, dark) = (&FRAMES[..300 * FRAME], &FRAMES[..20 * FRAME]);
    assert_eq!(told(WATCH, &[sound, dark].concat()), "weld_start weld_end:pass summary:pass");
    assert_eq!(told(WATCH, sound), "weld_start alarm:unjudged weld_end:none summary:none");

    assert_eq!(told(WATCH, &FRAMES[..50 * FRAME]), "alarm:unjudged flash summary:none");

    let blank = vec![0; 80 * FRAME];
    let goes_black = told(WATCH, &[sound, &blank].concat());
    assert_eq!(goes_black, "weld_start alarm:frozen alarm:unjudged weld_end:none summary:none");
    assert_eq!(told(WATCH, &[sound, dark, &blank].concat()), "weld_start alarm:frozen weld_end:pass summary:none");
    let early =
        [&FRAMES[..40 * FRAME], &FRAMES[39 * FRAME..40 * FRAME].repeat(16), &sound[40 * FRAME..], dark].concat();
    assert_eq!(told(WATCH, &early), "alarm:frozen clear:frozen weld_start alarm:unjudged weld_end:none summary:none");
    let frozen = [sound, &FRAMES[299 * FRAME..300 * FRAME].repeat(20), dark].concat();
    assert_eq!(told(WATCH, &frozen), "weld_start alarm:frozen clear:frozen alarm:unjudged weld_end:none summary:none");
    let doubled = |pair: &[u8]| (2 * u16::from_le_bytes([pair[0], pair[1]])).to_le_bytes();
    let hot: Vec<u8> = sound.chunks(2).flat_map(doubled).collect();
    let (_, lines) = feed(&scratch, "watch --size 320x256 --model builtin --range 1000 23200", &hot, FRAME);
    assert!(of_type(&lines, "alarm")[0]["message"].as_str().unwrap().contains("3 windows in a row"));
    assert!(told("watch --size 320x256 --model builtin --range 500 900", &FRAMES).contains("alarm:noisy"));

    let (output, lines) = feed(&scratch, WATCH, &FRAMES[..FRAME + 10], FRAME);
    assert_eq!((output.status.code(), &lines.last().unwrap()["bytes_left_over"]), (Some(2), &json!(10)));
}

#[test]
fn a_stuck_pixel_is_found_as_the_frames_come() {
    let mut frames = FRAMES[..300 * FRAME].to_vec();
    let windows = |frames: &[u8]| of_type(&feed(&Scratch::new(), WATCH, frames, FRAME).1, "window");
    let clean = windows(&frames);
    frames.chunks_mut(FRAME).for_each(|frame| frame[2 * (250 * 320 + 10)..][..2].copy_from_slice(&[0, 63]));
    assert!(clean.len() > 5 && windows(&frames) == clean);
}

#[test]
#[cfg(unix)]
fn a_stall_raises_an_alarm_and_ctrl_c_gives_a_summary() {
    let scratch = Scratch::new();
    let mut child = start(&scratch, &format!("{WATCH} --stall 0.2 --heartbeat 0.05"));
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert!(lines.any(|line| line["type"] == "alarm" && line["kind"] == "stalled"));
    assert!(lines.any(|line| line["type"] == "heartbeat" && line["blind"] == json!(["stalled"])));
    child.stdin.as_mut().unwrap().write_all(&FRAMES[..FRAME]).unwrap();
    assert!(lines.any(|line| line["type"] == "clear"));
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let summary = lines.last().unwrap();
    assert_eq!(json!([summary["type"], summary["ended"], summary["frames"]]), json!(["summary", "interrupted", 1]));
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(unix)]
fn a_signal_ends_it_even_if_nobody_reads_its_output() {
    let (_unread, mut full) = std::io::pipe().unwrap();
    let scratch = Scratch::new();
    let mut command = scratch.command(&format!("{WATCH} --heartbeat 0.001"));
    let mut child = command.stdin(Stdio::piped()).stdout(full.try_clone().unwrap()).spawn().unwrap();
    // Once it takes frames, it has its signal handler.
    child.stdin.as_mut().unwrap().write_all(&FRAMES[..30 * FRAME]).unwrap();
    std::thread::spawn(move || while full.write_all(b" ").is_ok() {});
    std::thread::sleep(std::time::Duration::from_secs(1));
    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let _open = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_closed_pipe_is_no_pass() {
    let scratch = Scratch::new();
    let mut child = start(&scratch, &format!("{WATCH} --check"));
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    _ = child.stdin.take().unwrap().write_all(&[&FRAMES[..300 * FRAME], &FRAMES[..20 * FRAME]].concat());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn what_could_give_no_verdict_is_refused_at_the_start() {
    let scratch = Scratch::new();
    for (args, words) in [
        ("watch --size 320x256", &["--model"][..]),
        ("watch --model builtin", &["--size"]),
        ("watch --size 320x256 --model builtin", &["--range", "weldscope analyze"]),
        ("watch --size 640x512 --model builtin --range 0 9000", &["640x512", "320x256"]),
        (&format!("{WATCH} --fps 500"), &["500.0 frames/s"]),
        (&format!("{WATCH} --sigma 3"), &["setup"]),
        (&format!("{WATCH} --fail-on sagging"), &["better than a guess"]),
    ] {
        scratch.refuses(args, words);
    }
    scratch.ok("simulate w.npy --frames 2");
    let (output, _) = feed(&scratch, WATCH, &scratch.bytes("w.npy"), FRAME);
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("NumPy file"));
}
