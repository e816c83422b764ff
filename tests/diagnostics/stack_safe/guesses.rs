//! Names that are not what they look like.

use modcons::stack_safe;

mod collection {
    pub struct VecDeque<T>(Option<Box<T>>);

    #[super::stack_safe]
    pub struct Tree(VecDeque<Tree>);
}

mod derive {
    use std::clone::Clone as Debug;

    #[super::stack_safe]
    #[derive(Debug)]
    pub struct List(Option<Box<List>>);
}

fn main() {}
