//! Results that are named first, links that are assigned, and closures on an `Option`.

use std::ops::{Deref, DerefMut};

use crate::prelude::*;

#[derive(Debug)]
pub enum Search {
    Leaf,
    Fork(Rc<Search>, u32, Rc<Search>),
}

#[derive(Debug)]
pub struct Plain {
    pub value: Tracked,
    pub next: Option<Box<Plain>>,
}

#[derive(Debug)]
pub struct Branching {
    pub left: Option<Box<Branching>>,
    pub key: u32,
    pub right: Option<Box<Branching>>,
}

/// Its link lies behind a `DerefMut` that the loop must not trust.
#[derive(Debug)]
pub struct Wrapper(pub Box<Wrapped>);

#[derive(Debug)]
pub struct Wrapped {
    pub next: Option<Wrapper>,
}

impl Deref for Wrapper {
    type Target = Wrapped;

    fn deref(&self) -> &Wrapped {
        &self.0
    }
}

impl DerefMut for Wrapper {
    fn deref_mut(&mut self) -> &mut Wrapped {
        effect(7);
        &mut self.0
    }
}

#[derive(Debug)]
pub enum Pairs {
    End,
    Two([Box<Pairs>; 1]),
}

pub fn search_zigzag(depth: u32) -> Rc<Search> {
    let leaf = Rc::new(Search::Leaf);
    (0..depth).fold(leaf.clone(), |below, level| {
        Rc::new(match level % 2 {
            0 => Search::Fork(below, depth + level + 1, leaf.clone()),
            _ => Search::Fork(leaf.clone(), depth - level, below),
        })
    })
}

fn plain(length: u32) -> Plain {
    (1..=length).fold(Plain { value: Tracked::new(0), next: None }, |next, n| Plain {
        value: Tracked::new(n),
        next: Some(Box::new(next)),
    })
}

#[twice]
pub mod named {
    #[tailrec_mod_constr(strict)]
    pub fn simple(list: List) -> List {
        let Cons(x, rest) = list else { return Nil };
        let x = Tracked::new(x.0 + 100);
        let rest = simple(*rest);
        Cons(x, Box::new(rest))
    }

    #[tailrec_mod_constr(strict)]
    pub fn several_lets(n: u32) -> Link {
        if n == 0 {
            return None;
        }
        let value = Tracked::new(n);
        let next: Link = several_lets(n - 1);
        let node = Node { next, value };
        let boxed = Box::new(node);
        return Some(boxed);
    }

    #[tailrec_mod_constr]
    pub fn last_of_two(tree: &Tree) -> Tree {
        let Tree::Fork(left, x, right) = tree else { return Tree::Leaf };
        let x = x.clone();
        let left = last_of_two(left);
        let right = last_of_two(right);
        Tree::Fork(Box::new(left), x, Box::new(right))
    }

    #[tailrec_mod_constr]
    pub fn effect_after(n: u32) -> List {
        match n {
            0 => Nil,
            u32::MAX => effect_after(0),
            _ => {
                let rest = effect_after(n - 1);
                Cons(Tracked::new(n), Box::new(rest))
            }
        }
    }

    #[tailrec_mod_constr]
    pub fn used_twice(n: u32) -> Rc<Search> {
        match n {
            0 => Rc::new(Search::Leaf),
            u32::MAX => used_twice(0),
            _ => {
                let below = used_twice(n - 1);
                let count = Rc::strong_count(&below) as u32;
                Rc::new(Search::Fork(below, count, Rc::new(Search::Leaf)))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn persistent_insert(tree: &Rc<Search>, new: u32) -> Rc<Search> {
        match &**tree {
            Search::Leaf => Rc::new(Search::Fork(tree.clone(), new, tree.clone())),
            Search::Fork(left, key, right) if new < *key => {
                let right = Rc::clone(right);
                let left = persistent_insert(left, new);
                Rc::new(Search::Fork(left, *key, right))
            }
            Search::Fork(left, key, right) => {
                Rc::new(Search::Fork(left.clone(), *key, persistent_insert(right, new)))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn add_digits(a: Link, b: Link, carry: u32) -> Link {
        if a.is_none() && b.is_none() && carry == 0 {
            return None;
        }
        let (x, a) = a.map_or((0, None), |node| (node.value.0, node.next));
        let (y, b) = b.map_or((0, None), |node| (node.value.0, node.next));
        let sum = x + y + carry;
        Some(Box::new(Node { value: Tracked::new(sum % 10), next: add_digits(a, b, sum / 10) }))
    }
}

#[test]
fn a_result_named_first() {
    keeps!(named, |n| simple(list(n)));
    loops!(named, |n| several_lets(n));
    loops!(named, |n| persistent_insert(&search_zigzag(n), n));
    loops!(named, |n| add_digits(nodes((0..n).map(|_| 9)), nodes((0..n / 2).map(|x| x % 10)), 0));
    // More kept values than these would need a buffer.
    let input = list(30);
    assert_eq!(counting_allocations(|| named::marked::simple(input)).1, 0);
}

#[test]
fn of_two_named_calls_the_last_loops() {
    let spine = |n, is_right| {
        (0..n).fold(Tree::Leaf, |below, x| {
            let (below, leaf) = (Box::new(below), Box::new(Tree::Leaf));
            if is_right {
                Tree::Fork(leaf, Tracked(x), below)
            } else {
                Tree::Fork(below, Tracked(x), leaf)
            }
        })
    };
    loops!(named, |n| last_of_two(&spine(n, true)));
    recurses!(named, |n| last_of_two(&spine(n, false)));
}

#[test]
fn a_named_result_that_waits_for_other_code() {
    recurses!(named, |n| effect_after(n));
    recurses!(named, |n| used_twice(n));
}

#[twice]
pub mod update {
    #[tailrec_mod_constr(strict)]
    pub fn merge(a: Link, b: Link) -> Link {
        match (a, b) {
            (None, rest) | (rest, None) => rest,
            (Some(mut a), Some(mut b)) => {
                if effect(a.value.0) <= b.value.0 {
                    a.next = merge(a.next.take(), Some(b));
                    Some(a)
                } else {
                    b.next = merge(Some(a), b.next);
                    Some(b)
                }
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn filter(link: Link) -> Link {
        let mut node = link?;
        if effect(node.value.0) % 3 == 0 {
            return filter(node.next.take());
        }
        node.next = filter(node.next.take());
        Some(node)
    }

    #[tailrec_mod_constr(strict)]
    pub fn swap_pairs(link: Link) -> Link {
        let mut first = link?;
        let Some(mut second) = first.next.take() else { return Some(first) };
        effect(first.value.0);
        first.next = swap_pairs(second.next.take());
        second.next = Some(first);
        Some(second)
    }

    #[tailrec_mod_constr(strict)]
    pub fn fresh(n: u32) -> Link {
        let mut node = Node { value: Tracked::new(n.checked_sub(1)?), next: None };
        let rest = fresh(n - 1);
        node.next = rest;
        Some(Box::new(node))
    }

    #[tailrec_mod_constr(strict)]
    pub fn unboxed(mut node: Plain) -> Plain {
        effect(node.value.0);
        match node.next {
            None => node,
            Some(next) => {
                node.next = Some(Box::new(unboxed(*next)));
                node
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn inside_some(mut node: Box<Plain>) -> Box<Plain> {
        effect(node.value.0);
        let Some(next) = node.next.take() else { return node };
        node.next = Some(inside_some(next));
        node
    }

    #[tailrec_mod_constr(strict)]
    pub fn insert(tree: Option<Box<Branching>>, key: u32) -> Option<Box<Branching>> {
        let Some(mut node) = tree else {
            return Some(Box::new(Branching { left: None, key, right: None }));
        };
        if key < effect(node.key) {
            node.left = insert(node.left.take(), key);
            Some(node)
        } else {
            node.right = insert(node.right.take(), key);
            Some(node)
        }
    }

    /// The link still has a value, which the assignment drops after the call.
    #[tailrec_mod_constr]
    pub fn overwrites(n: u32) -> Link {
        let mut node =
            Box::new(Node { value: Tracked::new(n.checked_sub(1)?), next: nodes(100..101) });
        node.next = overwrites(n - 1);
        Some(node)
    }

    #[tailrec_mod_constr]
    pub fn behind_deref(n: u32) -> Option<Wrapper> {
        let mut node = Wrapper(Box::new(Wrapped { next: None }));
        node.next = behind_deref(effect(n).checked_sub(1)?);
        Some(node)
    }
}

fn branching(depth: u32) -> Option<Box<Branching>> {
    (0..depth).fold(None, |below, level| {
        Some(Box::new(match level % 2 {
            0 => Branching { left: below, key: depth + level + 1, right: None },
            _ => Branching { left: None, key: depth - level, right: below },
        }))
    })
}

#[test]
fn a_link_that_is_assigned() {
    loops!(update, |n| merge(nodes((0..n).map(|x| x * 2)), nodes((0..n).map(|x| x * 3))));
    keeps!(update, |n| filter(nodes((0..n).map(|x| x * 3 / 2))));
    loops!(update, |n| swap_pairs(nodes(0..n)));
    loops!(update, |n| fresh(n));
    loops!(update, |n| unboxed(plain(n)));
    loops!(update, |n| inside_some(Box::new(plain(n))));
    loops!(update, |n| insert(branching(n), n));
}

#[test]
fn an_update_allocates_nothing() {
    use update::marked::*;
    let (first, second, third) = (nodes(0..500), nodes(0..500), plain(500));
    assert_eq!(counting_allocations(|| (swap_pairs(merge(first, second)), unboxed(third))).1, 0);
    // It keeps each node that it skips, and more than these would need a buffer.
    let few = nodes(0..90);
    assert_eq!(counting_allocations(|| filter(few)).1, 0);
}

#[test]
fn an_assignment_that_does_more_stays_after_the_call() {
    recurses!(update, |n| overwrites(n));
    recurses!(update, |n| behind_deref(n));
}

#[twice]
mod closure {
    #[tailrec_mod_constr(strict)]
    pub fn by_value(link: Link) -> Link {
        link.map(|node| Box::new(Node { value: node.value, next: by_value(node.next) }))
    }

    #[tailrec_mod_constr(strict)]
    pub fn by_reference(link: &Link) -> Link {
        link.as_ref().map(|node| {
            Box::new(Node { value: node.value.clone(), next: by_reference(&node.next) })
        })
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_a_field(node: &Plain) -> Plain {
        Plain {
            value: node.value.clone(),
            next: node.next.as_deref().map(|next| Box::new(in_a_field(next))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn until(link: Link, stop: u32) -> Link {
        link.and_then(|node| {
            let Node { value, next } = *node;
            value.0.checked_sub(0).filter(|&own| own != stop)?;
            Some(Box::new(Node { value, next: until(next, stop) }))
        })
    }

    #[tailrec_mod_constr(strict)]
    pub fn find(link: &Link, wanted: u32) -> Option<&Tracked> {
        link.as_ref().and_then(|node| {
            if effect(node.value.0) == wanted {
                Some(&node.value)
            } else {
                find(&node.next, wanted)
            }
        })
    }

    /// On `None` the closure is dropped, and `owned` with it, before the later parameter.
    #[tailrec_mod_constr(strict)]
    pub fn captures(link: Link, owned: Tracked, _later: Option<Tracked>) -> Link {
        link.map(|node| {
            Box::new(Node { value: node.value, next: captures(node.next, owned, None) })
        })
    }

    #[tailrec_mod_constr]
    pub fn not_an_option(n: u32) -> Pairs {
        if n == 0 {
            Pairs::End
        } else {
            Pairs::Two([n - 1].map(|m| Box::new(not_an_option(effect(m)))))
        }
    }
}

#[twice]
mod breaking {
    #[tailrec_mod_constr(strict)]
    pub fn evens(mut n: u32) -> List {
        loop {
            if n == 0 {
                break Nil;
            } else if n % 2 == 0 {
                let first = Tracked::new(n);
                let rest = evens(n - 1);
                break Cons(first, Box::new(rest));
            }
            n -= 1;
        }
    }
}

#[test]
fn a_name_that_a_break_uses() {
    loops!(breaking, |n| evens(n));
}

#[test]
fn a_closure_on_an_option() {
    loops!(closure, |n| by_value(nodes(0..n)));
    loops!(closure, |n| by_reference(&nodes(0..n)));
    loops!(closure, |n| in_a_field(&plain(n)));
    loops!(closure, |n| until(nodes(0..n), n.saturating_sub(2)));
    loops!(closure, |n| find(&nodes(0..n), n.saturating_sub(2)).map(Tracked::id));
    keeps!(closure, |n| captures(nodes(0..n), Tracked::new(50), Some(Tracked::new(60))));
    agrees!(closure, |_| captures(None, Tracked::new(50), Some(Tracked::new(60))));
    let input = nodes(0..500);
    assert_eq!(
        counting_allocations(|| closure::marked::until(closure::marked::by_value(input), 500)).1,
        0
    );
}

#[test]
fn a_closure_on_another_type() {
    recurses!(closure, |n| not_an_option(n));
}
