//! A register machine, and programs for it.

use crate::values::{Peek, Value};

#[derive(Clone, Copy)]
pub enum Op {
    Copy(u8, u8),
    Add(u8, u8, u8),
    Multiply(u8, u8, u8),
    Length(u8, u8),
    JumpIfLess(u8, u8, u8),
}

#[inline(always)]
fn arithmetic<V: Value>(
    a: &V,
    b: &V,
    ints: fn(i32, i32) -> i32,
    numbers: fn(f64, f64) -> f64,
) -> Option<V> {
    Some(match (a.peek(), b.peek()) {
        (Peek::Int(a), Peek::Int(b)) => V::int(ints(a, b)),
        (Peek::Number(a), Peek::Number(b)) => V::number(numbers(a, b)),
        (Peek::Number(a), Peek::Int(b)) => V::number(numbers(a, b.into())),
        _ => return None,
    })
}

/// `None` on a type error.
#[inline(never)]
pub fn run<V: Value>(program: &[Op], registers: &mut [V; 8]) -> Option<()> {
    let at = |register: u8| usize::from(register % 8);
    let mut next = 0;
    while let Some(&op) = program.get(next) {
        next += 1;
        match op {
            Op::Copy(to, from) => registers[at(to)] = registers[at(from)].clone(),
            Op::Add(to, a, b) => {
                registers[at(to)] =
                    arithmetic(&registers[at(a)], &registers[at(b)], i32::wrapping_add, |a, b| {
                        a + b
                    })?
            }
            Op::Multiply(to, a, b) => {
                registers[at(to)] =
                    arithmetic(&registers[at(a)], &registers[at(b)], i32::wrapping_mul, |a, b| {
                        a * b
                    })?
            }
            Op::Length(to, of) => {
                let Peek::Text(text) = registers[at(of)].peek() else { return None };
                registers[at(to)] = V::int(text.len() as i32);
            }
            Op::JumpIfLess(a, b, target) => {
                let (Peek::Int(a), Peek::Int(b)) =
                    (registers[at(a)].peek(), registers[at(b)].peek())
                else {
                    return None;
                };
                if a < b {
                    next = target.into();
                }
            }
        }
    }
    Some(())
}

/// The counter, one, the number of rounds, three for results, a factor and a text.
pub fn registers<V: Value>(rounds: i32) -> [V; 8] {
    let text = V::text("text".to_owned().into());
    [
        V::int(0),
        V::int(1),
        V::int(rounds),
        V::int(1),
        V::int(1),
        V::number(1.0),
        V::number(0.5),
        text,
    ]
}

const COUNT: Op = Op::Add(0, 0, 1);
const REPEAT: Op = Op::JumpIfLess(0, 2, 0);

pub const PROGRAMS: [(&str, &[Op]); 3] = [
    (
        "integers",
        &[Op::Add(5, 3, 4), Op::Copy(3, 4), Op::Copy(4, 5), Op::Multiply(6, 5, 0), COUNT, REPEAT],
    ),
    ("floats", &[Op::Multiply(3, 5, 6), Op::Add(5, 3, 0), Op::Add(4, 5, 3), COUNT, REPEAT]),
    ("texts", &[Op::Copy(3, 7), Op::Length(3, 3), Op::Add(4, 4, 3), Op::Copy(6, 5), COUNT, REPEAT]),
];
