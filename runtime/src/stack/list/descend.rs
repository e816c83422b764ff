//! Drops a list from the top down.
//!
//! A node gives up the child that it would drop last, its *heir*. What is left of the node is dropped in
//! the usual order, and the heir takes its place.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};
#[cfg(feature = "std")]
use std::sync::{Mutex, PoisonError, RwLock};

use super::FieldOf;
use crate::Deep;
use crate::probe::Probe;
use crate::stack::Purpose;
use crate::stack::guard::{grow, is_large, with_room_for};

/// What a field would drop last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    /// Nothing of the user's.
    Nothing,
    /// Something that has to stay, such as a child that can be reached in another way.
    Stays,
    /// A child, which has now been moved out.
    Taken,
    /// Its only child, which it cannot do without.
    Whole,
}

/// A field that owns nodes, and drops nothing else of the user's.
///
/// # Safety
///
/// Each method does what it says, drops nothing of the user's, and does not panic.
pub unsafe trait Holds<T>: Sized {
    /// Moves the last child to `heir`, which has none, if the answer is [`Last::Taken`].
    fn take_last(&mut self, heir: &mut Heir<T>) -> Last;

    /// The child. It is called only after [`Last::Whole`].
    fn into_child(self) -> T {
        unreachable!()
    }
}

macro_rules! wrappers {
    ($($(#[$cfg:meta])* $Wrapper:ty: |$own:ident| $unique:expr, $into:expr;)*) => {$(
        $(#[$cfg])*
        // SAFETY: each method is that of the one `L` in it, which nothing else can reach.
        unsafe impl<T, L: Holds<T>> Holds<T> for $Wrapper {
            #[inline]
            fn take_last(&mut self, heir: &mut Heir<T>) -> Last {
                let $own = self;
                let unique: Option<&mut L> = $unique;
                unique.map_or(Last::Stays, |inner| inner.take_last(heir))
            }

            #[inline]
            fn into_child(self) -> T {
                let $own = self;
                L::into_child($into)
            }
        }
    )*};
}

wrappers! {
    Box<L>: |boxed| Some(boxed), *boxed;
    Deep<L>: |deep| Some(deep), Deep::into_inner(deep);
    Rc<L>: |rc| Rc::get_mut(rc), Rc::into_inner(rc).expect("it was unique");
    #[cfg(target_has_atomic = "ptr")]
    // The count spares a shared cell the lock that `get_mut` takes.
    Arc<L>: |arc| if Arc::strong_count(arc) == 1 { Arc::get_mut(arc) } else { None },
        Arc::into_inner(arc).expect("it was unique");
    RefCell<L>: |cell| Some(cell.get_mut()), cell.into_inner();
    #[cfg(feature = "std")]
    Mutex<L>: |lock| Some(lock.get_mut().unwrap_or_else(PoisonError::into_inner)),
        lock.into_inner().unwrap_or_else(PoisonError::into_inner);
    #[cfg(feature = "std")]
    RwLock<L>: |lock| Some(lock.get_mut().unwrap_or_else(PoisonError::into_inner)),
        lock.into_inner().unwrap_or_else(PoisonError::into_inner);
}

macro_rules! sequences {
    ($($Sequence:ident: $last:ident, $remove:ident;)*) => {$(
        // SAFETY: it drops its elements from first to last, and never answers `Whole`.
        unsafe impl<T, L: Holds<T>> Holds<T> for $Sequence<L> {
            #[inline]
            fn take_last(&mut self, heir: &mut Heir<T>) -> Last {
                while let Some(last) = self.$last() {
                    match last.take_last(heir) {
                        Last::Nothing => drop(self.$remove()),
                        Last::Whole => return heir.fill(self.$remove().map(L::into_child)),
                        decided => return decided,
                    }
                }
                Last::Nothing
            }
        }
    )*};
}

sequences! {
    Option: as_mut, take;
    Vec: last_mut, pop;
    VecDeque: back_mut, pop_back;
}

// SAFETY: as for the other sequences.
unsafe impl<T, L: Holds<T>, const N: usize> Holds<T> for [L; N] {
    #[inline]
    fn take_last(&mut self, heir: &mut Heir<T>) -> Last {
        let mut answers = self.iter_mut().rev().map(|element| element.take_last(heir));
        match answers.find(|&last| last != Last::Nothing) {
            Some(Last::Whole) => Last::Stays,
            last => last.unwrap_or(Last::Nothing),
        }
    }
}

/// The child that a node has given up, if any.
pub struct Heir<T> {
    child: Option<T>,
    search: Search,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    WithRoom,
    OnLowStack,
    /// As on a low stack, but the child stays.
    Trial {
        has_succeeded: bool,
    },
}

impl<T> Heir<T> {
    #[inline]
    fn fill(&mut self, child: Option<T>) -> Last {
        // An assignment would look for an old child to drop.
        mem::forget(mem::replace(&mut self.child, child));
        Last::Taken
    }

    /// The answer for a child, which `may_go_on` unless it is of a variant that has no link.
    ///
    /// Such a child gains nothing by moving, and a recursion into its siblings takes less stack if
    /// rustc drops them. But on a low stack they can only leave, in order, if it takes their parent's place.
    #[inline]
    pub fn judge(&mut self, may_go_on: bool) -> Last {
        match &mut self.search {
            Search::WithRoom if !may_go_on => Last::Stays,
            Search::WithRoom | Search::OnLowStack => Last::Whole,
            Search::Trial { has_succeeded } => {
                *has_succeeded = true;
                Last::Stays
            }
        }
    }

    /// Whether a field that comes after the heir may be dropped before it.
    ///
    /// A field that is quiet but not inert changes a count of owners, which a destructor could read.
    /// That is still closer to the usual order than what a drop does when the stack runs out.
    #[inline]
    pub fn overtakes(&self, is_inert: bool, is_quiet: bool) -> bool {
        is_inert || (is_quiet && !matches!(self.search, Search::WithRoom))
    }

    /// Whether the node has given one up, and so has to be dropped.
    #[inline]
    pub fn is_found(&self) -> bool {
        self.child.is_some()
    }
}

/// A field of a node that may give up an heir. It is empty once the field has been moved out.
pub struct Slot<'a, F: ?Sized>(Option<&'a mut F>);

impl<'a, F: ?Sized> Slot<'a, F> {
    /// # Safety
    ///
    /// If this slot gives up an heir or is [`doomed`](Self::doomed), the field is not used again.
    #[inline]
    pub unsafe fn new(field: &'a mut F) -> Self {
        Self(Some(field))
    }

    /// Drops what is left of the field when the result is dropped.
    #[inline]
    pub fn doomed(self) -> impl Drop + use<'a, F> {
        struct Doomed<'a, F: ?Sized>(Slot<'a, F>);

        impl<F: ?Sized> Drop for Doomed<'_, F> {
            #[inline]
            fn drop(&mut self) {
                if let Some(field) = self.0.0.take() {
                    // SAFETY: the field is still there, and by `Slot::new` is not used again.
                    unsafe { ptr::drop_in_place(field) }
                }
            }
        }

        Doomed(self)
    }
}

#[expect(missing_docs, reason = "see `HoldsNothing`")]
impl<F: Holds<T>, T> FieldOf<F, T> {
    pub const __HOLDS: bool = true;

    #[inline]
    pub fn __is_childless(slot: &mut Slot<'_, F>, heir: &mut Heir<T>) -> bool {
        let Some(field) = &mut slot.0 else { return true };
        let last = field.take_last(heir);
        if last == Last::Whole {
            // SAFETY: the slot no longer has the field, and by `Slot::new` nothing else uses it.
            let field = slot.0.take().map(|field| unsafe { ptr::read(field) });
            heir.fill(field.map(F::into_child));
        }
        last == Last::Nothing
    }
}

/// The answers for any other field.
pub trait HoldsNothing<F: ?Sized> {
    /// Whether the field [`Holds`] nodes.
    const __HOLDS: bool = false;

    /// Whether the field could hold nodes and has none. If its last one can be the heir, it now is.
    #[inline]
    fn __is_childless<H>(_slot: &mut Slot<'_, F>, _heir: &mut Heir<H>) -> bool {
        false
    }
}

impl<F: ?Sized, T: ?Sized> HoldsNothing<F> for FieldOf<F, T> {}

/// Puts the heir in its node's place when it is dropped, so also after a destructor has panicked.
struct Succession<T> {
    node: NonNull<T>,
    heir: ManuallyDrop<Heir<T>>,
}

impl<T> Drop for Succession<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(child) = &self.heir.child {
            // SAFETY: the node is borrowed for longer than this lives. The child is never dropped here.
            unsafe { self.node.copy_from_nonoverlapping(child.into(), 1) }
        }
    }
}

#[expect(missing_docs, reason = "see `Unsized`")]
impl<T> Probe<T> {
    #[inline]
    pub fn __descend(node: &mut T, wanted: Option<usize>, step: impl Fn(&mut T, &mut Heir<T>)) {
        match wanted {
            // Moving a large node costs more than a frame does, so it waits until frames are scarce.
            None if const { is_large::<T>() } => {}
            None => descend(node, Search::WithRoom, step),
            Some(frame) => descend_elsewhere(node, frame, step),
        }
    }
}

#[cold]
fn descend_elsewhere<T>(node: &mut T, frame: usize, step: impl Fn(&mut T, &mut Heir<T>)) {
    // A type whose links cannot be taken comes here for each node on the rest of the stack.
    let has_heir = |node: &mut T| {
        let mut heir = Heir { child: None, search: Search::Trial { has_succeeded: false } };
        step(node, &mut heir);
        heir.search == Search::Trial { has_succeeded: true }
    };
    if const { is_large::<T>() } || has_heir(node) {
        let descend =
            || with_room_for::<T, _>(Purpose::Drop, || descend(node, Search::OnLowStack, step));
        grow(frame, Purpose::Drop, descend);
    }
}

#[inline]
fn descend<T>(node: &mut T, search: Search, step: impl Fn(&mut T, &mut Heir<T>)) {
    let mut node = NonNull::from(node);
    loop {
        let mut succession =
            Succession { node, heir: ManuallyDrop::new(Heir { child: None, search }) };
        // SAFETY: it is borrowed, and holds the first node or the latest heir.
        step(unsafe { node.as_mut() }, &mut succession.heir);
        if !succession.heir.is_found() {
            return;
        }
    }
}

/// The answer for a node that cannot be moved.
pub trait Unsized<T: ?Sized> {
    /// Runs `step`, and puts the heir that it finds in the node's place, until it finds none.
    ///
    /// When `step` has found one, it has dropped the rest of the node. If the stack is low, `wanted` is
    /// the frame that this is to have on another.
    #[inline]
    fn __descend(_node: &mut T, _wanted: Option<usize>, _step: impl Fn(&mut T, &mut Heir<()>)) {}
}

impl<T: ?Sized> Unsized<T> for Probe<T> {}

/// As `__descend`, for a `step` that drops the rest of the node whether or not it finds an heir.
#[inline]
pub fn consume<T>(mut node: ManuallyDrop<T>, step: impl Fn(&mut T, &mut Heir<T>)) {
    loop {
        let mut heir = Heir { child: None, search: Search::WithRoom };
        step(&mut node, &mut heir);
        let Some(child) = heir.child else { return };
        node = ManuallyDrop::new(child);
    }
}
