//! `#[pack]` fields, which may be bits or another union.

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, modcons::Pack)]
pub struct Id(u8);

#[twice]
mod cases {
    #[inline_union(size = 8)]
    #[derive(Debug)]
    pub enum Number {
        Int(#[spill] i64),
        Float(#[spill] f64),
    }

    #[inline_union(size = 8)]
    #[derive(Debug)]
    pub enum Value {
        Null,
        Id(#[pack] Id),
        Number(#[pack] Number),
    }

    #[inline_union(size = 2)]
    #[derive(Debug)]
    pub enum Side {
        Left(#[pack] Id),
        Right(#[pack] Id),
    }

    fn samples() -> [Value; 4] {
        let [int, float] = [Number::Int(i64::MAX), Number::Float(0.5)].map(Value::Number);
        [Value::Null, Value::Id(Id(1)), int, float]
    }

    #[as_written(Value, Number)]
    pub fn under_a_reference() -> Vec<String> {
        fn number(value: &Value) -> Result<&Number, Option<Id>> {
            match value {
                Value::Number(Number::Float(float)) if *float < 0.0 => Err(None),
                Value::Number(number) => Ok(number),
                Value::Id(id) => Err(Some(*id)),
                Value::Null => Err(None),
            }
        }

        samples().iter().map(|value| format!("{:?}", number(value))).collect()
    }

    #[as_written(Value, Number, Side)]
    pub fn under_a_mutable_one() -> ([Value; 4], Side) {
        let (mut values, mut side) = (samples(), Side::Right(Id(1)));
        for value in &mut values {
            match value {
                Value::Number(Number::Int(int)) => *int -= 1,
                Value::Number(number) => *number = Number::Int(i64::MIN),
                Value::Id(id) => id.0 += 1,
                Value::Null => {}
            }
        }
        match &mut side {
            Side::Left(id) | Side::Right(id) => id.0 += 1,
        }
        (values, side)
    }
}

compare!(under_a_reference, under_a_mutable_one);
