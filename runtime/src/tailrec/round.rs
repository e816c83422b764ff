//! What a loop needs around each round, to go on with the next arguments.

use core::mem::{self, ManuallyDrop};

use crate::verdict::Ty;

/// A function that makes a tuple of its arguments, which have the types that the names stand for.
///
/// A call's arguments are evaluated in a real call of it, since only there can a later argument read
/// what an earlier one reborrows.
#[doc(hidden)]
#[macro_export]
macro_rules! __packer {
    ($($ty:ident),*) => {{
        let __pack = |$($ty),*| ($($ty,)*);
        $crate::__never!(__pack($($ty.any()),*));
        __pack
    }};
}

/// Gives arguments other lifetimes, as a call does.
///
/// A function is checked once, for any lifetimes that a caller picks. A loop has only the first
/// caller's, under which `match list.last_mut() { Some(x) => go(x), None => list.push(..) }` would
/// not compile.
///
/// # Safety
///
/// - `From` and `To` are one type, lifetimes aside.
/// - `arguments` borrows nothing from the round that ended, and rustc accepts a call that passes it.
/// - The result is used only to run the callee's body, under its declared lifetimes.
#[inline]
pub unsafe fn relive<From, To>(arguments: From, _to: Ty<To>) -> To {
    const { assert!(size_of::<From>() == size_of::<To>()) };
    // SAFETY: lifetimes have no bits, and the body was checked for those that the call picked.
    unsafe { mem::transmute_copy(&ManuallyDrop::new(arguments)) }
}

/// Holds on to what some arguments borrow. rustc prints its name if that ends with their round.
pub struct WriteTailcallFalseBeforeThisCall<Arguments>(Ty<fn(Arguments) -> Arguments>);

impl<Arguments> WriteTailcallFalseBeforeThisCall<Arguments> {
    /// For arguments that are still to come.
    pub const NEW: Self = Self(Ty::NEW);

    /// Gives back `arguments`.
    #[inline(always)]
    pub fn of(&self, arguments: Arguments) -> Arguments {
        arguments
    }
}

impl<Arguments> Drop for WriteTailcallFalseBeforeThisCall<Arguments> {
    #[inline(always)]
    fn drop(&mut self) {}
}

/// Gives back `$arguments`, with `$witness` set to hold on to what they borrow.
#[doc(hidden)]
#[macro_export]
macro_rules! __witnessed {
    ($witness:ident, $arguments:expr) => {{
        $witness = $crate::__private::tailrec::WriteTailcallFalseBeforeThisCall::NEW;
        // rustc blames the variable that is the fewest moves away from the borrow.
        ($crate::__private::tailrec::WriteTailcallFalseBeforeThisCall::of(&$witness, $arguments),).0
    }};
}

/// Compiles only where control cannot reach, which confirms that the macro before it diverges.
#[doc(hidden)]
#[macro_export]
macro_rules! __unreached {
    () => {
        #[allow(unreachable_code, unused_variables, clippy::all)]
        {
            let __the_macro_before_this_may_return: ();
            let _unreached = __the_macro_before_this_may_return;
        }
    };
}

/// Compiles only if the macro, given a `Poll`, calls nothing and leaves nothing to drop.
#[doc(hidden)]
#[macro_export]
macro_rules! __only_polls {
    ($($ready:tt)*) => {
        #[allow(dead_code, clippy::all, clippy::pedantic)]
        const _: () = {
            use $crate::__private::core::{convert::identity as __given, ops::Range as __Moved};
            type __Poll = $crate::__private::core::task::Poll<__Moved<()>>;
            const fn __like_stds(polled: __Poll) -> __Poll {
                __Poll::Ready($($ready)*!(__given(polled)))
            }
        };
    };
}

/// Ends a second match of a value against the pattern that it has just matched.
#[cold]
pub fn rematched() -> ! {
    unreachable!("a value matches a pattern the second time too")
}
