use serde::{Deserialize, Serialize};
use weldscope_classify::{Defect, Model, Rig};

use crate::error::{Error, Result};
use crate::input::table::plain;
use crate::setup::Options;

/// What a user can choose about verdicts.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct JudgeOptions {
    /// The name that the user gave for the model, and by that vouched for the rig. Without one there is no verdict.
    pub model_name: Option<String>,
    /// Replaces every defect's threshold.
    pub threshold: Option<f64>,
    /// Replaces the model's choice of the defects that fail a weld.
    pub fail_on: Vec<String>,
    /// The number of welds that an input should hold. Without it a file should hold one part, and a stream any number.
    pub welds: Option<usize>,
}

/// How one defect is judged.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    /// The defect, with the threshold in force and whether it was asked to fail a weld.
    #[serde(flatten)]
    pub defect: Defect,
    /// Whether it does fail a weld: it was asked to, and it has skill.
    pub decides: bool,
}

impl Rule {
    /// The probability above which a window is a sure sign: halfway from the threshold to 1.
    pub(super) fn sure(&self) -> f64 {
        self.defect.threshold.midpoint(1.0)
    }

    /// The mean probability from which a weld is borderline. A model that has none, because it is old or was trained on
    /// too few sound welds, takes half its threshold: about what training finds on the paper's welds.
    pub fn borderline(&self) -> f64 {
        self.defect.borderline.unwrap_or(self.defect.threshold / 2.0)
    }
}

/// A model with the rules that turn its probabilities into a verdict.
#[derive(Clone, Debug)]
pub struct Judge {
    pub(crate) model: Model,
    pub(crate) model_name: Option<String>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) welds: Option<usize>,
}

/// The position of a defect that the user named.
pub(crate) fn find_defect<'a>(names: impl Iterator<Item = &'a String> + Clone, wanted: &str) -> Result<usize> {
    names.clone().position(|name| plain(name) == plain(wanted)).ok_or_else(|| {
        let known: Vec<&str> = names.map(String::as_str).collect();
        Error::Invalid(format!("there is no defect named {wanted:?}; the defects are {}", known.join(", ")))
    })
}

impl Judge {
    /// Checks the options against the model.
    pub fn new(model: Model, options: &JudgeOptions) -> Result<Self> {
        if options.threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(Error::invalid("the threshold must be from 0 to 1"));
        }
        if options.welds == Some(0) {
            return Err(Error::invalid("the number of welds must be at least 1"));
        }
        if model.card().envelope.is_some() && (options.threshold.is_some() || !options.fail_on.is_empty()) {
            return Err(Error::invalid("a taught model has limits, and no threshold or defects to choose"));
        }
        let defects = &model.card().defects;
        let named = options.fail_on.iter().map(|wanted| find_defect(defects.iter().map(|defect| &defect.name), wanted));
        let named: Vec<usize> = named.collect::<Result<_>>()?;
        let rule = |(index, defect): (usize, &Defect)| {
            let fails_weld = if named.is_empty() { defect.fails_weld } else { named.contains(&index) };
            let threshold = options.threshold.unwrap_or(defect.threshold);
            // The band below the threshold moves with it.
            let moved = |level: f64| {
                if threshold == defect.threshold {
                    level
                } else {
                    (level * threshold / defect.threshold).min(threshold)
                }
            };
            Rule {
                decides: fails_weld && defect.has_skill(),
                defect: Defect { fails_weld, threshold, borderline: defect.borderline.map(moved), ..defect.clone() },
            }
        };
        let rules = defects.iter().enumerate().map(rule).collect();
        Ok(Self { model_name: options.model_name.clone(), rules, welds: options.welds, model })
    }

    /// Judges by a model file, or by `builtin`. Naming a model is your word that the inputs come from its rig.
    #[cfg(feature = "native")]
    pub fn open(model: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::open_with(Some(model.as_ref()), JudgeOptions::default())
    }

    /// Like [`Self::open`], with options. Without a model, the built-in one gives indications and no verdict.
    #[cfg(feature = "native")]
    pub fn open_with(model: Option<&std::path::Path>, options: JudgeOptions) -> Result<Self> {
        use crate::input::files::{BUILTIN, file_name, load_model};

        let options = JudgeOptions { model_name: options.model_name.or(model.map(file_name)), ..options };
        Self::new(load_model(model.unwrap_or(BUILTIN.as_ref()))?, &options)
    }

    /// A fold's model, whose skill is what the trial is measuring.
    #[cfg(feature = "train")]
    pub(crate) fn on_trial(model: Model) -> Self {
        let rules =
            model.card().defects.iter().map(|defect| Rule { decides: defect.fails_weld, defect: defect.clone() });
        Self { rules: rules.collect(), model, model_name: Some("held out".into()), welds: None }
    }

    /// Some options, which also say whether this model was named.
    pub fn options_for_measuring(&self, options: &Options) -> Options {
        Options { names_model: self.model_name.is_some(), ..options.clone() }
    }

    pub(crate) fn is_taught(&self) -> bool {
        self.model.card().envelope.is_some()
    }

    /// The frames of the shortest thing that counts as a weld.
    pub(crate) fn least_weld(&self) -> usize {
        let card = self.model.card();
        card.reference().map_or(card.window, |reference| reference.separation.least_weld)
    }

    /// The welds that a part should have.
    pub(crate) fn welds_in_part(&self) -> usize {
        self.model.card().reference().map_or(1, |reference| reference.positions.len())
    }

    /// Whether anything could fail a weld, without which a pass would mean nothing.
    pub(crate) fn can_fail(&self) -> bool {
        self.is_taught() || self.rules.iter().any(|rule| rule.decides)
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The one rig that the model knows.
    pub fn rig(&self) -> &Rig {
        &self.model.card().rig
    }
}
