//! An evaluation's plots, each with the table that it is drawn from.

use plotters::prelude::*;
use weldscope_classify::train::metrics::Curve;
use weldscope_classify::train::{Outcome, Spread};

use crate::error::{Error, Result};
use crate::learn::study::{Evaluation, Swept};
use crate::output::tables::{text_cell, text_table};
use crate::words::spoken;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
];

pub(super) struct Plot {
    /// The name of its two files.
    pub stem: String,
    title: String,
    axes: [&'static str; 2],
    joined: bool,
    series: Vec<(String, Vec<(f64, f64)>)>,
    /// If not empty, y counts these rows.
    rows: Vec<String>,
}

impl Plot {
    fn new(stem: &str, title: &str, axes: [&'static str; 2], series: Vec<(String, Vec<(f64, f64)>)>) -> Self {
        Self { stem: stem.into(), title: title.into(), axes, joined: true, series, rows: Vec::new() }
    }

    fn row_name(&self, y: f64) -> Option<String> {
        if y >= 0.0 && y.fract() == 0.0 { self.rows.get(y as usize).cloned() } else { None }
    }

    pub fn csv(&self) -> Vec<u8> {
        let rows = self.series.iter().flat_map(|(name, points)| {
            points.iter().map(|&(x, y)| vec![text_cell(name), x.to_string(), self.row_name(y).unwrap_or(y.to_string())])
        });
        text_table(["series", self.axes[0], self.axes[1]], rows)
    }

    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| Error::Invalid(format!("{} could not be drawn: {error}", self.stem)))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> std::result::Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let has_rows = !self.rows.is_empty();
        let area = SVGBackend::with_string(svg, (if has_rows { 760 } else { 520 }, 400)).into_drawing_area();
        area.fill(&WHITE)?;
        let xs = self.series.iter().flat_map(|(_, points)| points).map(|point| point.0);
        let right = 1.03 * xs.fold(if self.joined || has_rows { 1.0 } else { 0.01 }, f64::max);
        let y_range = if has_rows { -1.0..self.rows.len() as f64 } else { 0.0..1.02 };
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(42)
            .y_label_area_size(if has_rows { 330 } else { 50 })
            .build_cartesian_2d(-0.02 * right..right, y_range)?;
        let y_label = |&y: &f64| if has_rows { self.row_name(y).unwrap_or_default() } else { format!("{y:.1}") };
        (chart.configure_mesh().x_desc(self.axes[0]).y_desc(if has_rows { "" } else { self.axes[1] }))
            .x_label_formatter(&|x| ((x * 1e3).round() / 1e3 + 0.0).to_string())
            .y_labels(11.max(self.rows.len() + 3))
            .y_label_formatter(&y_label)
            .label_style(("sans-serif", 15))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;
        for ((name, points), colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let dots = points
                .iter()
                .map(|&point| Circle::new(point, 3, colour.mix(if has_rows { 1.0 } else { 0.4 }).filled()));
            let drawn = match self.joined {
                true => chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?,
                false => chart.draw_series(dots)?,
            };
            drawn.label(name).legend(move |(x, y)| Rectangle::new([(x, y - 3), (x + 14, y + 3)], colour.filled()));
        }
        if self.series.len() > 1 {
            let mut legend = chart.configure_series_labels();
            legend
                .position(SeriesLabelPosition::LowerLeft)
                .label_font(("sans-serif", 15))
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        area.present()
    }
}

impl Evaluation {
    pub(super) fn plots(&self) -> Vec<Plot> {
        let by_defect = |points: &dyn Fn(usize) -> Vec<(f64, f64)>| {
            self.defects.iter().enumerate().map(|(defect, name)| (spoken(name), points(defect))).collect()
        };
        let curve = |defect: usize| {
            Curve::new(self.outcomes[defect].iter().map(Outcome::pair))
                .0
                .iter()
                .map(|(_, at)| (at.recall(), at.precision()))
                .collect()
        };
        let f1 =
            |defect: usize| self.threshold_sweep.iter().map(|step| (step.threshold, step.defects[defect].f1)).collect();
        let mut plots = vec![
            Plot::new(
                "precision_recall",
                "Precision against recall, held out",
                ["recall", "precision"],
                by_defect(&curve),
            ),
            Plot::new("threshold_sweep", "F1 against the threshold, held out", ["threshold", "F1"], by_defect(&f1)),
        ];
        for (defect, name) in self.defects.iter().enumerate() {
            let points = self
                .labelled_windows
                .iter()
                .zip(&self.outcomes[defect])
                .map(|(window, outcome)| (window.sizes[defect], outcome.probability));
            // A defect's name is the user's, and may be no file name.
            let (stem, title) = (format!("predictions_{}", defect + 1), format!("Held-out windows: {}", spoken(name)));
            let series = vec![(spoken(name), points.collect())];
            plots.push(Plot {
                joined: false,
                ..Plot::new(&stem, &title, ["measured size (mm)", "probability"], series)
            });
        }
        if !self.window_sweep.is_empty() {
            let series = sweep_series(&self.window_sweep, |_, one, map| (one.window as f64, map));
            plots.push(Plot::new("window_sweep", "mAP against the window length", ["window (frames)", "mAP"], series));
            let series = sweep_series(&self.feature_sweep, |row, _, map| (map, row as f64));
            let plot = Plot::new("feature_sweep", "mAP of each subset of the features", ["mAP", "features"], series);
            plots.push(Plot {
                joined: false,
                rows: self.feature_sweep.iter().map(Swept::feature_names).collect(),
                ..plot
            });
        }
        plots
    }
}

fn sweep_series(swept: &[Swept], point: fn(usize, &Swept, f64) -> (f64, f64)) -> Vec<(String, Vec<(f64, f64)>)> {
    let series = |name: &str, score: fn(&Swept) -> Option<Spread>| {
        let points = swept.iter().enumerate().filter_map(|(row, one)| Some(point(row, one, score(one)?.mean)));
        (name.to_owned(), points.collect::<Vec<_>>())
    };
    let both = [series("clean", |one| one.clean), series("peeking", |one| one.peeking)];
    both.into_iter().filter(|(_, points)| !points.is_empty()).collect()
}
