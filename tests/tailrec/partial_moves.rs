//! A field that is moved out of a `Box`, on its way to the call, leaves the rest of the box usable.

use crate::prelude::*;

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn by_closure(mut node: Box<Node>) -> Box<Node> {
        node.next = node.next.map(|next| by_closure(next));
        node
    }

    #[tailrec_mod_constr]
    pub fn by_closure_and_refilled(mut node: Box<Node>) -> Link {
        if effect(node.value.0) == 3 {
            return Some(node);
        }
        node.next = node.next.and_then(|next| by_closure_and_refilled(next));
        Some(node)
    }

    #[tailrec_mod_constr(strict)]
    pub fn by_method(mut node: Box<Node>) -> Link {
        if node.next.is_none() {
            return Some(node);
        }
        node.next = by_method(node.next.unwrap());
        Some(node)
    }

    #[tailrec_mod_constr(strict)]
    pub fn matched_then_taken(link: Link) -> Link {
        let mut node = link?;
        if let None = node.next {
            effect(node.value.0);
        }
        node.next = matched_then_taken(node.next.take());
        Some(node)
    }

    #[tailrec_mod_constr]
    #[allow(deprecated, reason = "no call loops")]
    pub fn by_unknown_means(mut node: Box<Node>) -> Link {
        if effect(node.value.0) % 2 == 0 {
            node.next = match node.next {
                Some(next) => by_unknown_means(next),
                None => None,
            };
            Some(node)
        } else {
            let Some(next) = node.next.into_iter().next() else { return None };
            node.next = by_unknown_means(next);
            Some(node)
        }
    }

    #[tailrec_mod_constr]
    pub fn beside_a_closure_that_stays(link: Link, loops: bool) -> Link {
        if loops {
            link.map(|node| {
                Box::new(Node {
                    value: node.value,
                    next: beside_a_closure_that_stays(node.next, false),
                })
            })
        } else {
            link.map(|node| {
                let next = beside_a_closure_that_stays(node.next, true);
                effect(1);
                Box::new(Node { value: node.value, next })
            })
        }
    }

    pub trait Visit {
        fn visited(self) -> Self;
    }

    impl Visit for Link {
        #[tailrec_mod_constr(strict)]
        fn visited(self) -> Self {
            let mut node = self?;
            effect(node.value.0);
            node.next = node.next.visited();
            Some(node)
        }
    }
}

#[test]
fn as_the_option_of_a_closure() {
    loops!(cases, |n| by_closure(nodes(0..n + 1).unwrap()));
    loops!(cases, |n| by_closure_and_refilled(nodes(n % 7..n + 7).unwrap()));
}

#[test]
fn in_a_closure_whose_call_stays_ordinary() {
    agrees!(cases, |n| beside_a_closure_that_stays(nodes(0..n), true));
}

#[test]
fn by_a_method_of_option() {
    loops!(cases, |n| by_method(nodes(0..n + 1).unwrap()));
}

#[test]
fn a_link_that_may_have_moved_keeps_the_call_ordinary() {
    recurses!(cases, |n| by_unknown_means(nodes(0..n + 1).unwrap()));
    loops!(cases, |n| matched_then_taken(nodes(0..n)));
}

#[test]
fn as_a_receiver() {
    loops!(cases, |n| nodes(0..n).visited());
}
