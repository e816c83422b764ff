use modcons::tailrec_mod_constr;

#[tailrec_mod_constr(strict)]
mod parity {
    #[tailrec_mod_constr]
    fn even(n: u32) -> bool {
        n == 0 || odd(n - 1)
    }

    #[tailrec_mod_constr]
    #[oracle::starting_with(println!("{n}");)]
    fn odd(n: u32) -> bool {
        n != 0 && even(n - 1)
    }
}

#[tailrec_mod_constr]
#[oracle::last]
fn down(n: u32) -> u32 {
    if n == 0 { 0 } else { down(n - 1) }
}

fn main() {}
