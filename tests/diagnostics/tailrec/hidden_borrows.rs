use modcons::tailrec_mod_constr;

/// Hides a borrow from the macro.
macro_rules! lend {
    ($place:expr) => { &$place };
}

pub struct Owner(u32);

impl Owner {
    fn part(&self) -> &u32 {
        &self.0
    }
}

#[tailrec_mod_constr]
fn of_a_local(seen: &u32) -> u32 {
    let local = Owner(*seen);
    match *seen {
        0 => 0,
        1 => of_a_local(&0),
        _ => of_a_local(local.part()),
    }
}

#[tailrec_mod_constr]
fn of_a_parameter(owner: Owner, seen: &u32) -> u32 {
    if *seen == 0 { 0 } else { of_a_parameter(Owner(0), owner.part()) }
}

#[tailrec_mod_constr]
fn of_a_copied_parameter(n: u32, seen: &u32) -> u32 {
    if n == 0 { *seen } else { #[tailcall] of_a_copied_parameter(n - 1, lend!(n)) }
}

#[tailrec_mod_constr]
fn of_a_temporary(seen: &u32) -> u32 {
    if *seen == 0 { 0 } else { #[tailcall] of_a_temporary(Owner(*seen - 1).part()) }
}

impl Owner {
    #[tailrec_mod_constr]
    fn of_self(self, seen: &u32) -> u32 {
        if *seen == 0 { 0 } else { Owner(0).of_self(self.part()) }
    }

    #[tailrec_mod_constr]
    fn of_boxed_self(self: Box<Self>, seen: &u32) -> u32 {
        if *seen == 0 { 0 } else { Box::new(Owner(0)).of_boxed_self(self.part()) }
    }

    #[tailrec_mod_constr]
    fn of_the_reference_self(&self, other: &&Self) -> u32 {
        if self.0 == 0 { 0 } else { #[tailcall] other.of_the_reference_self(lend!(self)) }
    }
}

fn main() {}
