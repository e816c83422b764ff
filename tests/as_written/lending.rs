//! A write to a packed field is back before code that rustc cannot follow may look.

use std::mem::ManuallyDrop;
use std::pin::pin;

use crate::prelude::*;
use crate::support::polling::{cancelling, finish, pause, poll};

macro_rules! suspend {
    () => {
        pause().await
    };
}

/// Polls the future once, and never drops it.
fn forget(future: impl Future) {
    let future = pin!(ManuallyDrop::new(future));
    // SAFETY: the future is not moved, and none of these leaves a pointer to itself anywhere.
    let future = unsafe { future.map_unchecked_mut(|own| &mut **own) };
    assert!(poll(future).is_pending());
}

#[twice]
mod cases {
    #[inline_union]
    #[derive(Debug)]
    pub enum Value {
        Nil,
        Int(i32),
        Text(String),
        #[boxed]
        Own(Tracked, u8),
    }

    fn samples() -> [Value; 3] {
        [Value::Int(1), Value::Text("a".into()), Value::Own(Tracked::new(1), 0)]
    }

    #[as_written(Value)]
    async fn bump(value: &mut Value) {
        match value {
            Value::Int(n) => {
                *n += 1;
                pause().await;
            }
            Value::Text(text) => {
                text.push('b');
                suspend!();
            }
            Value::Own(own, count) => {
                *count += 1;
                pause().await;
                *own = Tracked::new(2);
            }
            Value::Nil => {}
        }
    }

    pub fn a_forgotten_future_has_written_back() -> [Value; 3] {
        let mut values = samples();
        values.iter_mut().for_each(|value| forget(bump(value)));
        values
    }

    pub fn a_cancelled_future_has_written_back() -> String {
        cancelling(async || {
            let mut values = samples();
            for value in &mut values {
                bump(value).await;
            }
            values
        })
    }

    #[as_written(Value)]
    pub fn an_inner_future_does_not_end_the_loan() -> Value {
        let mut value = Value::Int(1);
        if let Value::Int(n) = &mut value {
            finish(async {
                pause().await;
                *n += 1;
            });
            *n *= 3;
        }
        value
    }

    #[as_written(Value)]
    pub fn an_unsafe_block_sees_the_write() -> [String; 3] {
        samples().map(|mut value| {
            let pointer = &raw mut value;
            // SAFETY: `value` is alive, and this borrow is not used once the pointer is used again.
            let borrow = unsafe { &mut *pointer };
            match borrow {
                Value::Int(n) => {
                    *n += 1;
                    // SAFETY: as above.
                    format!("{:?}", unsafe { &*pointer })
                }
                Value::Text(text) => {
                    text.push('b');
                    // SAFETY: as above.
                    let seen = unsafe { &*pointer };
                    format!("{seen:?}")
                }
                _ => String::new(),
            }
        })
    }

    #[as_written(Value)]
    pub fn a_loan_ends_with_its_last_use() -> Vec<String> {
        let (mut values, mut seen) = (samples(), Vec::new());
        for at in 0..3 {
            let alias = &mut values[at];
            match alias {
                Value::Int(n) => {
                    let step = 2;
                    *n += step;
                    seen.push(format!("{values:?}"));
                }
                _ => continue,
            }
        }
        let alias = &mut values[1];
        let Value::Text(text) = alias else { return seen };
        text.push('b');
        seen.push(format!("{values:?}"));
        seen
    }

    #[as_written(Value)]
    pub fn a_variable_keeps_the_loan() -> Value {
        let mut value = Value::Text("abc".into());
        if let Value::Text(text) = &mut value {
            let mut drained = Vec::new();
            effect(0);
            drained.push(text.drain(..2));
            effect(drained.len() as u32);
        }
        value
    }

    #[as_written(Value)]
    pub fn the_other_part_of_a_tuple_can_be_used() -> [Value; 3] {
        fn add(value: &mut Value, other: &Value, times: i32) {
            match (value, other, times) {
                (Value::Int(n), Value::Int(step), 1..) => *n += step * times,
                (Value::Text(text), Value::Int(_), _) => text.push_str(&format!("{other:?}")),
                _ => {}
            }
        }
        let mut values = samples();
        values.iter_mut().for_each(|value| add(value, &Value::Int(3), 2));
        values
    }

    #[as_written(Value)]
    pub fn another_arm_writes_where_one_returns_a_borrow() -> [Value; 3] {
        fn count(value: &mut Value) -> &mut u8 {
            match *value {
                Value::Own(_, ref mut count) => count,
                _ => {
                    *value = Value::Own(Tracked::new(2), 5);
                    count(value)
                }
            }
        }
        let mut values = samples();
        values.iter_mut().for_each(|value| *count(value) += 1);
        values
    }
}

compare! {
    another_arm_writes_where_one_returns_a_borrow,
    a_forgotten_future_has_written_back,
    a_cancelled_future_has_written_back,
    an_inner_future_does_not_end_the_loan,
    an_unsafe_block_sees_the_write,
    a_loan_ends_with_its_last_use,
    a_variable_keeps_the_loan,
    the_other_part_of_a_tuple_can_be_used,
}
