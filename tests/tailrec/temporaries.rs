//! The operands around a call, and their temporaries, are dropped when the original drops them.

use crate::prelude::*;

#[twice]
mod cases {
    #[tailrec_mod_constr]
    pub fn in_a_later_argument(n: u32, _other: u32) -> Link {
        let mut node = nodes(0..2 * n.min(1))?;
        node.next = in_a_later_argument(n - 1, Tracked::new(50).id());
        Some(node)
    }

    pub struct Owner(pub Tracked);

    impl Owner {
        #[tailrec_mod_constr]
        pub fn moved_before_an_exit(self, n: u32) -> Option<u32> {
            let _guard = Tracked::new(50);
            self.moved_before_an_exit(n.checked_sub(1)?)
        }
    }
}

#[test]
fn a_temporary_lives_to_the_end_of_the_statement() {
    agrees!(cases, |n| in_a_later_argument(n, 0));
}

#[test]
fn a_receiver_moves_before_the_arguments() {
    agrees!(cases, |n| Owner(Tracked::new(60)).moved_before_an_exit(n));
}
