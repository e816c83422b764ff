//! `Deep`.

use std::collections::BTreeMap;
use std::rc::Rc;

use modcons::{Deep, stack_safe};

use crate::deep_data::{nest, use_derives};
use crate::derives::{hashed, printed};
use crate::support::{Event, Tracked, logged};
use crate::{DEPTH, on_small_stack};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Expr {
    Literal(i32),
    Sum(Binary),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Binary {
    left: Deep<Box<Expr>>,
    right: Deep<Box<Expr>>,
}

fn sums(first: i32) -> Expr {
    nest(Expr::Literal(first), |left| {
        Expr::Sum(Binary { left: left.into(), right: Expr::Literal(1).into() })
    })
}

#[stack_safe]
fn rewrite(expr: Expr, rule: &impl Fn(i32) -> Result<i32, ()>) -> Result<Expr, ()> {
    match expr {
        Expr::Literal(n) => rule(n).map(Expr::Literal),
        Expr::Sum(Binary { left, right }) => {
            let right = rewrite(right.into_value(), rule)?.into();
            Ok(Expr::Sum(Binary { left: rewrite(left.into_value(), rule)?.into(), right }))
        }
    }
}

#[test]
fn plain_derives_and_matching_by_value() {
    on_small_stack(|| {
        let (expr, smaller) = (sums(7), sums(6));
        use_derives(&expr, &smaller);
        assert_eq!(format!("{expr:?}").matches("Sum(").count(), DEPTH as usize);
        let rule = |n| if n == 7 { Err(()) } else { Ok(n + n / 6) };
        assert!(rewrite(smaller, &rule).as_ref() == Ok(&expr));
        assert!(rewrite(expr, &rule).is_err());
    });
}

#[test]
fn around_collections_and_counted_pointers() {
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Rose(u8, Deep<Vec<Rose>>);

    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Shared(u8, Option<Deep<Rc<Shared>>>);

    let rose = |n| nest(Rose(n, Deep::default()), |child| Rose(0, [child].into_iter().collect()));
    let shared = |n| nest(Shared(n, None), |next| Shared(0, Some(Deep::new(Rc::new(next)))));
    on_small_stack(|| {
        use_derives(&rose(2), &rose(1));
        use_derives(&shared(2), &shared(1));
    });
}

#[test]
fn it_is_transparent() {
    let map = BTreeMap::from([(10, vec![Some(11)])]);
    let deep = Deep::new(map.clone());
    assert_eq!((printed(&deep), hashed(&deep)), (printed(&map), hashed(&map)));
    assert_eq!(format!("{:>+6.1}", Deep::from(1.26)), "  +1.3");
    assert_eq!(Deep::from(f32::NAN).partial_cmp(&Deep::from(f32::NAN)), None);
    assert_eq!(size_of::<Option<Deep<Box<Expr>>>>(), size_of::<usize>());
}

#[test]
fn a_wrapped_vec_iterates() {
    let mut deep: Deep<Vec<_>> = (1..4).collect();
    for item in &mut deep {
        *item *= 2;
    }
    assert_eq!((&deep).into_iter().sum::<i32>(), 12);
    assert_eq!(Vec::from_iter(deep), [2, 4, 6]);
}

#[test]
fn the_value_is_dropped_once_however_it_leaves() {
    let events = logged(|| {
        let [mut kept, unwrapped, unboxed] = [0, 1, 2].map(|id| Deep::from(Tracked(id)));
        **kept = Tracked(3);
        drop::<(Box<Tracked>, Tracked)>((Deep::into_inner(unwrapped), unboxed.into_value()));
    });
    assert_eq!(events, [0, 1, 2, 3].map(Event::Dropped));
}
