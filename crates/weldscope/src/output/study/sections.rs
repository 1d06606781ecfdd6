//! Results as titled tables, which the terminal and the HTML report both show.

use std::fmt;

use weldscope_classify::train::statistics::Test;
use weldscope_classify::train::{DefectScores, Scores, Spread};
use weldscope_classify::{Card, Skill};

use crate::learn::study::{Evaluation, HeldOutWeld, Swept, Training};
use crate::output::text::wrapped;
use crate::verdict::Verdict;
use crate::words::spoken;

/// A table with its title and what a reader should know about it.
#[derive(Clone, Debug)]
pub struct Section {
    pub(super) title: String,
    pub(super) remark: String,
    /// The header, then the body.
    pub(super) rows: Vec<Vec<String>>,
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.title, wrapped(&self.remark, "  "))?;
        let width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in &self.rows {
            let cells: String =
                row.iter().enumerate().map(|(column, cell)| format!("  {cell:0$}", width(column))).collect();
            write!(f, "\n{}", cells.trim_end())?;
        }
        writeln!(f)
    }
}

fn section(title: &str, remark: &str, header: Vec<String>, body: impl IntoIterator<Item = Vec<String>>) -> Section {
    Section { title: title.into(), remark: remark.into(), rows: [header].into_iter().chain(body).collect() }
}

fn row<const N: usize>(first: [&str; N], rest: impl IntoIterator<Item = String>) -> Vec<String> {
    first.map(String::from).into_iter().chain(rest).collect()
}

fn cell<T>(value: Option<T>, text: impl Fn(T) -> String) -> String {
    value.map_or("-".into(), text)
}

fn with_deviation(spread: Option<Spread>) -> String {
    cell(spread, |spread| format!("{:.3} ± {:.2}", spread.mean, spread.deviation))
}

fn interval(spread: Option<Spread>) -> String {
    cell(spread, |Spread { interval: [lo, hi], .. }| format!("{lo:.2} to {hi:.2}"))
}

fn skill_section<'a>(defects: impl Iterator<Item = (&'a String, &'a Option<Skill>)>) -> Section {
    let body = defects.map(|(name, skill)| {
        let skill = skill.as_ref();
        let number = |value: fn(&Skill) -> f64| cell(skill, |skill| format!("{:.2}", value(skill)));
        let finding =
            skill.map_or("too few welds to judge", |skill| if skill.beats_guess { "yes" } else { "no proven skill" });
        let caught = cell(skill.and_then(|skill| skill.caught_from_mm), |mm| format!("{mm} mm"));
        row(
            [&spoken(name)],
            [
                number(|s| s.average_precision),
                number(|s| s.constant_guess),
                number(|s| s.roc_auc),
                finding.into(),
                caught,
            ],
        )
    });
    let remark = "All folds together. A defect has skill if it beats the constant guess in 95% of resamplings of the welds, \
                  and judging that takes three welds with it and three without. A defect without skill never fails a weld.";
    section(
        "Held-out skill",
        remark,
        row(["Defect", "AP", "Constant guess", "ROC AUC", "Skill", "Always caught from"], []),
        body,
    )
}

fn verdict_section(defects: &[&String], welds: &[HeldOutWeld]) -> Section {
    let share = |faulty: bool, verdict: Verdict| {
        let of_kind = || welds.iter().filter(|weld| weld.faulty == faulty);
        format!("{} of {}", of_kind().filter(|weld| weld.verdict == verdict).count(), of_kind().count())
    };
    let sum = |count: fn(&HeldOutWeld) -> usize| welds.iter().map(count).sum::<usize>();
    let remark = format!(
        "{} faulty welds fail, {} sound welds pass, and {} of {} windows are in range. Sizes are each weld's largest, in mm.",
        share(true, Verdict::Fail),
        share(false, Verdict::Pass),
        sum(|weld| weld.windows_in_range),
        sum(|weld| weld.windows)
    );
    let body = welds.iter().map(|weld| {
        let first = [
            weld.weld.as_str(),
            &weld.fold.to_string(),
            &weld.verdict.to_string(),
            if weld.faulty { "faulty" } else { "sound" },
        ];
        row(first, weld.measured_mm.iter().map(|mm| format!("{mm:.2}")))
    });
    section(
        "Held-out verdicts",
        &remark,
        row(["Weld", "Fold", "Verdict", "Measured"], defects.iter().map(|name| spoken(name))),
        body,
    )
}

impl Swept {
    pub(super) fn feature_names(&self) -> String {
        self.features.iter().map(|feature| spoken(feature.name())).collect::<Vec<_>>().join(" + ")
    }
}

impl Training {
    /// Every table.
    pub fn sections(&self) -> Vec<Section> {
        training_sections(self.model.card(), &self.welds)
    }
}

fn training_sections(card: &Card, welds: &[HeldOutWeld]) -> Vec<Section> {
    let names: Vec<&String> = card.defects.iter().map(|defect| &defect.name).collect();
    let deciding: Vec<_> =
        card.defects.iter().filter(|d| d.fails_weld && d.has_skill()).map(|d| spoken(&d.name)).collect();
    let remark = match deciding.is_empty() {
        true => "No defect that should fail a weld has proven skill, so this model gives no pass or fail.".into(),
        false => format!("It fails a weld for {}, and judges only recordings from this rig.", deciding.join(" or ")),
    };
    let rig = &card.rig;
    let facts = [
        card.net.map(|net| net.to_string()).unwrap_or_default(),
        card.training_welds.to_string(),
        card.window.to_string(),
        rig.size.to_string(),
        cell(rig.fps, |fps| format!("{fps:.1}")),
        rig.settings.range.map_or("each recording's own".into(), |[lo, hi]| format!("{lo} to {hi}")),
        rig.settings.setup.to_string(),
    ];
    let header = row(["Net", "Welds", "Window", "Frame size", "Frames/s", "Range", "Setup"], []);
    vec![
        verdict_section(&names, welds),
        skill_section(card.defects.iter().map(|defect| (&defect.name, &defect.skill))),
        section("Model", &remark, header, [facts.into()]),
    ]
}

impl Evaluation {
    fn predictors(&self) -> impl Iterator<Item = (&str, &Scores)> {
        let all = [
            ("model, clean", Some(&self.clean)),
            ("model, peeking", self.peeking.as_ref()),
            ("its nets alone, clean", self.nets_alone.as_ref()),
            ("laser settings alone", self.laser_settings.as_ref()),
            ("constant guess", Some(&self.constant_guess)),
        ];
        all.into_iter().filter_map(|(name, scores)| Some((name, scores?)))
    }

    fn map_section(&self) -> Section {
        let peeking = " Peeking picks each fold's epoch on that same fold, as the paper does, and so scores too well.";
        let remark = format!(
            "The {} net on {} windows of {} welds, held out by weld in {} folds. Scores are the mean ± deviation over folds; \
             intervals hold 95% of resamplings of whole welds.{}",
            self.recipe.net,
            self.windows,
            self.welds.len(),
            self.folds,
            if self.peeking.is_some() { peeking } else { "" }
        );
        let body =
            self.predictors().map(|(name, scores)| row([name], [with_deviation(scores.map), interval(scores.map)]));
        section("Mean average precision", &remark, row(["Predictor", "mAP", "Interval"], []), body)
    }

    fn defect_section(&self) -> Section {
        let body = self.defects.iter().enumerate().flat_map(|(index, defect)| {
            self.predictors().enumerate().map(move |(place, (name, scores))| {
                let DefectScores { ap, roc_auc, precision, recall, f1 } = scores.defects[index];
                let cells = [with_deviation(ap), interval(ap)]
                    .into_iter()
                    .chain([roc_auc, precision, recall, f1].map(with_deviation));
                row([&if place == 0 { spoken(defect) } else { String::new() }, name], cells)
            })
        });
        let remark = format!(
            "Precision, recall and F1 are at a threshold of {}. A fold counts only where a score is defined.",
            self.threshold
        );
        let header = row(["Defect", "Predictor", "AP", "AP interval", "ROC AUC", "Precision", "Recall", "F1"], []);
        section("Scores by defect", &remark, header, body)
    }

    fn threshold_section(&self) -> Section {
        let body = self.threshold_sweep.iter().map(|step| {
            let scores = step.defects.iter().map(|at| format!("{:.2} {:.2} {:.2}", at.precision, at.recall, at.f1));
            row([&format!("{:.2}", step.threshold)], scores)
        });
        let header = row(["Threshold"], self.defects.iter().map(|name| spoken(name)));
        section(
            "Threshold sweep",
            "Precision, recall and F1 of the clean model, over all folds together.",
            header,
            body,
        )
    }

    fn correlation_section(&self) -> Section {
        let test = |test: &Option<Test>| cell(*test, |test| format!("{:5.2} ({:.0e})", test.statistic, test.p_value));
        let body = self.correlations.iter().map(|found| {
            let name = format!("{}, {}", spoken(found.feature.name()), found.statistic);
            row([&name], found.spearman.iter().chain([&found.normality]).map(test))
        });
        let remark = "Spearman's correlation with each measured size, and the Kolmogorov-Smirnov distance from a normal \
                      distribution, with p-values. These treat windows as independent, which those of one weld are not.";
        let header = row(["Window statistic"], self.defects.iter().map(|name| spoken(name)).chain(["KS".into()]));
        section("Features against defects", remark, header, body)
    }

    /// Every table.
    pub fn sections(&self) -> Vec<Section> {
        let sweep = |title: &str, column: &str, swept: &[Swept], name: fn(&Swept) -> String| {
            let body = swept.iter().map(|one| {
                row([&name(one)], [with_deviation(one.clean), interval(one.clean), with_deviation(one.peeking)])
            });
            let header = row([column, "Clean mAP", "Interval", "Peeking mAP"], []);
            (!swept.is_empty())
                .then(|| section(title, "The same recipe and folds, trained anew for each row.", header, body))
        };
        let always = [
            self.map_section(),
            self.defect_section(),
            skill_section(self.defects.iter().zip(&self.skill)),
            verdict_section(&Vec::from_iter(&self.defects), &self.welds),
            self.threshold_section(),
            self.correlation_section(),
        ];
        let windows = sweep("Window lengths", "Frames", &self.window_sweep, |one| one.window.to_string());
        let subsets = sweep("Feature subsets", "Features", &self.feature_sweep, Swept::feature_names);
        always.into_iter().chain(windows).chain(subsets).collect()
    }
}
