//! An evaluation as files: one page that needs no script, and the data behind it.

use html_escape::encode_text;

use super::Section;
use crate::error::Result;
use crate::learn::study::Evaluation;
use crate::output::json;
use crate::output::tables::{text_cell, text_table};

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:70rem;margin:2rem auto;\
padding:0 1rem}h2{margin:2rem 0 0;font-size:1.15rem}p{margin:.2rem 0 .6rem;color:#57606a;max-width:50rem}\
section{overflow-x:auto;break-inside:avoid}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\
td,th{text-align:left;white-space:nowrap;padding:.2rem 1.2rem .2rem 0;border-bottom:1px solid #e4e7eb}\
svg{max-width:100%;height:auto;margin-top:1rem}";

fn html(section: &Section) -> String {
    let row = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", encode_text(cell))).collect::<String>()
        )
    };
    let rows: String = section.rows.iter().enumerate().map(row).collect();
    format!(
        "<section><h2>{}</h2><p>{}</p><table>\n{rows}</table></section>\n",
        section.title,
        encode_text(&section.remark)
    )
}

impl Evaluation {
    /// Every evaluation window's clean probabilities as a CSV, even where it lies outside the training range.
    pub fn predictions_csv(&self) -> Vec<u8> {
        let rows = self.labelled_windows.iter().enumerate().map(|(index, window)| {
            let weld = text_cell(&self.welds[self.outcomes[0][index].weld].weld);
            let probabilities = self.outcomes.iter().map(|defect| defect[index].probability.to_string());
            [weld, window.start_frame.to_string()].into_iter().chain(probabilities).collect()
        });
        text_table(["weld", "start_frame"].into_iter().chain(self.defects.iter().map(String::as_str)), rows)
    }

    /// The name and content of each file: the report, the JSON, the predictions, and each plot beside its CSV.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let (mut files, mut figures) = (Vec::new(), String::new());
        for plot in self.plots() {
            let svg = plot.svg()?;
            figures += &svg;
            files
                .extend([(format!("{}.csv", plot.stem), plot.csv()), (format!("{}.svg", plot.stem), svg.into_bytes())]);
        }
        let sections: Vec<String> = self.sections().iter().map(html).collect();
        let (headline, rest) = (&sections[0], sections[1..].concat());
        let page = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>weldscope evaluation</title><style>{STYLE}</style>\n<h1>Evaluation on held-out welds</h1>\n{headline}{figures}{rest}</html>\n"
        );
        let others = [
            ("predictions.csv", self.predictions_csv()),
            ("evaluation.json", json(self)),
            ("report.html", page.into()),
        ];
        Ok(files.into_iter().chain(others.map(|(name, bytes)| (name.into(), bytes))).collect())
    }
}
