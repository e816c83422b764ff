//! The pointers that can lead to a cell before it is filled.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use crate::Deep;

/// A pointer to one sized value, in a *cell* that nothing else points to while it is being built.
///
/// # Safety
///
/// Each method does what it says and neither reads nor drops the target.
pub unsafe trait Link: Sized {
    /// What the cell holds.
    type Target;

    /// The pointer to `cell`.
    ///
    /// Only here does the loop make a typed pointer to memory that is not yet initialised. It
    /// relies on the validity of a pointer not depending on the value behind it.
    ///
    /// # Safety
    ///
    /// `cell` is a live cell of this kind. The result is not dropped or followed until it is filled.
    unsafe fn from_cell(cell: NonNull<Self::Target>) -> Self;

    /// Lets the pointer at `link`, made by `from_cell(cell)`, see later writes through `cell`.
    ///
    /// Such a write would invalidate a `Box` or a reference that was derived from `cell`, so for
    /// those this stores `cell` itself.
    ///
    /// # Safety
    ///
    /// `link` is valid for writes and holds that pointer.
    unsafe fn repoint(link: NonNull<Self>, cell: NonNull<Self::Target>);

    /// The cell of the pointer at `link`, which may be written through.
    ///
    /// # Safety
    ///
    /// `link` holds a pointer that `repoint` was called on.
    unsafe fn cell(link: NonNull<Self>) -> NonNull<Self::Target>;

    /// Gives back the memory of `cell`.
    ///
    /// # Safety
    ///
    /// `cell` is a live cell of this kind, and neither it nor a pointer to it is used again.
    unsafe fn free(cell: NonNull<Self::Target>);
}

/// What stands before the target in a heap cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Header {
    /// Nothing, as in a `Box`.
    None,
    /// The counts of an `Rc`.
    Counts,
    /// The counts of an `Arc`.
    AtomicCounts,
    /// Nothing, in the cell of a union's variant.
    WordAligned,
}

/// A link whose cell comes from the global allocator or the nursery.
///
/// # Safety
///
/// `allocate` returns a live cell. A cell of one such link is also a cell of any other that has the
/// same `HEADER` and a target of the same size and alignment.
pub unsafe trait Heap: Link {
    /// Tells apart cells that cannot stand in for each other.
    const HEADER: Header;

    /// A new cell, not initialised.
    fn allocate() -> NonNull<Self::Target>;
}

/// A link whose cell belongs to an arena that is borrowed for `'arena`.
pub trait Borrowed<'arena>: Link {}

/// The two methods of a link that is laid out as a raw pointer to its target.
macro_rules! as_raw_pointer {
    () => {
        #[inline]
        unsafe fn repoint(link: NonNull<Self>, cell: NonNull<T>) {
            // SAFETY: `link` is valid for writes, and a `Box` of or a reference to a sized type is
            // documented to be laid out as a pointer.
            unsafe { link.cast().write(cell) }
        }

        #[inline]
        unsafe fn cell(link: NonNull<Self>) -> NonNull<T> {
            // SAFETY: this reads what `repoint` wrote.
            unsafe { link.cast().read() }
        }
    };
}

// SAFETY: the cell is the allocation of a `Box<MaybeUninit<T>>`, whose drop only frees it.
unsafe impl<T> Link for Box<T> {
    type Target = T;

    #[inline]
    unsafe fn from_cell(cell: NonNull<T>) -> Self {
        // SAFETY: the cell came from the global allocator with the layout of `T`.
        unsafe { Self::from_raw(cell.as_ptr()) }
    }

    as_raw_pointer!();

    #[inline]
    unsafe fn free(cell: NonNull<T>) {
        // SAFETY: as in `from_cell`; `MaybeUninit<T>` has the layout of `T`.
        drop(unsafe { Box::from_raw(cell.cast::<MaybeUninit<T>>().as_ptr()) });
    }
}

// SAFETY: a `Box` may own any allocation of the global allocator that has its target's layout.
unsafe impl<T> Heap for Box<T> {
    const HEADER: Header = Header::None;

    #[inline]
    fn allocate() -> NonNull<T> {
        // SAFETY: `into_raw` never returns null.
        unsafe { NonNull::new_unchecked(Box::into_raw(Self::new_uninit())).cast() }
    }
}

macro_rules! counted {
    ($pointer:ident, $header:ident) => {
        // SAFETY: the cell is the target of a pointer to `MaybeUninit<T>` that has one owner and no
        // `Weak`, so dropping that pointer only frees it.
        unsafe impl<T> Link for $pointer<T> {
            type Target = T;

            #[inline]
            unsafe fn from_cell(cell: NonNull<T>) -> Self {
                // SAFETY: the cell came from `into_raw`, for a type of `T`'s size and alignment.
                unsafe { Self::from_raw(cell.as_ptr()) }
            }

            /// Does nothing: this pointer is raw inside, so writes through `cell` leave it valid.
            #[inline]
            unsafe fn repoint(_link: NonNull<Self>, _cell: NonNull<T>) {}

            #[inline]
            unsafe fn cell(link: NonNull<Self>) -> NonNull<T> {
                // SAFETY: `link` holds a pointer. `as_ptr` does not read the target, is never null,
                // and is what `into_raw` returns.
                unsafe { NonNull::new_unchecked(Self::as_ptr(link.as_ref()).cast_mut()) }
            }

            #[inline]
            unsafe fn free(cell: NonNull<T>) {
                // SAFETY: as in `from_cell`; `MaybeUninit<T>` has the layout of `T`.
                drop(unsafe { $pointer::from_raw(cell.cast::<MaybeUninit<T>>().as_ptr()) });
            }
        }

        // SAFETY: `from_raw` accepts what `into_raw` gave for any type of the same size and alignment.
        unsafe impl<T> Heap for $pointer<T> {
            const HEADER: Header = Header::$header;

            #[inline]
            fn allocate() -> NonNull<T> {
                let cell = $pointer::into_raw(Self::new_uninit());
                // SAFETY: `into_raw` never returns null.
                unsafe { NonNull::new_unchecked(cell.cast_mut()).cast() }
            }
        }
    };
}

counted!(Rc, Counts);
#[cfg(target_has_atomic = "ptr")]
counted!(Arc, AtomicCounts);

// SAFETY: `Deep<P>` is a transparent wrapper, and each method is `P`'s.
unsafe impl<P: Heap> Link for Deep<P> {
    type Target = P::Target;

    #[inline]
    unsafe fn from_cell(cell: NonNull<P::Target>) -> Self {
        // SAFETY: the caller's promise, passed on.
        Self::new(unsafe { P::from_cell(cell) })
    }

    #[inline]
    unsafe fn repoint(link: NonNull<Self>, cell: NonNull<P::Target>) {
        // SAFETY: the caller's promise, passed on for the `P` at the same address.
        unsafe { P::repoint(link.cast(), cell) }
    }

    #[inline]
    unsafe fn cell(link: NonNull<Self>) -> NonNull<P::Target> {
        // SAFETY: the caller's promise, passed on for the `P` at the same address.
        unsafe { P::cell(link.cast()) }
    }

    #[inline]
    unsafe fn free(cell: NonNull<P::Target>) {
        // SAFETY: the caller's promise, passed on.
        unsafe { P::free(cell) }
    }
}

// SAFETY: its cells are `P`'s.
unsafe impl<P: Heap> Heap for Deep<P> {
    const HEADER: Header = P::HEADER;

    #[inline]
    fn allocate() -> NonNull<P::Target> {
        P::allocate()
    }
}

macro_rules! borrowed {
    ($reference:ty) => {
        // SAFETY: the cell is memory that an arena lends for as long as the reference lives.
        #[allow(clippy::elidable_lifetime_names)]
        unsafe impl<'a, T> Link for $reference {
            type Target = T;

            #[inline]
            unsafe fn from_cell(mut cell: NonNull<T>) -> Self {
                // SAFETY: the cell is aligned, live, and used by nothing else.
                unsafe { cell.as_mut() }
            }

            as_raw_pointer!();

            /// Does nothing: the arena frees its cells together.
            #[inline]
            unsafe fn free(_cell: NonNull<T>) {}
        }

        impl<'a, T> Borrowed<'a> for $reference {}
    };
}

borrowed!(&'a T);
borrowed!(&'a mut T);
