//! `summary.csv` and `index.html`, the lists of all that a folder of results holds.
//!
//! The results themselves say what is listed. The index's data adds their order and the inputs that gave none, and
//! saves reading each summary again. Every change is made under the folder's lock.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Results;
use super::folder_lock::FolderLock;
use super::pending::ensure_not_an_input;
use super::report::page;
use super::staging::Staging;
use super::stored::{Entry, stamp};
use super::tables::{text_cell, text_table};
use crate::error::{About, Result};

const SUMMARY: &str = "summary.csv";
const INDEX: &str = "index.html";
pub(super) const LISTS: [&str; 2] = [SUMMARY, INDEX];
/// Where an index that is no longer true keeps its data, until the next is written.
const WITHDRAWN_INDEX: &str = ".weldscope-index";

const COLUMNS: [&str; 11] = [
    "input",
    "folder",
    "verdict",
    "explanation",
    "frames",
    "welds",
    "spatters",
    "path",
    "time",
    "moved_aside",
    "drops",
];
/// The columns that every version's summary starts with.
const FIRST_COLUMNS: &[u8] = b"input,folder,verdict,explanation,";
const DATA_START: &str = r#"<script id="data" type="application/json">"#;
/// Lists of up to this many entries are written after each input, and longer ones so much less often. Otherwise a
/// batch's time would grow with the square of its size.
const ENTRIES_WRITTEN_AN_INPUT: usize = 100;

/// The folders whose lists this process has yet to bring up to date.
fn lagging() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static LAGGING: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    LAGGING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is ending, and has nobody left to tell of a failure.
pub(super) fn write_all_that_lag() {
    let folders = lagging().clone();
    for folder in folders {
        if let Ok(lock) = FolderLock::take(&folder) {
            let mut listing = Listing::new(&folder);
            listing.catch_up(&lock);
            _ = listing.write(&[], &lock);
        }
    }
}

/// What has the lists' names in a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lists {
    Absent,
    Ours,
    /// A file that weldscope did not write, and must not replace.
    Foreign,
}

impl Lists {
    pub fn of(folder: &Path) -> Self {
        // This is asked first, or lists that another run writes meanwhile would seem foreign.
        let is_name_taken = LISTS.iter().any(|name| fs::metadata(folder.join(name)).is_ok_and(|file| file.len() > 0));
        let has_our_summary = read(&folder.join(SUMMARY)).is_some_and(|bytes| bytes.starts_with(FIRST_COLUMNS));
        if has_our_summary || saved_entries(folder).is_some() {
            Self::Ours
        } else if is_name_taken {
            Self::Foreign
        } else {
            Self::Absent
        }
    }
}

fn read(file: &Path) -> Option<Vec<u8>> {
    if file.is_file() { fs::read(file).ok() } else { None }
}

fn saved_entries(folder: &Path) -> Option<Vec<Entry>> {
    [INDEX, WITHDRAWN_INDEX].into_iter().find_map(|name| {
        let page = String::from_utf8(read(&folder.join(name))?).ok()?;
        let (head, data) = page.split_once(DATA_START)?;
        if !head.contains("weldscope</title>") {
            return None;
        }
        serde_json::from_str(data.split_once("</script>")?.0).ok()
    })
}

pub(super) fn names_in(folder: &Path) -> impl Iterator<Item = String> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

/// What tells one entry from the others.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Folder(String),
    FailedInput(String),
}

fn key(entry: &Entry) -> Key {
    match &entry.folder {
        Some(folder) => Key::Folder(folder.clone()),
        None => Key::FailedInput(entry.path.as_ref().unwrap_or(&entry.name).clone()),
    }
}

/// A folder's entries, as one run knows them.
pub(super) struct Listing {
    folder: PathBuf,
    entries: Vec<Entry>,
    /// Whether the entries have been read, and the stamp that the index had when they last were, or were written.
    is_read: bool,
    index_stamp: Option<String>,
    /// This run's entries that the lists lack.
    unwritten: Vec<Entry>,
    /// Whether the lists give a verdict or a place that no longer holds.
    are_lists_wrong: bool,
    /// The place of each of this run's entries among the others of this run.
    order: HashMap<Key, usize>,
}

impl Listing {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.into(),
            entries: Vec::new(),
            is_read: false,
            index_stamp: None,
            unwritten: Vec::new(),
            are_lists_wrong: false,
            order: HashMap::new(),
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn lags(&self) -> bool {
        !self.unwritten.is_empty() || self.are_lists_wrong
    }

    /// Takes in what other runs have listed since this one last looked.
    pub fn catch_up(&mut self, _: &FolderLock) {
        let index_stamp = self.current_index_stamp();
        if self.is_read && index_stamp == self.index_stamp {
            return;
        }
        (self.is_read, self.index_stamp) = (true, index_stamp);
        self.entries = saved_entries(&self.folder).unwrap_or_default();
        for entry in self.unwritten.clone() {
            self.merge(entry);
        }
        self.look_at_results();
    }

    fn current_index_stamp(&self) -> Option<String> {
        stamp(&self.folder.join(INDEX)).or_else(|| stamp(&self.folder.join(WITHDRAWN_INDEX)))
    }

    /// Makes the entries agree with the results, whoever has added, changed or removed those.
    fn look_at_results(&mut self) {
        let mut unlisted: BTreeSet<String> = names_in(&self.folder).collect();
        let current = |entry: Entry| {
            let Some(name) = &entry.folder else { return Some(entry) };
            let folder = self.folder.join(unlisted.take(name)?);
            let is_unchanged = entry.stamp.is_some() && entry.stamp == stamp(&folder.join(Results::SUMMARY_FILE));
            if is_unchanged { Some(entry) } else { Entry::read(&folder) }
        };
        self.entries = std::mem::take(&mut self.entries).into_iter().filter_map(current).collect();
        let mut unlisted = Vec::from_iter(unlisted);
        alphanumeric_sort::sort_str_slice(&mut unlisted);
        self.entries.extend(unlisted.iter().filter_map(|name| Entry::read(&self.folder.join(name))));
    }

    /// Adds one of this run's entries, in the place of what it supersedes.
    pub fn add(&mut self, entry: Entry) {
        let place = self.order.len();
        self.order.entry(key(&entry)).or_insert(place);
        self.unwritten.push(entry.clone());
        self.merge(entry);
    }

    fn merge(&mut self, entry: Entry) {
        let is_superseded = |listed: &Entry| match &listed.folder {
            Some(_) => listed.folder == entry.folder,
            None => listed.may_share_input_with(&entry),
        };
        let place = self.entries.iter().position(is_superseded).unwrap_or(self.entries.len());
        self.are_lists_wrong |= self.entries.get(place).is_some_and(|listed| listed.verdict != entry.verdict);
        self.entries.retain(|listed| !is_superseded(listed));
        self.entries.insert(place, entry);
    }

    /// The result in a folder has left it. `successor` takes its place in the lists.
    pub fn replace(&mut self, folder: &str, successor: Option<Entry>) {
        self.are_lists_wrong = true;
        if let Some(place) = self.entries.iter().position(|entry| entry.folder.as_deref() == Some(folder)) {
            self.entries.splice(place..=place, successor);
        }
    }

    /// Writes the lists if they are due. If they are not, or cannot be, wrong ones are taken away meanwhile.
    pub fn keep_true(&mut self, inputs: &[PathBuf], lock: &FolderLock) {
        lagging().insert(self.folder.clone());
        let is_due = self.unwritten.len() * ENTRIES_WRITTEN_AN_INPUT >= self.entries.len();
        // The run's last attempt reports the failure.
        if is_due && self.write(inputs, lock).is_ok() {
            return;
        }
        if self.are_lists_wrong && ensure_not_an_input(&self.folder.join(SUMMARY), inputs).is_ok() {
            _ = fs::rename(self.folder.join(INDEX), self.folder.join(WITHDRAWN_INDEX));
            _ = fs::remove_file(self.folder.join(SUMMARY));
        }
    }

    /// A folder gets no lists until it has a result.
    pub fn write(&mut self, inputs: &[PathBuf], _: &FolderLock) -> Result<()> {
        self.look_at_results();
        if self.entries.iter().all(|entry| entry.folder.is_none()) && Lists::of(&self.folder) == Lists::Absent {
            return Ok(());
        }
        self.put_run_in_order();
        let index = page("Reports", "summary.csv lists the verdicts.", &self.entries, &weldscope_www::index_script());
        let staging = Staging::new(&self.folder).about(self.folder.display())?;
        for (name, bytes) in [(INDEX, index), (SUMMARY, summary_csv(&self.entries))] {
            let path = self.folder.join(name);
            ensure_not_an_input(&path, inputs).about(path.display())?;
            let staged = staging.create(name).and_then(|mut file| file.write_all(&bytes));
            staged.and_then(|()| staging.publish(name, &path)).about(path.display())?;
        }
        _ = fs::remove_file(self.folder.join(WITHDRAWN_INDEX));
        (self.index_stamp, self.are_lists_wrong) = (self.current_index_stamp(), false);
        self.unwritten.clear();
        lagging().remove(&self.folder);
        Ok(())
    }

    /// This run's entries trade places until they follow each other as their inputs did. The others stay.
    fn put_run_in_order(&mut self) {
        let places =
            Vec::from_iter((0..self.entries.len()).filter(|&i| self.order.contains_key(&key(&self.entries[i]))));
        let mut own = Vec::from_iter(places.iter().map(|&place| std::mem::take(&mut self.entries[place])));
        own.sort_by_cached_key(|entry| self.order[&key(entry)]);
        for (place, entry) in places.into_iter().zip(own) {
            self.entries[place] = entry;
        }
    }
}

fn summary_csv(entries: &[Entry]) -> Vec<u8> {
    let text = |text: &Option<String>| text_cell(text.as_deref().unwrap_or_default());
    let count = |count: Option<u64>| count.map_or_else(String::new, |count| count.to_string());
    let row = |entry: &Entry| {
        vec![
            text_cell(&entry.name),
            text(&entry.folder),
            text_cell(&entry.verdict),
            text_cell(&entry.explanation),
            count(entry.frames),
            count(entry.welds),
            count(entry.spatters),
            text(&entry.path),
            text(&entry.time),
            entry.moved_aside.to_string(),
            count(entry.drops),
        ]
    };
    text_table(COLUMNS, entries.iter().map(row))
}
