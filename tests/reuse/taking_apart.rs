//! The ways to move a value out of a box. What is left drops when it did.

use std::cmp::Ordering;

use crate::prelude::*;

#[twice]
mod cases {
    #[reuse_cells]
    fn node(left: Tree, key: Tracked, right: Tree) -> Tree {
        Some(Box::new(Node { left, key, note: Tracked::new(7), right }))
    }

    #[reuse_cells]
    pub fn by_pattern(tree: Tree) -> Tree {
        let old = tree?;
        let Node { left, key, note: _note, right } = *old;
        node(by_pattern(right), key, by_pattern(left))
    }

    #[reuse_cells]
    pub fn with_a_rest(tree: Tree) -> Tree {
        let (old, _later) = (tree?, Tracked::new(8));
        let Node { left, right, .. } = *old;
        node(with_a_rest(right), Tracked::new(9), with_a_rest(left))
    }

    #[tailrec_mod_constr]
    pub fn with_a_rest_at_a_site(tree: Tree) -> Tree {
        let old = tree?;
        let Node { left, key, right, .. } = *old;
        Some(Box::new(Node {
            left,
            key,
            note: Tracked::new(7),
            right: with_a_rest_at_a_site(right),
        }))
    }

    #[reuse_cells]
    pub fn with_wildcards(tree: Tree) -> Tree {
        let Some(old) = tree else { return None };
        match *old {
            Node { left: None, right: None, .. } => Some(old),
            Node { left, key: _, note: _, right } if effect(1) == 1 => {
                node(with_wildcards(left), Tracked::new(9), with_wildcards(right))
            }
            _ => None,
        }
    }

    #[reuse_cells]
    pub fn without_a_name(tree: Tree) -> Tree {
        let Node { mut left, key, right, .. } = *tree?;
        if left.is_some() {
            let child = *left.take().unwrap();
            left = node(without_a_name(child.left), child.key, child.right);
        }
        node(left, key, without_a_name(right))
    }

    #[tailrec_mod_constr(strict)]
    pub fn without_a_name_at_a_site(tree: Tree) -> Tree {
        let Node { left, key, note, right } = *tree?;
        Some(Box::new(Node { left, key, note, right: without_a_name_at_a_site(right) }))
    }

    #[reuse_cells]
    pub fn after_a_comparison(tree: Tree, key: u32, compare: fn(&u32, &u32) -> Ordering) -> Tree {
        let old = tree?;
        let order = key.cmp(&old.note.0);
        effect(u32::from(order.is_lt()));
        match compare(&key, &old.key.0) {
            Ordering::Less => node(after_a_comparison(old.left, key, compare), old.key, old.right),
            Ordering::Equal => Some(old),
            _ => node(old.left, old.key, after_a_comparison(old.right, key, compare)),
        }
    }

    // rustc declares the names after a `..` from the last.
    #[reuse_cells]
    pub fn after_a_rest(first: [Box<Node>; 3], second: [Box<Node>; 3]) -> Tree {
        let [.., by_field, _last] = first;
        let [.., by_pattern, _other_last] = second;
        let Node { key, .. } = *by_pattern;
        node(by_field.left, key, by_field.right)
    }

    #[reuse_cells]
    pub fn by_fields(tree: Tree) -> Tree {
        let old = tree?;
        effect(old.key.id());
        node(by_fields(old.right), old.key, by_fields(old.left))
    }

    #[reuse_cells]
    pub fn by_methods_of_fields(old: Box<Node>) -> Box<Node> {
        let left = old.right.map(by_methods_of_fields);
        let right = old.left.and_then(|child| node(None, child.key, child.right));
        Box::new(Node { left, key: old.key, note: Tracked::new(7), right })
    }

    #[reuse_cells]
    pub fn in_option_closures(tree: Tree) -> Tree {
        tree.and_then(|old| {
            let Node { left, key, right, .. } = *old;
            node(in_option_closures(left), key, in_option_closures(right))
        })
    }

    #[tailrec_mod_constr]
    pub fn one_closure_of_two_loops(Node { left, key, note, right }: Node) -> Node {
        Node {
            left: left.map(|child| Box::new(one_closure_of_two_loops(*child))),
            key,
            note,
            right: right.map(|child| Box::new(one_closure_of_two_loops(*child))),
        }
    }

    #[derive(Debug)]
    pub struct Pair {
        pub first: Box<Expr>,
        pub second: Box<Expr>,
    }

    #[reuse_cells]
    pub fn boxes_in_a_box(pair: Box<Pair>) -> Box<Pair> {
        Box::new(Pair { first: Box::new(*pair.second), second: Box::new(*pair.first) })
    }

    #[reuse_cells]
    pub fn nested_patterns(expr: Expr) -> Expr {
        let Add(a, b) = expr else { return expr };
        match *b {
            Add(b, c) => nested_patterns(Add(Box::new(Add(a, b)), c)),
            Neg(c) => Neg(Box::new(Add(a, c))),
            _ => Add(a, b),
        }
    }

    #[derive(Debug)]
    pub enum Term {
        Leaf(Tracked),
        Pair(Box<Term>, Box<Term>),
    }

    #[reuse_cells]
    impl Term {
        pub fn full(leaves: u32) -> Self {
            match leaves {
                0 | 1 => Self::Leaf(Tracked::new(leaves)),
                _ => Self::full(leaves / 2).join(Self::full(leaves - leaves / 2)),
            }
        }

        fn join(self, other: Self) -> Self {
            Self::Pair(self.into(), other.into())
        }

        pub fn flip(self, by: &Tracked, depth: u32) -> Self {
            match self {
                Self::Pair(a, b) => b.flip(by, depth + 1).join((*a).flip(by, depth + 1)),
                Self::Leaf(n) => Self::Leaf(Tracked::new(n.0 + by.0 + depth)),
            }
        }

        pub fn swap(self: Box<Self>) -> Box<Self> {
            match *self {
                Self::Pair(a, b) => Box::new(a.join(*b.swap())),
                _ => self,
            }
        }
    }

    pub fn flip(term: Term) -> Term {
        term.flip(&Tracked::new(100), 0)
    }
}

#[test]
fn a_pattern() {
    allocates!(0, cases, |n| by_pattern(tree(0..n)));
    allocates!(0, cases, |n| nested_patterns(expr(n)));
}

#[test]
fn a_pattern_that_leaves_parts() {
    allocates!(0, cases, |n| with_a_rest(tree(0..n)));
    allocates!(0, cases, |n| with_a_rest_at_a_site(tree(0..n)));
    allocates!(0, cases, |n| with_wildcards(tree(0..n)));
}

#[test]
fn a_box_without_a_name() {
    allocates!(0, cases, |n| without_a_name(tree(0..n)));
    allocates!(0, cases, |n| without_a_name_at_a_site(tree(0..n)));
}

#[test]
fn its_fields() {
    allocates!(0, cases, |n| by_fields(tree(0..n)));
    allocates!(0, cases, |n| after_a_comparison(tree(0..n), 3, u32::cmp));
    allocates!(0, cases, |n| by_methods_of_fields(tree(0..n + 1).unwrap()));
    agrees!(cases, |n| boxes_in_a_box(Box::new(Pair {
        first: expr(n).into(),
        second: expr(2).into()
    })));
    let pair = Box::new(cases::marked::Pair { first: expr(3).into(), second: expr(2).into() });
    assert_eq!(counting_allocations(|| cases::marked::boxes_in_a_box(pair)).1, 0);
}

#[test]
fn a_closures_parameter() {
    allocates!(0, cases, |n| in_option_closures(tree(0..n)));
    allocates!(0, cases, |n| one_closure_of_two_loops(*tree(0..n + 1).unwrap()));
}

#[test]
fn a_method_that_takes_self() {
    agrees!(cases, |n| flip(Term::full(n)));
    agrees!(cases, |n| Box::new(Term::full(n)).swap());
    let term = cases::marked::Term::full(scaled(99, 9));
    assert_eq!(counting_allocations(|| cases::marked::flip(term)).1, 0);
}

#[test]
fn a_box_that_is_declared_out_of_order() {
    let nodes = |from| [0, 1, 2].map(|n| tree(from + n..from + n + 1).unwrap());
    agrees!(cases, |n| after_a_rest(nodes(n + 10), nodes(n + 20)));
}
