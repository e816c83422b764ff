//! Insertion into a red-black tree, which rebalances only below a red child.

use std::cmp::Ordering::{Equal, Greater, Less};

use Colour::{Black, Red};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colour {
    Red,
    Black,
}

#[derive(Debug)]
pub struct Node {
    colour: Colour,
    left: Tree,
    key: u64,
    value: bool,
    right: Tree,
}

pub type Tree = Option<Box<Node>>;

fn is_red(tree: &Tree) -> bool {
    tree.as_ref().is_some_and(|top| top.colour == Red)
}

/// The functional version. `$attribute` goes on the one recursive function.
macro_rules! functional {
    ($wrap:ident $(, $attribute:meta)?) => {$wrap! {
        fn node(colour: Colour, left: Tree, (key, value): (u64, bool), right: Tree) -> Tree {
            Some(Box::new(Node { colour, left, key, value, right }))
        }

        fn parts(tree: Tree) -> (Tree, (u64, bool), Tree) {
            let Node { left, key, value, right, .. } = *tree.unwrap();
            (left, (key, value), right)
        }

        fn balance_left(left: Tree, z: (u64, bool), d: Tree) -> Tree {
            let (a, x, b) = parts(left);
            if is_red(&a) {
                let (p, w, q) = parts(a);
                node(Red, node(Black, p, w, q), x, node(Black, b, z, d))
            } else if is_red(&b) {
                let (p, y, q) = parts(b);
                node(Red, node(Black, a, x, p), y, node(Black, q, z, d))
            } else {
                node(Black, node(Red, a, x, b), z, d)
            }
        }

        fn balance_right(a: Tree, x: (u64, bool), right: Tree) -> Tree {
            let (c, z, d) = parts(right);
            if is_red(&c) {
                let (p, y, q) = parts(c);
                node(Red, node(Black, a, x, p), y, node(Black, q, z, d))
            } else if is_red(&d) {
                let (p, w, q) = parts(d);
                node(Red, node(Black, a, x, c), z, node(Black, p, w, q))
            } else {
                node(Black, a, x, node(Red, c, z, d))
            }
        }

        $(#[$attribute])?
        fn descend(tree: Tree, new: (u64, bool)) -> Tree {
            let Some(top) = tree else { return node(Red, None, new, None) };
            let Node { colour, left, key, value, right } = *top;
            match new.0.cmp(&key) {
                Less if colour == Black && is_red(&left) => balance_left(descend(left, new), (key, value), right),
                Greater if colour == Black && is_red(&right) => balance_right(left, (key, value), descend(right, new)),
                Less => Some(Box::new(Node { colour, left: descend(left, new), key, value, right })),
                Greater => Some(Box::new(Node { colour, left, key, value, right: descend(right, new) })),
                Equal => node(colour, left, new, right),
            }
        }

        fn insert(tree: Tree, key: u64) -> Tree {
            let (left, entry, right) = parts(descend(tree, (key, key % 10 == 0)));
            node(Black, left, entry, right)
        }

        pub fn build(keys: Vec<u64>) -> Tree {
            keys.into_iter().fold(None, insert)
        }
    }};
}

macro_rules! looping {
    ($($item:item)*) => {
        #[::modcons::reuse_cells]
        pub mod looping {
            use super::*;
            $($item)*
        }
    };
}

functional!(both);
functional!(looping, ::modcons::tailrec_mod_constr);

/// The same tree, by rotations through `&mut`.
pub mod in_place {
    use super::*;

    macro_rules! balance {
        ($name:ident, $near:ident, $far:ident) => {
            fn $name(top: &mut Box<Node>) {
                let child = top.$near.as_mut().unwrap();
                let (near_is_red, far_is_red) = (is_red(&child.$near), is_red(&child.$far));
                if !near_is_red && !far_is_red {
                    return;
                }
                let mut child = top.$near.take().unwrap();
                if !near_is_red {
                    let mut inner = child.$far.take().unwrap();
                    child.$far = inner.$near.take();
                    inner.$near = Some(child);
                    child = inner;
                }
                child.$near.as_mut().unwrap().colour = Black;
                top.$near = child.$far.take();
                let old = std::mem::replace(top, child);
                top.$far = Some(old);
            }
        };
    }

    balance!(balance_left, left, right);
    balance!(balance_right, right, left);

    fn descend(mut tree: &mut Tree, (key, value): (u64, bool)) {
        while let Some(top) = tree {
            tree = match key.cmp(&top.key) {
                Less if top.colour == Black && is_red(&top.left) => {
                    descend(&mut top.left, (key, value));
                    return balance_left(top);
                }
                Greater if top.colour == Black && is_red(&top.right) => {
                    descend(&mut top.right, (key, value));
                    return balance_right(top);
                }
                Less => &mut top.left,
                Greater => &mut top.right,
                Equal => return top.value = value,
            };
        }
        *tree = Some(Box::new(Node { colour: Red, left: None, key, value, right: None }));
    }

    pub fn build(keys: Vec<u64>) -> Tree {
        let mut tree = None;
        for key in keys {
            descend(&mut tree, (key, key % 10 == 0));
            tree.iter_mut().for_each(|top| top.colour = Black);
        }
        tree
    }
}
