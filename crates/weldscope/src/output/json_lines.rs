use jiff::Timestamp;
use serde::Serialize;

use crate::verdict::Notice;

#[derive(Serialize)]
struct Stamped<'a> {
    #[serde(flatten)]
    notice: &'a Notice,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
}

/// Notices as JSON Lines, with the present time. Windows have none, so that equal frames give equal lines.
pub fn json_lines(notices: &[Notice]) -> Vec<u8> {
    let mut text = Vec::new();
    for notice in notices {
        let time = (!matches!(notice, Notice::Window(_))).then(|| format!("{:.3}", Timestamp::now()));
        serde_json::to_writer(&mut text, &Stamped { notice, time }).expect("outputs have only string keys");
        text.push(b'\n');
    }
    text
}
