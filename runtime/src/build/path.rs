//! The way from the top of a level to its hole.
//!
//! A path is a list of steps, each holding the rest. Its value is used once, to put the level in
//! place. Its type alone is enough to take the level apart again.

use core::hash::{Hash, Hasher};
use core::mem::{self, MaybeUninit};
use core::ptr::NonNull;

use super::{Cell, Link};
use crate::guess::{No, Ty, Yes};

/// A node that may point to unfilled cells. It is never dropped.
#[repr(transparent)]
pub struct Unfinished<T>(pub(super) MaybeUninit<T>);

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
    /// The copy goes straight into another `Unfinished`, where a path ends.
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
/// `dismantle` and `key` go the way that `descend` went, and none of the three unwinds before the
/// next level has been moved to `next`.
pub unsafe trait Path<T> {
    /// Owns the finished fields and the cells along the way. Drops them outermost first.
    type Remains;

    /// Fills the cells on the way and returns the hole. A [`key`] step sets `key`.
    ///
    /// # Safety
    ///
    /// `at` is valid for reads and writes, and stays so. Unless the first step is [`put`] or
    /// [`End`], it holds the node that this path was made for.
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8>;

    /// What `descend` set `key` to.
    ///
    /// # Safety
    ///
    /// `at` holds a level that a path of this type has descended.
    unsafe fn key(at: NonNull<T>) -> u64;

    /// Moves the contents of the hole to `next`, and gives up the rest of the level.
    ///
    /// # Safety
    ///
    /// `node` is a level that a path of this type has descended, which is not used again. `next` is
    /// valid for a write of the hole's type.
    unsafe fn dismantle(node: MaybeUninit<T>, next: NonNull<u8>) -> Self::Remains;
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
pub struct End;

// SAFETY: there is no way to go, and nothing here can unwind.
unsafe impl<T> Path<T> for End {
    type Remains = ();

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, _key: &mut u64) -> NonNull<u8> {
        at.cast()
    }

    #[inline]
    unsafe fn key(_at: NonNull<T>) -> u64 {
        0
    }

    #[inline]
    unsafe fn dismantle(node: MaybeUninit<T>, next: NonNull<u8>) {
        // SAFETY: the hole's type is `T`, and the caller gave room for one.
        unsafe { next.cast().write(node) }
    }
}

/// Fields that are already finished: `()`, one [`Finished`], or a pair of these.
pub trait Fields {
    /// Their values.
    type Values;

    /// # Safety
    ///
    /// The fields are still there, and are not used again.
    unsafe fn read(self) -> Self::Values;
}

/// The address of a finished field.
pub struct Finished<T>(NonNull<T>);

/// Notes where `field` is.
#[inline]
pub fn finished<T>(field: &mut T) -> Finished<T> {
    Finished(field.into())
}

impl Fields for () {
    type Values = ();

    #[inline]
    unsafe fn read(self) {}
}

impl<T> Fields for Finished<T> {
    type Values = T;

    #[inline]
    unsafe fn read(self) -> T {
        // SAFETY: the caller gives up the field.
        unsafe { self.0.read() }
    }
}

impl<A: Fields, B: Fields> Fields for (A, B) {
    type Values = (A::Values, B::Values);

    #[inline]
    unsafe fn read(self) -> Self::Values {
        // SAFETY: the caller's promise covers both.
        unsafe { (self.0.read(), self.1.read()) }
    }
}

/// See [`field`].
pub struct Field<Select, Rest>(Select, Rest);

/// A step into one field of a node.
///
/// `select` matches the constructor that made the node, and gives that field and all the others. If
/// the level is abandoned the others are dropped, but the node's own `Drop` does not run: the
/// original function would not have built it yet.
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
    // SAFETY: the node is valid. The closure only takes the addresses of fields, so it does not see
    // what is unfilled.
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

// SAFETY: all three methods use `Select`, which is a pattern and runs none of the user's code.
unsafe impl<T, Inner, Others, Select, Rest> Path<T> for Field<Select, Rest>
where
    Select: Copy + Fn(&mut T) -> Option<(&mut Inner, Others)>,
    Others: Fields,
    Rest: Path<Inner>,
{
    type Remains = (Others::Values, Rest::Remains);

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
    unsafe fn dismantle(mut node: MaybeUninit<T>, next: NonNull<u8>) -> Self::Remains {
        // SAFETY: `node` is the node. Each of its fields is read once, and it is never dropped.
        unsafe {
            let (inner, others) =
                of_same_shape(select::<T, _, _, Select>(NonNull::from(&mut node).cast()));
            (others.read(), Rest::dismantle(inner.cast().read(), next))
        }
    }
}

/// See [`Yes::field_beside_base`].
pub struct BesideBase<Select, Take, Rest>(Select, Take, Rest);

impl Yes {
    /// As [`field`], for `Node { hole, ..base }` where `Node` has no `Drop` impl.
    ///
    /// The other fields cannot be listed. So `take` moves the one field out of the node and hands
    /// it on, and rustc drops what is left.
    #[inline]
    pub fn field_beside_base<T, Inner, Select, Take, Rest>(
        self,
        _node: Ty<T>,
        select: Select,
        take: Take,
        rest: Rest,
    ) -> BesideBase<Select, Take, Rest>
    where
        Select: Fn(&mut T) -> Option<(&mut Inner, ())>,
        Take: Fn(T, &mut dyn FnMut(Inner)),
    {
        BesideBase(select, take, rest)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn field_beside_base<T, Inner>(
        self,
        _node: Ty<T>,
        _select: impl Fn(&mut T) -> Option<(&mut Inner, ())>,
        _take: impl Fn(T, &mut dyn FnMut(Inner)),
        _rest: impl Sized,
    ) -> End {
        self.pass()
    }
}

// SAFETY: both closures reach the same field, and `Take` drops nothing until it has handed it on.
unsafe impl<T, Inner, Select, Take, Rest> Path<T> for BesideBase<Select, Take, Rest>
where
    Select: Copy + Fn(&mut T) -> Option<(&mut Inner, ())>,
    Take: Copy + Fn(T, &mut dyn FnMut(Inner)),
    Rest: Path<Inner>,
{
    type Remains = Option<Rest::Remains>;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: the caller's promise, passed on.
        unsafe { Field(self.0, self.2).descend(at, key) }
    }

    #[inline]
    unsafe fn key(at: NonNull<T>) -> u64 {
        // SAFETY: the caller's promise, passed on.
        unsafe { Field::<Select, Rest>::key(at) }
    }

    #[inline]
    unsafe fn dismantle(mut node: MaybeUninit<T>, next: NonNull<u8>) -> Self::Remains {
        let mut remains = None;
        // SAFETY: `node` is valid, its cells are still live, and a placeholder in it was renewed.
        // `Take` calls back once, with the field that leads to the hole, so only finished fields
        // are left for it to drop. Moving the node derives new pointers from its boxes, which the
        // next move would invalidate, so the rest goes on from a copy that is made before.
        unsafe {
            let (inner, ()) =
                of_same_shape(select::<T, _, _, Select>(NonNull::from(&mut node).cast()));
            let mut inner = Some(inner.cast::<MaybeUninit<Inner>>().read());
            recall::<Take>()(node.assume_init(), &mut |moved| {
                mem::forget(moved);
                remains = inner.take().map(|inner| Rest::dismantle(inner, next));
            });
        }
        remains
    }
}

/// See [`Cell::enter`].
pub struct Enter<P: Link, Rest>(Cell<P>, Rest);

impl<P: Link> Cell<P> {
    /// A step through this cell's [`pointer`](Self::pointer). The rest is [`put`] or [`End`].
    #[inline]
    pub fn enter<Rest>(self, rest: Rest) -> Enter<P, Rest> {
        Enter(self, rest)
    }
}

// SAFETY: `Link::cell` gives back the cell that `descend` went to, and no link method unwinds.
unsafe impl<P: Link, Rest: Path<P::Target>> Path<P> for Enter<P, Rest> {
    type Remains = (Cell<P>, Rest::Remains);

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
    unsafe fn dismantle(mut link: MaybeUninit<P>, next: NonNull<u8>) -> Self::Remains {
        // SAFETY: as in `key`. The link is never dropped, so the cell is ours to free. Its contents
        // are read as `MaybeUninit`, since the last cell is unfilled.
        unsafe {
            let cell = P::cell(NonNull::from(&mut link).cast());
            (Cell::from_raw(cell), Rest::dismantle(cell.cast().read(), next))
        }
    }
}

/// See [`put`].
pub struct Put<T, Rest>(Unfinished<T>, Rest);

/// A step that stays in place, and writes `node` there for the rest to go through.
#[inline]
pub fn put<T, Rest>(node: Unfinished<T>, rest: Rest) -> Put<T, Rest> {
    Put(node, rest)
}

// SAFETY: the way is that of the rest.
unsafe impl<T, Rest: Path<T>> Path<T> for Put<T, Rest> {
    type Remains = Rest::Remains;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` is valid for writes, and then holds the node that the rest was made for.
        unsafe {
            at.cast().write(self.0);
            self.1.descend(at, key)
        }
    }

    #[inline]
    unsafe fn key(at: NonNull<T>) -> u64 {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::key(at) }
    }

    #[inline]
    unsafe fn dismantle(node: MaybeUninit<T>, next: NonNull<u8>) -> Self::Remains {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::dismantle(node, next) }
    }
}

/// See [`key`].
pub struct Key<const READS: bool, Rest>(Rest);

/// A step that stays in place, at a node whose variant may tell the shapes of one loop apart.
///
/// The paths of all those shapes are the same up to here, so `Path::key` of any one of them can be
/// asked about a level of any other.
#[inline]
pub fn key<Rest>(rest: Rest) -> Key<true, Rest> {
    Key(rest)
}

/// The first step of each path in a loop whose levels differ in type. It gives all the same key.
#[inline]
pub fn no_key<Rest>(rest: Rest) -> Key<false, Rest> {
    Key(rest)
}

/// Turns a discriminant into a number. Two may collide, which only costs a record of the path.
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |key, &byte| key.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

// SAFETY: the way is that of the rest, and a discriminant is hashed without the user's code.
unsafe impl<const READS: bool, T, Rest: Path<T>> Path<T> for Key<READS, Rest> {
    type Remains = Rest::Remains;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` holds a node, which is all that `Self::key` needs.
        unsafe {
            *key = <Self as Path<T>>::key(at);
            self.0.descend(at, key)
        }
    }

    #[inline]
    unsafe fn key(at: NonNull<T>) -> u64 {
        let mut hasher = KeyHasher(0);
        if READS {
            // SAFETY: `at` holds a valid node, of which only the discriminant is read.
            mem::discriminant(unsafe { at.as_ref() }).hash(&mut hasher);
        }
        hasher.finish()
    }

    #[inline]
    unsafe fn dismantle(node: MaybeUninit<T>, next: NonNull<u8>) -> Self::Remains {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::dismantle(node, next) }
    }
}
