//! Persistent maps and vectors, and tries.

use std::borrow::Borrow;

use crate::prelude::*;

#[twice]
mod maps {
    #[derive(Clone, Debug)]
    pub struct Node<K> {
        pub key: K,
        size: u32,
        left: Link<K>,
        right: Link<K>,
    }

    pub type Link<K> = Option<Rc<Node<K>>>;

    /// A search tree that is one path. The key `depth + 1` belongs at its end.
    pub fn path(rng: &mut Rng, depth: u32, side: Option<Side>) -> Rc<Node<Tracked>> {
        let root = (0..=depth).fold(None, |below, level| {
            let side = side.unwrap_or(if rng.bool() { Left } else { Right });
            let key = if side == Left { depth + 2 + level } else { depth - level };
            let (left, right) = side.place(below, None);
            Some(Rc::new(Node { key: Tracked::new(key), size: level + 1, left, right }))
        });
        root.unwrap()
    }

    impl<K> Node<K> {
        /// Calls in `and_then` closures, with a borrowed form of the key (rpds).
        #[tailrec_mod_constr(strict)]
        pub fn find<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&K>
        where
            K: Borrow<Q>,
        {
            match key.cmp(self.key.borrow()) {
                Ordering::Less => self.left.as_ref().and_then(|child| child.find(key)),
                Ordering::Equal => Some(&self.key),
                Ordering::Greater => self.right.as_ref().and_then(|child| child.find(key)),
            }
        }

        /// Returns a `&mut` into a child that it first makes unique (im's B-tree).
        #[tailrec_mod_constr(strict)]
        pub fn size_mut(&mut self, key: &K) -> Option<&mut u32>
        where
            K: Clone + Ord,
        {
            let link = match key.cmp(&self.key) {
                Ordering::Equal => return Some(&mut self.size),
                Ordering::Less => &mut self.left,
                Ordering::Greater => &mut self.right,
            };
            match *link {
                None => None,
                Some(ref mut shared) => {
                    let child = Rc::make_mut(shared);
                    child.size_mut(key)
                }
            }
        }

        /// Threads a vector of references to the nodes through by value (im's iterators).
        #[tailrec_mod_constr(strict)]
        pub fn descent<'a>(&'a self, mut trail: Vec<(&'a Self, u32)>) -> Vec<(&'a Self, u32)>
        where
            K: 'a,
        {
            trail.push((self, effect(self.size)));
            match self.left {
                None => trail,
                Some(ref child) => child.descent(trail),
            }
        }

        fn joined(left: &Link<K>, key: K, right: &Link<K>) -> Link<K> {
            let size = [left, right].into_iter().flatten().map(|node| node.size).sum::<u32>() + 1;
            Some(Rc::new(Self { key, size, left: left.clone(), right: right.clone() }))
        }

        /// Lends the result to a function that rebalances (immutable-chunkmap).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn without_least(&self) -> Link<K>
        where
            K: Clone,
        {
            match self.left {
                None => self.right.clone(),
                Some(ref left) => {
                    Self::joined(&left.without_least(), self.key.clone(), &self.right)
                }
            }
        }
    }

    /// A nested function that repairs each node on the way back up (rpds's red-black tree).
    pub fn add<K: Clone + Ord>(root: &mut Link<K>, key: K) -> bool {
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        fn below<K: Clone + Ord>(link: &mut Link<K>, key: K) -> bool {
            let Some(node) = link else {
                *link = Some(Rc::new(Node { key, size: 1, left: None, right: None }));
                return true;
            };
            let node = Rc::make_mut(node);
            let is_new = match key.cmp(&node.key) {
                Ordering::Less => below(&mut node.left, key),
                Ordering::Equal => false,
                Ordering::Greater => below(&mut node.right, key),
            };
            if is_new {
                node.size += 1;
            }
            is_new
        }
        below(root, key)
    }
}

#[twice]
mod tries {
    #[derive(Clone, Debug)]
    pub enum Chunk<T> {
        Items(Vec<T>),
        Chunks(Vec<Rc<Chunk<T>>>),
    }

    impl<T: Clone> Chunk<T> {
        /// One call on a child that exists, and one on a local that is pushed afterwards (rpds).
        #[tailrec_mod_constr]
        pub fn store<F: Fn(u32) -> usize>(&mut self, item: T, height: u32, digit: F) {
            let at = digit(height);
            match self {
                Self::Items(items) => {
                    debug_assert_eq!(height, 0);
                    items.push(item);
                }
                Self::Chunks(chunks) => {
                    debug_assert!(height > 0);
                    match chunks.get_mut(at) {
                        Some(chunk) => {
                            Rc::make_mut(chunk).store(item, height - 1, digit);
                        }
                        None => {
                            let mut chunk =
                                if height > 1 { Self::Chunks(vec![]) } else { Self::Items(vec![]) };
                            chunk.store(item, height - 1, digit);
                            chunks.push(Rc::new(chunk));
                        }
                    }
                }
            }
        }
    }

    #[derive(Debug)]
    pub enum Entry {
        Clash(Bucket),
        Table(Rc<Table>),
    }

    #[derive(Debug)]
    pub struct Bucket(pub Vec<Tracked>);

    #[derive(Debug)]
    pub struct Table(pub Vec<Entry>);

    impl Bucket {
        fn get(&self, key: u32) -> Option<&Tracked> {
            self.0.iter().find(|own| own.0 % 2 == key % 2)
        }
    }

    impl Table {
        /// Shares its name with a slice's method and with another type's (im's hash trie).
        #[tailrec_mod_constr(strict)]
        pub fn get(&self, key: u32, shift: u32) -> Option<&Tracked> {
            if let Some(entry) = self.0.get(effect(shift) as usize % self.0.len()) {
                match entry {
                    Entry::Clash(bucket) => bucket.get(key),
                    Entry::Table(table) => table.get(key, shift + 1),
                }
            } else {
                None
            }
        }
    }

    #[derive(Debug, Default)]
    pub struct Radix {
        value: Option<Tracked>,
        children: [Option<Box<Radix>>; 2],
    }

    pub fn radix(rng: &mut Rng, digits: &[usize]) -> Box<Radix> {
        let mut node = || Box::new(Radix { value: Some(tracked(rng)), ..Radix::default() });
        digits.iter().rfold(node(), |below, &digit| {
            let mut above = node();
            above.children[digit] = Some(below);
            above
        })
    }

    /// Hands an owned child back to its parent, then borrows it from there (`radix_trie`).
    #[tailrec_mod_constr(strict)]
    pub fn remove(
        parent: &mut Radix,
        mut node: Box<Radix>,
        position: usize,
        digits: &[usize],
    ) -> Option<Tracked> {
        let digit = digits[0];
        let child = node.children[digit].take();
        parent.children[position] = Some(node);
        match child {
            Some(mut child) => {
                let node = parent.children[position].as_mut().unwrap();
                match digits.len() {
                    1 => child.value.take(),
                    _ => remove(node, child, digit, &digits[1..]),
                }
            }
            None => None,
        }
    }
}

#[test]
fn finding() {
    seeded!(loops, maps, |rng, n| {
        let tree = path(rng, n, None);
        (tree.find(&Tracked::new(n + rng.u32(..3))).map(Tracked::id), tree)
    });
}

#[test]
fn finding_to_change() {
    seeded!(loops, maps, |rng, n| {
        let original = path(rng, n, None);
        let mut copy = original.clone();
        let size = Rc::make_mut(&mut copy).size_mut(&Tracked::new(n + rng.u32(..3)));
        (size.map(std::mem::take), copy, original)
    });
}

#[test]
fn descending() {
    seeded!(loops, maps, |rng, n| {
        let tree = path(rng, n, Some(Left));
        let trail = tree.descent(Vec::new());
        (trail.iter().map(|(node, size)| (node.key.0, *size)).collect::<Vec<_>>(), tree)
    });
}

#[test]
fn removing_the_least() {
    seeded!(recurses, maps, |rng, n| {
        let tree = path(rng, n, Some(Left));
        (tree.without_least(), tree)
    });
}

#[test]
fn adding() {
    seeded!(recurses, maps, |rng, n| {
        let mut tree = Some(path(rng, n, None));
        (add(&mut tree, Tracked::new(n + rng.u32(..3))), tree)
    });
}

#[test]
fn storing() {
    seeded!(loops, tries, |rng, n| {
        let items = Chunk::Items(vec![tracked(rng)]);
        let mut root = (0..n).fold(items, |below, _| Chunk::Chunks(vec![Rc::new(below)]));
        root.store(tracked(rng), n, |height| effect(height) as usize / 1_000_000);
        root
    });
    seeded!(recurses, tries, |rng, n| {
        let mut root = Chunk::Chunks(Vec::new());
        root.store(tracked(rng), n + 1, |height| effect(height) as usize);
        root
    });
}

#[test]
fn hashing() {
    seeded!(loops, tries, |rng, n| {
        let last = Table(vec![Entry::Clash(Bucket(vec![tracked(rng), tracked(rng)]))]);
        let table = (0..n).fold(last, |below, _| Table(vec![Entry::Table(Rc::new(below))]));
        (table.get(rng.u32(..), 0).map(Tracked::id), table)
    });
}

#[test]
fn removing_from_a_trie() {
    seeded!(loops, tries, |rng, n| {
        let digits: Vec<_> = (0..=n).map(|_| rng.usize(..2)).collect();
        let mut root = Radix::default();
        (remove(&mut root, radix(rng, &digits), 0, &digits), root)
    });
}
