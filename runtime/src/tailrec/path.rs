//! The way from the top of a level to its hole.
//!
//! Each piece of a path holds the rest. A path's value is used once, to put the level in place. Its
//! type alone is enough to find the hole again, and to take the level apart.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::frame::with_room_to_drop;
use super::part::{Fields, Parts};
use crate::cell::{Cell, Link, NoCell};
use crate::verdict::{No, Ty};

/// A node that may point to unfilled cells. It is never dropped.
#[repr(transparent)]
pub struct Unfinished<T>(MaybeUninit<T>);

impl<T> Unfinished<T> {
    /// Wraps `node`.
    #[inline]
    pub fn new(node: T) -> Self {
        Self(MaybeUninit::new(node))
    }

    /// A copy of the node, to stand in a hole that is a field of another node.
    ///
    /// That node is then valid, whatever its type keeps in the field's spare bit patterns.
    ///
    /// # Safety
    ///
    /// The copy goes straight into another `Unfinished`, where a path ends in [`IN_NODE`].
    #[inline]
    pub unsafe fn placeholder(&self) -> T {
        // SAFETY: the node is initialised. Holes are overwritten and never dropped, so the copy is
        // not followed.
        unsafe { self.0.assume_init_read() }
    }
}

/// The way from a `T` to a hole inside it.
///
/// # Safety
///
/// All methods go the way that `descend` went. None unwinds, but for `dismantle` when the system has
/// no stack to give, and then the parts are leaked.
pub unsafe trait Path<T> {
    /// Owns the cells along the way, and holds the finished parts without dropping them.
    type Remains: Parts;
    /// Whether the path ends in [`IN_NODE`].
    const HAS_PLACEHOLDER: bool;

    /// Fills the cells on the way and returns the hole. A `key` piece on it sets `key`.
    ///
    /// # Safety
    ///
    /// `at` is valid for reads and writes, and stays so. Unless the path starts with [`put`] or is
    /// at its end, `at` holds the node that it was made for. Each node that was lent to [`put`] is
    /// moved by this call, and is not used again.
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8>;

    /// What `descend` set `key` to.
    ///
    /// # Safety
    ///
    /// `at` holds a level that a path of this type has descended.
    unsafe fn key(at: NonNull<T>) -> u64;

    /// What `descend` returned.
    ///
    /// # Safety
    ///
    /// As for `key`.
    unsafe fn hole(at: NonNull<T>) -> NonNull<u8>;

    /// Gives up all of the level but the contents of its hole.
    ///
    /// # Safety
    ///
    /// As for `key`, and the level is not used again.
    unsafe fn dismantle(at: NonNull<T>) -> Self::Remains;
}

/// A closure that captures nothing, made from its type.
///
/// # Safety
///
/// A value of `F` has been made before.
#[inline]
pub(super) unsafe fn recall<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` is inhabited and has no bytes, so this is a copy of that value.
    unsafe { NonNull::dangling().read() }
}

/// The end of a path: the hole.
pub struct Hole<const HAS_PLACEHOLDER: bool>;

/// A hole that is all of a cell, or all of an updated link.
pub const END: Hole<false> = Hole;

/// A hole that is a field of a node, and holds a [placeholder](Unfinished::placeholder).
pub const IN_NODE: Hole<true> = Hole;

// SAFETY: there is no way to go.
unsafe impl<T, const HAS_PLACEHOLDER: bool> Path<T> for Hole<HAS_PLACEHOLDER> {
    type Remains = ();
    const HAS_PLACEHOLDER: bool = HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, _key: &mut u64) -> NonNull<u8> {
        at.cast()
    }

    #[inline]
    unsafe fn key(_at: NonNull<T>) -> u64 {
        0
    }

    #[inline]
    unsafe fn hole(at: NonNull<T>) -> NonNull<u8> {
        at.cast()
    }

    unsafe fn dismantle(_at: NonNull<T>) {}
}

/// See [`field`].
pub struct Field<Select, Rest>(Select, Rest);

/// Goes into one field of a node.
///
/// `select` matches the constructor that made the node, and gives that field and the others as
/// `part`s. If the level is abandoned those are dropped, but the node's own `Drop`
/// does not run: the original function would not have built it yet.
#[inline]
pub fn field<T, Inner, Others, Select, Rest>(
    _: Ty<T>,
    select: Select,
    rest: Rest,
) -> Field<Select, Rest>
where
    Select: Fn(&mut T) -> Option<(&mut Inner, Others)>,
{
    Field(select, rest)
}

/// The fields of the node at `at`, or `None` if another constructor made it.
///
/// # Safety
///
/// `at` holds a node, and a `Select` has been made.
#[inline]
unsafe fn select<T, Inner, Others, Select>(mut at: NonNull<T>) -> Option<(NonNull<Inner>, Others)>
where
    Select: Copy + Fn(&mut T) -> Option<(&mut Inner, Others)>,
{
    // SAFETY: the node is there. The closure only reads its variant and takes the addresses of
    // fields, so it follows no pointer to what is unfilled or gone.
    let (inner, others) = unsafe { recall::<Select>()(at.as_mut()) }?;
    Some((inner.into(), others))
}

/// Unwraps what was selected in a level that another site may have linked.
///
/// Sites share a shape if their constructors are spelled alike. Memory safety must not rest on that.
fn of_same_shape<T>(selected: Option<T>) -> T {
    /// Aborts, since it cannot unwind.
    extern "C" fn mismatch() -> ! {
        panic!("modcons: one name stands for two constructors in one function")
    }

    selected.unwrap_or_else(|| mismatch())
}

// SAFETY: all methods use `Select`, which is a pattern and runs none of the user's code.
unsafe impl<T, Inner, Others, Select, Rest> Path<T> for Field<Select, Rest>
where
    Select: Copy + Fn(&mut T) -> Option<(&mut Inner, Others)>,
    Others: Fields<T>,
    Rest: Path<Inner>,
{
    type Remains = (Rest::Remains, Others::Parts);
    const HAS_PLACEHOLDER: bool = Rest::HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` holds the node that `Select` matches, and so its field holds what the rest
        // was made for.
        unsafe { self.1.descend(select::<_, _, _, Select>(at).unwrap_unchecked().0, key) }
    }

    #[inline]
    unsafe fn key(at: NonNull<T>) -> u64 {
        // SAFETY: as in `descend`.
        unsafe { Rest::key(of_same_shape(select::<_, _, _, Select>(at)).0) }
    }

    #[inline]
    unsafe fn hole(at: NonNull<T>) -> NonNull<u8> {
        // SAFETY: as in `descend`.
        unsafe { Rest::hole(of_same_shape(select::<_, _, _, Select>(at)).0) }
    }

    unsafe fn dismantle(at: NonNull<T>) -> Self::Remains {
        // SAFETY: as in `descend`. The node is never dropped, so each field is given up once. The
        // rest goes first, since it may write to the node, which the others only read.
        with_room_to_drop::<Self::Remains, _>(|| unsafe {
            let (inner, others) = of_same_shape(select::<_, _, _, Select>(at));
            (Rest::dismantle(inner), others.read(at))
        })
    }
}

/// See [`Cell::enter`].
pub struct Enter<P: Link, Rest>(Cell<P>, Rest);

impl<P: Link> Cell<P> {
    /// Goes through this cell's pointer. The rest is [`put`] or [`END`].
    #[inline]
    pub fn enter<Rest>(self, rest: Rest) -> Enter<P, Rest> {
        Enter(self, rest)
    }
}

impl<P> NoCell<P> {
    /// See [`Cell::enter`].
    #[expect(clippy::unused_self)]
    pub fn enter(self, _rest: impl Sized) -> Hole<false> {
        No.unreachable()
    }
}

// SAFETY: `Link::cell` gives back the cell that `descend` went to, and no link method unwinds.
unsafe impl<P: Link, Rest: Path<P::Target>> Path<P> for Enter<P, Rest> {
    type Remains = (Cell<P>, Rest::Remains);
    const HAS_PLACEHOLDER: bool = Rest::HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, at: NonNull<P>, key: &mut u64) -> NonNull<u8> {
        let cell = self.0.into_raw();
        // SAFETY: `at` holds this cell's pointer, which owns the cell from here on.
        unsafe {
            P::repoint(at, cell);
            self.1.descend(cell, key)
        }
    }

    #[inline]
    unsafe fn key(at: NonNull<P>) -> u64 {
        // SAFETY: `descend` repointed the link, and descended the rest from its cell.
        unsafe { Rest::key(P::cell(at)) }
    }

    #[inline]
    unsafe fn hole(at: NonNull<P>) -> NonNull<u8> {
        // SAFETY: as in `key`.
        unsafe { Rest::hole(P::cell(at)) }
    }

    unsafe fn dismantle(at: NonNull<P>) -> Self::Remains {
        // SAFETY: as in `key`. The link is never dropped, so the cell is ours to free.
        unsafe {
            let cell = P::cell(at);
            (Cell::from_raw(cell), Rest::dismantle(cell))
        }
    }
}

/// See [`put`].
pub struct Put<'a, T, Rest>(&'a Unfinished<T>, Rest);

/// Stays in place, and writes `node` there for the rest to go through.
///
/// It borrows the node, or each piece around it would hold a copy.
#[inline]
pub fn put<T, Rest>(node: &Unfinished<T>, rest: Rest) -> Put<'_, T, Rest> {
    Put(node, rest)
}

// SAFETY: the way is that of the rest.
unsafe impl<T, Rest: Path<T>> Path<T> for Put<'_, T, Rest> {
    type Remains = Rest::Remains;
    const HAS_PLACEHOLDER: bool = Rest::HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` is valid for writes, and then holds the node that the rest was made for.
        // The caller gives that node up, and an `Unfinished` drops nothing.
        unsafe {
            at.cast().write(core::ptr::read(self.0));
            self.1.descend(at, key)
        }
    }

    #[inline]
    unsafe fn key(at: NonNull<T>) -> u64 {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::key(at) }
    }

    #[inline]
    unsafe fn hole(at: NonNull<T>) -> NonNull<u8> {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::hole(at) }
    }

    unsafe fn dismantle(at: NonNull<T>) -> Self::Remains {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::dismantle(at) }
    }
}
