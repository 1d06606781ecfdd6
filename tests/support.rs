//! Runs the binary in a scratch folder.
#![allow(dead_code, reason = "each test target uses a part")]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub fn repository() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Scratch(tempfile::TempDir);

/// `cpu`, and `gpu` unless `WELDSCOPE_SKIP_GPU` is set.
pub fn backends() -> &'static [&'static str] {
    if std::env::var_os("WELDSCOPE_SKIP_GPU").is_some() { &["cpu"] } else { &["cpu", "gpu"] }
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Arguments are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_weldscope"));
        command.args(args.split_whitespace()).current_dir(self.0.path()).env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    pub fn run(&self, args: &str) -> Output {
        self.command(args).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        let output = self.run(args);
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(args)).unwrap()
    }

    /// The output of the Python that `cargo xtask test` installs, which can import from `tests` and `benches`.
    #[track_caller]
    pub fn python<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> String {
        let modules = std::env::join_paths(["tests", "benches"].map(|folder| repository().join(folder))).unwrap();
        let mut command = Command::new(repository().join("target/venv/bin/python"));
        command
            .arg("-B")
            .args(args)
            .env("PYTHONPATH", modules)
            .env("WELDSCOPE", env!("CARGO_BIN_EXE_weldscope"))
            .current_dir(self.0.path());
        let output = command.output().expect("run `cargo xtask test` once");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// A command must exit with 2 and one message that has all these words.
    #[track_caller]
    pub fn refuses(&self, args: &str, words: &[&str]) {
        assert_refused(&self.run(args), words);
    }

    /// Analyses one input, which comes first in `args`, and gives its summary.
    #[track_caller]
    pub fn analyze(&self, args: &str) -> Value {
        self.ok(&format!("analyze {args} --out out"));
        let input = PathBuf::from(args.split(' ').next().unwrap());
        serde_json::from_str(&self.read(&format!("out/{}/summary.json", input.file_stem().unwrap().display()))).unwrap()
    }

    /// The verdict must be this one, and its reason or finding must have these words.
    #[track_caller]
    pub fn judges(&self, args: &str, verdict: &str, words: &str) {
        let summary = self.analyze(args);
        let said = summary[if verdict == "none" { "reason" } else { "finding" }].as_str().unwrap_or_default();
        assert!(summary["verdict"] == verdict && said.contains(words), "{args}: {summary:#}");
    }
}

#[track_caller]
pub fn assert_refused(output: &Output, words: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), message.matches("error:").count()), (Some(2), 1), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
    assert!(output.stdout.is_empty());
}

/// The cells of each row under a CSV's header.
pub fn cells(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    reader.records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

/// The numbers in one column of a CSV. An empty cell is NaN.
pub fn column(csv: &str, name: &str) -> Vec<f64> {
    let index = csv.lines().next().unwrap().split(',').position(|heading| heading == name).unwrap();
    cells(csv).iter().map(|row| row[index].parse().unwrap_or(f64::NAN)).collect()
}

/// The paper's four features of each frame.
pub type Rows = Vec<[f64; 4]>;

pub fn rows(features_csv: &str) -> Rows {
    cells(features_csv).iter().map(|row| [1, 2, 3, 4].map(|column| row[column].parse().unwrap())).collect()
}

pub fn features_csv(rows: &[[f64; 4]]) -> String {
    let lines = rows.iter().enumerate().map(|(frame, [a, b, c, d])| format!("{frame},{a},{b},{c},{d}\n"));
    format!("frame,spatter_area,spatter_count,spatter_level,zone_level\n{}", lines.collect::<String>())
}

/// `rows` with `middle` put in halfway.
pub fn spliced(rows: &[[f64; 4]], middle: &[[f64; 4]]) -> Rows {
    let half =
        (rows.iter().position(|row| row[3] > 0.0).unwrap() + rows.iter().rposition(|row| row[3] > 0.0).unwrap()) / 2;
    [&rows[..half], middle, &rows[half..]].concat()
}

pub fn spatters(features_csv: &str) -> f64 {
    rows(features_csv).iter().map(|row| row[1]).sum()
}
