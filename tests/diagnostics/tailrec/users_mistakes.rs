use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

#[tailrec_mod_constr]
fn in_a_field(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Cons("n", Box::new(in_a_field(n - 1))) }
}

#[tailrec_mod_constr]
fn in_an_argument(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Cons(n, Box::new(in_an_argument("n"))) }
}

#[tailrec_mod_constr]
fn in_a_base_case(n: u32) -> List {
    if n == 0 { 0 } else { List::Cons(n, Box::new(in_a_base_case(n - 1))) }
}

#[tailrec_mod_constr]
fn in_a_statement(n: u32) -> u32 {
    let _text: String = n;
    if n == 0 { 0 } else { in_a_statement(n - 1) }
}

#[tailrec_mod_constr]
fn unknown_variable(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Cons(m, Box::new(unknown_variable(n - 1))) }
}

#[tailrec_mod_constr]
fn unknown_variant(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Conz(n, Box::new(unknown_variant(n - 1))) }
}

#[tailrec_mod_constr]
fn wrong_pointer(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Cons(n, std::rc::Rc::new(wrong_pointer(n - 1))) }
}

#[tailrec_mod_constr]
fn missing_field(n: u32) -> List {
    if n == 0 { List::Nil } else { List::Cons(Box::new(missing_field(n - 1))) }
}

#[tailrec_mod_constr]
fn moved_twice(text: String) -> usize {
    drop(text);
    moved_twice(text)
}

#[tailrec_mod_constr]
mod group {
    #[tailrec_mod_constr]
    fn is_even(n: u32) -> bool {
        n == 0 || is_odd("n")
    }

    #[tailrec_mod_constr]
    fn is_odd(n: u32) -> bool {
        if n == 0 { "no" } else { is_even(n - 1) }
    }
}

fn main() {}
