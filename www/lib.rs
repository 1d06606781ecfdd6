//! The scripts and styles that weldscope's HTML reports embed. The browser page loads the same files.

/// The style sheet of both pages.
pub const STYLE: &str = concat!(include_str!("views/views.css"), include_str!("report/report.css"));

const BASICS: &str = concat!(
    include_str!("views/dom.js"),
    include_str!("views/units.js"),
    include_str!("views/measurements.js"),
    include_str!("views/verdict.js")
);

/// The script of one input's report.
pub fn report_script() -> String {
    let views = [
        include_str!("views/tracks.js"),
        include_str!("views/timeline.js"),
        include_str!("views/frame.js"),
        include_str!("views/flights.js"),
        include_str!("views/facts.js"),
    ];
    joined(&[BASICS, &views.concat(), include_str!("report/report.js")])
}

/// The script of a batch's index.
pub fn index_script() -> String {
    joined(&[BASICS, include_str!("report/index.js")])
}

/// Modules in one scope need no imports, and a page on disk could not load them. Each import must fit on one line.
fn joined(modules: &[&str]) -> String {
    modules.iter().flat_map(|module| module.split_inclusive('\n')).filter(|line| !line.starts_with("import ")).collect()
}
