//! A guard sees its variables with the plain types, under `&mut` and inside other patterns.

use crate::prelude::*;

#[twice]
#[allow(clippy::single_match)]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Value {
        Nil,
        Int(i32),
        Text(String),
        #[boxed]
        Own(Tracked, Option<u8>),
    }

    fn samples() -> [Value; 5] {
        let own = Value::Own(Tracked::new(1), Some(2));
        [Value::Nil, Value::Int(-1), Value::Int(1), Value::Text("a".into()), own]
    }

    #[as_written(Value)]
    pub fn under_a_mutable_reference() -> [Value; 5] {
        let mut values = samples();
        for value in &mut values {
            match value {
                Value::Int(n) if effect(*n as u32) == 1 => *n += 10,
                Value::Text(text) if text.len() == 1 => text.push('b'),
                Value::Own(own, Some(n)) if own.id() < u32::from(*n) => *n = 0,
                other => *other = Value::Int(0),
            }
        }
        values
    }

    #[as_written(Value)]
    pub fn with_ref_mut() -> [Value; 5] {
        samples().map(|mut value| {
            match value {
                Value::Int(ref mut n) if *n < 0 => *n = -*n,
                Value::Own(ref mut own, Some(n)) if n == 2 => *own = Tracked::new(3),
                _ => {}
            }
            value
        })
    }

    #[as_written(Value)]
    pub fn inside_an_option() -> Vec<String> {
        let (mut values, mut seen) = (samples().map(Some), Vec::new());
        for value in &mut values {
            match value {
                Some(Value::Int(n)) if *n > 0 => *n += 1,
                Some(whole @ Value::Nil) if format!("{whole:?}") == "Nil" => *whole = Value::Int(5),
                _ => {}
            }
            match value.as_mut() {
                Some(Value::Text(text)) if text.starts_with('a') => text.push('b'),
                _ => {}
            }
            seen.push(format!("{}", matches!(&*value, Some(Value::Int(n)) if *n > 1)));
        }
        for value in values {
            match value {
                Some(Value::Int(n)) if n > 2 => seen.push(n.to_string()),
                Some(Value::Own(own, _)) if effect(own.id()) == 1 => seen.push(format!("{own:?}")),
                _ => seen.push(format!("{value:?}")),
            }
        }
        seen
    }

    #[as_written(Value)]
    pub fn inside_a_tuple() -> Vec<(Value, i32)> {
        let each = |value: Value| {
            let mut both = (value, 1);
            match &mut both {
                (Value::Int(n), count) if *n == *count => (*n, *count) = (7, 8),
                (Value::Text(text), count) if text.len() as i32 == *count => text.clear(),
                _ => {}
            }
            match (&mut both.0, both.1) {
                (Value::Int(n), count) if *n < count => *n += count,
                _ => {}
            }
            match both {
                (Value::Own(own, _), count) if own.id() as i32 == count => (Value::Nil, count),
                (Value::Int(n), ref count) if n == *count => (Value::Nil, n),
                _ => both,
            }
        };
        samples().into_iter().map(each).collect()
    }

    #[as_written(Value)]
    pub fn inside_a_slice() -> [Value; 5] {
        let mut values = samples();
        match &mut values[1..] {
            [Value::Int(a), Value::Int(b), rest @ ..] if *a < *b && rest.len() == 2 => {
                std::mem::swap(a, b);
                rest[0] = Value::Nil;
            }
            _ => {}
        }
        values
    }

    #[as_written(Value)]
    pub fn through_three_references() -> usize {
        let values = [Value::Int(1), Value::Int(-1)];
        values.each_ref().iter().filter(|value| matches!(value, Value::Int(n) if *n > 0)).count()
    }
}

compare!(
    under_a_mutable_reference,
    with_ref_mut,
    inside_an_option,
    inside_a_tuple,
    inside_a_slice,
    through_three_references
);
