use modcons::reuse_cells;

#[reuse_cells]
struct Node;

#[reuse_cells]
const fn constant() {}

#[reuse_cells]
#[track_caller]
fn located() {}

#[reuse_cells(strict)]
fn with_an_option() {}

trait Rewrite {
    #[reuse_cells]
    fn rewrite(self);
}

#[reuse_cells]
fn with_a_marker(n: u32) -> u32 {
    if n == 0 { 0 } else { #[tailcall] with_a_marker(n - 1) }
}

fn main() {}
