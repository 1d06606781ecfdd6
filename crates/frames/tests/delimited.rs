//! The dialects of CSV.

use weldscope_frames::delimited::{Separator, commas_may_group_thousands, has_comma_for_both, number, rows, table};

#[test]
fn rows_know_their_lines_after_crlf_blank_lines_and_quoted_line_ends() {
    let lines: Vec<u64> = rows(b"\na\r\nb\r\n\r\n\"c\nd\"\ne", Separator::Comma).map(|row| row.line).collect();
    assert_eq!(lines, [2, 3, 5, 7]);
}

#[test]
fn a_matrix_has_the_separator_of_its_last_line() {
    for (text, separator) in [
        ("a;b\n1, 2\n", Separator::Comma),
        ("1 ,2", Separator::Comma),
        ("1,5;2,5;\r\n", Separator::Semicolon),
        ("1,5\t2,5", Separator::Tab),
        ("  1,5  2,5", Separator::Space),
    ] {
        assert_eq!(Separator::of_matrix(text.as_bytes()), separator, "{text}");
    }
}

#[test]
fn a_table_has_the_separator_that_reveals_its_header() {
    let (header, rows) = table("Trial, day 2\n;;\nweld;\u{a0}fold;\na,b;1\n", |row| row.cell(1) == "fold").unwrap();
    assert_eq!((header.line(), header.width()), (3, 2));
    assert_eq!(Vec::from_iter(rows[0].cells()), ["a,b", "1"]);
}

#[test]
fn a_comma_may_mark_decimals_or_thousands_or_also_separate() {
    assert_eq!([number(b"1.5"), number(b"-1,5e1"), number(b"1,5,0")], [Some(1.5), Some(-15.0), None]);
    assert!(commas_may_group_thousands(["1,234", "7"].into_iter()));
    assert!(commas_may_group_thousands(["1,5", "2.5"].into_iter()));
    assert!(!commas_may_group_thousands(["1,234", "0,125"].into_iter()));
    assert!(has_comma_for_both(b"23,4,23,5\n23,6,23,7") && has_comma_for_both(b"23,04,23,50"));
    assert!(!has_comma_for_both(b"23,24,23,25"));
}
