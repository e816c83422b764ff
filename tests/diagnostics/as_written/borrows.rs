//! A packed field is lent from a copy, which cannot last as long as the plain reference.

#![allow(unused)]

use modcons::{as_written, inline_union};

#[inline_union]
enum Value {
    Int(i32),
    Text(String),
}

#[as_written(Value)]
fn outlives_its_arm(value: &Value) -> &i32 {
    match value {
        Value::Int(n) => n,
        _ => &0,
    }
}

#[as_written(Value)]
fn is_returned(value: &mut Value) -> Option<&mut String> {
    if let Value::Text(text) = value { Some(text) } else { None }
}

#[as_written(Value)]
async fn held_across_an_await(value: &mut Value) {
    if let Value::Int(n) = value {
        async {}.await;
        *n += 1;
    }
}

#[as_written(Value)]
fn held_across_an_unsafe_block(value: &mut Value, other: *const i32) {
    if let Value::Int(n) = value {
        let step = unsafe { *other };
        *n += step;
    }
}

fn main() {}
