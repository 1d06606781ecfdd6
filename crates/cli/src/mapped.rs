//! Maps a recording, so that its pixels are read where the kernel keeps them and never copied.
//!
//! Touching a page that a file has lost, by shrinking or with its disk, raises SIGBUS. The handler puts zeros there and
//! leaves a mark, which turns the batch into an error.
#![expect(unsafe_code, reason = "mapping a file and handling a signal have no safe interface")]

use std::fs::File;
use std::io;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use memmap2::Mmap;
use weldscope::frames::Mapping;

/// Mapped pages count as this process's memory, so a longer file is read. A shorter one gains nothing.
const SIZES: std::ops::RangeInclusive<u64> = 8 << 20..=256 << 20;

const HUGE_PAGE: usize = 2 << 20;
/// What one fault maps of a file in small pages.
const FAULT_BYTES: usize = 64 << 10;

static PAGE_LOST: AtomicBool = AtomicBool::new(false);
static PAGE_BYTES: LazyLock<usize> = LazyLock::new(rustix::param::page_size);
static IS_HANDLED: LazyLock<bool> = LazyLock::new(|| {
    LazyLock::force(&PAGE_BYTES);
    // SAFETY: zeros are a valid `sigaction`, and the handler does only what is allowed in one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (on_lost_page as *const () as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut()) == 0
    }
});

extern "C" fn on_lost_page(_: libc::c_int, info: &libc::siginfo_t, _: *mut libc::c_void) {
    PAGE_LOST.store(true, Ordering::SeqCst);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
    // SAFETY: the page is one of a file's that no longer exists. Any other fault comes again, and ends the process.
    unsafe {
        let page = info.si_addr().map_addr(|address| address & !(*PAGE_BYTES - 1));
        if info.si_code != libc::BUS_ADRERR || libc::mmap(page, *PAGE_BYTES, libc::PROT_READ, flags, -1, 0) != page {
            libc::signal(libc::SIGBUS, libc::SIG_DFL);
        }
    }
}

pub struct MappedFile {
    file: File,
    map: Mmap,
}

impl MappedFile {
    /// There is none where mapping is not possible or not quicker, and then the file is read.
    pub fn new(file: &File) -> Option<Self> {
        let size = file.metadata().ok()?.len();
        let file = file.try_clone().ok().filter(|_| SIZES.contains(&size) && *IS_HANDLED)?;
        // SAFETY: only pixels are taken from it, for which any bytes will do, and lost pages are handled.
        let mapped = Self { map: unsafe { Mmap::map(&file) }.ok()?, file };
        (mapped.map.len() as u64 == size && mapped.is_quicker()).then_some(mapped)
    }

    /// Touches four places in one huge page. Reading is quicker if they had to come from the disk. If each took a
    /// fault, the pages are small: then threads contend for the page tables, and do better with a copy each.
    fn is_quicker(&self) -> bool {
        // SAFETY: zeros are a valid `rusage`, and the call only fills it.
        let usage = || unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
            usage
        };
        let (start, before) = (self.map.len() / 2 / HUGE_PAGE * HUGE_PAGE, usage());
        std::hint::black_box([0, 1, 2, 3].map(|place| self.map[start + place * FAULT_BYTES]));
        let after = usage();
        let is_alone = rayon::current_num_threads() == 1;
        after.ru_majflt == before.ru_majflt && (is_alone || after.ru_minflt - before.ru_minflt < 4)
    }
}

impl Mapping for MappedFile {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    fn confirm(&self) -> io::Result<()> {
        let is_page_lost = PAGE_LOST.swap(false, Ordering::SeqCst);
        match self.file.metadata()?.len() < self.map.len() as u64 {
            true => Err(io::Error::other("the file shrank while it was being read")),
            false if is_page_lost => Err(io::Error::other("part of the file could not be read from its disk")),
            false => Ok(()),
        }
    }
}
