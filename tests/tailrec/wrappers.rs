//! What another crate's attribute macro adds to a function happens for each call, wherever it stands.

use oracle::starting_with;

use crate::prelude::*;
use crate::support::polling::finish;

#[twice]
mod functions {
    #[tailrec_mod_constr(strict)]
    #[starting_with(effect(n);)]
    pub fn below(n: u32) -> u32 {
        if n == 0 { 0 } else { below(n - 1) }
    }

    #[starting_with(effect(n);)]
    #[tailrec_mod_constr(strict)]
    #[inline]
    #[modcons::stack_safe]
    #[cfg_attr(all(), starting_with(let _span = Tracked::new(n);))]
    pub fn among_others(n: u32) -> u32 {
        #[cfg(any())]
        effect(99);
        if n == 0 { 0 } else { among_others(n - 1) }
    }

    #[tailrec_mod_constr(strict)]
    #[starting_with(let _span = Tracked::new(n);)]
    pub async fn awaiting(n: u32) -> u32 {
        if n == 0 { 0 } else { Box::pin(awaiting(n - 1)).await }
    }

    #[tailrec_mod_constr]
    pub fn outer(n: u32) -> u32 {
        #[tailrec_mod_constr(strict)]
        #[starting_with(effect(n);)]
        fn inner(n: u32) -> u32 {
            if n == 0 { 0 } else { inner(n - 1) }
        }

        if n % 2 == 0 { inner(n) } else { outer(n - 1) }
    }

    #[tailrec_mod_constr]
    #[tracing::instrument(skip(_unused), fields(effect = effect(n)))]
    #[allow(deprecated, reason = "no call loops")]
    pub fn traced((n, _unused): (u32, u8)) -> u32 {
        if n == 0 { 0 } else { traced((n - 1, 0)) }
    }

    #[modcons::reuse_cells]
    #[tracing::instrument(skip(_unused))]
    pub fn reusing((n, _unused): (u32, u8), cell: Box<u32>) -> Box<u32> {
        Box::new(*cell + n)
    }
}

#[test]
fn on_a_function() {
    loops!(functions, |n| below(n));
    keeps!(functions, |n| among_others(n));
    keeps!(functions, buffers = 1, |n| finish(awaiting(n)));
    loops!(functions, |n| outer(n));
    agrees!(functions, |n| traced((n, 0)));
    agrees!(functions, |n| reusing((n, 0), Box::new(1)));
}

#[twice]
mod groups {
    pub struct Whole;

    #[tailrec_mod_constr(strict)]
    #[starting_with(effect(n);)]
    impl Whole {
        #[tailrec_mod_constr]
        pub fn even(&self, n: u32) -> bool {
            n == 0 || self.odd(n - 1)
        }

        /// None of these is a macro.
        #[tailrec_mod_constr]
        #[inline]
        #[rustfmt::skip]
        fn odd(&self, n: u32) -> bool {
            n != 0 && self.even(n - 1)
        }
    }

    pub struct Only;

    #[tailrec_mod_constr(strict)]
    impl Only {
        #[starting_with(effect(n);)]
        #[tailrec_mod_constr]
        pub fn down(n: u32) -> u32 {
            if n == 0 { 0 } else { Self::down(n - 1) }
        }
    }

    #[tailrec_mod_constr]
    #[allow(deprecated, reason = "no call loops")]
    pub mod one {
        #[tailrec_mod_constr]
        pub fn even(n: u32) -> bool {
            n == 0 || odd(n - 1)
        }

        #[tailrec_mod_constr]
        #[cfg_attr(all(), oracle::starting_with(super::effect(n);))]
        fn odd(n: u32) -> bool {
            n != 0 && even(n - 1)
        }
    }
}

#[test]
fn on_a_group_or_one_of_its_functions() {
    loops!(groups, |n| Whole.even(n));
    loops!(groups, |n| Only::down(n));
    recurses!(groups, |n| one::even(n));
}
