//! Fields that cannot be packed, with the rest packed around them.

use std::cell::{Cell, RefCell};
use std::io;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Padded(u8, u32);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner(Box<Tracked>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Marker;

impl Drop for Marker {
    fn drop(&mut self) {
        effect(9);
    }
}

#[twice]
mod cases {
    #[inline_union]
    #[allow(deprecated, reason = "it gains nothing on a 32-bit target")]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Around {
        Text(String),
        Padded(Padded, u32),
        Owner(Rc<Tracked>, Owner, bool),
        Several(#[whole] u8, Tracked, Marker, #[whole] i16, char),
        Marked(Marker, Box<str>),
        Nothing,
    }

    pub fn around(rng: &mut Rng) -> Around {
        let tracked = |rng: &mut Rng| Tracked::new(rng.u32(..3));
        match rng.u8(..6) {
            0 => Around::Text(text(rng).into()),
            1 => Around::Padded(Padded(rng.u8(..), rng.u32(..)), bits(rng) as u32),
            2 => Around::Owner(tracked(rng).into(), Owner(tracked(rng).into()), rng.bool()),
            3 => Around::Several(rng.u8(..), tracked(rng), Marker, rng.i16(..), letter(rng)),
            4 => Around::Marked(Marker, text(rng).into()),
            _ => Around::Nothing,
        }
    }
}

use cases::marked::{Around, AroundMut};

#[test]
fn they_behave_as_in_the_plain_enum() {
    if cfg!(target_arch = "x86_64") {
        has_size!(Around, 16);
    }
    agrees!(cases::around, prints, orders);
}

#[test]
fn an_error_keeps_its_word() {
    #[inline_union]
    #[derive(Debug)]
    enum Code {
        Message(Box<str>),
        Io(io::Error),
        Eof,
        Colon,
    }

    has_size!(Code, 16);
    assert_no_leak(|| {
        let mut code = Code::Io(io::Error::other("closed"));
        assert_eq!(code.as_io().unwrap().to_string(), "closed");
        if let CodeMut::Io(error) = code.view_mut() {
            *error = io::ErrorKind::NotFound.into();
        }
        assert!(
            matches!(code.unpack(), CodeOwned::Io(error) if error.kind() == io::ErrorKind::NotFound)
        );
    });
}

#[test]
fn a_guard_leaves_a_borrowed_field_alone() {
    let mut value = Around::Padded(Padded(1, 2), 3);
    let AroundMut::Padded(whole, mut packed) = value.view_mut() else { panic!() };
    whole.0 += 10;
    *packed += 10;
    drop(packed);
    whole.1 += 10;
    assert_eq!(value, Around::Padded(Padded(11, 12), 13));
}

#[test]
fn a_cell_is_written_through_a_shared_reference() {
    #[inline_union(size = 32)]
    enum Counter<T> {
        Local(Cell<u64>, RefCell<()>, Box<T>),
        Other(u64, u64, Box<T>),
    }

    #[inline_union(size = 24)]
    enum Shared {
        Atomic(AtomicU32, MaybeUninit<u32>),
        Text(&'static str),
        Other(&'static str),
    }

    #[inline(never)]
    fn bump(counter: &Counter<u8>, same: &Counter<u8>) -> u64 {
        let before = counter.as_local().unwrap().0.get();
        same.as_local().unwrap().0.set(before + 1);
        counter.as_local().unwrap().0.get()
    }

    let counter = Counter::Local(Cell::new(1), RefCell::new(()), Box::new(0));
    assert_eq!([bump(&counter, &counter), bump(&counter, &counter)], [2, 3]);
    let shared = Shared::Atomic(0.into(), MaybeUninit::uninit());
    let add = || shared.as_atomic().unwrap().0.fetch_add(1, Ordering::Relaxed);
    std::thread::scope(|scope| drop([scope.spawn(add), scope.spawn(add)]));
    assert_eq!(add(), 2);
}

#[test]
fn lifetimes_stay_covariant_and_constants_can_be_borrowed() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Name<'a>(&'a u8);

    #[inline_union]
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Token<'a> {
        Word(&'a str),
        Name(Name<'a>, u8),
        Start,
        End,
    }

    fn shorten<'a>(token: Token<'static>) -> Token<'a> {
        token
    }

    const END: &Token = &Token::End;
    has_size!(Token, 16);
    assert_eq!(
        (shorten(Token::Name(Name(&1), 2)).as_name(), END.is_end()),
        (Some((&Name(&1), 2)), true)
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_layout_says_where_they_are() {
    let layout = Around::LAYOUT.to_string();
    assert!(layout.contains("0: as it is, from byte 8; 1: bits 0..32\n"), "{layout}");
}
