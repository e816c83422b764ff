//! The remedies that the errors name do work, and `strict` lets look-alikes pass.

#![deny(warnings)]

use modcons::tailrec_mod_constr;

struct Owner(u32);

impl Owner {
    fn part(&self) -> &u32 {
        &self.0
    }
}

#[tailrec_mod_constr]
fn hidden_borrow(seen: &u32) -> u32 {
    let local = Owner(*seen / 2);
    match *seen {
        0 => 7,
        1 => hidden_borrow(&0),
        _ => #[tailcall(false)] hidden_borrow(local.part()),
    }
}

#[tailrec_mod_constr(strict)]
fn live_destructor(n: u32) -> u32 {
    let text = n.to_string();
    if text.len() == 1 { n } else { #[tailcall] live_destructor(n / 10) }
}

enum Rope {
    Texts([String; 1]),
    Inside(Box<Rope>),
}

impl Rope {
    /// The call in the closure only looks recursive.
    #[tailrec_mod_constr(strict)]
    fn len(&self, so_far: usize) -> Result<usize, ()> {
        match self {
            Self::Texts(texts) => texts.first().ok_or(()).and_then(|text| Text(text).len(so_far)),
            Self::Inside(inner) => inner.len(so_far + 1),
        }
    }
}

struct Text<'a>(&'a str);

impl Text<'_> {
    fn len(&self, so_far: usize) -> Result<usize, ()> {
        Ok(self.0.len() + so_far)
    }
}

#[derive(Debug, PartialEq)]
pub struct Nested(Box<Option<Nested>>);

#[tailrec_mod_constr]
mod error_types {
    use super::Nested;

    #[tailrec_mod_constr]
    pub fn wide(n: u32) -> Result<Nested, u64> {
        if n > 9 {
            return wide(n - 1);
        }
        Ok(Nested(Box::new(#[tailcall(false)] narrow(n)?)))
    }

    #[tailrec_mod_constr]
    fn narrow(n: u32) -> Result<Option<Nested>, u8> {
        if n == 0 { Err(3) } else { narrow(n - 1) }
    }
}

fn main() {
    assert_eq!(Rope::Inside(Box::new(Rope::Texts(["ab".into()]))).len(0), Ok(3));
    assert_eq!(hidden_borrow(&9), 7);
    assert_eq!(live_destructor(456), 4);
    assert_eq!(error_types::wide(20), Err(3));
}
