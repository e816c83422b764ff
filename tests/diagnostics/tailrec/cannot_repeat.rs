#![allow(unconditional_recursion)]

use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

macro_rules! fresh {
    () => {{
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    }};
}

#[tailrec_mod_constr]
fn static_in_a_macro(n: u32) -> List {
    let rest = if n == 0 { List::Nil } else { #[tailcall] static_in_a_macro(n - 1) };
    List::Cons(fresh!(), Box::new(rest))
}

#[tailrec_mod_constr]
fn written_static(n: u32) -> List {
    let rest = if n == 0 { List::Nil } else { #[tailcall] written_static(n - 1) };
    List::Cons({ static ONE: u32 = 1; ONE }, Box::new(rest))
}

#[tailrec_mod_constr]
fn break_of_another_loop(n: u32) -> List {
    loop {
        let rest = loop {
            break #[tailcall] break_of_another_loop(n - 1);
        };
        if n == 1 {
            break List::Nil;
        }
        return List::Cons(n, Box::new(rest));
    }
}

fn main() {}
