use weldscope::{InputSource, Options, analyze};

use crate::{Folder, builtin};

fn table(rows: usize) -> String {
    format!("spatter_area,spatter_count,spatter_level,zone_level\n{}", "4,9,700,2000\n".repeat(rows))
}

#[test]
fn writing_replaces_only_a_result_of_the_same_input() {
    let (folder, judge, options) = (Folder::new(), builtin(), Options::default());
    let moved_by = |input: InputSource| {
        let moved_aside = analyze(input, &judge, &options).unwrap().write(folder.path("out/weld")).unwrap();
        moved_aside.map(|moved| moved.folder)
    };
    let in_memory = |rows| InputSource::from_bytes("camera", table(rows).into());
    assert_eq!([moved_by(in_memory(3)), moved_by(in_memory(3))], [None, None]);
    assert_eq!(moved_by(in_memory(4)), Some(folder.path("out/weld-earlier")));
    for (rows, expected) in [(5, Some(folder.path("out/weld-earlier-2"))), (6, None)] {
        std::fs::write(folder.path("w.csv"), table(rows)).unwrap();
        assert_eq!(moved_by(folder.path("w.csv").into()), expected);
    }
    let rows = |name: &String| folder.read(&format!("out/{name}/features.csv")).lines().count() - 1;
    assert_eq!(Vec::from_iter(folder.list("out").iter().map(rows)), [6, 3, 4]);
}
