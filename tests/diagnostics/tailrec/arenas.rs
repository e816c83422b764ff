#![allow(unconditional_recursion, unused_variables)]

use modcons::tailrec_mod_constr;

use bumpalo::Bump;

pub enum List<'a> {
    Nil,
    Cons(u32, &'a List<'a>),
}

#[tailrec_mod_constr]
fn shadowed<'a>(n: u32, arena: &Bump, lasting: &'a Bump) -> List<'a> {
    let rest = #[tailcall] shadowed(n - 1, arena, lasting);
    let arena = lasting;
    List::Cons(n, arena.alloc(rest))
}

pub enum Never {}
pub struct Head(&'static (u64, Never));

/// rustc does not borrow-check what follows a call that cannot return, but the cell is made first.
#[tailrec_mod_constr]
mod unreachable {
    use super::*;

    #[tailrec_mod_constr]
    fn head(arena: Bump) -> Head {
        #[tailcall]
        let rest = never();
        Head(arena.alloc(rest))
    }

    #[tailrec_mod_constr]
    fn never() -> (u64, Never) {
        panic!()
    }
}

fn main() {}
