//! serde's derives give what they give without the attribute, at any depth.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use modcons::{Deep, stack_safe};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_test::Token;

use self::cases::{marked, plain};
use crate::deep_data::nest;
use crate::derives::{Bytes, Family};
use crate::{DEPTH, on_small_stack};

/// Has no serde impls, so a bound on it that serde would not infer fails to compile.
#[derive(Debug, Default, PartialEq)]
pub struct Opaque;

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &impl ToString, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&value.to_string())
    }

    pub fn deserialize<'de, T: std::str::FromStr, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(|_| serde::de::Error::custom("bad text"))
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    pub enum External<T> {
        #[cfg(any())]
        Absent(Missing),
        #[serde(alias = "none")]
        End,
        NewType(Box<Self>),
        #[cfg_attr(all(), serde(rename = "2"))]
        Tuple(T, Box<External<T>>),
        Struct {
            r#type: Option<T>,
            #[serde(default, skip_serializing_if = "Self::none")]
            rest: Vec<Self>,
        },
        #[serde(skip)]
        #[allow(dead_code)]
        Hidden(Opaque),
    }

    impl<T> External<T> {
        fn none(rest: &[Self]) -> bool {
            rest.is_empty()
        }
    }

    #[modcons::stack_safe]
    #[derive(Debug, serde::Serialize, serde::Deserialize)]
    #[serde(tag = "kind")]
    pub enum Internal {
        Leaf,
        Node {
            children: Vec<Internal>,
        },
        #[serde(other)]
        Unknown,
    }

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(tag = "t", content = "c")]
    pub enum Adjacent {
        Leaf(u8),
        Node(Box<Adjacent>),
    }

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    pub enum Untagged {
        Number(u8),
        List(Vec<Untagged>),
    }

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Transparent(Vec<Transparent>);

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Bounded<F: Family, Skipped, Phantom, Text> {
        #[flat]
        member: F::Member,
        #[serde(skip)]
        #[allow(dead_code)]
        skipped: Skipped,
        #[serde(default)]
        phantom: PhantomData<Phantom>,
        #[serde(with = "as_text")]
        #[serde(bound(serialize = "Text: ToString", deserialize = "Text: std::str::FromStr"))]
        text: Text,
        #[serde(flatten, bound = "")]
        rest: BTreeMap<String, Self>,
    }

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    pub struct Owned<T>(T, Vec<Owned<T>>);

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Borrowed<'a, 'b> {
        name: &'a str,
        #[serde(borrow)]
        text: Cow<'b, str>,
        #[serde(borrow = "'a + 'b")]
        next: Option<Box<Borrowed<'a, 'b>>>,
    }

    #[modcons::stack_safe]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default, rename(serialize = "Out"))]
    pub struct Defaulted<T> {
        name: String,
        value: T,
        children: Vec<Defaulted<T>>,
    }

    impl<T: From<u8>> Default for Defaulted<T> {
        fn default() -> Self {
            Self { name: "unnamed".into(), value: 7.into(), children: Vec::new() }
        }
    }

    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(default = "fallback")]
    pub struct Fallback(String, Vec<Fallback>);

    fn fallback() -> Fallback {
        Fallback("fallback".into(), vec![Fallback("inner".into(), vec![])])
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(try_from = "u8", into = "u8")]
    pub struct Nat(Option<Box<Nat>>);

    impl TryFrom<u8> for Nat {
        type Error = &'static str;

        fn try_from(n: u8) -> Result<Self, Self::Error> {
            let nat = (0..n).fold(Nat(None), |less, _| Nat(Some(Box::new(less))));
            if n < 9 { Ok(nat) } else { Err("too large") }
        }
    }

    impl From<Nat> for u8 {
        fn from(nat: Nat) -> u8 {
            nat.0.clone().map_or(0, |less| u8::from(*less) + 1)
        }
    }
}

/// The value that `json` parses to and the JSON that it prints as, or the error.
fn round_trip<'a, T: Serialize + Deserialize<'a> + std::fmt::Debug>(json: &'a str) -> String {
    match serde_json::from_str::<T>(json) {
        Ok(value) => format!("{value:?} {}", serde_json::to_string(&value).unwrap()),
        Err(error) => format!("error: {error}"),
    }
}

macro_rules! agree {
    ($($test:ident: $Type:ty, accepts $good:expr, rejects $bad:expr;)*) => {$(
        #[test]
        fn $test() {
            let inputs = $good.map(|json| (json, true)).into_iter().chain($bad.map(|json| (json, false)));
            for (json, is_good) in inputs {
                let expected = { use plain::*; round_trip::<$Type>(json) };
                assert_eq!(expected.starts_with("error"), !is_good, "{expected}");
                assert_eq!({ use marked::*; round_trip::<$Type>(json) }, expected);
            }
        }
    )*};
}

agree! {
    externally_tagged: External<u8>,
        accepts [r#"{"2":[1,{"new_type":"none"}]}"#, r#"{"struct":{"rest":[{"struct":{"type":1}}]}}"#],
        rejects [r#""hidden""#, r#"{"struct":{"x":1}}"#, r#"{"2":[1]}"#, r#"{"struct":3}"#];
    internally_tagged: Internal,
        accepts [r#"{"children":[{"kind":"Leaf"},{"kind":"?"}],"kind":"Node"}"#],
        rejects ["{}", "3"];
    adjacently_tagged: Adjacent, accepts [r#"{"t":"Node","c":{"t":"Leaf","c":1}}"#], rejects ["3"];
    untagged: Untagged, accepts ["[1,[2,[]]]"], rejects ["[true]"];
    transparent: Transparent, accepts ["[[],[[]]]"], rejects ["{}"];
    inferred_bounds: Bounded<Bytes, Opaque, Opaque, u8>,
        accepts [r#"{"member":1,"text":"2","more":{"member":3,"text":"4"}}"#],
        rejects [r#"{"member":1,"text":"x"}"#, "[]"];
    written_bounds: Owned<u8>, accepts ["[1,[[2,[]]]]"], rejects ["[1]"];
    borrowing: Borrowed,
        accepts [r#"{"name":"a","text":"\n","next":{"name":"b","text":"c"}}"#],
        rejects [r#"{"name":"\n","text":""}"#];
    a_default_for_the_container: Defaulted<u32>,
        accepts ["{}", r#"["a"]"#, r#"{"children":[{"value":1},{"name":"b"}]}"#],
        rejects ["3", r#"{"name":"a","name":"b"}"#];
    a_default_function: Fallback, accepts ["[]", r#"["a",[[]]]"#], rejects ["3"];
    conversions: Nat, accepts ["3"], rejects ["9"];
}

#[test]
fn formats_are_told_the_types_own_name() {
    let tokens = [
        Token::NewtypeVariant { name: "External", variant: "new_type" },
        Token::UnitVariant { name: "External", variant: "end" },
    ];
    serde_test::assert_tokens(
        &plain::External::NewType(Box::new(plain::External::<u8>::End)),
        &tokens,
    );
    serde_test::assert_tokens(
        &marked::External::NewType(Box::new(marked::External::<u8>::End)),
        &tokens,
    );

    let tokens = [Token::Struct { name: "Defaulted", len: 0 }, Token::StructEnd];
    serde_test::assert_de_tokens(&plain::Defaulted::<u8>::default(), &tokens);
    serde_test::assert_de_tokens(&marked::Defaulted::<u8>::default(), &tokens);
}

#[test]
fn moving_fields_out_of_a_default_leaks_nothing() {
    on_small_stack(|| assert!(round_trip::<marked::Fallback>(r#"["a"]"#).contains("inner")));
}

fn deep_round_trip<T: Serialize + DeserializeOwned + PartialEq>(value: &T) {
    let json = serde_json::to_string(value).unwrap();
    assert_eq!(json.matches('[').count(), DEPTH as usize + 1);
    let mut parser = serde_json::Deserializer::from_str(&json);
    parser.disable_recursion_limit();
    assert!(T::deserialize(&mut parser).unwrap() == *value);
}

#[test]
fn deep_values() {
    #[stack_safe]
    #[derive(PartialEq, Serialize, Deserialize)]
    struct Marked(Vec<Marked>);

    #[derive(PartialEq, Serialize, Deserialize)]
    struct Wrapped(Deep<Vec<Wrapped>>);

    on_small_stack(|| {
        deep_round_trip(&nest(Marked(vec![]), |inner| Marked(vec![inner])));
        deep_round_trip(&nest(Wrapped(Deep::default()), |inner| Wrapped(Deep::new(vec![inner]))));
    });
}
