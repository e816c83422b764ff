//! Memory and stack bounds on Linux, Android and macOS.

use core::ffi::c_void;
use core::ops::Range;
use core::ptr::{self, NonNull};
use std::io;

use super::size::SegmentSize;

/// Reserves `len` inaccessible bytes, near `hint` if that is not zero.
pub fn reserve(hint: usize, len: usize) -> io::Result<NonNull<c_void>> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
    let hint = ptr::without_provenance_mut(hint);
    // SAFETY: without `MAP_FIXED`, `mmap` replaces no existing mapping.
    let start = unsafe { libc::mmap(hint, len, libc::PROT_NONE, flags, -1, 0) };
    NonNull::new(start).filter(|_| start != libc::MAP_FAILED).ok_or_else(io::Error::last_os_error)
}

/// Makes the range readable and writable.
///
/// # Safety
///
/// Each part of the range is whole pages of a reservation that the caller owns.
pub unsafe fn commit(start: NonNull<c_void>, size: SegmentSize) -> io::Result<()> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the caller owns the pages.
    if unsafe { libc::mprotect(start.as_ptr(), size.total(), access) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // Page faults are most of what depth costs, but no huge page should reach into the slack. This
    // is only advice, so it may fail.
    #[cfg(not(target_os = "macos"))]
    // SAFETY: the caller owns the pages of both parts, and this advice does not change their contents.
    unsafe {
        libc::madvise(start.as_ptr(), size.slack, libc::MADV_NOHUGEPAGE);
        libc::madvise(start.byte_add(size.slack).as_ptr(), size.working, libc::MADV_HUGEPAGE);
    }
    Ok(())
}

/// Lets the system discard any page of the range until it is next written.
///
/// # Safety
///
/// The range is committed pages that the caller owns, and holds no live value.
pub unsafe fn make_reclaimable(start: NonNull<c_void>, len: usize) -> bool {
    // SAFETY: the caller owns the pages and does not need their contents.
    unsafe { libc::madvise(start.as_ptr(), len, libc::MADV_FREE) == 0 }
}

/// # Safety
///
/// The range is the whole of one reservation, which nothing uses again.
pub unsafe fn release(start: NonNull<c_void>, len: usize) {
    // SAFETY: the caller gives the pages up.
    unsafe { libc::munmap(start.as_ptr(), len) };
}

/// The bounds of the stack that the thread started on.
#[cfg(not(target_os = "macos"))]
pub fn thread_stack() -> Option<Range<usize>> {
    let mut attributes = core::mem::MaybeUninit::uninit();
    let (mut bottom, mut size, mut guard) = (ptr::null_mut(), 0, 0);
    // SAFETY: `pthread_getattr_np` initialises `attributes` when it returns zero. Only then are they
    // read, and destroyed once. The other pointers are to live locals.
    let failed = unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        let failed =
            libc::pthread_attr_getstack(attributes.as_ptr(), &raw mut bottom, &raw mut size)
                | libc::pthread_attr_getguardsize(attributes.as_ptr(), &raw mut guard);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        failed
    };
    if failed != 0 {
        return None;
    }
    let top = bottom.addr() + size;
    // Some C libraries count the guard pages as part of the stack.
    let bottom = if is_main_thread() { above_gap(bottom.addr()) } else { bottom.addr() + guard };
    Some(bottom.min(top)..top)
}

#[cfg(not(target_os = "macos"))]
fn is_main_thread() -> bool {
    // SAFETY: neither call takes an argument or can fail.
    unsafe { libc::syscall(libc::SYS_gettid) == libc::syscall(libc::SYS_getpid) }
}

/// Where the main thread's stack ends, if the C library says `bottom`.
///
/// Linux lets that stack grow no nearer than 256 pages to another mapping.
#[cfg(not(target_os = "macos"))]
fn above_gap(bottom: usize) -> usize {
    const GAP: usize = 256;
    // SAFETY: it only reads a constant of the process.
    let page = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).unwrap_or(4 << 10);
    let is_mapped = |number: &usize| {
        // SAFETY: `mincore` does not touch the page that it is asked about. It writes one byte for
        // it, to a live temporary.
        unsafe { libc::mincore(ptr::without_provenance_mut(number * page), 1, &mut 0) == 0 }
    };
    let mut beneath = (1..=GAP).map_while(|pages| (bottom / page).checked_sub(pages));
    beneath.find(is_mapped).map_or(bottom, |at| (at + 1 + GAP) * page)
}

/// `RLIMIT_STACK`, if the bounds of this thread's stack follow it.
///
/// On macOS they are fixed when the program starts, and musl reports only the part that is in use.
pub fn stack_rlimit() -> Option<usize> {
    cfg_if::cfg_if! {
        if #[cfg(any(target_os = "macos", target_env = "musl"))] {
            None
        } else {
            std::thread_local!(static IS_MAIN: bool = is_main_thread());
            if !IS_MAIN.with(bool::clone) {
                return None;
            }
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: the pointer is to a live local.
            let failed = unsafe { libc::getrlimit(libc::RLIMIT_STACK, &raw mut limit) };
            (failed == 0).then(|| limit.rlim_cur.try_into().unwrap_or(usize::MAX))
        }
    }
}

/// The bounds of the stack that the thread started on.
#[cfg(target_os = "macos")]
pub fn thread_stack() -> Option<Range<usize>> {
    // SAFETY: both only read the descriptor of the calling thread, which is alive.
    let (top, size) = unsafe {
        let thread = libc::pthread_self();
        (libc::pthread_get_stackaddr_np(thread).addr(), libc::pthread_get_stacksize_np(thread))
    };
    Some(top.checked_sub(size)?..top)
}

/// The start of the mapping that holds `pointer`, if guard pages lie right beneath it.
///
/// macOS has no such list, so there the answer is `None`.
pub fn bottom_of_stack_at(pointer: usize) -> Option<usize> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    let mut end_of_guard = None;
    for line in std::string::String::from_utf8_lossy(&maps).lines() {
        let (range, permissions) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).ok());
        if (start?..end?).contains(&pointer) {
            return start.filter(|_| start == end_of_guard);
        }
        end_of_guard = end.filter(|_| permissions.starts_with("---"));
    }
    None
}
