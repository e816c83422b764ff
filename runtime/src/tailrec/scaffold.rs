//! The parts of an expansion that are the same in every function.
//!
//! Their arguments that stand for types are variables that hold a [`Ty`](crate::verdict::Ty).

/// Declares the types of the function's result, and of the tuple of its parameters. `$load` is
/// so many copies of both.
#[doc(hidden)]
#[macro_export]
macro_rules! __signature {
    ($returns:ident, $parameters:ident, $names:expr, $load:ident, $copies:literal) => {
        $crate::__types!($returns, $parameters);
        $crate::__never!(
            $parameters.of($names),
            $crate::__private::tailrec::Ty::of(
                $load,
                $crate::__private::tailrec::copies::<_, $copies>((
                    $returns.any(),
                    $parameters.any()
                ))
            ),
            return $returns.any()
        );
    };
}

/// The function at `$path`, with the generic arguments that give it this signature if any do.
#[doc(hidden)]
#[macro_export]
macro_rules! __instance {
    ($path:expr, $parameters:expr, $returns:ident) => {{
        use $crate::__private::tailrec as __rt;
        let __own = $path;
        __rt::never!(__rt::Signature(__rt::type_of(&__own), $parameters, $returns).__answer());
        __own
    }};
}

/// That instance, and whether it is printed as the current function is.
#[doc(hidden)]
#[macro_export]
macro_rules! __own {
    ($path:expr, $parameters:expr, $returns:ident) => {{
        let __own = $crate::__instance!($path, $parameters, $returns);
        (__own, $crate::__private::tailrec::is_written_in(|| (), __own))
    }};
}

/// Runs the rounds of one function in [`build`](super::build), inlined so that the chain can stay in
/// registers. The rounds settle `$sites`, which are names in nested pairs. With `$others` they are its
/// [`Calls`](super::calls::Calls).
#[doc(hidden)]
#[macro_export]
macro_rules! __build {
    (
        $mode:ident, $trail:ident $(<$shapes:literal>)?, $returns:ident, $sites:tt, $others:expr, $first:expr,
        |$chain:ident, $arguments:ident| $rounds:expr
    ) => {{
        let $sites = $crate::__private::core::default::Default::default();
        $crate::__private::tailrec::build::<
            $crate::__private::tailrec::$mode,
            $crate::__private::tailrec::$trail $(<$shapes>)?,
            _,
            _,
        >(
            $returns,
            ($sites, $others),
            #[inline(always)]
            move |$chain| {
                let mut $arguments = $first;
                $rounds
            },
        )
    }};
}

/// Returns the value of the user's body. Its temporaries drop before the parameters, as they did.
#[doc(hidden)]
#[macro_export]
macro_rules! __return_from {
    ($body:expr) => {
        #[allow(
            unreachable_code,
            unused_braces,
            clippy::diverging_sub_expression,
            clippy::redundant_else
        )]
        return $body;
    };
}

/// Declares the types of the arguments with which `$function` gives a `$result`.
#[doc(hidden)]
#[macro_export]
macro_rules! __applied {
    ($result:expr, $function:expr $(, $argument:ident)*) => {
        $crate::__types!($($argument),*);
        $crate::__never!($result.of($function($($argument.any()),*)));
    };
}

/// The verdict that a call has the callee's own types, and that its hole is for the callee's value.
#[doc(hidden)]
#[macro_export]
macro_rules! __same_call {
    (
        [$($argument:expr),*], $result:ident, $hole:ident,
        $parameters:ident, $returns:ident, $value:expr
    ) => {{
        use $crate::__private::tailrec as __rt;
        let __written = __rt::type_of(&(($($argument.any(),)*), $result.any(), $hole.any()));
        let __declared = __rt::type_of(&($parameters.any(), $returns.any(), $value.any()));
        __rt::Same(__written, __declared).__answer()
    }};
}

/// Asks whether the functions, applied in turn, make a `$pointer` of a `$target`, and whether each is
/// the `new` of one of the types after it.
#[doc(hidden)]
#[macro_export]
macro_rules! __is_pointer {
    ($pointer:expr, $target:expr $(, ($function:expr $(, $owner:ident)+))+) => {{
        use $crate::__private::tailrec as __rt;
        let (__operand, __is_std) = ($target, __rt::Yes);
        $(
            let __new = $function;
            let __operand = __operand.passed_to(__new);
            let __is_std = __is_std.and(
                __rt::No$(.or(__rt::spelled(__new, __rt::$owner::new).__answer()))+
            );
        )+
        __rt::Links($pointer, $target).__answer().and(__is_std)
    }};
}

/// A [`field`](super::field) of a `$node` that matches `$pattern`.
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    ($node:ident, $pattern:pat, $inner:ident, $parts:expr, $rest:expr) => {
        $crate::__private::tailrec::field(
            $node,
            #[allow(unreachable_patterns)]
            move |__node| match __node {
                $pattern => $crate::__private::Some(($inner, $parts)),
                _ => $crate::__private::tailrec::None,
            },
            $rest,
        )
    };
}
