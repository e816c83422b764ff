use modcons::tailrec_mod_constr;

use std::cell::RefCell;
use std::rc::Rc;

struct Scope(Option<Rc<RefCell<Scope>>>);

impl Scope {
    #[tailrec_mod_constr(strict)]
    fn behind_a_guard(&self) -> u32 {
        match &self.0 {
            Some(parent) => parent.borrow().behind_a_guard(),
            None => 0,
        }
    }
}

struct Pointer<T>(Rc<T>);

impl<T> std::ops::Deref for Pointer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Pointer<T> {
    fn behind_a_pointer(&self) -> u32 {
        1
    }
}

struct Node(Option<Pointer<Node>>);

impl Node {
    #[tailrec_mod_constr(strict)]
    fn behind_a_pointer(&self) -> u32 {
        match &self.0 {
            Some(next) => next.behind_a_pointer(),
            None => 0,
        }
    }
}

struct Stack(Vec<u32>);

impl Stack {
    #[tailrec_mod_constr]
    fn len(&self) -> usize {
        #[tailcall]
        self.0.len()
    }
}

struct Chain(Option<Box<Chain>>);

impl Chain {
    #[tailrec_mod_constr(strict)]
    fn result_is_used(&self) -> u32 {
        match &self.0 {
            Some(next) if next.0.is_some() => next.result_is_used() + 1,
            Some(next) => next.result_is_used(),
            None => 0,
        }
    }
}

fn main() {
    Scope(None).behind_a_guard();
    Node(None).behind_a_pointer();
    Stack(Vec::new()).len();
    Chain(None).result_is_used();
}
