//! Every kind of field, packed and in rustc's layout.

use std::fmt::Display;
use std::num::NonZeroU8;
use std::ptr::NonNull;

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub struct Id<T>(u16, PhantomData<T>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub enum Pen {
    Up,
    Down { width: i8, is_wet: Option<bool> },
    Named(char),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub struct Symbol(Rc<str>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack)]
pub struct Owner {
    value: Box<Tracked>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        log(Event::Effect(self.value.0));
    }
}

/// No packed union is aligned enough to hold it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(align(16))]
pub struct Aligned;

pub type Small = u8;
pub type Link = Option<Box<Tracked>>;

fn pen(rng: &mut Rng) -> Pen {
    [
        Pen::Up,
        Pen::Down { width: rng.i8(..), is_wet: maybe(rng, Rng::bool) },
        Pen::Named(letter(rng)),
    ][rng.usize(..3)]
}

fn tracked(rng: &mut Rng) -> Tracked {
    Tracked::new(rng.u32(..3))
}

/// The same variants, once packed and once beside a field that cannot be.
macro_rules! in_both_layouts {
    ($($module:ident $bytes:literal { $($variant:ident($($(#[$attribute:meta])? $ty:ty = $value:expr),*),)* })*) => {$(
        #[twice]
        mod $module {
            #[inline_union]
            #[allow(deprecated, reason = "some gain nothing on some targets")]
            #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum Packed { $($variant($($(#[$attribute])? $ty),*),)* }

            #[inline_union]
            #[allow(deprecated, reason = "it is meant to keep rustc's layout")]
            #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum Unpacked { $($variant($($(#[$attribute])? $ty),*),)* Whole(Tracked, [u8; 3], Aligned) }

            pub fn packed(rng: &mut Rng) -> Packed {
                let makers: &[fn(&mut Rng) -> Packed] = &[$(|_rng| Packed::$variant($(draw(_rng, $value)),*)),*];
                makers[rng.usize(..makers.len())](rng)
            }

            pub fn unpacked(rng: &mut Rng) -> Unpacked {
                let makers: &[fn(&mut Rng) -> Unpacked] = &[
                    $(|_rng| Unpacked::$variant($(draw(_rng, $value)),*),)*
                    |rng| Unpacked::Whole(tracked(rng), [1, 2, 3], Aligned),
                ];
                makers[rng.usize(..makers.len())](rng)
            }
        }

        #[test]
        fn $module() {
            has_size!($module::marked::Packed, $bytes);
            assert!(!$module::marked::Unpacked::LAYOUT.is_packed());
            // With fields in random order, two copies of one enum may differ in size.
            if option_env!("MODCONS_TEST_SHUFFLED").is_none() {
                assert_eq!(size_of::<$module::marked::Unpacked>(), size_of::<$module::plain::Unpacked>());
            }
            agrees!($module::packed, prints, orders);
            agrees!($module::unpacked, prints, orders);
            for seed in 0..scaled(200, 8) {
                let mut value = $module::marked::packed(&mut Rng::with_seed(seed));
                let text = format!("{value:?}");
                assert_eq!([format!("{:?}", value.view()), format!("{:?}", value.view_mut()), format!("{value:?}")], [&*text; 3]);
                let mut value = $module::marked::unpacked(&mut Rng::with_seed(seed));
                let text = format!("{value:?}");
                assert_eq!([format!("{:?}", value.view()), format!("{:?}", value.view_mut()), format!("{value:?}")], [&*text; 3]);
            }
        }
    )*};
}

fn draw<T>(rng: &mut Rng, value: impl FnOnce(&mut Rng) -> T) -> T {
    value(rng)
}

in_both_layouts! {
    one_byte 1 {
        Flags(bool = Rng::bool, Option<bool> = |rng| maybe(rng, Rng::bool), #[bits(4)] i8 = |rng| signed(rng, 4) as i8),
        Nested(Option<Option<Option<bool>>> = |rng| maybe(rng, |rng| maybe(rng, |rng| maybe(rng, Rng::bool)))),
        Sign(#[bits(1)] i64 = |rng| signed(rng, 1), () = |_| (), PhantomData<String> = |_| PhantomData),
        Empty(),
    }

    scalars 8 {
        Letter(Option<char> = |rng| maybe(rng, letter), u32 = |rng| bits(rng) as u32),
        Optional(Option<i32> = |rng| maybe(rng, |rng| bits(rng) as i32), Option<Option<u8>> = |rng| maybe(rng, |rng| maybe(rng, |rng| rng.u8(..)))),
        NonZero(NonZero<i16> = |rng| NonZero::new(bits(rng) as i16 | 1).unwrap(), Option<NonZeroU8> = |rng| NonZero::new(rng.u8(..3))),
        Wide(#[bits(63)] i128 = |rng| signed(rng, 63).into()),
        Spilled(#[spill] u64 = bits, u8 = |rng| rng.u8(..)),
    }

    pointers 8 {
        Boxed(Box<Tracked> = |rng| Box::new(tracked(rng)), u8 = |rng| rng.u8(..)),
        Empty(Box<()> = |_| Box::new(()), bool = Rng::bool),
        Counted(bool = Rng::bool, Rc<Tracked> = |rng| Rc::new(tracked(rng))),
        Optional(Option<Box<Tracked>> = |rng| maybe(rng, |rng| Box::new(tracked(rng)))),
        OptionalCount(Option<Arc<u8>> = |rng| maybe(rng, |rng| Arc::new(rng.u8(..)))),
        Reference(Option<&'static u8> = |rng| maybe(rng, |_| &[1, 2][1])),
    }

    wide_pointers 16 {
        Slice(Box<[Tracked]> = |rng| (0..rng.u8(..3)).map(|_| tracked(rng)).collect(), u8 = |rng| rng.u8(..)),
        Units(Box<[()]> = |rng| vec![(); rng.usize(..3)].into()),
        Text(Option<Rc<str>> = |rng| maybe(rng, |rng| text(rng).into())),
        Two(Box<Tracked> = |rng| Box::new(tracked(rng)), Arc<Tracked> = |rng| Arc::new(tracked(rng))),
        Numbers(u64 = bits, i32 = |rng| bits(rng) as i32),
        Spills(#[spill] i64 = |rng| bits(rng) as i64, #[spill] u64 = bits, bool = Rng::bool),
    }

    many_words 32 {
        Texts(&'static str = text, Rc<str> = |rng| text(rng).into()),
        Large(i128 = |rng| i128::from(bits(rng)) << 64 | i128::from(bits(rng)), Option<u64> = |rng| maybe(rng, bits)),
        Mixed(u64 = bits, Box<str> = |rng| text(rng).into(), u16 = |rng| rng.u16(..), Option<Rc<Tracked>> = |rng| maybe(rng, |rng| Rc::new(tracked(rng)))),
    }

    declared 16 {
        Id(#[pack] Id<u8> = |rng| Id(rng.u16(..), PhantomData), #[pack] Small = |rng| rng.u8(..)),
        Pen(#[pack] Pen = pen, #[pack] Option<Pen> = |rng| maybe(rng, pen)),
        Symbol(#[pack(pointer)] Symbol = |rng| Symbol(text(rng).into()), bool = Rng::bool),
        Owner(#[pack(pointer)] Owner = |rng| Owner { value: Box::new(tracked(rng)) }),
        Link(#[pack(pointer)] Link = |rng| maybe(rng, |rng| Box::new(tracked(rng)))),
    }
}

#[inline_union]
#[derive(Clone, Copy, Debug)]
enum Canonical {
    Number(#[canonical_nan] f64),
    Single(f32),
    Int(i32),
}

#[inline_union]
enum Spilling {
    Number(#[spill] f64),
    Int(#[spill] i64),
    Size(#[spill] usize),
    Nothing,
}

#[test]
fn only_nans_that_no_arithmetic_makes_are_changed_or_spilled() {
    has_size!(Canonical, 8);
    has_size!(Spilling, 8);
    let made = [0.0, f64::INFINITY].map(std::hint::black_box).map(|x| (x * x) / x);
    for bits in
        NANS.into_iter().chain(made.into_iter().flat_map(|nan| [nan, -nan].map(f64::to_bits)))
    {
        let (nan, is_kept) = (f64::from_bits(bits), bits < 0xFFF9 << 48);
        let expected = if is_kept { bits } else { 0xFFF8 << 48 };
        assert_eq!(Canonical::Number(nan).as_number().map(f64::to_bits), Some(expected));
        let (back, allocations) = counting_allocations(|| Spilling::Number(nan).as_number());
        assert_eq!((back.map(f64::to_bits), allocations), (Some(bits), u64::from(!is_kept)));
    }
    let signalling = 0xFF80_0001;
    assert_eq!(
        Canonical::Single(f32::from_bits(signalling)).as_single().map(f32::to_bits),
        Some(signalling)
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_integer_spills_only_when_it_is_large() {
    for (value, cells) in
        [(0, 0), (-1, 0), ((1 << 46) - 1, 0), (-1 << 46, 0), (1 << 46, 1), (i64::MIN, 1)]
    {
        assert_eq!(counting_allocations(|| Spilling::Int(value).as_int()), (Some(value), cells));
    }
    assert_eq!(Spilling::Size(usize::MAX).as_size(), Some(usize::MAX));
}

#[test]
fn functions_objects_and_unique_references() {
    type Unary = fn(u8) -> u8;

    #[derive(Clone, Copy, Debug, PartialEq, Pack)]
    struct Gc(NonNull<u32>);

    #[inline_union]
    enum Odd<'a> {
        Cut(fn(&str) -> &str, Option<unsafe extern "C" fn()>),
        Alias(#[pack] Unary),
        Object(Box<dyn Display + Send + 'a>),
        Call(Option<Box<dyn FnMut() -> u8>>),
        Shared(Rc<dyn Display>),
        Unique(&'a mut [u8]),
        Raw(#[pack] Gc),
    }

    has_size!(Odd, 16);
    assert_eq!(
        Odd::Cut(str::trim, None).as_cut().map(|(cut, other)| (cut(" a "), other.is_none())),
        Some(("a", true))
    );
    assert_eq!(Odd::Alias(|x| x + 1).as_alias().unwrap()(1), 2);
    assert_eq!(Odd::Object(Box::new(5)).as_object().unwrap().to_string(), "5");
    assert_eq!(Odd::Shared(Rc::new("six")).as_shared().unwrap().clone().to_string(), "six");
    let mut count = 0;
    let mut counter = Odd::Call(Some(Box::new(move || {
        count += 1;
        count
    })));
    let OddMut::Call(Some(call)) = counter.view_mut() else { panic!() };
    assert_eq!((call(), call()), (1, 2));
    let mut bytes = [1, 2];
    if let OddMut::Unique(slice) = Odd::Unique(&mut bytes).view_mut() {
        slice.reverse();
    }
    assert_eq!(bytes, [2, 1]);
    let gc = Gc(NonNull::from(&7));
    assert_eq!(Odd::Raw(gc).as_raw(), Some(gc));
}

#[test]
fn a_type_of_the_users_own_may_have_a_standard_name() {
    #[derive(Debug, PartialEq)]
    struct Box<T>(T, T);

    #[inline_union]
    #[allow(deprecated)]
    enum Shape {
        Rectangle(#[whole] Box<u8>),
        Point,
    }

    assert_eq!(Shape::Rectangle(Box(1, 2)).as_rectangle(), Some(&Box(1, 2)));
}

#[test]
fn rustcs_layout_is_kept_where_it_is_smaller() {
    #[inline_union]
    #[allow(deprecated)]
    #[derive(Clone, Debug, PartialEq)]
    enum Three {
        Pair(u8, #[bits(8)] u8),
        Nothing,
    }

    #[inline_union]
    #[allow(deprecated)]
    #[derive(Clone, Debug, PartialEq)]
    enum Twice {
        Link(Option<Option<Rc<u8>>>),
        Nothing,
    }

    has_size!(Three, 3);
    assert_eq!(Three::Pair(1, 2).clone().unpack(), ThreeOwned::Pair(1, 2));
    assert_no_leak(|| {
        for link in [None, Some(None), Some(Some(Rc::new(3)))] {
            let twice = Twice::Link(link.clone()).clone();
            assert_eq!(
                twice.as_link().unwrap().map(|inner| inner.map(|handle| handle.clone())),
                link
            );
        }
    });
}
