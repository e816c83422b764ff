use modcons::tailrec_mod_constr;

struct Wide(u64);

impl Wide {
    /// Generated code calls a method of this name. A `&u8` must not pass for the next `self`.
    fn __lend(&self) -> &&u8 {
        &&1
    }

    #[tailrec_mod_constr]
    fn get(&self, n: u32) -> u64 {
        if n == 0 { self.0 } else { self.get(n - 1) }
    }
}

fn main() {}
