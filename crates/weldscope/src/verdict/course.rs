//! How a weld went apart from its features: whether both its ends were seen, where its zone was gone, and where the
//! camera showed nothing new.

use std::collections::VecDeque;

use weldscope_classify::{Card, Habits};
use weldscope_detect::Condition;

use super::{Reason, WeldEnd};

/// Any camera may lose one frame in this many of a window, as a window may lack a zone in as many and still be judged.
const ONE_UNUSABLE_IN: usize = 10;

/// The repeated or damaged frames that a window may hold.
pub(super) fn unusable_allowed(card: &Card) -> usize {
    (card.window / ONE_UNUSABLE_IN).max(card.habits.unusable_frames)
}

/// The frames from one to another, with both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub first: usize,
    pub last: usize,
}

impl Span {
    pub fn frames(self) -> usize {
        self.last + 1 - self.first
    }
}

/// Repeated or damaged frames that lie close together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unusable {
    pub span: Span,
    /// The most of them in one window's length, or beside a weld all of them.
    pub densest: usize,
    pub has_damage: bool,
}

impl Unusable {
    fn reason(self) -> Reason {
        let frames = [self.span.first, self.span.last];
        if self.has_damage { Reason::Damaged { frames } } else { Reason::Frozen { frames } }
    }
}

/// What lies beside one end of a weld.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Beside {
    /// Whether a sound frame shows the laser off.
    pub is_dark: bool,
    /// What lies between the weld and the frames that show it off for longer than a flicker.
    pub unusable: Option<Unusable>,
}

/// One weld's course.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Course {
    pub span: Span,
    pub before: Beside,
    pub after: Beside,
    /// The longest spell without a zone near either end.
    pub flicker: Option<Span>,
    /// The longest elsewhere, and the frames of all those.
    pub dropout: Option<Span>,
    pub dropout_frames: usize,
    /// Where unusable frames lie densest.
    pub unusable: Option<Unusable>,
}

impl Course {
    pub fn dropout_share(&self) -> f64 {
        self.dropout_frames as f64 / self.span.frames() as f64
    }

    /// The ends that have more unusable frames beside them than any camera may.
    pub fn unusable_ends(&self, window: usize) -> impl Iterator<Item = Unusable> {
        let beside = [self.before.unusable, self.after.unusable].into_iter().flatten();
        beside.filter(move |unusable| unusable.densest > window / ONE_UNUSABLE_IN)
    }

    /// Whether it is as long as a model's own welds, to within the frames that can lie past a weld's last window.
    pub fn is_full_length(&self, card: &Card) -> bool {
        card.habits.shortest_weld.is_some_and(|shortest| self.span.frames() + card.stride() >= shortest)
    }

    /// Why the camera may have missed part of the weld.
    pub fn doubt_about_camera(&self, card: &Card) -> Option<Reason> {
        let within = self.unusable.filter(|unusable| unusable.densest > unusable_allowed(card));
        let beside = if card.habits.unusable_ends { None } else { self.unusable_ends(card.window).next() };
        within.or(beside).map(Unusable::reason)
    }

    /// How the weld did what the model's good welds did not, or was not seen whole.
    pub fn doubt_about_weld(&self, card: &Card) -> Option<Reason> {
        self.doubt_about_gaps(card).or_else(|| {
            let end = self.unseen_end(card).filter(|_| !self.is_full_length(card))?;
            Some(Reason::EndUnseen { end, frames: self.span.frames(), shortest_weld: card.habits.shortest_weld })
        })
    }

    /// Where its zone was gone for longer, or more often, than in the model's good welds.
    pub fn doubt_about_gaps(&self, card: &Card) -> Option<Reason> {
        let Habits { flicker_frames, dropout_frames, dropout_share, .. } = card.habits;
        let is_too_dark = self.dropout_share() > dropout_share;
        let dropout = self.dropout.filter(|dropout| dropout.frames() > dropout_frames || is_too_dark);
        let flicker = self.flicker.filter(|flicker| flicker.frames() > flicker_frames.max(dropout_frames));
        dropout.or(flicker).map(|Span { first, last }| Reason::Dropout { frames: [first, last] })
    }

    /// An end beside which the laser was not seen off.
    pub fn unseen_end(&self, card: &Card) -> Option<WeldEnd> {
        let is_open = |beside: Beside| !beside.is_dark || (card.habits.unusable_ends && beside.unusable.is_some());
        if is_open(self.after) { Some(WeldEnd::Finish) } else { is_open(self.before).then_some(WeldEnd::Start) }
    }
}

/// The frames without a zone up to now: whether one showed the laser off, and the unusable ones among the last.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Darkness {
    is_seen: bool,
    sound_in_a_row: usize,
    unusable: Option<Unusable>,
}

impl Darkness {
    /// Takes a frame that is no part of a weld.
    pub fn push(&mut self, frame: usize, condition: Condition, window: usize) {
        if condition == Condition::Sound {
            self.is_seen = true;
            self.sound_in_a_row += 1;
            self.unusable = self.unusable.filter(|_| !self.is_lasting(window));
            return;
        }
        let earlier = self.unusable;
        self.sound_in_a_row = 0;
        self.unusable = Some(Unusable {
            span: Span { first: earlier.map_or(frame, |earlier| earlier.span.first), last: frame },
            densest: earlier.map_or(0, |earlier| earlier.densest) + 1,
            has_damage: condition.is_damaged() || earlier.is_some_and(|earlier| earlier.has_damage),
        });
    }

    /// Whether the laser has been seen off for longer than it may flicker.
    fn is_lasting(self, window: usize) -> bool {
        self.sound_in_a_row > window / ONE_UNUSABLE_IN
    }

    fn beside(self) -> Beside {
        Beside { is_dark: self.is_seen, unusable: self.unusable }
    }
}

/// Follows a weld's course a frame at a time, in bounded memory.
#[derive(Debug)]
pub(super) struct CourseLog {
    window: usize,
    course: Course,
    /// The frames since the last zone, until they show that the laser stays off.
    after: Darkness,
    /// The frames since the last zone that show none.
    dark: Option<Span>,
    /// Spells without a zone that may yet turn out to lie near the end.
    recent_gaps: VecDeque<Span>,
    /// The unusable frames since the last window's length before the last zone.
    recent_unusable: VecDeque<(usize, Condition)>,
}

impl CourseLog {
    pub fn new(start: usize, before: Darkness, window: usize) -> Self {
        let course = Course {
            span: Span { first: start, last: start },
            before: before.beside(),
            after: Darkness::default().beside(),
            flicker: None,
            dropout: None,
            dropout_frames: 0,
            unusable: None,
        };
        let (recent_gaps, recent_unusable) = Default::default();
        Self { window, course, after: Darkness::default(), dark: None, recent_gaps, recent_unusable }
    }

    pub fn span(&self) -> Span {
        self.course.span
    }

    /// Takes a frame in which no zone is seen. A damaged one hides the zone, and does not show that it is gone.
    pub fn push_dark(&mut self, frame: usize, condition: Condition) {
        if condition != Condition::Sound {
            self.recent_unusable.push_back((frame, condition));
        }
        if !condition.is_damaged() {
            self.dark = Some(Span { first: self.dark.map_or(frame, |dark| dark.first), last: frame });
        }
        if !self.after.is_lasting(self.window) {
            let unusable = self.after.unusable;
            self.after.push(frame, condition, self.window);
            self.after.unusable = self.after.unusable.or(unusable);
        }
    }

    pub fn push_zone(&mut self, frame: usize, condition: Condition) {
        self.course.span.last = frame;
        self.after = Darkness::default();
        self.recent_gaps.extend(self.dark.take());
        while let Some(gap) = self.recent_gaps.pop_front_if(|gap| frame - gap.last > self.window / 2) {
            if gap.first - self.course.span.first <= self.window / 2 {
                keep_longer(&mut self.course.flicker, gap);
            } else {
                keep_longer(&mut self.course.dropout, gap);
                self.course.dropout_frames += gap.frames();
            }
        }
        if condition != Condition::Sound {
            self.recent_unusable.push_back((frame, condition));
        }
        self.count_unusable(frame);
    }

    fn count_unusable(&mut self, frame: usize) {
        let (Some(&(first, _)), Some(&(last, _))) = (self.recent_unusable.front(), self.recent_unusable.back()) else {
            return;
        };
        let densest = self.recent_unusable.len().min(self.window);
        let has_damage = self.recent_unusable.iter().any(|(_, condition)| condition.is_damaged());
        match &mut self.course.unusable {
            // The same trouble goes on.
            Some(worst) if first <= worst.span.last => {
                *worst =
                    Unusable { span: Span { last, ..worst.span }, densest: worst.densest.max(densest), has_damage };
            }
            Some(worst) if densest <= worst.densest => {}
            worst => *worst = Some(Unusable { span: Span { first, last }, densest, has_damage }),
        }
        self.recent_unusable.retain(|&(unusable, _)| unusable + self.window > frame + 1);
    }

    pub fn finish(mut self) -> Course {
        for gap in self.recent_gaps {
            keep_longer(&mut self.course.flicker, gap);
        }
        Course { after: self.after.beside(), ..self.course }
    }
}

fn keep_longer(longest: &mut Option<Span>, gap: Span) {
    if longest.is_none_or(|longest| gap.frames() > longest.frames()) {
        *longest = Some(gap);
    }
}
