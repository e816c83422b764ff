//! What is refused only once the function is built.

#![allow(unused)]

use modcons::{as_written, inline_union, stack_safe};

#[inline_union]
enum Owner {
    Text(Box<String>),
    Bytes(Box<Vec<u8>>),
}

#[as_written(Owner)]
fn no_variant_can_stand_in(owner: &mut Owner) {
    if let Owner::Text(text) = owner {
        text.clear();
    }
}

#[inline_union]
enum Path {
    Root,
    Temporary(String),
}

impl Drop for Path {
    fn drop(&mut self) {}
}

#[as_written(Path)]
fn union_with_a_destructor(path: Path) {
    if let Path::Temporary(name) = path {}
}

#[stack_safe(no_drop)]
struct Node {
    name: String,
    children: Vec<Node>,
}

impl Drop for Node {
    fn drop(&mut self) {}
}

#[as_written(Node)]
fn struct_with_a_destructor(node: Node) {
    let Node { name, children } = node;
}

fn main() {
    struct_with_a_destructor(Node { name: String::new(), children: Vec::new() });
    union_with_a_destructor(Path::Root);
    no_variant_can_stand_in(&mut Owner::Text(Box::default()));
}
