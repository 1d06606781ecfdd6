//! Builds a model from good welds alone.

mod course;
mod cue;
mod examples;
mod groups;
mod inputs;
mod leeway;
mod lesson;
mod margins;
mod options;
mod own_limit;
mod reference;
mod strays;
mod structure;
mod timing;

use std::collections::BTreeSet;
use std::path::PathBuf;

use weldscope_classify::{Card, Departure, Envelope, Habits, Model, Provenance, Reference, Rig};
use weldscope_detect::Features;

use self::inputs::Measured;
use self::lesson::Example;
pub use self::options::TeachOptions;
pub use self::own_limit::OwnLimit;
use self::reference::{Recipe, overall_limits};
use self::structure::Structure;
use super::habits;
use crate::error::Result;
use crate::input::{Gap, Input};
use crate::verdict::taught::Gauge;
use crate::verdict::{Finding, Judge, JudgeOptions, Monitored, Span, Stretch, Summary, WeldResult};

/// With fewer, leaving one out says nothing.
const LEAST_PARTS: usize = 3;
/// Parts are left out in this many turns, or in the second number if there are more than the third.
const TURNS: [usize; 3] = [10, 4, 50];
/// By default the shortest weld has this many windows' frames, or more.
const WINDOWS_A_WELD: f64 = 2.5;
/// A cue other than the zone may miss this share of a weld's frames.
const MISSED_SHARE: f64 = 0.02;

/// A taught model, and how far it can be trusted.
///
/// ```
/// use weldscope::classify::Rig;
/// use weldscope::detect::Features;
/// use weldscope::{Input, Teaching};
///
/// let weld = |level: f64| vec![Features::from([4.0, 9.0, 700.0, level, 900.0, 5000.0]); 400];
/// let welds = [1900.0, 2000.0, 2100.0].map(|level| (Input::default(), weld(level)));
/// let teaching = Teaching::new(&welds, &Rig::PUBLISHED, 64)?;
/// let envelope = teaching.model.card().envelope.as_ref().unwrap();
/// assert_eq!(envelope.departures(&weld(3000.0)[..64])[0].to_string(), "zone 50% hotter than taught");
/// # Ok::<(), weldscope::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Teaching {
    /// The model.
    pub model: Model,
    /// The welds or parts that are unlike the others.
    pub unlike: Vec<Unlike>,
    /// The name of each input that is not whole, and how it is not.
    pub incomplete: Vec<(String, Gap)>,
    /// What the model says of each of [`TeachOptions::known_bad`], once a job has measured them.
    pub known_bad: Vec<Summary>,
    /// The files that it was made from, which saving never replaces.
    pub inputs: Vec<PathBuf>,
    /// The good inputs' features, if a job measured them.
    pub features: Vec<(Input, Vec<Features>)>,
}

/// Good welds or parts that stand apart from the others.
#[derive(Clone, Debug)]
pub struct Unlike {
    /// Their names.
    pub names: Vec<String>,
    /// How they differ.
    pub difference: Difference,
    /// Whether they were taught all the same, and so widen the limits.
    pub is_taught: bool,
}

/// How some good welds or parts differ from the others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Difference {
    /// As a whole, and by far.
    Level(Departure),
    /// In the number of their welds.
    Welds {
        /// Theirs.
        found: usize,
        /// The others'.
        usual: usize,
    },
    /// It fails against a model of the others.
    Fails(Finding),
}

impl Teaching {
    /// The frames in a window, unless there is a reason for another number. It is the paper's.
    pub const USUAL_WINDOW: usize = 64;

    /// Teaches from every weld of the inputs, whatever their order. Tables that do not say are taken to come from
    /// `assumed`.
    pub fn new(inputs: &[(Input, Vec<Features>)], assumed: &Rig, options: impl Into<TeachOptions>) -> Result<Self> {
        let options = options.into();
        options.validate()?;
        let (inputs, rig) = inputs::in_order(inputs, assumed)?;
        let features = Vec::from_iter(inputs.iter().map(|(_, features)| &features[..]));
        let structure = Structure::find(&features, rig.settings.range.map_or(0.0, |[black, _]| black), options.welds);
        let readings = Vec::from_iter(features.iter().map(|features| Gauge::read_all(structure.reading(), features)));
        let (examples, mut unlike) = examples::choose(&inputs, &readings, &structure, &options)?;

        let has_any_length = examples::have_any_length(&examples) || options.accepts_any_duration();
        let shortest = examples.iter().flat_map(|example| &example.found.welds).map(|weld| weld.frames()).min();
        let fitting_window = (shortest.unwrap_or(0) as f64 / WINDOWS_A_WELD) as usize / 2 * 2;
        let window = options.window.unwrap_or(fitting_window.clamp(*Card::WINDOWS.start(), Self::USUAL_WINDOW));
        let separation = structure.separation(has_any_length);
        let recipe = Recipe { rig: &rig, options: &options, separation, has_any_length, window };
        let class = Class { recipe, inputs: &inputs, examples: examples.iter().collect() };

        let reference = class.recipe.reference(&class.examples)?;
        let habits = class.habits()?;
        let failures = class.left_out_failures(&habits)?;
        let left_out_failures = failures.len();
        unlike.extend(failures);
        for (example, departure) in groups::far_out(&class.examples) {
            if !unlike.iter().any(|known| known.names.contains(&example.name)) {
                unlike.push(example.unlike(Difference::Level(departure), true));
            }
        }
        unlike.sort_by(|a, b| a.names.cmp(&b.names));
        let mut sources = Vec::from_iter(class.taught_inputs().map(|(input, _)| input.name.clone()));
        sources.sort();
        let own_limits = options.limits.iter().map(ToString::to_string).collect();
        let provenance = Some(Provenance { date: options.date.clone(), sources, own_limits });
        let envelope =
            Envelope { limits: overall_limits(&reference), left_out_failures, reference: Some(reference), provenance };
        let model = class.model(envelope, habits)?;
        let incomplete = inputs.iter().filter_map(|(input, _)| Some((input.name.clone(), input.incomplete.clone()?)));
        Ok(Self {
            model,
            unlike,
            incomplete: incomplete.collect(),
            known_bad: Vec::new(),
            inputs: Vec::new(),
            features: Vec::new(),
        })
    }
}

/// The parts that are taught.
struct Class<'a> {
    recipe: Recipe<'a>,
    inputs: &'a [&'a Measured],
    examples: Vec<&'a Example<'a>>,
}

impl Class<'_> {
    fn taught_inputs(&self) -> impl Iterator<Item = &Measured> {
        let indexes = BTreeSet::from_iter(self.examples.iter().map(|example| example.found.input));
        indexes.into_iter().map(|index| self.inputs[index])
    }

    fn model(&self, envelope: Envelope, habits: Habits) -> Result<Model> {
        let welds = self.examples.iter().map(|example| example.found.welds.len()).sum();
        Ok(Model::taught(Card {
            habits,
            ..Card::taught(self.recipe.rig.clone(), self.recipe.window, envelope, welds)
        })?)
    }

    fn judge(&self, reference: Reference, habits: Habits) -> Result<Judge> {
        let envelope =
            Envelope { limits: Vec::new(), left_out_failures: 0, reference: Some(reference), provenance: None };
        Judge::new(self.model(envelope, habits)?, &JudgeOptions::default())
    }

    fn habits(&self) -> Result<Habits> {
        let lenient = self.judge(self.recipe.outline(&self.examples), habits::unknown(self.recipe.window))?;
        let monitored = self.taught_inputs().map(|(_, features)| Monitored::new(features, &lenient, true));
        let monitored: Vec<Monitored> = monitored.collect::<Result<_>>()?;
        let mut habits = habits::learn(&Vec::from_iter(&monitored), &[], self.recipe.window);
        if self.recipe.separation.cue != weldscope_classify::Cue::Zone {
            habits.dropout_frames = habits.dropout_frames.max(timing::MISSED_FRAMES);
            habits.dropout_share = habits.dropout_share.max(MISSED_SHARE);
        }
        Ok(habits)
    }

    /// The parts that fail against a model of the others. The turns are few, so that time grows only with the parts.
    fn left_out_failures(&self, habits: &Habits) -> Result<Vec<Unlike>> {
        let [usual_turns, fewer_turns, many] = TURNS;
        let turns = self.examples.len().min(if self.examples.len() > many { fewer_turns } else { usual_turns });
        let mut failures = Vec::new();
        for turn in 0..turns {
            let of_turn = |is_left_out: bool| {
                let chosen =
                    self.examples.iter().enumerate().filter(|(index, _)| (index % turns == turn) == is_left_out);
                Vec::from_iter(chosen.map(|(_, example)| *example))
            };
            // A limit of the user's can lie so near the good welds that it does not fit a few of them.
            let Ok(reference) = self.recipe.reference(&of_turn(false)) else {
                let fails =
                    |example: &&Example<'_>| example.unlike(Difference::Fails(Finding::Faults(Vec::new())), true);
                failures.extend(of_turn(true).iter().map(fails));
                continue;
            };
            let judge = self.judge(reference, habits.clone())?;
            for of_input in of_turn(true).chunk_by(|a, b| a.found.input == b.found.input) {
                let monitored = Monitored::new(&self.inputs[of_input[0].found.input].1, &judge, true)?;
                for example in of_input {
                    let faults = faults_within(&monitored, example.span());
                    if !faults.is_empty() {
                        failures.push(example.unlike(Difference::Fails(Finding::Faults(faults)), true));
                    }
                }
            }
        }
        Ok(failures)
    }
}

fn faults_within(monitored: &Monitored, span: Span) -> Vec<Stretch> {
    let from = monitored.welds.partition_point(|weld| weld.end_frame < span.first);
    let welds = monitored.welds[from..].iter().take_while(|weld| weld.start_frame <= span.last);
    let parts = monitored.parts.iter().filter(|part| part.start_frame <= span.last && span.first <= part.end_frame);
    parts.flat_map(|part| &part.missing).chain(welds.flat_map(WeldResult::faults)).cloned().collect()
}
