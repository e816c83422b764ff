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
}

compare! {
    a_forgotten_future_has_written_back,
    a_cancelled_future_has_written_back,
    an_inner_future_does_not_end_the_loan,
    an_unsafe_block_sees_the_write,
}
