use modcons::tailrec_mod_constr;

#[tailrec_mod_constr]
const fn constant(n: u32) -> u32 {
    if n == 0 { 0 } else { #[tailcall] constant(n - 1) }
}

#[tailrec_mod_constr]
#[track_caller]
fn tracked() {}

#[tailrec_mod_constr(fast)]
fn unknown_option() {}

#[tailrec_mod_constr(strict = true)]
fn option_with_a_value() {}

#[tailrec_mod_constr]
struct NoFunction;

trait Declared {
    #[tailrec_mod_constr]
    fn no_body(&self);
}

#[tailrec_mod_constr]
impl NoFunction {
    fn unmarked() {}
}

#[tailrec_mod_constr]
mod members {
    #[tailrec_mod_constr(fast)]
    pub fn unknown_option() {}

    #[tailrec_mod_constr = "strict"]
    pub fn malformed() {}
}

/// The items are still there.
fn main() {
    let _ = (constant, tracked, unknown_option, option_with_a_value);
    let _ = (NoFunction::unmarked, members::unknown_option, members::malformed);
}
