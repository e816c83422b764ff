//! A value like `serde_json`'s, as a union and as a plain enum. Both are read by its parser.

macro_rules! value {
    ($module:ident, $(#[$union:meta])?, $(#[$pack:meta])?, $(#[$boxed:meta])?) => {
        pub mod $module {
            use std::collections::BTreeMap;
            use std::fmt;

            use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

            $(#[$union])?
            #[derive(Clone, Copy, Debug)]
            #[allow(dead_code, reason = "the numbers are only printed")]
            pub enum Number { Positive(u64), Negative(i64), Float(f64) }

            $(#[$union])?
            #[derive(Clone, Debug)]
            #[allow(dead_code, reason = "the fields are only printed")]
            pub enum Value {
                Null,
                Bool(bool),
                Number($(#[$pack])? Number),
                String(String),
                Array(Vec<Value>),
                $(#[$boxed])?
                Object(BTreeMap<String, Value>),
            }

            // These are kept apart so that a profiler can count them.
            #[inline(never)]
            pub fn parse(text: &str) -> Value {
                serde_json::from_str(text).unwrap()
            }

            #[inline(never)]
            pub fn copy(value: &Value) -> Value {
                value.clone()
            }

            #[inline(never)]
            pub fn discard(value: Value) {
                drop(std::hint::black_box(value));
            }

            impl<'de> Deserialize<'de> for Value {
                #[inline]
                fn deserialize<D: Deserializer<'de>>(format: D) -> Result<Self, D::Error> {
                    format.deserialize_any(Any)
                }
            }

            struct Any;

            impl<'de> Visitor<'de> for Any {
                type Value = Value;

                fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                    f.write_str("any value")
                }

                fn visit_unit<E>(self) -> Result<Value, E> {
                    Ok(Value::Null)
                }

                fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
                    Ok(Value::Bool(value))
                }

                fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
                    Ok(Value::Number(Number::Positive(value)))
                }

                fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
                    Ok(Value::Number(Number::Negative(value)))
                }

                fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
                    Ok(Value::Number(Number::Float(value)))
                }

                fn visit_str<E>(self, value: &str) -> Result<Value, E> {
                    Ok(Value::String(value.to_owned()))
                }

                fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
                    let mut items = Vec::new();
                    while let Some(item) = source.next_element()? {
                        items.push(item);
                    }
                    Ok(Value::Array(items))
                }

                fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
                    let mut entries = BTreeMap::new();
                    while let Some((key, value)) = source.next_entry()? {
                        entries.insert(key, value);
                    }
                    Ok(Value::Object(entries))
                }
            }
        }
    };
}

value!(packed, #[modcons::inline_union(size = 16)], #[pack], #[boxed]);
value!(plain,,,);
