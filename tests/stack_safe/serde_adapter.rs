//! A type and a format cannot tell that the guard stands between them.

#![expect(dead_code, reason = "many fields are only printed")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use modcons::Deep;
use serde::de::{self, Expected, IntoDeserializer, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use self::cases::{marked, plain};

/// What the format said of itself and of a list.
#[derive(Debug, Serialize)]
pub struct Hints(#[serde(skip)] String, Vec<u8>);

impl<'de> Deserialize<'de> for Hints {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct List(bool);

        impl<'de> Visitor<'de> for List {
            type Value = Hints;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list with hints")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Hints, A::Error> {
                let said = format!("{} {:?}", self.0, list.size_hint());
                let (items,) =
                    Deserialize::deserialize(de::value::SeqAccessDeserializer::new(list))?;
                Ok(Hints(said, items))
            }
        }

        let is_human_readable = from.is_human_readable();
        from.deserialize_tuple(1, List(is_human_readable))
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    pub enum Everything<'a> {
        Unit,
        Signed(i8, i16, i32, i64, i128),
        Unsigned(u8, u16, u32, u64, u128),
        Others { truth: bool, letter: char, floats: (f32, f64), nothing: (), maybe: Option<u8> },
        Text(&'a str, #[serde(borrow)] Cow<'a, str>, String),
        Hinted(Hints),
        Map(#[serde(borrow)] BTreeMap<i128, Everything<'a>>),
        List(#[serde(borrow)] Vec<Everything<'a>>),
    }

    #[modcons::stack_safe]
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    pub struct Raw<'a> {
        #[serde(borrow)]
        pub lent: &'a RawValue,
        pub bytes: Option<&'a [u8]>,
        pub owned: Vec<Box<RawValue>>,
    }

    /// It is given what `Outer` has buffered.
    #[modcons::stack_safe]
    #[derive(Debug, Deserialize)]
    #[serde(transparent)]
    pub struct Optional(pub Option<Box<Between>>);

    #[derive(Debug, Deserialize)]
    pub struct Between {
        pub more: Vec<Outer>,
    }

    #[derive(Debug, Deserialize)]
    pub struct Outer {
        #[serde(flatten)]
        pub optional: Optional,
    }
}

const EVERYTHING: &str = r#"{"List":[
    "Unit",
    {"Signed":[-1,-2,-3,-4,-170141183460469231731687303715884105728]},
    {"Unsigned":[1,2,3,4,340282366920938463463374607431768211455]},
    {"Others":{"truth":true,"letter":"é","floats":[0.5,1e300],"nothing":null,"unknown":[[]]}},
    {"Text":["a","b","\n"]},
    {"Hinted":[[1,2]]},
    {"Map":{"-170141183460469231731687303715884105728":"Unit"}}
]}"#;

macro_rules! assert_same {
    ($outcome:expr) => {
        assert_eq!(
            {
                use marked::*;
                format!("{:?}", $outcome)
            },
            {
                use plain::*;
                format!("{:?}", $outcome)
            }
        )
    };
}

#[test]
fn json_with_a_mistake_at_each_place() {
    let value: marked::Everything<'_> = serde_json::from_str(EVERYTHING).unwrap();
    let marked::Everything::List(items) = &value else { panic!("{value:?}") };
    assert!(matches!(items[4], marked::Everything::Text(_, Cow::Borrowed("b"), _)));

    for (at, _) in EVERYTHING.char_indices() {
        for inserted in ["", "0", "x", "null,", "[", "}"] {
            let text = [&EVERYTHING[..at], inserted, &EVERYTHING[at..]].concat();
            assert_same!(serde_json::from_str::<Everything<'_>>(&text));
        }
    }
}

#[test]
fn a_format_that_does_not_describe_itself() {
    let value: plain::Everything<'_> = serde_json::from_str(EVERYTHING).unwrap();
    let bytes = postcard::to_allocvec(&value).unwrap();
    let read: marked::Everything<'_> = postcard::from_bytes(&bytes).unwrap();
    assert!(format!("{read:?}").contains("false Some(1)"));
    assert_eq!(postcard::to_allocvec(&read).unwrap(), bytes);
    for end in 0..=bytes.len() {
        assert_same!(postcard::from_bytes::<Everything<'_>>(&bytes[..end]));
    }
}

#[test]
fn raw_values() {
    let text = r#"{"lent":[1, {}],"bytes":"ab","owned":[ 2e0 ]}"#;
    assert_eq!(serde_json::from_str::<marked::Raw<'_>>(text).unwrap().lent.get(), "[1, {}]");
    for text in [text, r#"{"lent":1,"lent":2}"#, r#"{"other":1}"#, "{}"] {
        assert_same!(serde_json::from_str::<Raw<'_>>(text));
    }
}

#[test]
fn a_flattened_option() {
    let text = r#"{"more":[{},{"more":[]}]}"#;
    assert!(serde_json::from_str::<marked::Outer>(text).unwrap().optional.0.is_some());
    assert_same!(serde_json::from_str::<Outer>(text));
}

#[test]
fn in_place() {
    fn over<'de, T: Deserialize<'de> + Debug>(old: &'de str, new: &'de str) -> String {
        let mut place: T = serde_json::from_str(old).unwrap();
        T::deserialize_in_place(&mut serde_json::Deserializer::from_str(new), &mut place).unwrap();
        format!("{place:?}")
    }

    assert_same!(over::<Everything<'_>>(r#""Unit""#, EVERYTHING));
    assert_eq!(over::<Deep<Vec<u8>>>("[1,2]", "[3]"), "[3]");
}

#[test]
fn an_error_prints_as_the_formats_own() {
    #[derive(Debug)]
    struct Complaint(String);

    impl<'de> Deserialize<'de> for Complaint {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            let error = u8::deserialize(from).unwrap_err();
            Ok(Self(format!("{error} {error:?} {error:#?}")))
        }
    }

    let guarded: Deep<Box<Complaint>> = serde_json::from_str("300").unwrap();
    assert_eq!(guarded.0, serde_json::from_str::<Complaint>("300").unwrap().0);
}

/// Keeps the kind of each error, as a format with its own wording does.
#[derive(Debug, PartialEq)]
struct Kind(&'static str);

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Kind {}

macro_rules! kinds {
    ($($name:ident($($Type:ty),*);)*) => {$(
        fn $name($(_: $Type),*) -> Self {
            Self(stringify!($name))
        }
    )*};
}

impl de::Error for Kind {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self("custom")
    }

    kinds! {
        invalid_type(Unexpected<'_>, &dyn Expected);
        invalid_value(Unexpected<'_>, &dyn Expected);
        invalid_length(usize, &dyn Expected);
        unknown_variant(&str, &'static [&'static str]);
        unknown_field(&str, &'static [&'static str]);
        missing_field(&'static str);
        duplicate_field(&'static str);
    }
}

#[test]
fn errors_keep_their_kind() {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Record {
        #[serde(rename = "a")]
        _a: u8,
    }

    fn kind<T: de::DeserializeOwned>(input: impl IntoDeserializer<'static, Kind>) -> &'static str {
        Deep::<Vec<T>>::deserialize(vec![input].into_deserializer()).err().unwrap().0
    }

    let map = |entries: &[(&'static str, u8)]| {
        de::value::MapDeserializer::new(Vec::from(entries).into_iter())
    };
    assert_eq!(kind::<u8>(true), "invalid_type");
    assert_eq!(kind::<u8>(256_u16), "invalid_value");
    assert_eq!(kind::<(u8, u8)>(vec![1_u8]), "invalid_length");
    assert_eq!(kind::<Result<u8, u8>>("Maybe"), "unknown_variant");
    assert_eq!(kind::<Record>(map(&[("b", 1)])), "unknown_field");
    assert_eq!(kind::<Record>(map(&[])), "missing_field");
    assert_eq!(kind::<Record>(map(&[("a", 1), ("a", 1)])), "duplicate_field");
}
