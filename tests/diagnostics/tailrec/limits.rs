#![allow(unconditional_recursion)]

use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

#[tailrec_mod_constr]
fn too_deep(n: u32) -> List {
    use List::Cons as C;
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
    C(n, Box::new(C(n, Box::new(C(n, Box::new(
        #[tailcall] too_deep(n - 1)
    ))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))
}

macro_rules! with_variables {
    ([$($one:tt)*]) => {
        #[tailrec_mod_constr(strict)]
        fn too_many_values(n: u32) -> u32 {
            $(let _value = $one;)*
            too_many_values(n - 1)
        }
    };
    ([$($one:tt)*] twice $($rest:tt)*) => { with_variables!([$($one)* $($one)*] $($rest)*); };
}

with_variables!([1] twice twice twice twice twice twice twice twice);

fn main() {}
