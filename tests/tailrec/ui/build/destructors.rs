use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

#[tailrec_mod_constr(strict)]
fn variable(n: u32) -> u32 {
    let text = n.to_string();
    if text.len() == 1 { n } else { variable(n / 10) }
}

#[tailrec_mod_constr(strict)]
fn temporary(n: u32, cell: &std::cell::RefCell<u32>) -> List {
    match *cell.borrow() {
        0 => List::Nil,
        step => List::Cons(n, Box::new(temporary(n - step, cell))),
    }
}

fn labelled(n: u32) -> (u32, String) {
    (n, n.to_string())
}

#[tailrec_mod_constr(strict)]
fn leftover(n: u32) -> u32 {
    match labelled(n) {
        (0, _) => 0,
        (n, _) => leftover(n - 1),
    }
}

/// Only the instance for `String` is refused.
#[tailrec_mod_constr(strict)]
fn generic<T: Default>(n: u32) -> u32 {
    let _value = T::default();
    if n == 0 { 0 } else { generic::<T>(n - 1) }
}

fn main() {
    variable(1);
    temporary(1, &0.into());
    leftover(1);
    generic::<u8>(1);
    generic::<String>(1);
}
