// Let chains, which Rust has from 1.88 on.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Value {
        Nil,
        Int(i32),
        Text(String),
        #[boxed]
        Pair(Tracked, Tracked),
    }

    fn pair(id: u32) -> Value {
        Value::Pair(Tracked::new(id), Tracked::new(id + 1))
    }

    #[as_written(Value)]
    pub fn each_link_sees_those_before() -> Vec<String> {
        let (values, mut seen) = ([1, 0, 3, 2].map(Value::Int), Vec::new());
        for at in 0..values.len() {
            if effect(at as u32) > 0
                && let Value::Int(n) = &values[at]
                && *n > 0
                && let Some(Value::Int(next)) = values.get(*n as usize)
                && let Value::Text(text) = Value::Text(next.to_string())
            {
                seen.push(text);
            } else {
                seen.push(String::new());
            }
        }
        seen
    }

    #[as_written(Value)]
    pub fn a_failed_link_drops_those_before() {
        for last in [0, 1] {
            if let Value::Pair(first, _) = pair(1)
                && let Value::Pair(_, second) = pair(first.id() + 2)
                && effect(last) == 1
            {
                effect(second.id());
            } else {
                effect(9);
            }
        }
    }

    #[as_written(Value)]
    pub fn a_write_is_put_back() -> Value {
        let mut value = Value::Int(0);
        while let Value::Int(n) = &mut value
            && *n < 3
        {
            *n += 1;
            effect(matches!(value, Value::Int(2)).into());
        }
        value
    }
}

compare!(each_link_sees_those_before, a_failed_link_drops_those_before, a_write_is_put_back);
