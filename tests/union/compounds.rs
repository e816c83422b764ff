//! Tuples, arrays, std's small types, aliases, and `#[bits]` inside a derived `Pack`.

use std::cmp::Ordering;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddrV4};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::prelude::*;

type Int = i64;
type Real = f64;
type Small = u16;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Pack, Serialize, Deserialize)]
pub struct Index(#[bits(20)] u64);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Pack, Serialize, Deserialize)]
pub enum Step {
    By {
        lane: bool,
        #[bits(Self::WIDTH)]
        distance: i8,
    },
    To(Index),
    Stop,
}

impl Step {
    const WIDTH: u32 = 3;
}

#[derive(Clone, Copy, Debug, PartialEq, Pack)]
#[repr(C, packed)]
pub struct Unaligned(Index);

fn duration(rng: &mut Rng) -> Duration {
    Duration::new(bits(rng), [0, 999_999_999, rng.u32(..1_000_000_000)][rng.usize(..3)])
}

fn step(rng: &mut Rng) -> Step {
    match rng.u8(..3) {
        0 => Step::By { lane: rng.bool(), distance: signed(rng, 3) as i8 },
        1 => Step::To(Index(unsigned(rng, 20))),
        _ => Step::Stop,
    }
}

#[twice]
mod cases {
    #[inline_union]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub enum Colour {
        Rgb([u8; 3]),
        Pair((i8, bool), Option<(u8,)>),
        Nested([(bool, Option<bool>); 4], [i16; 0]),
        Named(char),
        Unset,
    }

    pub fn colour(rng: &mut Rng) -> Colour {
        match rng.u8(..5) {
            0 => Colour::Rgb([(); 3].map(|()| bits(rng) as u8)),
            1 => Colour::Pair((bits(rng) as i8, rng.bool()), maybe(rng, |rng| (bits(rng) as u8,))),
            2 => Colour::Nested([(); 4].map(|()| (rng.bool(), maybe(rng, Rng::bool))), []),
            3 => Colour::Named(letter(rng)),
            _ => Colour::Unset,
        }
    }

    #[inline_union]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Limit {
        Time(Option<Duration>, Ordering),
        Peers(SocketAddrV4, Ipv4Addr),
        Memory(u64, Option<std::cmp::Ordering>),
        Named(Box<str>),
    }

    pub fn limit(rng: &mut Rng) -> Limit {
        let order = |rng: &mut Rng| rng.u8(..3).cmp(&1);
        let ip = |rng: &mut Rng| Ipv4Addr::from_bits(bits(rng) as u32);
        match rng.u8(..4) {
            0 => Limit::Time(maybe(rng, duration), order(rng)),
            1 => Limit::Peers(SocketAddrV4::new(ip(rng), bits(rng) as u16), ip(rng)),
            2 => Limit::Memory(bits(rng), maybe(rng, order)),
            _ => Limit::Named(text(rng).into()),
        }
    }

    #[inline_union]
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    pub enum Wide {
        Number(i128),
        Host(Ipv6Addr),
        Point([f64; 2], (f32, NonZero<u8>)),
    }

    pub fn wide(rng: &mut Rng) -> Wide {
        let all = u128::from(bits(rng)) << 64 | u128::from(bits(rng));
        match rng.u8(..3) {
            0 => Wide::Number(all as i128),
            1 => Wide::Host(Ipv6Addr::from_bits(all)),
            _ => Wide::Point([float(rng), float(rng)], (float(rng) as f32, NonZero::<u8>::MAX)),
        }
    }

    #[inline_union]
    #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
    pub enum Aliased {
        Int(#[spill] Int),
        Real(#[spill] Real),
        Small(#[bits(9)] Small, #[pack] (Index, Option<Step>)),
    }

    pub fn aliased(rng: &mut Rng) -> Aliased {
        match rng.u8(..3) {
            0 => Aliased::Int(bits(rng) as i64),
            1 => Aliased::Real(float(rng)),
            _ => Aliased::Small(
                unsigned(rng, 9) as u16,
                (Index(unsigned(rng, 20)), maybe(rng, step)),
            ),
        }
    }
}

#[test]
fn tuples_and_arrays() {
    has_size!(cases::marked::Colour, 4);
    agrees!(cases::colour, prints, orders, serialises, deserialises);
    has_size!(cases::marked::Wide, 24);
    agrees!(cases::wide, prints);
}

#[test]
fn small_types_of_std() {
    has_size!(cases::marked::Limit, 16);
    agrees!(cases::limit, prints, orders);
}

#[test]
fn aliases_and_narrow_parts() {
    agrees!(cases::aliased, prints, serialises, deserialises);
}

#[test]
fn an_alias_takes_the_room_of_its_type() {
    #[inline_union]
    enum Value {
        Int(#[spill] Int),
        Real(#[canonical_nan] Real),
        Step(#[pack] Step, #[bits(9)] Small),
    }

    has_size!(Value, 8);
}

#[test]
fn types_of_other_crates_with_the_same_names_are_left_whole() {
    mod time {
        #[derive(Debug, PartialEq)]
        pub struct Duration(pub String);
    }

    #[inline_union]
    #[allow(deprecated)]
    enum Setting {
        Wait(time::Duration),
        Fence(std::sync::atomic::Ordering),
        Digest([u8; 17]),
    }

    let (wait, digest) = (Setting::Wait(time::Duration("long".into())), Setting::Digest([7; 17]));
    assert_eq!((wait.as_wait().unwrap().0.as_str(), digest.as_digest()), ("long", Some(&[7; 17])));
}

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
enum Route {
    Steps(Box<u8>, #[pack] Option<Unaligned>),
    Many(#[pack] [Step; 2]),
}

#[test]
fn a_part_that_does_not_fit_is_refused() {
    let (large, far) = (Index(1 << 20), Step::By { lane: true, distance: -5 });
    for owned in [
        RouteOwned::Steps(Box::new(1), Some(Unaligned(large))),
        RouteOwned::Many([Step::Stop, Step::To(large)]),
        RouteOwned::Many([far, Step::Stop]),
    ] {
        assert_eq!(owned.clone().try_pack(), Err(owned.clone()));
        assert!(catch_unwind(|| Route::from(owned)).is_err());
    }
    assert!(catch_unwind(|| Pack::into_raw(large).bits()).is_err());
    let refusal = serde_json::from_str::<cases::marked::Aliased>(r#"{"Small":[1,[1048576,null]]}"#);
    assert!(refusal.unwrap_err().to_string().contains("does not fit"));
}

#[test]
fn a_change_that_does_not_fit_leaves_the_old_value_or_else_the_nearest() {
    let mut route = Route::Many([Step::Stop; 2]);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let RouteMut::Many(mut steps) = route.view_mut() else { return };
        steps[1] = Step::To(Index(u64::MAX));
    }));
    assert!(outcome.is_err() && route == Route::Many([Step::Stop; 2]));

    let by = |distance| Step::By { lane: true, distance };
    let last = Some(Unaligned(Index((1 << 20) - 1)));
    for (new, nearest) in [
        (RouteOwned::Many([by(-9), by(9)]), Route::Many([by(-4), by(3)])),
        (
            RouteOwned::Steps(2.into(), Some(Unaligned(Index(1 << 40)))),
            Route::Steps(2.into(), last),
        ),
    ] {
        let mut route = Route::Steps(Box::new(1), None);
        assert!(catch_unwind(AssertUnwindSafe(|| route.update(|owned| *owned = new))).is_err());
        assert_eq!(route, nearest);
    }
}
