//! The crate's modules form layers, which the compiler does not check.

use std::fs;
use std::path::{Path, PathBuf};

const IN_ORDER: [&str; 12] =
    ["advice", "error", "progress", "words", "input", "setup", "measure", "verdict", "learn", "live", "output", "jobs"];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_names_one_that_comes_after_it() {
    for (place, module) in IN_ORDER.iter().enumerate() {
        for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let named = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(IN_ORDER[..=place].contains(&named), "{} names crate::{path}", file.display());
            }
        }
    }
}
