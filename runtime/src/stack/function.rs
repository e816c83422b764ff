//! The way into a `#[stack_safe]` function's body.
//!
//! The body is a closure that takes the function's parameters, so they keep their patterns and
//! their drop order, and travel in registers.

use core::borrow::BorrowMut;

/// Calls the closure with the arguments, on another stack if this one is nearly full.
///
/// The function that does so is defined in place, so that profiles show it under the user's name.
/// LLVM merges a small body into it, and then optimises the recursion as it would have the plain
/// function's. A large frame must stay apart, or it would overflow a small thread before the check
/// had run. LLVM inlines no such frame into a function that calls itself, hence the middle branch.
#[doc(hidden)]
#[macro_export]
macro_rules! __enter {
    ($(#[$lint:meta])? $purpose:ident, $($small:ident,)? [$($argument:tt)*], $body:expr) => {
        $crate::__enter!($(#[$lint])? $purpose, $($small,)? [$($argument)*], $body, $crate::__private::DEFAULT_FRAME, ())
    };
    (
        $(#[$lint:meta])? $purpose:ident, $($small:ident,)?
        [$(($name:ident, $Type:ident, $argument:expr)),*], $body:expr, $frame:expr, $exit:expr
    ) => {
        {
            #[inline]
            $(#[$lint])?
            fn __guarded<$($Type,)* __Body, __R, __Exit>(
                __frame: impl $crate::__private::core::ops::Fn() -> $crate::__private::core::primitive::usize,
                $($name: $Type,)*
                __body: __Body,
                __exit: __Exit,
            ) -> __R
            where
                __Body: $crate::__private::core::ops::FnOnce($($Type),*) -> __R,
                __Exit: $crate::__private::lazy::Exit<__R>,
            {
                use $crate::__private::{Purpose, Some, frame_moving, grow, has_room, untaken};

                let __room = frame_moving::<($($Type,)* __Body, __R)>(__frame());
                if has_room(__room) {
                    if __Exit::IS_LAZY {
                        __Exit::guard(__exit, __body($($name),*))
                    } else {
                        __body($($name),*)
                    }
                } else if let Some(__after) = untaken() {
                    __guarded(__frame, $($name,)* __body, __exit)
                } else {
                    __cold($($name,)* __body, move |$($name,)* __body| {
                        let __room = frame_moving::<($($Type,)* __Body, __R)>(__frame());
                        grow(__room, Purpose::$purpose, move || __guarded(__frame, $($name,)* __body, __exit))
                    })
                }
            }
            // It takes the arguments in the registers that they came in, so `__guarded` needs no memory for them.
            #[cold]
            #[inline(never)]
            $(#[$lint])?
            fn __cold<$($Type,)* __Body, __R>(
                $($name: $Type,)*
                __body: __Body,
                __call: impl $crate::__private::core::ops::FnOnce($($Type,)* __Body) -> __R,
            ) -> __R {
                __call($($name,)* __body)
            }
            $crate::__way_in!($($small)? $(#[$lint])? [$(($name, $Type)),*] || $frame, $($argument,)* $body, $exit)
        }
    };
}
pub use __enter as enter;

/// Calls `__guarded`. `small` spares rustc the rest, where no argument is large or the loop has made room.
///
/// Without optimisation each branch of `__guarded` has its own copy of the arguments, all before the
/// check. So large ones are put aside once, and passed on by reference. The choice is between
/// functions, since a branch between two calls would copy them too.
#[doc(hidden)]
#[macro_export]
macro_rules! __way_in {
    (small $(#[$lint:meta])? [$($unused:tt)*] $($argument:expr),*) => {
        __guarded($($argument),*)
    };
    ($(#[$lint:meta])? [$(($name:ident, $Type:ident)),*] $($argument:expr),*) => {{
        $(#[$lint])?
        fn __bulky<$($Type,)* __Body, __R, __Exit>(
            __frame: impl $crate::__private::core::ops::Fn() -> $crate::__private::core::primitive::usize,
            $($name: $Type,)*
            __body: __Body,
            __exit: __Exit,
        ) -> __R
        where
            __Body: $crate::__private::core::ops::FnOnce($($Type),*) -> __R,
            __Exit: $crate::__private::lazy::Exit<__R>,
        {
            use $crate::__private::{Some, apart, frame_moving, taken};
            $(let mut $name = Some($name);)*
            let mut __body = Some(__body);
            let __room = || frame_moving::<($($Type,)* __Body)>(__frame());
            let __lent = |$($name),*| apart(|| taken(&mut __body)($(taken($name)),*));
            __guarded(__room, $(&mut $name,)* __lent, __exit)
        }
        #[inline(always)]
        fn __way<__Frame, $($Type,)* __Body, __R, __Exit>() -> fn(__Frame, $($Type,)* __Body, __Exit) -> __R
        where
            __Frame: $crate::__private::core::ops::Fn() -> $crate::__private::core::primitive::usize,
            __Body: $crate::__private::core::ops::FnOnce($($Type),*) -> __R,
            __Exit: $crate::__private::lazy::Exit<__R>,
        {
            if const { $crate::__private::is_large::<($($Type,)* __Body)>() } { __bulky } else { __guarded }
        }
        __way()($($argument),*)
    }};
}

/// `None`, though the optimiser cannot tell.
#[cold]
#[inline(always)]
#[must_use]
pub fn untaken() -> Option<impl Drop> {
    super::target::opaque_false().then(|| NotATailCall)
}

/// Keeps the call before its destructor from becoming a jump.
struct NotATailCall;

impl Drop for NotATailCall {
    #[inline(always)]
    fn drop(&mut self) {
        core::hint::black_box(());
    }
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
