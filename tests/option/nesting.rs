//! The whole ladder: every level has a `NONE` of its own.

use std::rc::Rc;

use modcons::{InlineOption, Sentinel};

use crate::support::scaled;

/// The same options one level deeper, after the `NONE` of that level, from which each must differ.
fn deepen<T: Sentinel>(mut inner: Vec<T>) -> Vec<InlineOption<T>> {
    let mut outer = vec![InlineOption::NONE];
    assert!(outer[0].is_none());
    // An iterator's adapters would be compiled again for each of 512 types.
    while let Some(value) = inner.pop() {
        outer.insert(1, InlineOption::some(value));
        assert!(outer[1].is_some());
    }
    assert_eq!(size_of::<InlineOption<T>>(), size_of::<T>());
    outer
}

/// Applies `deepen` 2^n times, for n stars.
macro_rules! deepen {
    ($options:expr;) => { deepen($options) };
    ($options:expr; * $($stars:tt)*) => { deepen!(deepen!($options; $($stars)*); $($stars)*) };
}

#[test]
fn a_byte_gives_all_its_256_patterns() {
    let nones = deepen!(Vec::<u8>::new(); ********);
    // SAFETY: An option of a byte is stored as a byte.
    let bytes = unsafe { std::slice::from_raw_parts(nones.as_ptr().cast::<u8>(), nones.len()) };
    assert!(bytes.iter().copied().eq(0..=255));
}

#[test]
fn an_owner_is_dropped_once_from_under_256_levels() {
    let shared = Rc::new(());
    #[cfg(not(miri))]
    let options = deepen!(vec![Rc::clone(&shared)]; ********);
    #[cfg(miri)]
    let options = deepen!(vec![Rc::clone(&shared)]; ****);
    assert_eq!((options.len(), Rc::strong_count(&shared)), (scaled(256, 16) + 1, 2));
    assert!(options.clone() == options && options.is_sorted_by(|a, b| a < b));
    drop(options);
    assert_eq!(Rc::strong_count(&shared), 1);
}
