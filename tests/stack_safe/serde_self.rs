//! In serde's attributes, `Self` and the type's name are the marked type.

use serde::{Deserialize, Serialize};

pub trait Audited {}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(bound(serialize = "Self: Audited, T: Serialize"))]
    #[serde(bound(deserialize = "Item<T>: Audited + Default, T: Deserialize<'de>"), default)]
    pub struct Item<T> {
        #[serde(bound(serialize = "Self: Audited"))]
        value: Option<T>,
        #[serde(skip_serializing_if = "Item::<T>::is_last")]
        rest: Vec<Item<T>>,
        #[serde(skip)]
        #[allow(dead_code)]
        source: Option<std::marker::PhantomData<dyn Iterator<Item = Self>>>,
    }

    impl<T> Audited for Item<T> {}

    impl<T> Item<T> {
        fn is_last(rest: &[Self]) -> bool {
            rest.is_empty()
        }
    }

    impl<T> Default for Item<T> {
        fn default() -> Self {
            Self { value: None, rest: Vec::new(), source: None }
        }
    }

    pub fn round_trip(text: &str) -> String {
        let read = serde_json::from_str::<Item<u8>>(text);
        format!("{:?}", read.map(|item| (serde_json::to_string(&item), item)))
    }
}

#[test]
fn in_bounds_and_functions() {
    for text in [r#"{"value":1,"rest":[{}]}"#, "3"] {
        assert_eq!(cases::marked::round_trip(text), cases::plain::round_trip(text));
    }
}

#[test]
fn a_local_type_may_hide_another_of_its_name() {
    #[expect(dead_code)]
    struct Rose;
    {
        #[modcons::stack_safe]
        #[derive(Serialize, Deserialize)]
        struct Rose(Vec<Rose>);

        let rose: Rose = serde_json::from_str("[[]]").unwrap();
        assert_eq!(serde_json::to_string(&rose).unwrap(), "[[]]");
    }
}
