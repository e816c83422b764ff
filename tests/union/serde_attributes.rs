//! serde's attributes mean what they do on the plain enum, error messages included.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[allow(deprecated, reason = "it gains nothing on a 32-bit target")]
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case", deny_unknown_fields)]
    pub enum External {
        #[serde(alias = "none")]
        NoValue,
        Point {
            #[serde(default = "External::origin")]
            x: i8,
            #[serde(skip_serializing_if = "Option::is_none")]
            y: Option<i8>,
        },
        #[serde(rename = "text")]
        Name(#[serde(serialize_with = "External::shout")] Box<String>),
        #[boxed]
        Pair(Box<External>, u8),
        #[serde(skip)]
        Secret(u8),
    }

    impl External {
        fn origin() -> i8 {
            -1
        }

        fn shout<S: serde::Serializer>(text: &Box<String>, format: S) -> Result<S::Ok, S::Error> {
            format.serialize_str(&text.to_uppercase())
        }
    }

    #[inline_union]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    pub enum Untagged<'a, T> {
        Int(i32),
        Text(&'a str),
        List(Box<[T]>),
        Null,
    }

    #[inline_union]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    pub enum Tagged {
        Stop,
        Go {
            #[bits(5)]
            speed: u8,
            is_late: bool,
        },
        #[serde(other)]
        Unknown,
    }

    #[inline_union]
    #[derive(Clone, Debug, Serialize, Deserialize)]
    #[serde(try_from = "i32", into = "i32")]
    pub enum Signed {
        Up(#[bits(7)] u8),
        Down(#[bits(7)] u8),
    }

    impl From<Signed> for i32 {
        fn from(signed: Signed) -> Self {
            format!("{signed:?}").len() as i32
        }
    }

    impl TryFrom<i32> for Signed {
        type Error = &'static str;

        fn try_from(number: i32) -> Result<Self, Self::Error> {
            let size = u8::try_from(number.abs()).map_err(|_| "too large")?;
            Ok(if number < 0 { Self::Down(size) } else { Self::Up(size) })
        }
    }
}

fn through_json<'a, T: Serialize + Deserialize<'a> + std::fmt::Debug>(text: &'a str) -> String {
    format!(
        "{:?}",
        serde_json::from_str::<T>(text).map(|value| (serde_json::to_string(&value), value))
    )
}

macro_rules! reads_alike {
    ($name:ident $(<$argument:ty>)?: $($text:literal),*) => {
        for text in [$($text),*] {
            assert_eq!(through_json::<cases::marked::$name $(<$argument>)?>(text), through_json::<cases::plain::$name $(<$argument>)?>(text));
        }
    };
}

#[test]
fn tagged_in_each_way() {
    reads_alike!(Untagged<u8>: "1", "\"a\"", "[1, 2]", "null", "true");
    reads_alike!(Tagged: r#"{"kind": "Go", "speed": 1, "is_late": true}"#, r#"{"kind": "Fly"}"#, "3");
}

#[test]
fn conversions() {
    reads_alike!(Signed: "5", "-100", "1000", "null");
}

#[test]
fn options_on_variants_and_fields() {
    reads_alike!(External: r#""none""#, r#"{"point": {}}"#, r#"{"point": {"z": 1}}"#, r#"{"point": 3}"#, r#"{"text": "a"}"#,
        r#"{"pair": ["no_value", 1]}"#, r#"{"pair": 1}"#, r#"{"secret": 1}"#);
    let errors = [
        serde_json::to_string(&cases::marked::External::Secret(1)),
        serde_json::to_string(&cases::plain::External::Secret(1)),
    ];
    let [actual, expected] = errors.map(|result| result.unwrap_err().to_string());
    assert_eq!(actual, expected);
}

#[test]
fn formats_see_the_unions_name_and_a_misfit_is_an_error() {
    use serde_test::Token;

    #[inline_union]
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Level {
        Some(#[bits(3)] u8),
        None,
    }

    let tokens = [Token::NewtypeVariant { name: "Level", variant: "Some" }, Token::U8(7)];
    serde_test::assert_tokens(&Level::Some(7), &tokens);
    serde_test::assert_tokens(&LevelOwned::Some(7), &tokens);
    let error = serde_json::from_str::<Level>(r#"{"Some": 8}"#).unwrap_err();
    assert_eq!(error.to_string(), "a value does not fit the bits that `Level` has for it");
}
