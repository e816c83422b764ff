//! What a loop keeps has no type in its future, which still must not cross threads with it.

use std::rc::Rc;

#[modcons::tailrec_mod_constr(strict)]
async fn keeps_an_rc(n: u32) {
    let _local = Rc::new(n);
    if n > 0 {
        keeps_an_rc(n - 1).await;
    }
}

fn main() {
    let _: Box<dyn Send> = Box::new(keeps_an_rc(1));
}
