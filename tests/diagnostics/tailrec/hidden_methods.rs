use modcons::tailrec_mod_constr;

#[derive(Clone, Copy)]
struct Node<'a>(Option<&'a Node<'a>>);

trait ByValue {
    fn depth(self, n: u32) -> u32;
}

impl ByValue for Node<'_> {
    fn depth(self, _: u32) -> u32 {
        99
    }
}

impl Node<'_> {
    #[tailrec_mod_constr]
    fn depth(&self, n: u32) -> u32 {
        match self.0 {
            None => n,
            Some(next) => (*next).depth(n + 1),
        }
    }
}

fn main() {}
