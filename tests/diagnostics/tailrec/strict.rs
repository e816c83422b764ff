use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

macro_rules! trace {
    () => {};
}

macro_rules! enter {
    () => {};
}

macro_rules! current {
    () => { 1 };
}

pub enum Snoc {
    Lin,
    More(Box<Snoc>, u32),
}

#[tailrec_mod_constr(strict)]
fn later_effect(n: u32) -> Snoc {
    trace!();
    if n == 0 { Snoc::Lin } else { Snoc::More(Box::new(later_effect(n - 1)), n.pow(2)) }
}

#[tailrec_mod_constr(strict)]
fn unknown_macro(n: u32) -> u32 {
    enter!();
    if n == 0 { 0 } else { unknown_macro(n - 1) }
}

#[tailrec_mod_constr(strict)]
fn hidden_temporary(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Cons(current!(), Box::new(hidden_temporary(n - 1))) }
}

#[tailrec_mod_constr(strict)]
fn refused(n: u32) -> u32 {
    if n == 0 { 0 } else { #[tailcall(false)] refused(n - 1) }
}

#[tailrec_mod_constr(strict)]
fn in_macro(n: u32) -> bool {
    n == 0 || matches!(in_macro(n - 1), true)
}

#[tailrec_mod_constr(strict)]
fn not_called(n: u32) -> u32 {
    (0..n).map(not_called).sum()
}

pub enum Tree {
    Leaf,
    Fork(Box<Tree>, Box<Tree>),
}

#[tailrec_mod_constr(strict)]
fn other_child(n: u32) -> Tree {
    if n == 0 {
        return Tree::Leaf;
    }
    Tree::Fork(Box::new(other_child(n / 2)), Box::new(#[tailcall] other_child(n - 1)))
}

fn main() {}
