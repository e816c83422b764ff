//! No trait or item beside a marked item changes what it does.

use crate::support::{Tracked, logged, on_stack};

#[oracle::twice]
mod cases {
    among_hostile_names! {
        #[modcons::stack_safe]
        #[derive(Clone, Debug, PartialEq, PartialOrd, Hash)]
        pub enum Tree {
            Leaf,
            Unary(Tracked, Box<Tree>),
            Wide { label: Tracked, children: Vec<Tree> },
        }

        #[modcons::stack_safe]
        pub fn tree(depth: u32, _: ()) -> Tree {
            match depth {
                0 => Tree::Leaf,
                1 => Tree::Wide { label: Tracked::new(1), children: vec![tree(0, ())] },
                _ => Tree::Unary(Tracked::new(depth), Box::new(tree(depth - 1, ()))),
            }
        }
    }
}

fn observed<T: Clone + std::fmt::Debug + PartialOrd>(tree: fn(u32, ()) -> T) -> String {
    on_stack(128, || {
        let mut text = String::new();
        let events = logged(|| {
            let (a, b) = (tree(3, ()), tree(2, ()));
            text = format!("{a:?} {:#?} {} {:?}", a.clone(), a == b, a.partial_cmp(&b));
        });
        format!("{text} {events:?}")
    })
}

#[test]
fn derives_drop_and_functions() {
    use cases::{marked, plain};

    let expected = observed(plain::by_value::tree);
    assert_eq!(observed(marked::by_value::tree), expected);
    assert_eq!(observed(marked::by_reference::tree), expected);
    assert_eq!(observed(marked::by_mutable_reference::tree), expected);
}
