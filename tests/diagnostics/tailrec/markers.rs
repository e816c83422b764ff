use modcons::tailrec_mod_constr;

pub enum Tree {
    Leaf,
    Fork(Box<Tree>, Box<Tree>),
}

#[tailrec_mod_constr(strict)]
fn on_neither(n: u32) -> Tree {
    if n == 0 {
        return Tree::Leaf;
    }
    Tree::Fork(Box::new(on_neither(n - 1)), Box::new(on_neither(n / 2)))
}

#[tailrec_mod_constr]
fn on_both(n: u32) -> Tree {
    if n == 0 {
        return Tree::Leaf;
    }
    Tree::Fork(Box::new(#[tailcall] on_both(n - 1)), Box::new(#[tailcall] on_both(n / 2)))
}

#[tailrec_mod_constr]
fn stray(n: u32) -> u32 {
    if n == 0 { #[tailcall] n.count_ones() } else { stray(n - 1) }
}

#[tailrec_mod_constr]
fn in_a_macro(n: u32) -> bool {
    n == 0 || matches!(#[tailcall] in_a_macro(n - 1), true)
}

#[tailrec_mod_constr]
fn malformed(n: u32) -> u32 {
    match n {
        0 => 0,
        1 => #[tailcall(never)] malformed(0),
        _ => #[tailcall = "yes"] malformed(1),
    }
}

fn main() {}
