//! Drops a list from the top down.
//!
//! A node gives up the child that it would drop last, its *heir*. What is left of the node is dropped in
//! the usual order, and the heir takes its place.

use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

use super::{FieldOf, Holds, Last};
use crate::probe::Probe;
use crate::stack::Purpose;
use crate::stack::guard::{grow, is_large};

/// The child that a node has given up, if any.
pub struct Heir<T> {
    child: Option<T>,
    room: StackLeft,
    /// In a trial, which leaves the child where it is: whether there is one.
    trial: Option<bool>,
}

/// How much stack there is, and what frame a drop wants on another.
#[derive(Clone, Copy)]
pub enum StackLeft {
    /// Enough.
    Ample,
    /// The guard's check has failed.
    Low(usize),
    /// The plain type would be about to overflow.
    NearlyOut(usize),
}

impl<T> Heir<T> {
    #[inline]
    fn new(room: StackLeft) -> Self {
        Self { child: None, room, trial: None }
    }

    #[inline]
    pub(super) fn fill(&mut self, child: impl FnOnce() -> Option<T>) -> Last {
        // An assignment would look for an old child to drop.
        mem::forget(mem::replace(&mut self.child, child()));
        Last::Taken
    }

    /// The answer for a child, which `may_go_on` unless it is of a variant that has no link.
    ///
    /// Such a child gains nothing by moving, and a recursion into its siblings takes less stack if
    /// rustc drops them. But on a low stack they can only leave, in order, if it takes their parent's place.
    #[inline]
    pub fn judge(&mut self, may_go_on: bool) -> Last {
        if let Some(has_child) = &mut self.trial {
            *has_child = true;
            return Last::Stays;
        }
        if may_go_on || !matches!(self.room, StackLeft::Ample) { Last::Whole } else { Last::Stays }
    }

    /// Whether a field that comes after the heir may be dropped before it.
    ///
    /// A field that is quiet but not inert changes a count of owners, which a destructor could read.
    /// That is still closer to the usual order than what a drop would have to do next.
    #[inline]
    pub fn overtakes(&self, is_inert: bool, is_quiet: bool) -> bool {
        is_inert || (is_quiet && matches!(self.room, StackLeft::NearlyOut(_)))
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
            heir.fill(|| field.map(F::into_child));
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
    pub fn __descend(node: &mut T, room: StackLeft, step: impl Fn(&mut T, &mut Heir<T>)) {
        match room {
            // Moving a large node costs more than a frame does.
            StackLeft::Ample if const { is_large::<T>() } => {}
            StackLeft::Ample => descend(node, room, step),
            StackLeft::Low(frame) | StackLeft::NearlyOut(frame) => {
                // A type whose links cannot be taken comes here for each node on the rest of the stack.
                if const { is_large::<T>() } || has_heir(node, room, &step) {
                    grow(frame, Purpose::Drop, || descend(node, room, step));
                }
            }
        }
    }
}

#[cold]
fn has_heir<T>(node: &mut T, room: StackLeft, step: impl Fn(&mut T, &mut Heir<T>)) -> bool {
    let mut heir = Heir { trial: Some(false), ..Heir::new(room) };
    step(node, &mut heir);
    heir.trial == Some(true)
}

#[inline]
fn descend<T>(node: &mut T, room: StackLeft, step: impl Fn(&mut T, &mut Heir<T>)) {
    let mut node = NonNull::from(node);
    loop {
        let mut succession = Succession { node, heir: ManuallyDrop::new(Heir::new(room)) };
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
    /// When `step` has found one, it has dropped the rest of the node.
    #[inline]
    fn __descend(_node: &mut T, _room: StackLeft, _step: impl Fn(&mut T, &mut Heir<()>)) {}
}

impl<T: ?Sized> Unsized<T> for Probe<T> {}

/// As `__descend`, for a `step` that drops the rest of the node whether or not it finds an heir.
#[inline]
pub fn consume<T>(mut node: ManuallyDrop<T>, step: impl Fn(&mut T, &mut Heir<T>)) {
    loop {
        let mut heir = Heir::new(StackLeft::Ample);
        step(&mut node, &mut heir);
        let Some(child) = heir.child else { return };
        node = ManuallyDrop::new(child);
    }
}
