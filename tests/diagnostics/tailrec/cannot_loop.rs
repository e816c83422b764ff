#![allow(unconditional_recursion)]

use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

#[tailrec_mod_constr]
fn result_is_used(n: u32) -> u32 {
    let below = #[tailcall] result_is_used(n - 1);
    below + 1
}

#[tailrec_mod_constr]
fn in_closure(n: u32) -> u32 {
    (0..n).map(|m| #[tailcall] in_closure(m)).sum()
}

#[tailrec_mod_constr]
fn other_generics<T>(n: u32) -> u32 {
    if n == 0 { 0 } else { #[tailcall] other_generics::<u8>(n - 1) }
}

#[tailrec_mod_constr]
fn stray_question_mark(n: u32) -> Option<Box<List>> {
    Some(Box::new(List::Cons(n, Some(#[tailcall] stray_question_mark(n - 1)?)?)))
}

pub struct Node(Option<Box<Node>>);

#[tailrec_mod_constr]
fn missing_question_mark(n: u32) -> Option<Box<Node>> {
    if n > 9 {
        return Some(Box::new(Node(Some(missing_question_mark(n - 1)?))));
    }
    Some(Box::new(Node(#[tailcall] missing_question_mark(n.checked_sub(1)?))))
}

#[tailrec_mod_constr]
fn borrows_local(n: &u32) -> u32 {
    let less: u32 = n - 1;
    if less == 0 { 0 } else { #[tailcall] borrows_local(&less) }
}

#[tailrec_mod_constr]
fn shadowed(n: u32) -> List {
    let rest = match n.checked_sub(1) {
        Some(n) => #[tailcall] shadowed(n),
        None => List::Nil,
    };
    List::Cons(n, Box::new(rest))
}

#[tailrec_mod_constr]
fn unclear_link(mut node: Box<Node>, skip: bool) -> Option<Box<Node>> {
    let next = if skip { None } else { node.0 };
    node.0 = #[tailcall] unclear_link(next?, skip);
    Some(node)
}

#[derive(Clone, Copy)]
struct Counter(u32);

impl Counter {
    fn next(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }

    #[tailrec_mod_constr]
    fn changed_by_argument(mut self, n: u32) -> u32 {
        if n > 9 { n } else { #[tailcall] self.changed_by_argument(self.next()) }
    }

    #[tailrec_mod_constr]
    fn changed_later(mut self) -> List {
        let rest = #[tailcall] self.changed_later();
        self = Self(0);
        List::Cons(self.0, Box::new(rest))
    }
}

#[tailrec_mod_constr]
mod group {
    #[tailrec_mod_constr]
    fn calls_unmarked(n: u32) -> u32 {
        #[tailcall]
        unmarked(n)
    }

    fn unmarked(n: u32) -> u32 {
        calls_unmarked(n) + calls_generic(n)
    }

    #[tailrec_mod_constr]
    fn calls_generic(n: u32) -> u32 {
        #[tailcall]
        generic(n, ())
    }

    #[tailrec_mod_constr]
    fn generic<T>(n: u32, value: T) -> u32 {
        if n == 0 { 0 } else { generic(n - 1, value) }
    }

    #[tailrec_mod_constr]
    fn no_pointer(n: u32) -> Option<u32> {
        Some(#[tailcall] calls_generic(n))
    }
}

fn main() {}
