//! Memory and stack bounds on Windows.

use core::ffi::c_void;
use core::ops::Range;
use core::ptr::{self, NonNull};
use std::io;

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};
use windows_sys::Win32::System::Threading::{GetCurrentThreadStackLimits, SetThreadStackGuarantee};

use super::size::SegmentSize;

/// Reserves `len` inaccessible bytes, at `hint` if that is not zero.
pub fn reserve(hint: usize, len: usize) -> io::Result<NonNull<c_void>> {
    // SAFETY: `MEM_RESERVE` fails on addresses that are in use.
    let start =
        unsafe { VirtualAlloc(ptr::without_provenance(hint), len, MEM_RESERVE, PAGE_NOACCESS) };
    NonNull::new(start).ok_or_else(io::Error::last_os_error)
}

/// Makes the range readable and writable.
///
/// # Safety
///
/// The range is whole pages of a reservation that the caller owns.
pub unsafe fn commit(start: NonNull<c_void>, size: SegmentSize) -> io::Result<()> {
    // SAFETY: the caller owns the pages.
    let committed =
        unsafe { VirtualAlloc(start.as_ptr(), size.total(), MEM_COMMIT, PAGE_READWRITE) };
    if committed.is_null() { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Always false: pages that Windows may discard still count against its commit limit.
///
/// # Safety
///
/// None here. The signature is that of the other systems.
pub unsafe fn make_reclaimable(_start: NonNull<c_void>, _len: usize) -> bool {
    false
}

/// # Safety
///
/// The range is the whole of one reservation, which nothing uses again.
pub unsafe fn release(start: NonNull<c_void>, _len: usize) {
    // SAFETY: the caller gives the pages up.
    unsafe { VirtualFree(start.as_ptr(), 0, MEM_RELEASE) };
}

/// The bounds of the running fiber's stack, less what the overflow handler is promised.
fn running_stack() -> Range<usize> {
    let (mut bottom, mut top, mut guarantee) = (0, 0, 0);
    // SAFETY: the pointers are to live locals. A guarantee of zero only asks for the present one.
    unsafe {
        GetCurrentThreadStackLimits(&raw mut bottom, &raw mut top);
        SetThreadStackGuarantee(&raw mut guarantee);
    }
    bottom + guarantee as usize..top
}

/// The bounds of the stack that the thread started on, unless it is running another fiber.
pub fn thread_stack() -> Option<Range<usize>> {
    // SAFETY: it only reads a flag of the calling thread.
    let is_fiber = unsafe { windows_sys::Win32::System::Threading::IsThreadAFiber() } != 0;
    (!is_fiber).then(running_stack)
}

/// `None`: no thread's stack changes its size.
pub fn stack_rlimit() -> Option<usize> {
    None
}

/// The bottom of the fiber's stack that holds `pointer`.
pub fn bottom_of_stack_at(pointer: usize) -> Option<usize> {
    let stack = running_stack();
    stack.contains(&pointer).then_some(stack.start)
}
