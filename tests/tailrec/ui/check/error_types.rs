use modcons::tailrec_mod_constr;

pub enum List {
    Nil,
    Cons(u32, Box<List>),
}

#[tailrec_mod_constr]
mod parser {
    use super::List;

    #[tailrec_mod_constr]
    fn wide(n: u32) -> Result<List, u64> {
        Ok(List::Cons(n, Box::new(narrow(n)?)))
    }

    #[tailrec_mod_constr]
    fn narrow(n: u32) -> Result<List, u8> {
        if n == 0 { Err(0) } else { narrow(n - 1) }
    }
}

fn main() {}
