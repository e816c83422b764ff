//! The functions that `#[serde(remote)]` gives are guarded.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::cases::{marked, plain};
use crate::on_small_stack;
use crate::serde_depth::nesting::Nesting;

/// Types with no serde impls.
pub mod foreign {
    use modcons::stack_safe;

    #[stack_safe]
    #[derive(Debug)]
    pub enum List<T> {
        Nil,
        Cons(T, Box<List<T>>),
    }

    #[derive(Debug, Default)]
    pub struct Sealed(u8);

    impl Sealed {
        pub fn new(size: u8) -> Self {
            Self(size)
        }

        pub fn size(&self) -> u8 {
            self.0
        }
    }

    #[derive(Debug, Default)]
    pub struct Open {
        pub name: String,
        pub size: u8,
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(remote = "Self")]
    pub struct Own(Vec<Own>);

    #[modcons::stack_safe]
    #[derive(Debug, Default, Serialize, Deserialize)]
    #[serde(remote = "Named", default)]
    pub struct Named {
        remote: Vec<Named>,
    }

    macro_rules! by_its_own_functions {
        ($($Type:ty),*) => {$(
            impl Serialize for $Type {
                fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    Self::serialize(self, to)
                }
            }

            impl<'de> Deserialize<'de> for $Type {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Self::deserialize(from)
                }
            }
        )*};
    }

    by_its_own_functions!(Own, Named);

    #[modcons::stack_safe]
    #[derive(Serialize, Deserialize)]
    #[serde(remote = "foreign::List")]
    pub enum List<T> {
        Nil,
        Cons(
            T,
            #[serde(serialize_with = "List::serialize", deserialize_with = "boxed")]
            #[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
            Box<foreign::List<T>>,
        ),
    }

    fn boxed<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Box<foreign::List<T>>, D::Error> {
        List::deserialize(from).map(Box::new)
    }

    #[modcons::stack_safe]
    #[derive(Serialize, Deserialize)]
    #[serde(remote = "foreign::Sealed")]
    pub struct SealedShape {
        #[serde(getter = "foreign::Sealed::size")]
        size: u8,
    }

    impl From<SealedShape> for foreign::Sealed {
        fn from(shape: SealedShape) -> Self {
            Self::new(shape.size)
        }
    }

    #[modcons::stack_safe]
    #[derive(Default, Serialize, Deserialize)]
    #[serde(remote = "foreign::Open", default)]
    pub struct OpenShape {
        name: String,
        size: u8,
    }
}

/// What `$Type`'s own functions read from `$text`, and then write.
macro_rules! round_trip {
    ($Type:ty, $text:expr) => {{
        let (mut parser, mut written) = (serde_json::Deserializer::from_str($text), Vec::new());
        parser.disable_recursion_limit();
        match <$Type>::deserialize(&mut parser) {
            Ok(value) => {
                <$Type>::serialize(&value, &mut serde_json::Serializer::new(&mut written)).unwrap();
                String::from_utf8(written).unwrap()
            }
            Err(error) => error.to_string(),
        }
    }};
}

#[test]
fn they_give_what_serde_gives() {
    macro_rules! agree {
        ($($Type:ty: $good:expr;)*) => {$(
            assert_eq!({ use marked::*; round_trip!($Type, $good) }, $good);
            for text in [$good, "3", "[]", "{}"] {
                let expected = { use plain::*; round_trip!($Type, text) };
                assert_eq!({ use marked::*; round_trip!($Type, text) }, expected);
            }
        )*};
    }

    agree! {
        Own: "[[]]";
        Named: r#"{"remote":[{"remote":[]}]}"#;
        List<u8>: r#"{"Cons":[1,"Nil"]}"#;
        SealedShape: r#"{"size":7}"#;
        OpenShape: r#"{"name":"a","size":7}"#;
    }
}

#[test]
fn they_work_at_depth() {
    on_small_stack(|| {
        let text = Nesting("[", "", "]").to(30_000);
        assert!(round_trip!(marked::Own, &text) == text);
        let text = Nesting(r#"{"remote":["#, "", "]}").to(30_000);
        assert!(round_trip!(marked::Named, &text) == text);
        let text = Nesting(r#"{"Cons":[1,"#, r#""Nil""#, "]}").to(30_000);
        assert!(round_trip!(marked::List<u8>, &text) == text);
    });
}
