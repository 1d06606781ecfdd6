use crate::support::{Scratch, assert_refused};

const BUILTIN: &[u8] = include_bytes!("../../models/builtin.safetensors");

fn with_recording() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("simulate good.npy --frames 4 --size 40x30");
    scratch
}

#[test]
fn a_bad_file_is_named_and_leaves_nothing() {
    let scratch = with_recording();
    scratch.write("empty.npy", "");
    scratch.write("garbled.npy", (0..5000u32).map(|i| (i * i / 7) as u8).collect::<Vec<_>>());
    scratch.write("header.npy", &scratch.bytes("good.npy")[..60]);
    scratch.write("short.ptw", "CED\0\0");
    scratch.write("folder.npy/inside", "");
    let before = scratch.list(".");
    for (name, cause) in [
        ("missing.npy", ""),
        ("empty.npy", "is empty"),
        ("garbled.npy", "not a recording"),
        ("header.npy", "cut off"),
        ("short.ptw", "cut off"),
        ("folder.npy", "holds no frames"),
    ] {
        for command in [
            "info {}",
            "features {}",
            "convert {} copy.npy",
            "analyze {} --out out",
            "calibrate {} --out s.toml",
            "teach {} --out m",
            "bench {}",
        ] {
            scratch.refuses(&command.replace("{}", name), &[name, cause]);
        }
    }
    assert_eq!(scratch.list("."), before);
}

#[test]
fn a_wrong_option_is_named() {
    let scratch = with_recording();
    scratch.write("later.toml", "format_version = 4\nnew = 1\n");
    scratch.write("typo.toml", "format_version = 1\n[detection]\nsigna = 2\n");
    for (options, words) in [
        ("--nonsense", &["--nonsense"][..]),
        ("--threads 0", &["--threads"]),
        ("--sigma 9", &["sigma", "1 to 8"]),
        ("--sigma nan", &["sigma"]),
        ("--range 9 3", &["range"]),
        ("--range 0 1e9", &["range"]),
        ("--region 30 0 20 20", &["good.npy", "region", "40x30"]),
        ("--fps 0", &["--fps"]),
        ("--threshold 2", &["threshold"]),
        ("--welds 0", &["welds"]),
        ("--fail-on rust", &["rust", "sagging"]),
        ("--setup later.toml", &["later.toml", "version 4"]),
        ("--setup typo.toml", &["typo.toml", "line 3", "signa"]),
        ("--model good.npy", &["good.npy", "not a weldscope model"]),
    ] {
        scratch.refuses(&format!("analyze good.npy --out out {options}"), words);
        assert!(scratch.list("out").is_empty());
    }
}

#[test]
fn the_gpu_back_end_never_falls_back() {
    let mut command = with_recording().command("demo --backend gpu");
    command.current_dir(std::env::temp_dir()).env("WGPU_BACKEND", "noop");
    assert_refused(&command.output().unwrap(), &["no GPU adapter"]);
}

#[test]
fn a_damaged_or_later_model_is_refused() {
    let scratch = with_recording();
    let replaced = |model: &[u8], from: &str, to: &str| {
        let at = model.windows(from.len()).position(|bytes| bytes == from.as_bytes()).unwrap();
        [&model[..at], to.as_bytes(), &model[at + from.len()..]].concat()
    };
    let version_1 = include_bytes!("../released/model-1.safetensors");
    let mut flipped = BUILTIN.to_vec();
    flipped[BUILTIN.len() / 2] ^= 4;
    for (bytes, cause) in [
        (BUILTIN[..BUILTIN.len() - 1].to_vec(), "damaged"),
        (flipped, "checksum"),
        (replaced(BUILTIN, r#"format_version\":3"#, r#"format_version\":4"#), "format version 4"),
        (replaced(BUILTIN, r#"format_version\":3"#, r#"format_version\":1"#), "checksum"),
        (replaced(BUILTIN, r#"threshold\":0.7"#, r#"threshold\":0.9"#), "checksum"),
        (replaced(BUILTIN, r#"flicker_frames\":6"#, r#"flicker_frames\":9"#), "checksum"),
        (replaced(version_1, r#"window\":64"#, r#"window\": 0"#), "impossible window"),
        (replaced(version_1, r#"members\":2"#, r#"members\":3"#), "lacks a tensor"),
    ] {
        scratch.write("bad.model", bytes);
        scratch.refuses("analyze good.npy --out out --model bad.model", &["bad.model", cause]);
    }
}

#[test]
fn no_command_overwrites_its_input() {
    let scratch = with_recording();
    let before = scratch.bytes("good.npy");
    scratch.refuses("convert good.npy ./good.npy", &["also an input"]);
    assert_eq!(scratch.bytes("good.npy"), before);
    scratch.write("out/features/features.csv", scratch.ok("features good.npy"));
    scratch.refuses("analyze out/features/features.csv --out out", &["also an input"]);
    assert_eq!(scratch.list("out/features"), ["features.csv"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = with_recording();
    let output = scratch.command("features good.npy").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

/// A limit on a file's size stands in for a full disk. Unless its signal is ignored, it kills the writer.
#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_harms_no_earlier_output() {
    let scratch = with_recording();
    scratch.ok("simulate new/good.npy --frames 90 --size 100x80");
    scratch.ok("analyze good.npy --out out");
    scratch.ok("convert good.npy out/copy.npy");
    let visible = || {
        let names = scratch
            .list("out/good")
            .into_iter()
            .filter(|name| !name.starts_with('.'))
            .map(|name| format!("good/{name}"));
        names.chain(["copy.npy".into()]).map(|name| scratch.bytes(&format!("out/{name}"))).collect::<Vec<_>>()
    };
    let before = visible();
    for (trap, exit) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        for args in
            ["analyze new/good.npy --out out", "analyze new/good.npy --out fresh", "convert new/good.npy out/copy.npy"]
        {
            let mut limited = std::process::Command::new("sh");
            limited.args([
                "-c",
                &format!("{trap} ulimit -c 0; ulimit -f 30; exec \"$0\" {args}"),
                env!("CARGO_BIN_EXE_weldscope"),
            ]);
            assert_eq!(limited.current_dir(scratch.path("")).output().unwrap().status.code(), exit, "{args}");
            assert!(visible() == before && !scratch.path("fresh/good").exists(), "{args}");
        }
    }
}

#[test]
fn a_file_that_shrinks_while_it_is_read_is_an_error() {
    use std::io::Read;
    use std::process::Stdio;

    let scratch = Scratch::new();
    scratch.ok("simulate w.npy --frames 30000 --size 64x64");
    for threads in [1, 2] {
        std::fs::copy(scratch.path("w.npy"), scratch.path("s.npy")).unwrap();
        let mut command =
            scratch.command(&format!("features s.npy --setup published --range 0 9000 --threads {threads}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The first batch's rows fill the pipe, which holds the command back.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        std::fs::File::options().write(true).open(scratch.path("s.npy")).unwrap().set_len(1000).unwrap();
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("s.npy: the file shrank"), "{message}");
    }
}

#[test]
fn a_model_or_a_setup_in_the_wrong_place_is_called_what_it_is() {
    let scratch = with_recording();
    scratch.write("m", BUILTIN);
    scratch.write("s", include_bytes!("../released/setup-2.toml"));
    for (args, words) in [
        ("features m", "model, not a recording"),
        ("info s", "setup file, not a recording"),
        ("analyze m --size 4x4 --out out", "model, not a recording"),
        ("analyze good.npy --setup m --out out", "model, not a setup file"),
        ("analyze good.npy --model s --out out", "setup file, not a model"),
    ] {
        scratch.refuses(args, &[words]);
    }
}

#[test]
fn numpy_data_takes_no_other_formats_name() {
    let scratch = with_recording();
    scratch.refuses("convert good.npy a.mp4", &["a.mp4", ".npy"]);
    scratch.refuses("simulate new/a.tif", &["a.tif", ".npy"]);
    assert_eq!(scratch.list("."), ["good.npy"]);
}

#[test]
fn calibrate_lists_only_the_options_that_act_on_it() {
    let scratch = with_recording();
    let help = scratch.ok("calibrate --help");
    for idle in ["--backend", "--setup", "--fps", "--spatter-threshold", "--zone-threshold"] {
        assert!(!help.contains(idle), "{help}");
    }
    scratch.ok("calibrate good.npy --backend cpu --setup auto --fps 9 --sigma 2.5 --out s.toml");
    assert!(help.contains("--sigma") && scratch.read("s.toml").contains("sigma = 2.5"));
}
