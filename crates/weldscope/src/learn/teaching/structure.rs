//! Finds how the inputs divide into parts, and those into welds.

use std::collections::BTreeSet;

use weldscope_classify::{Extent, Reference, Separation};
use weldscope_detect::{Features, median};

use super::cue::{Cues, Lighting};
use super::{LEAST_PARTS, Teaching};
use crate::verdict::{DARK_FRAMES, Span};

/// A shorter gap is a flicker, and no jump.
const LEAST_JUMP: usize = 5;
/// A shorter spell is no weld of a part.
const LEAST_WELD: usize = 6;
/// Gaps are of two kinds where one is this many times as long as the next shorter.
const BREAK_FACTOR: f64 = 1.5;
/// The parts agree if all but one in this many have the same welds.
const ODD_ONE_IN: usize = 4;
/// A position's welds are alike if their median distance from the usual length is under this share of it.
const ALIKE_SHARE: f64 = 0.15;
/// A spell with under this part of the usual one's length is a flash.
const FLASH_DIVISOR: usize = 3;
/// The glow is the better cue if it tells this many times as much afterglow, and this many frames an input more.
const MORE_AFTERGLOW: [usize; 2] = [2, 4];
/// A seam of known length is over after this many dark frames, and one of any length needs this many to be a weld.
const SEAM_FRAMES: usize = 16;
/// A longer pause is taken to lie between two seams, as is one that the taught inputs have between theirs.
const LONGEST_DROPOUT: usize = 256;

/// One part in an input.
#[derive(Clone, Debug)]
pub(super) struct FoundPart {
    pub input: usize,
    pub welds: Vec<Span>,
}

/// The inputs' parts. A few may have another number of welds than the rest.
pub(super) struct Structure {
    lighting: Lighting,
    /// The gap that its welds were told apart at.
    gap: usize,
    pub parts: Vec<FoundPart>,
    pub welds_in_part: usize,
}

/// Runs of spans that have no gap of so many frames.
fn grouped(spans: &[Span], gap: usize) -> impl Iterator<Item = &[Span]> {
    spans.chunk_by(move |a, b| b.first - a.last - 1 < gap)
}

fn spells(runs: &[Span], gap: usize) -> impl Iterator<Item = Span> {
    grouped(runs, gap).map(|runs| Span { first: runs[0].first, last: runs[runs.len() - 1].last })
}

fn gaps(spans: &[Span]) -> impl Iterator<Item = usize> + Clone {
    spans.array_windows().map(|[a, b]| b.first - a.last - 1)
}

/// The shortest gap of each kind that could be a jump, in order.
fn breaks(runs: &[Vec<Span>]) -> Vec<usize> {
    let lengths = Vec::from_iter(BTreeSet::from_iter(runs.iter().flat_map(|runs| gaps(runs)).chain([0])));
    let is_break = |[shorter, gap]: &&[usize; 2]| *gap >= LEAST_JUMP && *gap as f64 >= BREAK_FACTOR * *shorter as f64;
    lengths.array_windows().filter(is_break).map(|[_, gap]| *gap).collect()
}

/// Each input's spells that are not flashes, beside the spell that the usual lit frame lies in.
fn welds_by_length(runs: &[Vec<Span>], gap: usize) -> Vec<Vec<Span>> {
    let mut lengths = Vec::from_iter(runs.iter().flat_map(|runs| spells(runs, gap)).map(Span::frames));
    lengths.sort_unstable();
    let mut before_middle = lengths.iter().sum::<usize>() / 2;
    let usual = lengths.into_iter().find(|&frames| {
        let holds_middle = frames > before_middle;
        before_middle = before_middle.saturating_sub(frames);
        holds_middle
    });
    welds_from(runs, gap, (usual.unwrap_or(0) / FLASH_DIVISOR).clamp(LEAST_WELD, Teaching::USUAL_WINDOW))
}

fn welds_from(runs: &[Vec<Span>], gap: usize, least_frames: usize) -> Vec<Vec<Span>> {
    runs.iter().map(|runs| spells(runs, gap).filter(|spell| spell.frames() >= least_frames).collect()).collect()
}

fn parts_of<'a, Groups: Iterator<Item = &'a [Span]>>(
    welds: &'a [Vec<Span>],
    divide: impl Fn(&'a [Span]) -> Groups,
) -> Vec<FoundPart> {
    let of_input = |(input, welds): (usize, &'a Vec<Span>)| {
        divide(welds).map(move |welds| FoundPart { input, welds: welds.into() })
    };
    welds.iter().enumerate().flat_map(of_input).collect()
}

/// The number of welds that enough parts agree on, with lengths that are alike at each position.
fn agreed_welds(parts: &[FoundPart]) -> Option<usize> {
    let count = median(parts.iter().map(|part| part.welds.len() as f64))? as usize;
    let agreeing = Vec::from_iter(parts.iter().filter(|part| part.welds.len() == count));
    let is_alike = |position: usize| {
        let lengths = || agreeing.iter().map(|part| part.welds[position].frames() as f64);
        median(lengths()).is_some_and(|usual| {
            median(lengths().map(|frames| (frames - usual).abs())) <= Some(ALIKE_SHARE * usual + 1.0)
        })
    };
    let are_enough = agreeing.len() >= LEAST_PARTS && ODD_ONE_IN * (parts.len() - agreeing.len()) <= parts.len();
    (are_enough && count <= Reference::MOST_WELDS && (0..count).all(is_alike)).then_some(count)
}

/// The gap at which some inputs divide into like parts of several welds, those parts, and the number of their welds.
fn several_welds(runs: &[Vec<Span>], given: Option<usize>) -> Option<(usize, Vec<FoundPart>, usize)> {
    let breaks = breaks(runs);
    // A whole input is a part, or else the longest gaps lie between parts.
    for between_parts in [usize::MAX].into_iter().chain(breaks.iter().copied().rev()) {
        for &gap in breaks.iter().filter(|&&gap| gap < between_parts) {
            for welds in [welds_from(runs, gap, LEAST_WELD), welds_by_length(runs, gap)] {
                let parts = match given {
                    Some(count) => parts_of(&welds, |welds| welds.chunks(count)),
                    None => parts_of(&welds, |welds| grouped(welds, between_parts)),
                };
                let fits = |count: &usize| *count > 1 && given.is_none_or(|given| given == *count);
                if let Some(count) = agreed_welds(&parts).filter(fits) {
                    return Some((gap, parts, count));
                }
            }
        }
    }
    None
}

/// The gap at which they divide into seams, and those. A short one counts only if that is needed, or `is_asked` for,
/// and gives like welds.
fn single_welds(runs: &[Vec<Span>], is_asked: bool) -> (usize, Vec<FoundPart>) {
    let seams = |gap| (gap, parts_of(&welds_by_length(runs, gap), |welds| welds.chunks(1)));
    let usual = seams(DARK_FRAMES);
    if usual.1.len() >= LEAST_PARTS && !is_asked {
        return usual;
    }
    let mut closer = breaks(runs).into_iter().filter(|&gap| gap < DARK_FRAMES).map(seams);
    closer.find(|(_, parts)| agreed_welds(parts).is_some()).unwrap_or(usual)
}

impl Structure {
    /// `welds_in_part` is the user's word, if they gave one. `black` is the foot of the camera's range.
    pub fn find(inputs: &[&[Features]], black: f64, welds_in_part: Option<usize>) -> Self {
        let Cues { usual, glow, others } = Cues::new(inputs, black);
        let mut best = Self::under(usual, welds_in_part);
        if let Some(by_glow) = glow.map(|glow| Self::under(glow, welds_in_part)) {
            let [factor, frames] = MORE_AFTERGLOW;
            let shows_more = by_glow.lighting.afterglow > factor * best.lighting.afterglow + frames * inputs.len();
            if by_glow.welds_in_part > best.welds_in_part || (shows_more && by_glow.welds_in_part == best.welds_in_part)
            {
                best = by_glow;
            }
        }
        let others = others.into_iter().map(|lighting| Self::under(lighting, welds_in_part));
        others.fold(best, |best, other| if other.welds_in_part > best.welds_in_part { other } else { best })
    }

    fn under(lighting: Lighting, given: Option<usize>) -> Self {
        let runs = &lighting.runs;
        let (gap, parts, welds_in_part) = match (several_welds(runs, given.filter(|&given| given > 1)), given) {
            (Some((gap, parts, _)), Some(1)) => {
                let alone = |part: FoundPart| {
                    part.welds.into_iter().map(move |weld| FoundPart { input: part.input, welds: vec![weld] })
                };
                (gap, parts.into_iter().flat_map(alone).collect(), 1)
            }
            (Some(found), _) => found,
            (None, _) => {
                let (gap, seams) = single_welds(runs, given.is_some());
                (gap, seams, 1)
            }
        };
        Self { lighting, gap, parts, welds_in_part }
    }

    /// The rule that finds these same welds in a stream.
    pub fn separation(&self, has_any_length: bool) -> Separation {
        let runs = &self.lighting.runs;
        let all_gaps = runs.iter().flat_map(|runs| gaps(runs));
        let longest_within = all_gaps.clone().filter(|&gap| gap < self.gap).max().unwrap_or(0);
        let shortest_between = all_gaps.filter(|&gap| gap >= self.gap).min().unwrap_or(usize::MAX);
        let wanted = if has_any_length { DARK_FRAMES } else { SEAM_FRAMES.max(2 * longest_within).min(DARK_FRAMES) };
        let least_gap = wanted.min(shortest_between - shortest_between / 3).max(longest_within + 1);

        let shortest = Extent::of(self.parts.iter().flat_map(|part| &part.welds).map(|weld| weld.frames())).least;
        let lengths = runs.iter().flat_map(|runs| spells(runs, self.gap)).map(Span::frames);
        let longest_flash = lengths.filter(|&frames| frames < shortest).max().unwrap_or(0);
        let wanted = (2 * longest_flash).max(if has_any_length { SEAM_FRAMES } else { LEAST_WELD });
        let least_weld = wanted.min(shortest / FLASH_DIVISOR).max(longest_flash + 1);
        let least_rest = LONGEST_DROPOUT.min(shortest_between - shortest_between / 3);
        Separation { least_gap, least_weld, least_rest, ..self.lighting.separation }
    }

    /// How frames are read, before the welds' lengths are known.
    pub fn reading(&self) -> Separation {
        self.lighting.separation
    }
}
