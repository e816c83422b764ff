//! The thread's spare cells, which pass from one marked function to another.
//!
//! The stock is open while the outermost marked call runs, and holds nothing at any other time. So it
//! needs no destructor, and works while the thread exits.

use core::cell::Cell;
use core::marker::PhantomData;
use core::ptr::{self, NonNull};

use super::kind::{Free, Kind};

/// The most that the cells in the stock may weigh.
const CAPACITY: usize = 1 << 20;

const SHELVES: usize = u32::BITS as usize;

type Following = Option<NonNull<u8>>;

/// Cells of one kind. Each holds the address of the next, or else is too small for that and is alone.
///
/// The shelf owns its cells, and `free` is their kind's.
struct Shelf {
    first: Cell<Following>,
    kind: Cell<Option<Kind>>,
    free: Cell<Option<Free>>,
}

struct Stock {
    /// The weight that may still be added. It is zero exactly when the stock is closed.
    room: Cell<usize>,
    /// A bit for each shelf that has been given a kind.
    in_use: Cell<u32>,
    /// Whether some cell may be away from the shelf that is its kind's home.
    has_strays: Cell<bool>,
    shelves: [Shelf; SHELVES],
}

std::thread_local! {
    static STOCK: Stock = const {
        Stock {
            room: Cell::new(0),
            in_use: Cell::new(0),
            has_strays: Cell::new(false),
            shelves: [const {
                Shelf { first: Cell::new(None), kind: Cell::new(None), free: Cell::new(None) }
            }; SHELVES],
        }
    };
}

/// Each function reaches the stock by itself, so that no register holds its address for a cold call.
///
/// The result must not outlive the caller.
#[inline(always)]
fn stock<'call>() -> &'call Stock {
    // Unlike `with`, this is inlined into every codegen unit.
    let stock = STOCK.try_with(ptr::from_ref).expect("the stock has no destructor");
    // SAFETY: a thread-local lives until its thread destroys it, which no call that is running can
    // outlast, and no caller in this file keeps the reference or hands it on.
    unsafe { &*stock }
}

/// Keeps the stock open, if it was this that opened it.
pub struct Scope {
    is_outermost: bool,
    on_its_thread: PhantomData<*const ()>,
}

impl Scope {
    /// Opens the stock if it `is_wanted`, and is not open yet.
    #[inline]
    pub fn enter(is_wanted: bool) -> Self {
        let is_outermost = is_wanted && stock().room.get() == 0;
        if is_outermost {
            stock().room.set(CAPACITY);
        }
        Self { is_outermost, on_its_thread: PhantomData }
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        if self.is_outermost {
            close();
        }
    }
}

/// Frees every cell.
#[inline(never)]
extern "C" fn close() {
    let stock = stock();
    if stock.room.get() != CAPACITY {
        // An allocator may itself run marked code, which can fill a shelf that was just emptied.
        while let Some(shelf) = stock.shelves_in_use().find(|shelf| shelf.first.get().is_some()) {
            stock.free_all(shelf);
        }
    }
    stock.has_strays.set(false);
    stock.room.set(0);
}

/// Takes over `cell`, or frees it if the stock is closed or full.
///
/// # Safety
///
/// `cell` is a live cell of this kind that nothing else will use, and `free` frees any such cell.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn put(cell: NonNull<u8>, kind: Kind, free: Free) {
    let (stock, home) = (stock(), home(kind));
    // SAFETY: the caller's promise is passed on. `push` gets only a shelf of this kind, whose cells are
    // linked.
    unsafe {
        if kind.is_in_nursery() || stock.room.get() <= weight(kind) {
            free(cell, kind);
        } else if stock.shelves[home].kind.get() == Some(kind) && is_linked(kind) {
            stock.push(home, cell, kind);
        } else {
            put_anywhere(cell, kind, free);
        }
    }
}

/// Uses the kind's home if that is empty, and else the first shelf after it that will do.
///
/// # Safety
///
/// As for [`put`], which has found room.
#[cold]
#[inline(never)]
unsafe extern "C" fn put_anywhere(cell: NonNull<u8>, kind: Kind, free: Free) {
    let (stock, home) = (stock(), home(kind));
    let will_do = |&at: &usize| {
        let shelf = &stock.shelves[at];
        shelf.first.get().is_none() || shelf.kind.get() == Some(kind) && is_linked(kind)
    };
    let Some(at) = (home..SHELVES).chain(0..home).find(will_do) else {
        // SAFETY: the caller's promise.
        return unsafe { free(cell, kind) };
    };
    stock.shelves[at].kind.set(Some(kind));
    stock.shelves[at].free.set(Some(free));
    stock.in_use.set(stock.in_use.get() | 1 << at);
    stock.has_strays.set(stock.has_strays.get() || at != home);
    // SAFETY: the shelf was empty, or had linked cells of this kind.
    unsafe { stock.push(at, cell, kind) }
}

/// Gives up a cell of this kind, if there is one.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn take(kind: Kind) -> Option<NonNull<u8>> {
    if kind.is_in_nursery() {
        return None;
    }
    let stock = stock();
    match stock.pop(&stock.shelves[home(kind)], kind) {
        None if stock.has_strays.get() => take_stray(kind),
        cell => cell,
    }
}

#[cold]
#[inline(never)]
extern "C" fn take_stray(kind: Kind) -> Option<NonNull<u8>> {
    let stock = stock();
    stock.shelves_in_use().find_map(|shelf| stock.pop(shelf, kind))
}

#[inline]
fn home(kind: Kind) -> usize {
    kind.hash() % SHELVES
}

/// About what the allocator spends on a cell. It is never zero.
#[inline]
fn weight(kind: Kind) -> usize {
    kind.size() + 2 * size_of::<usize>()
}

#[inline]
fn is_linked(kind: Kind) -> bool {
    kind.size() >= size_of::<Following>()
}

impl Stock {
    fn shelves_in_use(&self) -> impl Iterator<Item = &Shelf> {
        let mut bits = self.in_use.get();
        core::iter::from_fn(move || {
            let shelf = self.shelves.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(shelf)
        })
    }

    /// # Safety
    ///
    /// As for [`put`]. The shelf is of this kind, and is empty unless its cells are linked.
    #[inline]
    unsafe fn push(&self, shelf: usize, cell: NonNull<u8>, kind: Kind) {
        let next = self.shelves[shelf].first.replace(Some(cell));
        self.room.set(self.room.get() - weight(kind));
        if is_linked(kind) {
            // SAFETY: the cell is ours to write to, and has room for the address.
            unsafe { cell.cast().write_unaligned(next) };
        }
    }

    #[inline]
    fn pop(&self, shelf: &Shelf, kind: Kind) -> Option<NonNull<u8>> {
        let cell = shelf.first.get().filter(|_| shelf.kind.get() == Some(kind))?;
        // SAFETY: the cell is on a shelf of this kind.
        shelf.first.set(unsafe { following(cell, kind) });
        self.room.set(self.room.get() + weight(kind));
        Some(cell)
    }

    fn free_all(&self, shelf: &Shelf) {
        let (Some(kind), Some(free)) = (shelf.kind.get(), shelf.free.get()) else { return };
        while let Some(cell) = self.pop(shelf, kind) {
            // SAFETY: the shelf has given up the cell, which is of this kind.
            unsafe { free(cell, kind) };
        }
    }
}

/// # Safety
///
/// `cell` is of this kind, and has not been used since it was pushed.
#[inline]
unsafe fn following(cell: NonNull<u8>, kind: Kind) -> Following {
    // SAFETY: `push` wrote this.
    if is_linked(kind) { unsafe { cell.cast().read_unaligned() } } else { None }
}

#[cfg(test)]
mod tests {
    use alloc::boxed::Box;

    use super::*;
    use crate::cell::tests::observed;
    use crate::cell::{Emptiable, Heap};

    #[test]
    fn cells_that_an_allocator_adds_while_the_stock_closes_are_freed() {
        std::thread_local!(static HAS_RUN: Cell<bool> = const { Cell::new(false) });

        unsafe extern "C" fn free_and_run_marked_code(cell: NonNull<u8>, _: Kind) {
            // SAFETY: a `Free` is only given an unused cell of its kind.
            drop(unsafe { Box::from_raw(cell.cast::<core::mem::MaybeUninit<u64>>().as_ptr()) });
            if !HAS_RUN.replace(true) {
                core::hint::black_box(Box::new(0_u64)).take_value(());
            }
        }

        observed(|| {
            let _scope = Scope::enter(true);
            let (cell, kind) = (Box::<u64>::allocate().cast(), Kind::of::<Box<u64>>());
            // SAFETY: the cell is new, and the function frees any cell of that box.
            unsafe { put(cell, kind, free_and_run_marked_code) };
        });
        assert!(HAS_RUN.get());
    }
}
