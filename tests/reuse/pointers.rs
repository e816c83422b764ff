//! Each kind of pointer, and each spelling that makes one.

use modcons::inline_union;

use crate::prelude::*;

macro_rules! pointers {
    ($($name:ident: $pointer:ty, |$inner:ident| $make:expr, |$link:ident| $empty:expr;)*) => {$(
        mod $name {
            use super::*;

            #[derive(Debug, Clone)]
            pub enum Fork {
                Leaf(Tracked),
                Pair($pointer, $pointer),
            }

            pub fn full(leaves: u32) -> Fork {
                let link = |$inner: Fork| -> $pointer { $make };
                match leaves {
                    0 | 1 => Fork::Leaf(Tracked::new(leaves)),
                    _ => Fork::Pair(link(full(leaves / 2)), link(full(leaves - leaves / 2))),
                }
            }

            #[twice]
            pub mod cases {
                #[reuse_cells]
                fn link($inner: Fork) -> $pointer {
                    $make
                }

                #[reuse_cells]
                fn value($link: $pointer) -> Fork {
                    $empty
                }

                #[reuse_cells]
                pub fn by_helpers(fork: Fork) -> Fork {
                    let Fork::Pair(a, b) = fork else { return fork };
                    Fork::Pair(link(by_helpers(value(b))), link(by_helpers(value(a))))
                }

                #[reuse_cells]
                pub fn in_one_body(fork: Fork) -> Fork {
                    let Fork::Pair(first, $link) = fork else { return fork };
                    let $inner = in_one_body($empty);
                    Fork::Pair($make, first)
                }
            }

            #[test]
            fn is_reused() {
                allocates!(0, cases, |n| by_helpers(full(n)));
                allocates!(0, cases, |n| in_one_body(full(n)));
            }
        }
    )*};
}

pointers! {
    boxed: Box<Fork>, |inner| Box::new(inner), |link| *link;
    by_path: Box<Fork>, |inner| std::boxed::Box::<Fork>::new(inner), |link| *link;
    boxed_into: Box<Fork>, |inner| inner.into(), |link| *link;
    value_into: Box<Fork>, |inner| std::convert::identity(inner).into(), |link| *link;
    mapped: Box<Fork>, |inner| Some(inner).map(Box::new).unwrap(), |link| *link;
    deep: Deep<Box<Fork>>, |inner| Deep::new(Box::new(inner)), |link| link.into_value();
    deep_into: Deep<Box<Fork>>, |inner| inner.into(), |link| link.into_value();
    counted: Rc<Fork>, |inner| Rc::new(inner), |link| Rc::unwrap_or_clone(link);
    counted_into: Rc<Fork>, |inner| inner.into(), |link| Rc::unwrap_or_clone(link);
    atomic: Arc<Fork>, |inner| Arc::new(inner), |link| Arc::unwrap_or_clone(link);
    atomic_into: Arc<Fork>, |inner| inner.into(), |link| Arc::unwrap_or_clone(link);
    deep_counted: Deep<Rc<Fork>>, |inner| Deep::new(Rc::new(inner)),
        |link| Rc::unwrap_or_clone(Deep::into_inner(link));
}

#[test]
fn a_shared_cell_is_copied_and_left_alone() {
    use counted::{cases, full};

    agrees!(cases, |n| {
        let fork = full(n);
        (by_helpers(fork.clone()), fork)
    });
}

#[inline_union]
#[derive(Debug)]
pub enum Packed {
    Leaf(u32),
    #[boxed]
    Pair(Packed, Tracked, Packed),
}

fn packed(leaves: u32) -> Packed {
    match leaves {
        0 | 1 => Packed::Leaf(leaves),
        _ => Packed::Pair(packed(leaves / 2), Tracked::new(leaves), packed(leaves - leaves / 2)),
    }
}

#[twice]
mod unions {
    #[reuse_cells]
    fn pair(a: Packed, tag: Tracked, b: Packed) -> Packed {
        Packed::Pair(a, tag, b)
    }

    #[reuse_cells]
    pub fn by_a_helper(fork: Packed) -> Packed {
        match fork.unpack() {
            PackedOwned::Leaf(n) => Packed::Leaf(effect(n) + 1),
            PackedOwned::Pair(a, tag, b) => pair(by_a_helper(b), tag, by_a_helper(a)),
        }
    }

    #[reuse_cells]
    pub fn in_one_body(fork: Packed) -> Packed {
        match fork.unpack() {
            PackedOwned::Leaf(n) => Packed::Leaf(n),
            PackedOwned::Pair(a, tag, b) if tag.0 % 2 == 0 => Packed::Pair(b, tag, a),
            PackedOwned::Pair(a, tag, b) => Packed::Pair(in_one_body(b), tag, in_one_body(a)),
        }
    }

    #[tailrec_mod_constr]
    pub fn in_a_loop(fork: Packed) -> Packed {
        match fork.unpack() {
            PackedOwned::Leaf(n) => Packed::Leaf(n),
            PackedOwned::Pair(a, tag, b) if tag.0 % 2 == 0 => pair(in_a_loop(b), tag, a),
            PackedOwned::Pair(a, tag, b) => Packed::Pair(in_a_loop(b), tag, in_a_loop(a)),
        }
    }
}

#[test]
fn a_boxed_variant() {
    allocates!(0, unions, |n| by_a_helper(packed(n)));
    allocates!(0, unions, |n| in_one_body(packed(n)));
    allocates!(0, unions, |n| in_a_loop(packed(n)));
}
