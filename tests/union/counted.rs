//! An `Rc` or `Arc` in `view_mut()`.

use crate::prelude::*;

/// Runs the same tests on a packed union and on one that keeps rustc's layout.
macro_rules! in_both_layouts {
    ($($module:ident { $($extra:tt)* })*) => {$(
        mod $module {
            use super::*;

            #[inline_union]
            #[allow(deprecated, reason = "one is meant to keep rustc's layout")]
            #[derive(Clone, Debug, PartialEq)]
            enum Shared<T> {
                Item(Rc<Tracked>, u8),
                Text(Rc<str>),
                Items(Option<Arc<[T]>>),
                $($extra)*
            }

            #[test]
            fn a_shared_target_is_cloned_once() {
                assert_no_leak(|| {
                    let mut values = [
                        Shared::Item(Rc::new(Tracked::new(1)), 1),
                        Shared::Text("text".into()),
                        Shared::Items(Some([1, 2].into())),
                    ];
                    let earlier = values.clone();
                    let change = |value: &mut Shared<u8>| match value.view_mut() {
                        SharedMut::Item(mut item, mut count) => {
                            *count += u8::from(item.get_mut().is_some());
                            item.make_mut().0 += 10;
                            item.get_mut().unwrap().0 += 100;
                        }
                        SharedMut::Text(text) => text.into_mut().make_ascii_uppercase(),
                        SharedMut::Items(Some(mut items)) => items.make_mut()[0] += 2,
                        _ => unreachable!(),
                    };
                    for cells in [3, 0] {
                        assert_eq!(counting_allocations(|| values.iter_mut().for_each(change)).1, cells);
                    }
                    assert_eq!(values[0].as_item().map(|(item, count)| (item.0, count)), Some((221, 2)));
                    assert_eq!(format!("{:?}", &values[1..]), r#"[Text("TEXT"), Items(Some([5, 2]))]"#);
                    assert_eq!(earlier[0].as_item().map(|(item, count)| (item.0, count)), Some((1, 1)));
                    assert_eq!(format!("{:?}", &earlier[1..]), r#"[Text("text"), Items(Some([1, 2]))]"#);
                });
            }

            #[test]
            fn the_pointer_can_be_replaced() {
                assert_no_leak(|| {
                    let mut value = Shared::<u8>::Text("old".into());
                    let SharedMut::Text(mut text) = value.view_mut() else { panic!() };
                    let old = text.replace("longer".into());
                    assert_eq!((&*old, &**text, Rc::strong_count(&text)), ("old", "longer", 1));
                    assert_eq!(value, Shared::Text("longer".into()));
                });
            }

            #[test]
            fn a_panic_in_clone_leaves_the_shared_target() {
                assert_no_leak(|| {
                    let item = Rc::new(Tracked::new(1));
                    let mut value = Shared::<u8>::Item(item.clone(), 0);
                    let outcome = failing_at(0, || {
                        let SharedMut::Item(mut item, _) = value.view_mut() else { return };
                        item.make_mut();
                    });
                    assert!(outcome.is_none());
                    assert!(Rc::ptr_eq(&value.as_item().unwrap().0.pointer(), &item));
                    assert_eq!(Rc::strong_count(&item), 2);
                });
            }
        }
    )*};
}

in_both_layouts! {
    packed {}
    unpacked { Whole(T) }
}
