//! The guide's interpreter, with expressions of one word.

use std::str::Chars;

use modcons::{as_written, inline_union, stack_safe, tailrec_mod_constr};

#[inline_union]
pub enum Expr {
    Number(u32),
    Variable(char),
    #[boxed]
    Add(Expr, Expr),
    #[boxed]
    Let(char, Expr, Expr),
}

#[stack_safe]
pub fn parse(text: &mut Chars) -> Option<Expr> {
    Some(match text.next()? {
        '+' => Expr::Add(parse(text)?, parse(text)?),
        '=' => Expr::Let(text.next()?, parse(text)?, parse(text)?),
        other => other.to_digit(10).map_or(Expr::Variable(other), Expr::Number),
    })
}

#[as_written(Expr)]
#[tailrec_mod_constr]
fn substitute(expr: Expr, name: char, value: u32) -> Expr {
    match expr {
        Expr::Variable(own) if own == name => Expr::Number(value),
        Expr::Add(left, right) => {
            Expr::Add(substitute(left, name, value), substitute(right, name, value))
        }
        Expr::Let(own, bound, body) => Expr::Let(
            own,
            substitute(bound, name, value),
            if own == name { body } else { substitute(body, name, value) },
        ),
        other => other,
    }
}

#[as_written(Expr)]
#[stack_safe]
pub fn eval(expr: Expr) -> Option<u32> {
    match expr {
        Expr::Number(value) => Some(value),
        Expr::Variable(_) => None,
        Expr::Add(left, right) => eval(left)?.checked_add(eval(right)?),
        Expr::Let(name, bound, body) => eval(substitute(body, name, eval(bound)?)),
    }
}
