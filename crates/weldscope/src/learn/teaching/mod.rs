//! Builds a model from good welds alone.

mod limits;

use std::path::PathBuf;

use weldscope_classify::{Card, Departure, Envelope, Feature, Limit, Model, Rig};
use weldscope_detect::Features;

use self::limits::{limits, oddity};
use super::habits;
use crate::advice::Advice;
use crate::error::{About, Error, Result};
use crate::input::{Gap, Input};
use crate::setup::common_rig;
use crate::verdict::{Judge, JudgeOptions, Monitored, SUSTAINED, Status, WeldResult};
use crate::words::counted;

/// With fewer, leaving one out says nothing.
const LEAST_WELDS: usize = 3;

/// One good weld.
struct Lesson<'a> {
    name: String,
    frames: &'a [Features],
    windows: Vec<&'a [Features]>,
}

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
    /// Each weld that is unlike the others.
    pub unlike: Vec<Unlike>,
    /// The name of each input that is not whole, and how it is not.
    pub incomplete: Vec<(String, Gap)>,
    /// The files that it was made from, which saving never replaces.
    pub inputs: Vec<PathBuf>,
}

/// A good weld that stands apart from the others, and so widens the limits.
#[derive(Clone, Debug)]
pub struct Unlike {
    /// Its name.
    pub name: String,
    /// How it differs from them.
    pub departure: Departure,
}

impl Teaching {
    /// The frames in a window, unless there is a reason for another number. It is the paper's.
    pub const USUAL_WINDOW: usize = 64;

    /// Teaches from every weld of the inputs. Tables that do not say are taken to come from `assumed`.
    pub fn new(inputs: &[(Input, Vec<Features>)], assumed: &Rig, window: usize) -> Result<Self> {
        if !Card::WINDOWS.contains(&window) {
            let (least, most) = Card::WINDOWS.into_inner();
            return Err(Error::Invalid(format!("a model has {least} to {most} frames in a window, not {window}")));
        }
        let rig = common_rig(&inputs.iter().map(|(input, _)| input.clone()).collect::<Vec<_>>(), assumed)?;
        let model_of = |limits, habits, left_out_failures, welds| {
            Model::taught(Card {
                habits,
                ..Card::taught(rig.clone(), window, Envelope { limits, left_out_failures }, welds)
            })
        };
        let judge_of = |limits| Judge::new(model_of(limits, habits::unknown(window), 0, 0)?, &JudgeOptions::default());
        let anything = [f64::MIN, f64::MAX];
        let lenient =
            judge_of(vec![Limit { feature: Feature::ZoneLevel, typical: 0.0, range: anything, far: anything }])?;

        let (mut lessons, mut monitored) = (Vec::new(), Vec::new());
        for (index, (input, features)) in inputs.iter().enumerate() {
            // A copy would vouch for itself when it is left out.
            let same =
                |other: &[Features]| other.iter().map(|f| f.zone_level).eq(features.iter().map(|f| f.zone_level));
            monitored.push(Monitored::new(features, &lenient, true)?);
            let found = lessons_in(input, features, &monitored[index], lenient.model.card())?;
            if let Some((twin, _)) = inputs[..index].iter().find(|(_, other)| same(other)) {
                return Err(Error::Invalid(format!("{} and {} are the same weld", twin.name, input.name)));
            }
            lessons.extend(found);
        }
        if lessons.len() < LEAST_WELDS {
            let found = counted(lessons.len(), "weld");
            return Err(Error::Invalid(format!(
                "teaching needs {LEAST_WELDS} good welds, and is best with ten, but has {found}"
            )));
        }

        let (mut unlike, mut failures) = (Vec::new(), 0);
        for (index, lesson) in lessons.iter().enumerate() {
            let others: Vec<_> = lessons[..index].iter().chain(&lessons[index + 1..]).collect();
            let left_out = Monitored::new(lesson.frames, &judge_of(limits(&others, window))?, true)?;
            let fault = left_out.welds.iter().flat_map(WeldResult::faults).find_map(|stretch| stretch.departure);
            failures += usize::from(fault.is_some());
            if let Some(departure) = fault.or_else(|| oddity(lesson, &others, window)) {
                unlike.push(Unlike { name: lesson.name.clone(), departure });
            }
        }
        let habits = habits::learn(&Vec::from_iter(&monitored), &[], window);
        let model = model_of(limits(&Vec::from_iter(&lessons), window), habits, failures, lessons.len())?;
        let incomplete = inputs.iter().filter_map(|(input, _)| Some((input.name.clone(), input.incomplete.clone()?)));
        Ok(Self { model, unlike, incomplete: incomplete.collect(), inputs: Vec::new() })
    }
}

fn lessons_in<'a>(
    input: &Input,
    features: &'a [Features],
    monitored: &Monitored,
    card: &Card,
) -> Result<Vec<Lesson<'a>>> {
    let Monitored { windows, welds, .. } = monitored;
    let mut lessons = Vec::new();
    for (number, weld) in (1..).zip(welds).filter(|(_, weld)| weld.judged_windows >= SUSTAINED) {
        let own = windows.iter().filter(|window| window.weld == number && window.status == Status::Ok);
        lessons.push(Lesson {
            name: if welds.len() > 1 { format!("weld {number} of {}", input.name) } else { input.name.clone() },
            frames: &features[weld.start_frame..=weld.end_frame],
            windows: own.map(|window| &features[window.start_frame..=window.end_frame]).collect(),
        });
    }
    if !lessons.is_empty() {
        return Ok(lessons);
    }
    let cause = format!(
        "it has no weld of {} frames or more in which nine frames of ten have a zone.",
        card.frames_of(SUSTAINED)
    );
    let error = if welds.is_empty() {
        Error::Invalid(format!("{cause} Check that the melt pool is in view"))
    } else {
        Error::Advised { cause, advice: Advice::ShortenWindow }
    };
    Err(error).about(&input.name)
}
