//! An interpreter that survives any input: a million nested terms, and a program that never ends.

use modcons::{StackLimit, check_stack, stack_safe, with_stack_limit};

#[stack_safe]
#[derive(Clone, PartialEq)]
enum Term {
    Number(i64),
    Add(Box<Term>, Box<Term>),
    /// Runs the whole program again.
    Again,
}

#[stack_safe]
fn eval(term: &Term, program: &Term) -> Result<i64, StackLimit> {
    check_stack()?;
    match term {
        Term::Number(value) => Ok(*value),
        Term::Add(left, right) => Ok(eval(left, program)? + eval(right, program)?),
        Term::Again => eval(program, program),
    }
}

fn plus_one(term: Term) -> Term {
    Term::Add(Box::new(term), Box::new(Term::Number(1)))
}

fn main() {
    let deep = (0..1_000_000).fold(Term::Number(0), |term, _| plus_one(term));
    assert!(deep.clone() == deep);
    println!("a million additions: {:?}", eval(&deep, &deep));

    let endless = plus_one(Term::Again);
    println!("an endless program: {:?}", with_stack_limit(64 << 20, || eval(&endless, &endless)));
}
