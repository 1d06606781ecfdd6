use super::{folder_lock, listing, staging};

/// For a program that is about to end, as on Ctrl-C: removes its unfinished outputs, and brings the lists of its
/// finished ones up to date.
///
/// Call it from a thread that runs no job, and then exit. Any job that would write after it waits for ever.
pub fn abandon_unfinished() {
    folder_lock::stop_other_threads();
    listing::write_all_that_lag();
    staging::remove_all();
}
