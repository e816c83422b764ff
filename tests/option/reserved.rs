//! Which values are reserved, and that none of them ever turns into `NONE`.

use std::hint::black_box;
use std::mem::transmute;

use modcons::{InlineOption, Sentinel};

use crate::support::{effect, failing_at};
use crate::{Thrice, Twice, assert_refused};

/// How many options fit around `value`, up to three.
fn levels<T: Sentinel>(value: T) -> usize {
    let Ok(once) = InlineOption::try_some(value) else { return 0 };
    let Ok(twice) = Twice::try_some(once) else { return 1 };
    if Thrice::is_reserved(&twice) { 2 } else { 3 }
}

#[test]
fn each_level_reserves_the_next_integer() {
    macro_rules! check {
        ($($unsigned:ident $signed:ident),*) => {$(
            assert_eq!([0, 1, 2, 3].map(|step| levels($unsigned::MAX - step)), [0, 1, 2, 3]);
            assert_eq!([0, 1, 2, 3].map(|step| levels($signed::MIN + step)), [0, 1, 2, 3]);
        )*};
    }
    check!(u8 i8, u16 i16, u32 i32, u64 i64, u128 i128, usize isize);
}

#[test]
fn the_fallible_forms_hand_the_value_back() {
    assert_eq!(InlineOption::try_some(i8::MIN), Err(i8::MIN));
    assert_eq!(InlineOption::try_from_option(Some(u8::MAX)), Err(u8::MAX));
    assert_eq!(InlineOption::try_from_option(Some(1_u8)), Ok(InlineOption::some(1)));
    assert_eq!(InlineOption::<u8>::try_from_option(None), Ok(InlineOption::NONE));
    assert_eq!(Twice::try_some(InlineOption::some(254_u8)), Err(InlineOption::some(254)));
}

#[test]
fn every_other_way_in_panics() {
    type Byte = InlineOption<u8>;
    assert_refused(|| Byte::some(255));
    assert_refused(|| Byte::from(255));
    assert_refused(|| Byte::from(Some(255)));
    assert_refused(|| Byte::some(254).map(|x| x + 1));
    assert_refused(|| InlineOption::some(&255_u8).copied());
    assert_refused(|| InlineOption::some(&255_u8).cloned());
    assert_refused(|| [254, 1].map(Byte::some).into_iter().sum::<Byte>());
    assert_refused(|| [51, 5].map(Byte::some).into_iter().product::<Byte>());
}

#[test]
fn a_refused_change_keeps_the_old_value() {
    let mut byte = InlineOption::some(7_u8);
    assert_refused(|| byte.replace(255));
    assert_refused(|| byte.update(|x| *x = 255));
    assert_refused(|| byte.take_if(|x| std::mem::replace(x, 255) > 0));
    assert_eq!(byte.into_option(), Some(7));

    let mut nested = Twice::some(byte);
    assert_refused(|| nested.update(|inner| inner.update(|x| *x = 254)));
    assert_eq!(nested.flatten(), byte);
}

#[test]
fn a_panic_in_update_keeps_what_can_be_stored() {
    for (written, kept) in [(8, 8), (255, 7)] {
        let mut byte = InlineOption::some(7_u8);
        let change = |x: &mut u8| {
            *x = written;
            effect(0)
        };
        assert_eq!(failing_at(0, || byte.update(change)), None);
        assert_eq!(byte.into_option(), Some(kept));
    }
}

#[test]
fn a_vector_is_extended_by_all_or_nothing() {
    let mut column = Vec::new();
    InlineOption::extend_vec(&mut column, [Some(1_u8), None]);
    assert_refused(|| InlineOption::extend_vec(&mut column, [Some(2), Some(255), None, Some(3)]));
    let interrupted = [255, 2].into_iter().inspect(|_| _ = effect(0)).map(Some);
    assert_eq!(failing_at(1, || InlineOption::extend_vec(&mut column, interrupted)), None);
    InlineOption::extend_vec(&mut column, [Some(254)]);
    assert_eq!(format!("{column:?}"), "[Some(1), None, Some(254)]");
}

#[test]
fn floats_reserve_only_signalling_nans() {
    macro_rules! check {
        ($($float:ident $bits:ident),*) => {$(
            // SAFETY: An option of a float is stored as an integer.
            let first: $bits = unsafe { transmute(InlineOption::<$float>::NONE) };
            let quiet = 1 << ($float::MANTISSA_DIGITS - 2);
            for bits in first - 255..=first {
                assert!($float::from_bits(bits).is_nan() && bits & quiet == 0);
            }

            let operands = [0.0, -0.0, -1.0, $float::INFINITY, -$float::INFINITY, $float::NAN];
            for (a, b) in operands.into_iter().flat_map(|a| operands.map(|b| black_box((a, b)))) {
                for x in [a + b, a - b, a * b, a / b, a % b, a.sqrt(), a.ln(), a.powf(b), a.sin()] {
                    assert_eq!((levels(x), levels(-x)), (3, 3));
                    assert_eq!(InlineOption::some(x).unwrap().to_bits(), x.to_bits());
                }
            }
            // An x87 register would quieten these on the way in.
            if cfg!(not(target_arch = "x86")) {
                assert_eq!([0, 1, 2, 3].map(|step| levels($float::from_bits(first - step))), [0, 1, 2, 3]);
            }
        )*};
    }
    check!(f32 u32, f64 u64);
    let missing_in_r = f64::from_bits(0x7FF0_0000_0000_07A2);
    assert_eq!(levels(missing_in_r), 3);
}
