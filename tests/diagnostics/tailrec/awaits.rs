#![deny(warnings)]

use modcons::tailrec_mod_constr;

#[tailrec_mod_constr(strict)]
async fn used(n: u32) -> u32 {
    if n == 0 { 0 } else { used(n - 1).await + 1 }
}

#[tailrec_mod_constr(strict)]
async fn under_a_constructor(n: u32) -> Option<Box<Chain>> {
    Some(Box::new(Chain(under_a_constructor(n.checked_sub(1)?).await)))
}

#[tailrec_mod_constr]
async fn borrows(name: &str) {
    let longer = format!("{name}/");
    #[tailcall]
    borrows(&longer).await
}

#[tailrec_mod_constr(strict)]
async fn opaque(n: u32) -> impl Copy {
    if n == 0 {
        return 0;
    }
    Box::pin(opaque(n - 1)).await
}

#[tailrec_mod_constr]
#[async_recursion::async_recursion]
async fn above_another_attribute(n: u32) {
    above_another_attribute(n - 1).await
}

#[async_recursion::async_recursion]
#[tailrec_mod_constr]
async fn below_another_attribute(n: u32) {
    below_another_attribute(n - 1).await
}

pub struct Chain(Option<Box<Chain>>);

fn main() {}
