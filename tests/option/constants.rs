//! What works at compile time.

use modcons::{InlineOption, Sentinel};

use crate::Twice;

#[derive(Clone, Copy, Debug, PartialEq, Sentinel)]
struct Metres(f32);

#[test]
fn scalars() {
    const LENGTH: InlineOption<Metres> = InlineOption::some(Metres(1.5));
    const SWAPPED: [Option<i64>; 3] = {
        let mut option = InlineOption::some(1);
        [option.replace(2).into_option(), option.take().into_option(), option.into_option()]
    };
    const LETTER: char = {
        let mut option = InlineOption::some('a');
        *option.as_mut().unwrap() = 'b';
        option.unwrap()
    };
    const { assert!(InlineOption::try_some(u8::MAX).is_err()) };
    const { assert!(Twice::<bool>::some(InlineOption::NONE).flatten().is_none()) };
    assert_eq!(LENGTH.as_slice(), [Metres(1.5)]);
    assert_eq!((SWAPPED, LETTER), ([Some(1), Some(2), None], 'b'));
}

#[test]
fn pointers() {
    static NAMES: [InlineOption<&str>; 3] =
        [InlineOption::some("a"), InlineOption::some(""), InlineOption::NONE];
    const NESTED: Twice<&u8> = InlineOption::some(InlineOption::some(&1));
    const { assert!(NESTED.flatten().copied().unwrap() == 1) };
    assert_eq!(NAMES.map(InlineOption::into_option), [Some("a"), Some(""), None]);

    let boxes = [InlineOption::<Box<str>>::NONE; 2];
    assert!(boxes.iter().all(InlineOption::is_none));
}

#[test]
fn nested_references_to_little_or_nothing() {
    type Four<T> = Twice<Twice<T>>;
    const fn four<T: ?Sized>(reference: &T) -> Four<&T> {
        InlineOption::some(InlineOption::some(InlineOption::some(InlineOption::some(reference))))
    }

    const FLAG: Four<&bool> = four(&true);
    const ITEMS: Four<&[u64]> = four(&[]);
    const SHOWN: Four<&dyn std::fmt::Debug> = four(&());
    const GAP: Four<&bool> = InlineOption::some(InlineOption::some(InlineOption::NONE));
    const { assert!(ITEMS.flatten().flatten().flatten().unwrap().is_empty() && SHOWN.is_some()) };

    let expected =
        (Some(Some(Some(Some(true)))), Some(Some(Some(Some([0; 0])))), Some(Some(None::<()>)));
    assert_eq!(format!("{:?}", (FLAG, ITEMS, GAP)), format!("{expected:?}"));
}

#[test]
fn a_reference_at_the_top_of_memory_is_kept_or_refused() {
    for address in usize::MAX - 300..=usize::MAX {
        // SAFETY: Any address but null is that of a `()`.
        let unit = unsafe { &*std::ptr::without_provenance::<()>(address) };
        let nested = Twice::try_some(InlineOption::some(unit)).ok();
        match nested.and_then(|nested| InlineOption::try_some(nested).ok()) {
            Some(kept) => assert!(std::ptr::eq(kept.flatten().flatten().unwrap(), unit)),
            None => assert!(address > usize::MAX - 255),
        }
    }
}
