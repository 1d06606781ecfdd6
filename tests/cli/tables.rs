use crate::SIMULATED;
use crate::support::{Scratch, features_csv};

fn clean() -> String {
    features_csv(&[&SIMULATED[0][..290], &SIMULATED[0][..10]].concat())
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_result() {
    let scratch = Scratch::new();
    let clean = clean();
    let windows = |csv: &str| {
        scratch.write("w.csv", csv);
        scratch.judges("w.csv --model builtin", "pass", "");
        scratch.read("out/w/windows.csv")
    };
    let expected = windows(&clean);
    for variant in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t"),
        clean.replace(',', " , ").replace('\n', ",\n\n,,,\n"),
        format!("Weld 7, Tuesday\n\n{}", clean.to_uppercase().replace('_', " ")),
        clean.lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect(),
    ] {
        assert_eq!(windows(&variant), expected);
    }
}

#[test]
fn a_wrong_or_ambiguous_table_gets_its_row_and_cause() {
    let scratch = Scratch::new();
    let with_row = |row: &str| {
        let clean = clean();
        let mut lines: Vec<&str> = clean.lines().collect();
        lines[101] = row;
        lines.join("\r\n")
    };
    let every_other: String = clean().split_inclusive('\n').step_by(2).collect();
    for (csv, words) in [
        (with_row("100,4,n/a,700,1900"), &["row 102", "spatter_count", "n/a"][..]),
        (with_row("100,4,9,NaN,1900"), &["row 102", "not a number"]),
        (with_row("100,4,-9,700,1900"), &["row 102", "negative"]),
        (with_row("100,4,9,700"), &["row 102", "zone_level is empty"]),
        (with_row("100,4,9,700,\"1,900\""), &["row 102", "thousands"]),
        (with_row("100,4,5,9,700,1900"), &["row 102", "6 cells"]),
        (clean().replace("zone_level", "zone"), &["lacks zone_level"]),
        (every_other, &["row 3", "every frame"]),
    ] {
        scratch.write("w.csv", csv);
        scratch.refuses("analyze w.csv --out out", &[&["w.csv"], words].concat());
    }
    scratch.write("w.csv", with_row(""));
    scratch.judges("w.csv --model builtin", "none", "frame 101 follows frame 99");
}

#[test]
fn a_sign_does_not_hide_that_commas_may_group_thousands() {
    let scratch = Scratch::new();
    scratch.write("w.csv", "spatter_area;spatter_count;spatter_level;zone_level\n4;9;1,234;-123,456\n");
    scratch.refuses("analyze w.csv --out out", &["row 2", "thousands"]);
}

#[test]
fn text_that_is_not_utf8_gets_its_line() {
    let scratch = Scratch::new();
    scratch.write("w.csv", [b"Trial\nSchwei\xdfnaht 7\n", clean().as_bytes()].concat());
    scratch.refuses("analyze w.csv --out out", &["w.csv", "line 2", "UTF-8"]);
    scratch.write("s.toml", b"format_version = 2\n\n# 20 \xb5m\n");
    scratch.refuses("analyze w.csv --setup s.toml --out out", &["s.toml", "line 3", "UTF-8"]);
    scratch.write("data/labels.csv", b"weld,Porosit\xe4t\nw,0\n");
    scratch.refuses("train data --out m", &["labels.csv", "line 1", "UTF-8"]);
}
