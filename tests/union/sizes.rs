//! The shapes that people pack by hand.

use crate::prelude::*;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pack, Serialize, Deserialize,
)]
pub enum ErrorKind {
    NotFound,
    Denied,
    Other,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message(ErrorKind, &'static str);

#[twice]
mod shapes {
    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
    pub enum Script {
        Nil,
        Undefined,
        Bool(bool),
        Int(i32),
        Number(#[spill] f64),
        Text(Rc<String>),
        List(Rc<Vec<Script>>),
        Byte(Rc<u8>),
        Nothing(Rc<()>),
    }

    pub fn script(rng: &mut Rng) -> Script {
        match rng.u8(..10) {
            0 => Script::Nil,
            1 => Script::Undefined,
            2 => Script::Bool(rng.bool()),
            3 => Script::Int(bits(rng) as i32),
            4 => Script::Text(Rc::new(text(rng).into())),
            5 => Script::List(Rc::new((0..rng.u8(..3)).map(|_| script(rng)).collect())),
            6 => Script::Byte(Rc::new(rng.u8(..))),
            7 => Script::Nothing(Rc::new(())),
            _ => Script::Number(float(rng)),
        }
    }

    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum IoError {
        Os(i32),
        Simple(#[pack] ErrorKind),
        Message(&'static Message),
        Custom(Box<(ErrorKind, Tracked)>),
    }

    pub fn io_error(rng: &mut Rng) -> IoError {
        let kind = [ErrorKind::NotFound, ErrorKind::Denied, ErrorKind::Other][rng.usize(..3)];
        match rng.u8(..4) {
            0 => IoError::Os(bits(rng) as i32),
            1 => IoError::Simple(kind),
            2 => IoError::Message(&Message(ErrorKind::Other, "no")),
            _ => IoError::Custom(Box::new((kind, Tracked::new(rng.u32(..3))))),
        }
    }

    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Zone {
        Utc,
        Unknown,
        Fixed(i32),
        Static(&'static u64),
        Table(Arc<Tracked>),
        Rule(Arc<String>),
    }

    pub fn zone(rng: &mut Rng) -> Zone {
        match rng.u8(..6) {
            0 => Zone::Utc,
            1 => Zone::Unknown,
            2 => Zone::Fixed(bits(rng) as i32),
            3 => Zone::Static(&7),
            4 => Zone::Table(Arc::new(Tracked::new(rng.u32(..3)))),
            _ => Zone::Rule(Arc::new(text(rng).into())),
        }
    }

    #[inline_union(size = 8)]
    #[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
    pub enum Json {
        Null,
        Bool(bool),
        Int(#[spill] i64),
        Float(#[spill] f64),
        #[boxed]
        Text(String),
        #[boxed]
        Array(Vec<Json>),
        #[boxed]
        Object(BTreeMap<String, Json>),
    }

    pub fn json(rng: &mut Rng) -> Json {
        match rng.u8(..9) {
            0 => Json::Null,
            1 => Json::Bool(rng.bool()),
            2 => Json::Text(text(rng).into()),
            3 => Json::Array((0..rng.u8(..4)).map(|_| json(rng)).collect()),
            4 => Json::Object((0..rng.u8(..3)).map(|_| (text(rng).into(), json(rng))).collect()),
            5 | 6 => Json::Int(bits(rng) as i64),
            _ => Json::Float(float(rng)),
        }
    }

    #[inline_union(size = 16)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
    pub enum Text<'a> {
        Borrowed(&'a str),
        Owned(Box<str>),
        Shared(Arc<str>),
    }

    pub fn any_text(rng: &mut Rng) -> Text<'static> {
        match rng.u8(..3) {
            0 => Text::Borrowed(text(rng)),
            1 => Text::Owned(text(rng).into()),
            _ => Text::Shared(text(rng).into()),
        }
    }

    #[inline_union(size = 4)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub enum Location {
        Register(u8),
        Slot(#[bits(28)] u32),
        Nowhere,
    }

    pub fn location(rng: &mut Rng) -> Location {
        [
            Location::Register(rng.u8(..)),
            Location::Slot(unsigned(rng, 28) as u32),
            Location::Nowhere,
        ][rng.usize(..3)]
    }

    #[inline_union(size = 4)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub enum Key {
        Modified(char, bool),
        Plain(char),
        Released,
    }

    pub fn key(rng: &mut Rng) -> Key {
        [Key::Modified(letter(rng), rng.bool()), Key::Plain(letter(rng)), Key::Released]
            [rng.usize(..3)]
    }

    #[inline_union(size = 2)]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    pub enum Move {
        Step(#[bits(6)] u8, #[bits(6)] u8, #[bits(3)] u8),
        Place(#[bits(3)] u8, #[bits(6)] u8),
        Pass,
    }

    pub fn chess_move(rng: &mut Rng) -> Move {
        let [from, to, piece] = [6, 6, 3].map(|width| unsigned(rng, width) as u8);
        [Move::Step(from, to, piece), Move::Place(piece, to), Move::Pass][rng.usize(..3)]
    }
}

#[test]
fn script_value() {
    has_size!(shapes::marked::Script, 8);
    agrees!(shapes::script, prints, serialises, deserialises);
}

#[test]
fn io_error() {
    has_size!(shapes::marked::IoError, 8);
    assert_eq!(
        size_of::<Result<(), shapes::marked::IoError>>(),
        size_of::<shapes::marked::IoError>()
    );
    agrees!(shapes::io_error, prints, orders);
}

#[test]
fn time_zone() {
    has_size!(shapes::marked::Zone, 8);
    agrees!(shapes::zone, prints, orders);
}

#[test]
fn json() {
    has_size!(shapes::marked::Json, 8);
    agrees!(shapes::json, prints, serialises, deserialises);
}

#[test]
fn text_of_three_kinds() {
    has_size!(shapes::marked::Text, 16);
    agrees!(shapes::any_text, prints, orders, serialises);
}

#[test]
fn bit_fields() {
    has_size!(shapes::marked::Location, 4);
    has_size!(shapes::marked::Key, 4);
    has_size!(shapes::marked::Move, 2);
    agrees!(shapes::location, prints, orders, serialises, deserialises);
    agrees!(shapes::key, prints, orders, serialises, deserialises);
    agrees!(shapes::chess_move, prints, orders, serialises, deserialises);
}

macro_rules! syntax_tree {
    ($($variant:ident)*) => {
        #[inline_union]
        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Syntax<'a> { $($variant(&'a Syntax<'a>),)* Leaf(&'a u8) }

        #[test]
        fn forty_arena_references() {
            has_size!(Syntax, 8);
            let arena = bumpalo::Bump::new();
            let (mut node, mut text) = (Syntax::Leaf(arena.alloc(1)), "Leaf(1)".to_owned());
            $((node, text) = (Syntax::$variant(arena.alloc(node)), format!("{}({text})", stringify!($variant)));)*
            assert_eq!((format!("{node:?}"), SyntaxTag::ALL.len()), (text, 40));
        }
    };
}

syntax_tree! {
    A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9
    C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 D0 D1 D2 D3 D4 D5 D6 D7 D8
}

#[test]
#[cfg(target_arch = "x86_64")]
fn alignment_makes_room_only_when_a_size_asks_for_it() {
    #[inline_union(size = 8)]
    #[derive(Debug, PartialEq)]
    enum Asked {
        Left(Box<(u64, Asked)>, #[bits(18)] u32),
        Right(Box<[u64; 2]>, #[bits(18)] u32),
        End,
    }

    #[inline_union]
    #[allow(deprecated)]
    enum Unasked {
        Left(Box<u64>, #[bits(18)] u32),
        Right(Box<u64>, #[bits(18)] u32),
        End,
    }

    has_size!(Asked, 8);
    has_size!(Unasked, 16);
    let value = Asked::Left(Box::new((1, Asked::Right(Box::new([2, 3]), (1 << 18) - 1))), 5);
    assert_eq!(format!("{value:?}"), "Left((1, Right([2, 3], 262143)), 5)");
}

#[test]
fn a_niche_is_kept_whenever_a_pattern_is_spare() {
    #[inline_union]
    enum Full {
        Low(#[bits(7)] u8),
        High(#[bits(7)] u8),
    }

    #[inline_union]
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Letters {
        Low(char, #[bits(10)] u16),
        High(char, #[bits(10)] u16),
    }

    has_size!(Full, 1, 2);
    has_size!(Letters, 4);
    assert_eq!(
        std::hint::black_box(Some(Letters::Low('\0', 0))).unwrap().as_low(),
        Some(('\0', 0))
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_layout_can_be_printed() {
    assert_eq!(
        shapes::marked::Move::LAYOUT.to_string(),
        "Move: 2 bytes, where the plain enum has 4\n  \
         Step   tag 0x8000; 0: bits 0..6; 1: bits 6..12; 2: bits 12..15\n  \
         Place  tag 0x0200; 0: bits 6..9; 1: bits 0..6\n  \
         Pass   tag 0x4000"
    );
    let json = shapes::marked::Json::LAYOUT;
    assert_eq!((json.size(), json.is_packed()), (8, true));
    assert!(json.to_string().contains("0: bits 0..48, on the heap beyond 47 bits"), "{json}");
}
