//! The functions and bounds that serde's attributes name see the plain enum's types.

use std::any::type_name;
use std::fmt::Debug;

use serde::{Deserializer, Serializer};

use crate::prelude::*;

fn is_one_byte<T>(value: &T) -> bool {
    size_of_val(value) == 1
}

mod as_type {
    use super::{Serializer, type_name};

    pub fn serialize<T, S: Serializer>(_: &T, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(type_name::<T>())
    }
}

fn as_types<A, B, S: Serializer>(_: &A, _: &B, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(type_name::<(A, B)>())
}

pub trait Keyed {
    type Key;
}

impl Keyed for () {
    type Key = u16;
}

pub trait Versioned {}

#[twice]
mod cases {
    #[inline_union(size = 16)]
    #[derive(Serialize)]
    pub enum Reading<'a, T> {
        Named {
            #[serde(skip_serializing_if = "is_one_byte")]
            small: u8,
            #[serde(skip_serializing_if = "is_one_byte", with = "as_type")]
            origin: &'a T,
        },
        Single(#[serde(serialize_with = "as_type::serialize")] Box<T>),
        #[serde(serialize_with = "as_types")]
        #[boxed]
        Both(T, #[serde(with = "absent")] char),
        Unsent(u8, #[serde(skip_serializing, with = "absent")] bool),
    }

    #[inline_union]
    #[derive(Serialize)]
    pub enum Entry<K: Keyed>
    where
        Self: Versioned,
    {
        Vacant,
        #[boxed]
        Taken(K::Key),
    }

    impl<K: Keyed> Versioned for Entry<K> {}

    #[inline_union(size = 16)]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(remote = "Self")]
    #[serde(bound(
        serialize = "T: Serialize, Self: Versioned",
        deserialize = "T: Deserialize<'de>"
    ))]
    pub enum Message<T> {
        Ping,
        Data(Box<T>),
        Reply(Box<Message<T>>),
    }

    impl<T> Versioned for Message<T> {}

    impl<T: Serialize> Serialize for Message<T> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            effect(1);
            Self::serialize(self, to)
        }
    }

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Message<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            effect(2);
            Self::deserialize(from)
        }
    }

    pub fn written() -> Vec<String> {
        let readings =
            [Reading::Single(Box::new(1_i8)), Reading::Both(2, 'c'), Reading::Unsent(3, true)];
        let entries = [Entry::<()>::Vacant, Entry::Taken(4)];
        vec![json(&readings), json(&entries)]
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

#[test]
fn generic_functions_are_given_the_fields() {
    assert_eq!(cases::marked::written(), cases::plain::written());
    assert_eq!(
        json(&cases::marked::Reading::Named(1, &2_i8)),
        json(&cases::plain::Reading::Named { small: 1, origin: &2_i8 })
    );
}

#[test]
fn remote_self_leaves_the_traits_to_the_user() {
    fn round_trip<T: Serialize + serde::de::DeserializeOwned + Debug>(text: &str) -> String {
        let mut outcome = String::new();
        let events = logged(|| {
            let read = serde_json::from_str::<T>(text);
            outcome = format!("{:?}", read.map(|value| (json(&value), value)));
        });
        format!("{outcome} {events:?}")
    }

    for text in [r#"{"Reply":{"Reply":{"Data":1}}}"#, r#""Ping""#, r#"{"Pong":1}"#, "3"] {
        let expected = round_trip::<cases::plain::Message<u8>>(text);
        assert_eq!(round_trip::<cases::marked::Message<u8>>(text), expected);
    }
}
