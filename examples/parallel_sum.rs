//! A fork at every node of a tree, with no cut-off, however bushy or deep the tree is.

use modcons::{fork, stack_safe};

#[stack_safe]
enum Tree {
    Empty,
    Node(Box<Tree>, u64, Box<Tree>),
}

/// The numbers `from..to`, with the one that `root` picks at the top of each subtree.
#[stack_safe]
fn build(from: u64, to: u64, root: fn(u64, u64) -> u64) -> Tree {
    if from == to {
        return Tree::Empty;
    }
    let value = root(from, to);
    let (left, right) = fork(|| build(from, value, root), || build(value + 1, to, root));
    Tree::Node(Box::new(left), value, Box::new(right))
}

#[stack_safe]
fn sum(tree: &Tree) -> u64 {
    let Tree::Node(left, value, right) = tree else { return 0 };
    let (left, right) = fork(|| sum(left), || sum(right));
    left + value + right
}

fn main() {
    println!("balanced: {}", sum(&build(0, 1_000_000, u64::midpoint)));
    println!("a million deep: {}", sum(&build(0, 1_000_000, |_, to| to - 1)));
}
