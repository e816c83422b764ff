//! The guide's interpreter, as one would first write it.

use std::str::Chars;

pub enum Expr {
    Number(u32),
    Variable(char),
    Add(Box<Expr>, Box<Expr>),
    Let(char, Box<Expr>, Box<Expr>),
}

pub fn parse(text: &mut Chars) -> Option<Expr> {
    Some(match text.next()? {
        '+' => Expr::Add(Box::new(parse(text)?), Box::new(parse(text)?)),
        '=' => Expr::Let(text.next()?, Box::new(parse(text)?), Box::new(parse(text)?)),
        other => other.to_digit(10).map_or(Expr::Variable(other), Expr::Number),
    })
}

fn substitute(expr: Expr, name: char, value: u32) -> Expr {
    match expr {
        Expr::Variable(own) if own == name => Expr::Number(value),
        Expr::Add(left, right) => Expr::Add(
            Box::new(substitute(*left, name, value)),
            Box::new(substitute(*right, name, value)),
        ),
        Expr::Let(own, bound, body) => Expr::Let(
            own,
            Box::new(substitute(*bound, name, value)),
            if own == name { body } else { Box::new(substitute(*body, name, value)) },
        ),
        other => other,
    }
}

pub fn eval(expr: Expr) -> Option<u32> {
    match expr {
        Expr::Number(value) => Some(value),
        Expr::Variable(_) => None,
        Expr::Add(left, right) => eval(*left)?.checked_add(eval(*right)?),
        Expr::Let(name, bound, body) => eval(substitute(*body, name, eval(*bound)?)),
    }
}
