use modcons::tailrec_mod_constr;

pub enum Never {
    Again(Box<Head>, std::convert::Infallible),
}
pub struct Head(pub String, pub Box<(u64, Never)>);

#[tailrec_mod_constr(strict)]
mod no_values {
    use super::*;

    #[tailrec_mod_constr]
    pub fn head() -> Option<Head> {
        Some(Head(String::new(), Box::new(never()?)))
    }

    #[tailrec_mod_constr]
    fn never() -> Option<(u64, Never)> {
        let nothing = std::hint::black_box(None)?;
        Some((0, Never::Again(Box::new(head()?), nothing)))
    }
}

pub struct Wrapped(Option<Own>);
pub struct Own(Box<Wrapped>);

impl From<Wrapped> for Own {
    fn from(node: Wrapped) -> Self {
        Self(Box::new(node))
    }
}

#[tailrec_mod_constr(strict)]
fn own_pointer(n: u32) -> Wrapped {
    if n == 0 { Wrapped(None) } else { Wrapped(Some(own_pointer(n - 1).into())) }
}

pub struct Linked(Option<&'static Linked>);
pub struct Leaking;

impl Leaking {
    fn alloc(&self, node: Linked) -> &'static Linked {
        Box::leak(Box::new(node))
    }
}

#[tailrec_mod_constr(strict)]
fn no_arena(n: u32, arena: &Leaking) -> Linked {
    if n == 0 { Linked(None) } else { Linked(Some(arena.alloc(no_arena(n - 1, arena)))) }
}

#[tailrec_mod_constr(strict)]
fn borrows_local(text: &str) -> usize {
    let shorter = text.replacen('a', "", 1);
    if shorter == text { 0 } else { #[tailcall] borrows_local(&shorter) }
}

fn main() {
    borrows_local("");
    no_values::head();
    own_pointer(1);
    no_arena(1, &Leaking);
}
