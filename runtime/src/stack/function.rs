//! The way into a `#[stack_safe]` function's body.
//!
//! The body is a closure that takes the function's parameters, so they keep their patterns and
//! their drop order, and travel in registers.

use core::borrow::BorrowMut;

use super::Purpose;
use super::guard::{frame_moving, grow, has_room};

macro_rules! entries {
    ($($name:ident($($argument:ident: $Type:ident),*))*) => {$(
        /// Calls `body` with the arguments, on another stack if this one is nearly full.
        #[inline(always)]
        #[allow(clippy::too_many_arguments, clippy::many_single_char_names)]
        pub fn $name<$($Type,)* Body: FnOnce($($Type),*) -> R, R>(
            frame: usize,
            purpose: Purpose,
            $($argument: $Type,)*
            body: Body,
        ) -> R {
            let frame = frame_moving::<($($Type,)* Body, R)>(frame);
            if has_room(frame) {
                body($($argument),*)
            } else {
                grow(frame, purpose, move || body($($argument),*))
            }
        }
    )*};
}

entries! {
    enter0()
    enter1(a: A)
    enter2(a: A, b: B)
    enter3(a: A, b: B, c: C)
    enter4(a: A, b: B, c: C, d: D)
    enter5(a: A, b: B, c: C, d: D, e: E)
    enter6(a: A, b: B, c: C, d: D, e: E, f: F)
    enter7(a: A, b: B, c: C, d: D, e: E, f: F, g: G)
    enter8(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H)
    enter9(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I)
    enter10(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J)
    enter11(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K)
    enter12(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L)
}

/// Stores `closure` and lends it back.
///
/// Coercing the loan to `&dyn Fn(..)` gives the closure the signature that it would have taken from
/// an `impl Fn(..)` return type. `Slot` is always an `Option`, but naming it would pass the `dyn`
/// on as a hint for the slot too.
#[inline(always)]
pub fn hold<Slot: BorrowMut<Option<F>>, F>(slot: &mut Slot, closure: F) -> &F {
    slot.borrow_mut().insert(closure)
}
