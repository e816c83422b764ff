//! One loop for functions that stand side by side, and so can be numbered.
//!
//! A step that ends in a call leaves the arguments in the [`Inbox`] and gives the callee's number.
//! A generated *driver* runs that step next, with no indirect call.

use core::cell::UnsafeCell;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;

use super::calls::Calls;
use super::step::{FINISHED, Outlet};
use super::{Outcome, Round, Stepped, Trail, Turn};
use crate::verdict::Ty;

/// A call into the loop from outside. `G` is as in [`Turn`].
pub struct Entry<G> {
    arguments: NonNull<u8>,
    exit: Outlet,
    _generics: Ty<G>,
}

/// Calls a function of the loop.
///
/// # Safety
///
/// `driver` moves the arguments to an inbox, and [`drive`]s that function's step. The step takes
/// `Args` and returns `R`.
#[inline(always)]
pub unsafe fn enter_loop<Mode: Outcome<R>, G, Args, R>(
    _returns: Ty<R>,
    generics: Ty<G>,
    arguments: Args,
    driver: impl FnOnce(Entry<G>),
) -> R {
    let mut arguments = ManuallyDrop::new(arguments);
    let arguments = NonNull::from(&mut arguments).cast();
    // SAFETY: `drive` runs the steps until one finishes.
    unsafe {
        Outlet::result::<Mode, R>(
            #[inline(always)]
            |exit| driver(Entry { arguments, exit, _generics: generics }),
        )
    }
}

/// Holds the arguments of the next step, from a call until its round starts.
///
/// All steps share one. With one each, LLVM picks among their addresses and keeps them in memory.
pub struct Inbox<Size>(UnsafeCell<MaybeUninit<Size>>);

impl<Size> Inbox<Size> {
    /// An empty inbox.
    #[inline]
    pub fn empty(_room: Ty<Size>) -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    #[inline]
    fn address(&self) -> NonNull<u8> {
        NonNull::from(&self.0).cast()
    }

    /// Moves in the arguments of the call from outside.
    ///
    /// # Safety
    ///
    /// They are `Args`, which fit in `Size`, and this is done once.
    #[inline]
    pub unsafe fn receive<Args, G>(&self, _arguments: Ty<Args>, entry: &Entry<G>) {
        // SAFETY: `enter_loop` never drops or reads them, and the inbox has room for them.
        unsafe { self.address().cast::<Args>().write(entry.arguments.cast().read()) }
    }

    /// # Safety
    ///
    /// The inbox was filled with `Args` since it was last taken from.
    #[inline]
    pub unsafe fn take<Args>(&self, _arguments: Ty<Args>) -> Args {
        // SAFETY: the inbox holds arguments that nothing else owns.
        unsafe { self.address().cast().read() }
    }
}

impl<Tr: Trail, G, R> Round<Tr, G, R> {
    /// Ends the step with a call of step number `callee`.
    ///
    /// # Safety
    ///
    /// [`drive`] runs this step. That one takes `Args`, and its hole has the type of the chain's.
    /// The arguments do not borrow from the step that ends.
    #[inline]
    pub unsafe fn jump<Args>(self, callee: usize, arguments: Args) -> Stepped<R> {
        // SAFETY: the inbox has room for any step's arguments, and this step's were taken from it.
        unsafe { self.0.inbox.cast().write(arguments) };
        Stepped(callee, Ty::NEW)
    }
}

/// Has room for a value of either type.
pub union OneOf<A, B> {
    _first: ManuallyDrop<A>,
    _second: ManuallyDrop<B>,
}

/// A type with room for either of the two.
#[inline]
pub fn one_of<A, B>(_: Ty<A>, _: Ty<B>) -> Ty<OneOf<A, B>> {
    Ty::NEW
}

/// Runs steps, from number `first`, until one finishes.
///
/// # Safety
///
/// `inbox` holds the arguments of `first`, and has room for those of each step. `steps` runs the step
/// of the given number on the contents of the inbox, and any that it leads to.
#[inline(always)]
pub unsafe fn drive<Tr: Trail, C: Calls, G, Size>(
    _calls: C,
    entry: &Entry<G>,
    first: usize,
    inbox: &Inbox<Size>,
    mut steps: impl FnMut(usize, Turn<Tr, G>) -> usize,
) {
    entry.exit.turns::<C, _, _>(
        inbox.address(),
        #[inline(always)]
        |turn| {
            let mut next = first;
            while next != FINISHED {
                next = steps(next, turn.again());
            }
        },
    );
}
