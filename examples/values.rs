//! A small stack machine whose values are one word each.

use std::rc::Rc;

use modcons::inline_union;

#[inline_union(size = 8)]
#[derive(Clone, Debug, PartialEq)]
enum Value {
    Nil,
    Bool(bool),
    Int(i32),
    Number(#[spill] f64),
    Text(Rc<String>),
    List(Rc<Vec<Value>>),
}

#[inline_union(size = 2)]
#[derive(Clone, Copy, Debug)]
enum Op {
    Constant(u8),
    Load(u8),
    Store(u8),
    Add,
    Divide,
    Less,
    MakeList(u8),
    JumpIf(#[bits(15)] u16),
}

fn arithmetic(op: Op, left: &Value, right: &Value) -> Result<Value, String> {
    use ValueRef::{Int, Number, Text};

    Ok(match (op.view(), left.view(), right.view()) {
        (OpRef::Add, Int(a), Int(b)) => Value::Int(a.checked_add(b).ok_or("overflow")?),
        (OpRef::Add, Number(a), Number(b)) => Value::Number(a + b),
        (OpRef::Add, Text(a), Text(b)) => Value::Text(Rc::new(format!("{a}{b}"))),
        (OpRef::Divide, Int(a), Int(b)) => Value::Number(f64::from(a) / f64::from(b)),
        (OpRef::Less, Int(a), Int(b)) => Value::Bool(a < b),
        _ => return Err(format!("cannot {op:?} {} and {}", left.tag().name(), right.tag().name())),
    })
}

fn run(program: &[Op], constants: &[Value], mut variables: Vec<Value>) -> Result<Value, String> {
    let (mut stack, mut next) = (Vec::new(), 0);
    let pop = |stack: &mut Vec<Value>| stack.pop().ok_or("the stack is empty");
    while let Some(&op) = program.get(next) {
        next += 1;
        match op.view() {
            OpRef::Constant(at) => stack.push(constants[usize::from(at)].clone()),
            OpRef::Load(at) => stack.push(variables[usize::from(at)].clone()),
            OpRef::Store(at) => variables[usize::from(at)] = pop(&mut stack)?,
            OpRef::MakeList(length) => {
                let items = stack.split_off(stack.len() - usize::from(length));
                stack.push(Value::List(Rc::new(items)));
            }
            OpRef::JumpIf(target) if pop(&mut stack)? == Value::Bool(true) => next = target.into(),
            OpRef::JumpIf(_) => {}
            OpRef::Add | OpRef::Divide | OpRef::Less => {
                let (right, left) = (pop(&mut stack)?, pop(&mut stack)?);
                stack.push(arithmetic(op, &left, &right)?);
            }
        }
    }
    Ok(stack.pop().unwrap_or(Value::Nil))
}

fn main() -> Result<(), String> {
    println!("{}\n{}", Value::LAYOUT, Op::LAYOUT);

    // do { n += 1; sum += 1 / n } while n < 1000; ["harmonic " + "sum", sum]
    let (n, sum, one, limit) = (0, 1, 0, 1);
    #[rustfmt::skip]
    let program = [
        Op::Load(n), Op::Constant(one), Op::Add, Op::Store(n),
        Op::Load(sum), Op::Constant(one), Op::Load(n), Op::Divide, Op::Add, Op::Store(sum),
        Op::Load(n), Op::Constant(limit), Op::Less, Op::JumpIf(0),
        Op::Constant(2), Op::Constant(3), Op::Add, Op::Load(sum), Op::MakeList(2),
    ];
    let text = |text: &str| Value::Text(Rc::new(text.to_owned()));
    let constants = [Value::Int(1), Value::Int(1000), text("harmonic "), text("sum")];
    println!("{:?}", run(&program, &constants, vec![Value::Int(0), Value::Number(0.0)])?);
    Ok(())
}
