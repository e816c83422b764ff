//! The generated methods and companion types.

use crate::prelude::*;

/// A value.
#[inline_union]
#[allow(deprecated, reason = "it gains nothing on a 32-bit target")]
#[derive(Clone, Debug, Default, PartialEq)]
enum Value {
    #[default]
    Nil,
    Int(#[spill] i64),
    Number(#[spill] f64),
    Point {
        x: i16,
        y: i16,
    },
    Text(Rc<String>),
    Symbol(Rc<String>),
    List(Box<Vec<Value>>),
    Named(&'static u8),
    #[boxed]
    Entry {
        key: String,
        value: Value,
    },
    #[cfg(any())]
    Absent(Missing),
    HTTPCode(#[cfg(any())] Missing, #[cfg_attr(all(), bits(10))] u16),
}

fn as_str(value: &Value) -> Option<&str> {
    match value.view() {
        ValueRef::Text(text) | ValueRef::Symbol(text) => Some(text.as_str()),
        _ => None,
    }
}

#[test]
fn an_rc_is_viewed_as_a_reference_to_it_would_be() {
    let shared = Rc::new("hi".to_owned());
    let value = Value::Symbol(shared.clone());
    assert_eq!(as_str(&value), Some("hi"));
    let ValueRef::Symbol(handle) = value.view() else { panic!() };
    let again: Rc<String> = handle.clone();
    assert!(Rc::ptr_eq(&handle.pointer(), &again) && *handle == shared);
    assert_eq!(
        (Rc::strong_count(&shared), format!("{handle:>3} {handle:?}")),
        (3, " hi \"hi\"".into())
    );
    drop(value);
    assert_eq!(Rc::strong_count(&shared), 2);
}

#[test]
fn two_unions_match_as_a_pair() {
    let add = |a: &Value, b: &Value| match (a.view(), b.view()) {
        (ValueRef::Int(a), ValueRef::Int(b)) => Value::Int(a + b),
        (ValueRef::Number(a), ValueRef::Number(b)) => Value::Number(a + b),
        _ => Value::default(),
    };
    assert_eq!(add(&Value::Int(1 << 60), &Value::Int(-1 << 60)), Value::Int(0));
    assert_eq!(add(&Value::Int(1), &Value::Number(1.0)), Value::Nil);
}

#[test]
fn accessors_and_tags() {
    let (point, entry) = (Value::Point(-1, 2), Value::Entry("key".into(), Value::Nil));
    assert_eq!(
        (point.is_point(), point.is_nil(), point.as_point(), point.as_int()),
        (true, false, Some((-1, 2)), None)
    );
    assert_eq!(entry.as_entry(), Some((&"key".to_owned(), &Value::Nil)));
    assert_eq!(point.view(), ValueRef::Point { x: -1, y: 2 });
    assert_eq!(Value::HTTPCode(404).as_http_code(), Some(404));
    assert_eq!((point.tag(), point.tag() as u8, entry.tag().name()), (ValueTag::Point, 3, "Entry"));
    assert_eq!(ValueTag::ALL.map(ValueTag::name)[8..], ["Entry", "HTTPCode"]);
}

#[test]
fn view_mut_writes_back() {
    assert_no_leak(|| {
        let mut values = [
            Value::Int(i64::MAX),
            Value::Int(1),
            Value::Number(1.0),
            Value::Point(1, 2),
            Value::List(Box::default()),
            Value::Named(&1),
            Value::Entry("a".into(), Value::Nil),
        ];
        for value in &mut values {
            match value.view_mut() {
                ValueMut::Int(mut int) => *int = i64::MAX - *int,
                ValueMut::Number(mut number) => *number = f64::from_bits(u64::MAX),
                ValueMut::Point { mut x, mut y } => (*x, *y) = (-*y, -*x),
                ValueMut::List(list) => list.push(Value::Nil),
                ValueMut::Named(mut name) => *name = &2,
                ValueMut::Entry { key, value } => {
                    *value = Value::Text(Rc::new(std::mem::take(key)))
                }
                _ => unreachable!(),
            }
        }
        let expected = "[Int(0), Int(9223372036854775806), Number(NaN), Point { x: -2, y: -1 }, List([Nil]), \
                        Named(2), Entry { key: \"\", value: Text(\"a\") }]";
        assert_eq!(format!("{values:?}"), expected);
        if let ValueMut::Number(mut number) = values[2].view_mut() {
            assert_eq!(number.to_bits(), u64::MAX);
            *number = -0.0;
        }
        assert_eq!(values[2].as_number().map(f64::to_bits), Some(1 << 63));
    });
}

#[test]
fn a_guard_shares_its_word_with_a_pointer() {
    #[inline_union]
    #[allow(deprecated)]
    enum Counted {
        Some(Rc<u8>, u8),
        None,
    }

    let mut value = Counted::Some(Rc::new(7), 1);
    let CountedMut::Some(pointer, mut count) = value.view_mut() else { panic!() };
    *count += **pointer;
    drop(count);
    assert_eq!(*Rc::clone(&pointer), 7);
    if let CountedMut::Some(_, mut count) = value.view_mut() {
        *count = 0;
        std::mem::forget(count);
    }
    assert_eq!(value.as_some().map(|(pointer, count)| (**pointer, count)), Some((7, 8)));
}

#[test]
fn update_and_conversions() {
    assert_no_leak(|| {
        let mut value = Value::from(ValueOwned::Text(Rc::new("a".into())));
        let length = value.update(|owned| {
            let ValueOwned::Text(text) = owned else { return 0 };
            Rc::make_mut(text).push('b');
            *owned = ValueOwned::Entry { key: text.to_string(), value: Value::Int(i64::MIN) };
            2
        });
        assert_eq!(
            (length, value.into()),
            (2, ValueOwned::Entry { key: "ab".into(), value: Value::Int(i64::MIN) })
        );
    });
    assert_eq!(ValueOwned::HTTPCode(1023).try_pack(), Ok(Value::HTTPCode(1023)));
    assert_eq!(ValueOwned::HTTPCode(1024).try_pack(), Err(ValueOwned::HTTPCode(1024)));
}

#[test]
fn constructors_of_primitives_are_constant() {
    #[inline_union(view = Peek, view_mut = Poke, owned = Plain, tag = Which, no_accessors)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Operand {
        Number(#[canonical_nan] f64),
        Small(#[bits(3)] i8, char),
        r#Loop,
    }

    impl Operand {
        fn is_small(self) -> bool {
            self.tag() == Which::Small
        }
    }

    const TABLE: [Operand; 3] = [Operand::Number(0.0), Operand::Small(-4, 'é'), Operand::Loop];
    static POINT: [Plain; 1] = [Plain::Loop];
    // No arm is needed for the variant that carries the unused lifetime.
    let texts = TABLE.map(|operand| match operand.view() {
        Peek::Number(number) => number.to_string(),
        Peek::Small(small, letter) => format!("{small}{letter}"),
        Peek::Loop => operand.tag().name().to_owned(),
    });
    assert_eq!(texts, ["0", "-4é", "Loop"]);
    assert!(TABLE[1].is_small() && matches!(Operand::from(POINT[0]).view_mut(), Poke::Loop));
    let point = const { Value::Point(3, 4) };
    assert_eq!(point.as_point(), Some((3, 4)));
}

#[test]
fn one_variant_needs_no_tag() {
    #[inline_union]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    enum Span {
        Bytes {
            start: u32,
            #[bits(24)]
            length: u32,
            file: u8,
        },
    }

    has_size!(Span, 8, 16);
    let SpanRef::Bytes { start, length, file } = Span::Bytes(u32::MAX, 2, 255).view();
    assert_eq!((start, length, file), (u32::MAX, 2, 255));
}

#[test]
fn a_type_keeps_methods_of_its_own() {
    #[inline_union(tag_fn = which, update_fn = change)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
    enum Element {
        #[no_accessors]
        Text(Box<str>),
        Count(u8),
        #[boxed]
        Nested(Element),
    }

    impl Element {
        fn tag(&self) -> &'static str {
            self.which().name()
        }

        fn update(&mut self, count: u8) {
            self.change(|owned| *owned = ElementOwned::Count(count));
        }

        fn as_text(&self) -> String {
            format!("{self:?}")
        }
    }

    let mut element = Element::Nested(Element::Text("a".into()));
    assert_eq!(
        (element.tag(), element.clone().as_text()),
        ("Nested", "Nested(Text(\"a\"))".into())
    );
    element.update(3);
    assert_eq!(element.as_count(), Some(3));
}
