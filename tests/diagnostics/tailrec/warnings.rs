#![deny(deprecated)]

use modcons::tailrec_mod_constr;

#[tailrec_mod_constr]
pub fn never_recurses(n: u32) -> u32 {
    n
}

#[tailrec_mod_constr]
pub fn adds(n: u32) -> u32 {
    if n == 0 { 0 } else { adds(n - 1) + 1 }
}

pub enum Tree {
    Leaf,
    Fork(Box<Tree>, Box<Tree>),
}

/// Choosing one of the calls would not be enough, so this is not ambiguous.
#[tailrec_mod_constr]
pub fn logs_afterwards(n: u32, log: &mut Vec<u32>) -> Tree {
    let out = match n {
        0 => Tree::Leaf,
        _ => Tree::Fork(Box::new(logs_afterwards(0, log)), Box::new(logs_afterwards(n - 1, log))),
    };
    log.push(n);
    out
}

/// `#[tailcall]` would not help, so it is not suggested.
#[tailrec_mod_constr]
pub fn looks_at_the_result(n: u32, count: &mut u32) -> bool {
    if n == 0 {
        return true;
    }
    let is_new = looks_at_the_result(n - 1, count);
    if is_new {
        *count += 1;
    }
    is_new
}

#[tailrec_mod_constr]
pub mod group {
    #[tailrec_mod_constr]
    pub fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1)
    }

    fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1)
    }
}

fn main() {}
