//! The ffmpeg recipes, as the manual writes them.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::{Scratch, repository};

#[test]
fn the_ffmpeg_recipe_delivers_each_frame_once() {
    let page = std::fs::read_to_string(repository().join("docs/live.md")).unwrap();
    let scripts = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let [recipe] = scripts.filter(|script| script.contains("ffmpeg")).collect::<Vec<_>>()[..] else {
        panic!("this test knows one recipe");
    };
    let programs = Path::new(env!("CARGO_BIN_EXE_weldscope")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    for fps in [200, 1500, 2000] {
        let scratch = Scratch::new();
        scratch.ok("simulate new.npy --frames 600");
        // The page's camera and model give way to the simulation's.
        let mut script = recipe.to_owned();
        for (written, here) in [
            ("640x512", "320x256"),
            ("-r 200", &format!("-r {fps}")),
            ("--model line1.model", "--model builtin --range 500 4000"),
            ("| weldscope watch", "| tee seen.raw | weldscope watch"),
        ] {
            assert!(script.contains(written), "{written}");
            script = script.replace(written, here);
        }
        let mut shell = Command::new("sh");
        let output = shell.args(["-ec", &script]).env("PATH", &path).current_dir(scratch.path("")).output().unwrap();
        let lines = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let summary: serde_json::Value = serde_json::from_str(lines.lines().last().unwrap()).unwrap();
        assert_eq!(summary["frames"], 600, "{fps}");
        assert!(scratch.bytes("seen.raw") == scratch.bytes("new.npy")[128..], "{fps}");
    }
}
