use std::rc::Rc;

use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

#[tailrec_mod_constr(strict)]
fn variable(n: u32) -> u32 {
    let shared = Rc::new(n);
    if n == 1 {
        drop(shared);
    }
    if n < 10 { n } else { variable(n / 10) }
}

#[tailrec_mod_constr(strict)]
fn temporary(n: u32, cell: &std::cell::RefCell<u32>) -> List {
    match *cell.borrow() {
        0 => List::Nil,
        step => List::Cons(n, Box::new(temporary(n - step, cell))),
    }
}

fn labelled(n: u32) -> (u32, Rc<u32>, Rc<u32>) {
    (n, Rc::new(n), Rc::new(n))
}

#[tailrec_mod_constr(strict)]
fn leftover(n: u32) -> u32 {
    let all = labelled(n);
    match all {
        (0, ..) => 0,
        (n, _first, ..) => leftover(n - 1),
    }
}

/// Only the instance for `Rc` is refused.
#[tailrec_mod_constr(strict)]
fn generic<T: Default>(n: u32) -> u32 {
    match (T::default(), n) {
        (.., 0) => 0,
        _ => generic::<T>(n - 1),
    }
}

fn main() {
    variable(1);
    temporary(1, &0.into());
    leftover(1);
    generic::<u8>(1);
    generic::<Rc<u8>>(1);
}
