// Syntax that the oldest supported compiler does not parse.

use std::sync::Mutex;

use crate::prelude::*;

#[twice]
mod drops {
    #[tailrec_mod_constr]
    pub fn chain_of_lets(n: u32, lock: &Mutex<()>) -> List<bool> {
        if n == 0 {
            return Nil;
        }
        let guard = lock.try_lock();
        let is_free = guard.is_ok();
        if let u32::MAX = n
            && let Some(_guard) = guard.ok()
        {
            Nil
        } else {
            Cons(is_free, Box::new(chain_of_lets(n - 1, lock)))
        }
    }

    #[deny(unused_qualifications)]
    #[modcons::reuse_cells]
    pub fn emptied_in_a_chain(link: Option<Box<Tracked>>) -> Option<Box<Tracked>> {
        if let Some(boxed) = link
            && let Some(value) = Some(*boxed).filter(|own| own.0 > 0)
        {
            return Some(Box::new(value));
        }
        None
    }
}

#[test]
fn a_value_that_a_chain_of_lets_may_not_take_is_live() {
    recurses!(drops, |n| chain_of_lets(n, &Mutex::new(())));
}

#[test]
fn a_cell_that_a_chain_of_lets_empties_brings_no_warning() {
    agrees!(drops, |n| emptied_in_a_chain(Some(Box::new(Tracked::new(n)))));
}
