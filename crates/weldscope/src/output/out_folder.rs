//! A folder of results. A new result replaces only that of its own input, and the folder's lists follow each change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::batch::{aside_name, is_named_after, moved_out_of, stem, unused};
use super::folder_lock::FolderLock;
use super::listing::{LISTS, Listing, Lists, names_in};
use super::pending::{PendingFolder, is_among, parent};
use super::staging::sweep;
use super::stored::{Entry, move_result, remove_result};
use super::{Results, SPATTERS_HEADER, spatters_rows};
use crate::error::{About, Result};
use crate::input::InputSource;
use crate::input::files::file_name;
use crate::input::folder::RESULT_FILES;
use crate::measure::Sightings;

/// Where a result goes, within its folder, when its input can no longer be analysed.
const OUTDATED: &str = "outdated";

/// An earlier result that has made way for another input's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MovedAside {
    /// Its input's path, or else its name, unless its summary is damaged.
    pub input: Option<String>,
    /// Where it is now.
    pub folder: PathBuf,
}

impl fmt::Display for MovedAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = self.input.as_deref().unwrap_or("an unknown input");
        write!(f, "the earlier result of {input} was moved to {}", self.folder.display())
    }
}

/// A folder of results got no lists, since a file that weldscope did not write has the name of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unlisted {
    /// The folder.
    pub folder: PathBuf,
}

impl fmt::Display for Unlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (folder, lists) = (self.folder.display(), LISTS.join(" or "));
        write!(f, "the results are not listed, since {folder} has a {lists} that weldscope did not write")
    }
}

impl Results {
    /// Writes the files into a folder, all together or not at all. Another input's result there is moved aside.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<Option<MovedAside>> {
        let mut pending = PendingResult::new(folder.as_ref(), &self.inputs)?;
        pending.add(&self.sightings)?;
        let mut out = OutFolder::round(folder.as_ref(), &self.inputs);
        let moved_aside = out.place(pending, self, None)?;
        out.finish()?;
        Ok(moved_aside)
    }
}

/// One input's files, which take sightings before the rest is known.
pub(crate) struct PendingResult<'a>(PendingFolder<'a>);

impl<'a> PendingResult<'a> {
    pub fn new(path: &Path, inputs: &'a [PathBuf]) -> Result<Self> {
        Self::start(PendingFolder::new(path, inputs)?)
    }

    fn start(mut folder: PendingFolder<'a>) -> Result<Self> {
        folder.append(Results::SPATTERS_FILE, SPATTERS_HEADER)?;
        Ok(Self(folder))
    }

    pub fn add(&mut self, sightings: &Sightings) -> Result<()> {
        self.0.append(Results::SPATTERS_FILE, &spatters_rows(sightings))
    }

    /// Whether an earlier result is of the same input. Where a path is missing, only equal features show that. So they
    /// must for a fail, since a recorder may save every weld under one name.
    fn supersedes(&self, earlier: &Entry, results: &Results) -> bool {
        let (input, path) = (&results.summary().input, results.run.input_path.as_deref());
        if (earlier.is_of(path) && !earlier.is_fail()) || (earlier.simulated && input.simulated) {
            return true;
        }
        (earlier.path.is_none() || earlier.path.as_deref() == path)
            && earlier.name == input.name
            && are_equal([self.0.path().join(Results::FEATURES_FILE), self.0.staged_path(Results::FEATURES_FILE)])
    }
}

fn have_equal_features(folder: &Path, other: &Path) -> bool {
    are_equal([folder, other].map(|folder| folder.join(Results::FEATURES_FILE)))
}

fn are_equal(files: [PathBuf; 2]) -> bool {
    matches!(files.map(fs::read), [Ok(one), Ok(other)] if one == other)
}

/// Of some inputs, those that a result could replace or get among. Each file is checked against them, so in a batch of
/// thousands they must be few.
pub(crate) fn at_risk(inputs: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_at_risk = |input: &PathBuf| {
        let name = file_name(&fs::canonicalize(input).unwrap_or_default()).to_lowercase();
        input.is_dir() || RESULT_FILES.iter().chain(&LISTS).any(|output| *output == name)
    };
    inputs.into_iter().filter(is_at_risk).collect()
}

/// The folder that holds results' folders.
pub(crate) struct OutFolder<'a> {
    path: PathBuf,
    /// The files that no result may replace.
    inputs: &'a [PathBuf],
    /// There is none if the folder is to have no lists.
    listing: Option<Listing>,
    /// The results of this run, which stay even if an input comes twice.
    placed: HashSet<String>,
}

impl<'a> OutFolder<'a> {
    /// One that was named for results, and so gets lists.
    pub fn new(path: &Path, inputs: &'a [PathBuf]) -> Self {
        sweep(path);
        Self::with_lists(path, inputs, Lists::of(path) != Lists::Foreign)
    }

    /// The one round a result's folder. It may be any folder, so it gets no lists unless it has them.
    pub fn round(folder: &Path, inputs: &'a [PathBuf]) -> Self {
        let path = if folder.file_name().is_some() { parent(folder).into() } else { folder.join("..") };
        Self::with_lists(&path, inputs, Lists::of(&path) == Lists::Ours)
    }

    fn with_lists(path: &Path, inputs: &'a [PathBuf], has_lists: bool) -> Self {
        Self { path: path.into(), inputs, listing: has_lists.then(|| Listing::new(path)), placed: HashSet::new() }
    }

    pub fn unlisted(&self) -> Option<Unlisted> {
        self.listing.is_none().then(|| Unlisted { folder: self.path.clone() })
    }

    /// Begins the result in one of its folders. The files wait in this one, where the next run would sweep them up.
    pub fn begin(&self, folder: &Path) -> Result<PendingResult<'a>> {
        let home = if folder.is_symlink() { folder } else { &self.path };
        PendingResult::start(PendingFolder::staged_in(home, folder, self.inputs)?)
    }

    /// Puts a result into its folder. `named_after` is its input, if a batch chose the folder's name from that.
    pub fn place(
        &mut self,
        mut pending: PendingResult<'_>,
        results: &Results,
        named_after: Option<&InputSource>,
    ) -> Result<Option<MovedAside>> {
        for (name, bytes) in results.files_but_spatters() {
            pending.0.append(name, &bytes)?;
        }
        let folder = pending.0.path().to_owned();
        self.change(&folder, |out, lock| {
            let setup_file = results.setup.as_ref().and_then(|setup| setup.file.as_ref());
            let in_use = Vec::from_iter(out.inputs.iter().chain(setup_file).cloned());
            let moved_aside = out.make_way(&pending, results, &in_use)?;
            // An earlier run's setup must not stand beside these results, unless it is the one that made them.
            let earlier_setup = folder.join(Results::SETUP_FILE);
            if let Some(setup) = &results.setup
                && (setup.findings.is_some() || (earlier_setup.exists() && !is_among(&earlier_setup, &in_use)))
            {
                pending.0.append(Results::SETUP_FILE, setup.toml().as_bytes())?;
            }
            pending.0.move_in(lock)?;
            out.placed.insert(file_name(&folder));
            for name in out.other_results_of(results.run.input_path.as_deref(), &folder, named_after) {
                let superseded = out.path.join(&name);
                if Entry::read(&superseded).is_some_and(|other| other.is_fail())
                    && !have_equal_features(&superseded, &folder)
                {
                    continue;
                }
                remove_result(&superseded, &in_use).about(superseded.display())?;
                out.relist(&name, None);
            }
            if let (Some(listing), Some(entry)) = (&mut out.listing, Entry::read(&folder)) {
                listing.add(entry);
            }
            Ok(moved_aside)
        })
    }

    /// Moves aside the result that lies where a pending one goes, unless that supersedes it.
    fn make_way(
        &mut self,
        pending: &PendingResult<'_>,
        results: &Results,
        in_use: &[PathBuf],
    ) -> Result<Option<MovedAside>> {
        let folder = pending.0.path();
        let earlier = Entry::read(folder);
        let is_superseded = earlier.as_ref().is_some_and(|earlier| pending.supersedes(earlier, results));
        if is_superseded || !folder.join(Results::SUMMARY_FILE).exists() {
            return Ok(None);
        }
        let name = if folder.file_name().is_some() { file_name(folder) } else { file_name(&folder.canonicalize()?) };
        let mut aside = unused(&self.path, &aside_name(&name));
        if move_result(folder, &aside, in_use).is_ok() {
            self.relist(&name, Entry::read(&aside));
        } else {
            // The folder may be a mount, or the only place that can be written.
            aside = unused(folder, &aside_name(&name));
            move_result(folder, &aside, in_use).about(folder.display())?;
            self.relist(&name, None);
        }
        Ok(Some(MovedAside { input: earlier.map(|entry| entry.path.unwrap_or(entry.name)), folder: aside }))
    }

    /// The folders beside `folder` into which earlier runs put an input's results. Copies that a user named stay out.
    fn other_results_of(&self, path: Option<&str>, folder: &Path, named_after: Option<&InputSource>) -> Vec<String> {
        let (own_name, stem) = (file_name(folder), named_after.map(stem));
        let mut names = match &self.listing {
            Some(listing) => listing
                .entries()
                .iter()
                .filter(|entry| entry.is_of(path))
                .filter_map(|entry| entry.folder.clone())
                .collect(),
            None => Vec::from_iter(names_in(&self.path)),
        };
        names.retain(|name| {
            let is_named_by_us =
                moved_out_of(name) == Some(&own_name) || stem.as_ref().is_some_and(|stem| is_named_after(name, stem));
            let other = self.path.join(name);
            is_named_by_us
                && !self.placed.contains(name)
                && !is_among(&other, &[folder.into()])
                && Entry::read(&other).is_some_and(|entry| entry.is_of(path))
        });
        names
    }

    /// Lists an input that could not be analysed. Its earlier results no longer hold, and go a folder further down.
    pub fn place_failure(&mut self, input: &InputSource, cause: String, folder: &Path, is_batch: bool) -> Result<()> {
        let mut failure = Entry::failed(input, cause);
        if !self.path.is_dir() {
            self.listing.iter_mut().for_each(|listing| listing.add(failure.clone()));
            return Ok(());
        }
        self.change(folder, |out, _| {
            let others = out.other_results_of(failure.path.as_deref(), folder, is_batch.then_some(input));
            let mut outdated = Vec::from_iter(others.iter().map(|name| out.path.join(name)));
            if Entry::read(folder).is_some_and(|earlier| earlier.may_share_input_with(&failure)) {
                outdated.push(folder.into());
            }
            for from in outdated {
                let (name, to) = (file_name(&from), unused(&from, OUTDATED));
                move_result(&from, &to, out.inputs).about(from.display())?;
                let cause = failure.explanation.trim_end_matches('.');
                failure.explanation = format!("{cause}. Its earlier result is in {name}/{}.", file_name(&to));
                out.relist(&name, Some(failure.clone()));
            }
            out.listing.iter_mut().for_each(|listing| listing.add(failure.clone()));
            Ok(())
        })
    }

    /// Lists an input whose result could not be written, unless an earlier one stands for it.
    pub fn note_unwritten(&mut self, input: &InputSource, cause: String, folder: &Path) {
        let failure = Entry::failed(input, cause);
        if let Some(listing) = &mut self.listing
            && !Entry::read(folder).is_some_and(|earlier| earlier.is_of(failure.path.as_deref()))
        {
            listing.add(failure);
        }
    }

    fn relist(&mut self, name: &str, successor: Option<Entry>) {
        if let Some(listing) = &mut self.listing {
            listing.replace(name, successor);
        }
    }

    /// Does some work on one result's folder while no other run can.
    fn change<T>(&mut self, folder: &Path, work: impl FnOnce(&mut Self, &FolderLock) -> Result<T>) -> Result<T> {
        // A result's own folder may be the only place that can be written.
        let lock = FolderLock::take(&self.path).or_else(|error| FolderLock::take(folder).map_err(|_| error));
        let lock = lock.about(self.path.display())?;
        self.listing.iter_mut().for_each(|listing| listing.catch_up(&lock));
        let outcome = work(self, &lock);
        self.listing.iter_mut().for_each(|listing| listing.keep_true(self.inputs, &lock));
        outcome
    }

    /// Brings the lists up to date.
    pub fn finish(&mut self) -> Result<()> {
        let Some(mut listing) = self.listing.take() else { return Ok(()) };
        if !listing.lags() || !self.path.is_dir() {
            return Ok(());
        }
        let lock = FolderLock::take(&self.path).about(self.path.display())?;
        listing.catch_up(&lock);
        listing.write(self.inputs, &lock)
    }
}

impl Drop for OutFolder<'_> {
    fn drop(&mut self) {
        // A job that is cancelled has nobody to tell of a failure.
        _ = self.finish();
    }
}
