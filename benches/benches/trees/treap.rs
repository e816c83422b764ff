//! A treap behind `Rc`, by split and join. Nothing was tuned to this one.

use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Node(Treap, u64, Treap);

type Treap = Option<Rc<Node>>;

fn priority(key: u64) -> u64 {
    (key ^ key << 17)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        .rotate_left(29)
        .wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

both! {
    /// The keys below `at`, and the others.
    fn split(treap: Treap, at: u64) -> (Treap, Treap) {
        let Some(top) = treap else { return (None, None) };
        let Node(left, key, right) = Rc::unwrap_or_clone(top);
        if key < at {
            let (below, above) = split(right, at);
            (Some(Rc::new(Node(left, key, below))), above)
        } else {
            let (below, above) = split(left, at);
            (below, Some(Rc::new(Node(above, key, right))))
        }
    }

    fn join(below: Treap, above: Treap) -> Treap {
        match (below, above) {
            (None, only) | (only, None) => only,
            (Some(below), Some(above)) if priority(below.1) > priority(above.1) => {
                let Node(left, key, right) = Rc::unwrap_or_clone(below);
                Some(Rc::new(Node(left, key, join(right, Some(above)))))
            }
            (below, Some(above)) => {
                let Node(left, key, right) = Rc::unwrap_or_clone(above);
                Some(Rc::new(Node(join(below, left), key, right)))
            }
        }
    }

    fn insert(treap: Treap, key: u64) -> Treap {
        let (below, above) = split(treap, key);
        join(join(below, Some(Rc::new(Node(None, key, None)))), above)
    }

    pub fn build(keys: Vec<u64>) -> Treap {
        keys.into_iter().fold(None, insert)
    }
}
