// The guard waits for each of these, and must not wait for ever.
use modcons::stack_safe;

#[stack_safe]
#[tailrec_mod_constr]
fn looped(n: u32) -> u32 {
    if n == 0 { 0 } else { looped(n - 1) }
}

#[stack_safe]
#[async_recursion]
async fn boxed() {}

struct Reader;

#[stack_safe]
#[async_trait]
impl Reader {
    async fn read(&self) {}
}

#[modcons::reuse_cells]
#[async_recursion]
async fn reusing() {}

fn main() {}
