//! No trait or item beside a marked function changes what it does.

use crate::prelude::*;

#[twice]
mod cases {
    among_hostile_names! {
        const chain: () = ();
        const kept: () = ();
        static arguments: () = ();
        struct hole;
        struct step;

        #[tailrec_mod_constr(strict)]
        pub fn odds(items: List) -> List {
            match items {
                Nil => Nil,
                Cons(x, rest) if effect(x.0) % 2 == 1 => Cons(x, Box::new(odds(*rest))),
                Cons(_, rest) => odds(*rest),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn fallible(n: u32, bad: u32) -> ::std::result::Result<List, u32> {
            use ::std::result::Result::{Err, Ok};

            match n {
                _ if n == bad => Err(n),
                0 => Ok(Nil),
                _ => Ok(Cons(Tracked::new(n), Box::new(fallible(n - 1, bad)?))),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn updated(link: Link) -> Link {
            let mut node = link?;
            if effect(node.value.0) % 2 == 0 {
                return updated(node.next);
            }
            node.next = updated(node.next);
            Option::Some(node)
        }

        #[tailrec_mod_constr(strict)]
        pub fn in_a_closure(link: Link) -> Link {
            link.and_then(|node| {
                Option::Some(Box::new(Node { value: node.value, next: in_a_closure(node.next) }))
            })
        }

        #[tailrec_mod_constr(strict)]
        pub fn counted(items: Rc<Shared>) -> Rc<Shared> {
            match Rc::unwrap_or_clone(items) {
                Shared::End => Rc::new(Shared::End),
                Shared::More(x, rest) => Rc::new(Shared::More(x, counted(rest))),
            }
        }

        #[tailrec_mod_constr]
        pub fn two_children(tree: Tree) -> Tree {
            match tree {
                Tree::Leaf => Tree::Leaf,
                Tree::Fork(left, x, right) => {
                    Tree::Fork(Box::new(two_children(*right)), x, Box::new(two_children(*left)))
                }
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn outer(n: u32) -> List {
            #[tailrec_mod_constr]
            fn inner(n: u32, _from: Tracked) -> List {
                Cons(Tracked::new(n), Box::new(outer(n - 1)))
            }

            if n == 0 { Nil } else { inner(n, Tracked::new(n + 100)) }
        }

        #[derive(Debug)]
        pub struct Even(Option<Box<Odd>>);

        #[derive(Debug)]
        pub struct Odd(Tracked, Box<Even>);

        pub struct Builder(pub u32);

        #[tailrec_mod_constr(strict)]
        impl Builder {
            #[tailrec_mod_constr]
            pub fn even(&mut self) -> Even {
                Even(if self.0 == 0 { Option::None } else { Option::Some(Box::new(self.odd())) })
            }

            #[tailrec_mod_constr]
            fn odd(&mut self) -> Odd {
                self.0 -= 1;
                Odd(Tracked::new(self.0), Box::new(self.even()))
            }
        }

        pub struct Stage(Option<Box<Stage>>);

        impl Stage {
            pub fn with_depth(n: u32) -> Self {
                (0..n).fold(Self(Option::None), |rest, _| Self(Option::Some(Box::new(rest))))
            }

            #[tailrec_mod_constr(strict)]
            pub fn depth(&self, sum: u32) -> u32 {
                let Option::Some(below) = &self.0 else { return sum };
                below.depth(effect(sum) + 1)
            }
        }
    }
}

macro_rules! for_each_receiver {
    ($($module:ident)*) => {$(
        #[test]
        fn $module() {
            keeps!(cases, |n| $module::odds(list(n)));
            loops!(cases, |n| $module::fallible(n, 2));
            keeps!(cases, |n| $module::updated(nodes(0..n)));
            loops!(cases, |n| $module::in_a_closure(nodes(0..n)));
            loops!(cases, |n| $module::counted(shared(n)));
            agrees!(cases, |n| $module::two_children(zigzag(n)));
            keeps!(cases, |n| $module::outer(n));
            loops!(cases, |n| $module::Builder(n).even());
            loops!(cases, |n| $module::Stage::with_depth(n).depth(0));
        }
    )*};
}

for_each_receiver!(by_value by_reference by_mutable_reference);
