//! Methods and conversions that are spelled as those the macros know, and have effects of their own.

use std::rc::Rc;

use modcons::Deep;

use crate::data::{Failure, Lapse, Node, Noisy, Tree};
use crate::trace::{Tracked, effect, id};
use crate::values::{Sample, Source};

/// An effect at a site that no generated source has.
fn foreign_effect(kind: u32) {
    effect(id(1000 + kind, 0, 0));
}

/// Is no arena, `Option`, pointer or union.
#[derive(Clone, Copy)]
pub struct Mimic(u32);

impl Sample for Mimic {
    fn sample(source: &mut Source, _: u32) -> Self {
        Self(source.next_id())
    }
}

macro_rules! methods_that_make_a_guard {
    ($($name:ident)*) => {$(
        pub fn $name(&self) -> Tracked {
            Tracked::new(self.0)
        }
    )*};
}

#[expect(clippy::should_implement_trait, reason = "the names are the point")]
impl Mimic {
    methods_that_make_a_guard!(unpack into_value unwrap_or_clone unwrap take as_ref as_mut view);

    pub fn clone(&self) -> Tracked {
        Tracked::new(self.0)
    }

    pub fn into(self) -> Tracked {
        Tracked::new(self.0)
    }

    pub fn alloc<T>(&self, value: T) -> Box<T> {
        effect(self.0);
        Box::new(value)
    }

    pub fn map<T>(self, make: impl FnOnce(u32) -> T) -> Option<T> {
        self.and_then(|item| Some(make(item)))
    }

    pub fn and_then<T>(self, make: impl FnOnce(u32) -> Option<T>) -> Option<T> {
        let _held = Tracked::new(self.0);
        make(self.0)
    }
}

/// Imported as `Box`.
pub struct FalseBox;

impl FalseBox {
    #[expect(clippy::new_ret_no_self, reason = "the name is the point")]
    pub fn new<T>(value: T) -> Box<T> {
        foreign_effect(0);
        Box::new(value)
    }
}

impl Noisy {
    pub fn into(self) -> Box<Self> {
        foreign_effect(1);
        Box::new(self)
    }
}

impl From<Tree> for Deep<Rc<Tree>> {
    fn from(tree: Tree) -> Self {
        foreign_effect(2);
        Self::new(Rc::new(tree))
    }
}

impl From<Node> for Box<Tree> {
    fn from(node: Node) -> Self {
        foreign_effect(3);
        Self::new(Tree::Nodes(Some(Box::new(node))))
    }
}

impl From<Node> for Option<Box<Node>> {
    fn from(node: Node) -> Self {
        foreign_effect(4);
        Some(Box::new(node))
    }
}

impl From<Failure> for Lapse {
    fn from(failure: Failure) -> Self {
        foreign_effect(5);
        Self(u64::MAX, failure)
    }
}

impl From<Lapse> for Failure {
    fn from(lapse: Lapse) -> Self {
        foreign_effect(6);
        lapse.1
    }
}
