use modcons::tailrec_mod_constr;

#[derive(Default)]
pub struct Watched {
    id: u32,
    next: Option<Box<Watched>>,
}

impl Drop for Watched {
    fn drop(&mut self) {}
}

#[tailrec_mod_constr(strict)]
fn base_with_drop(n: u32, base: &Watched) -> Option<Box<Watched>> {
    Some(Box::new(Watched { next: base_with_drop(n.checked_sub(1)?, base), ..*base }))
}

pub enum Nested {
    End,
    More([Box<Nested>; 1]),
}

#[tailrec_mod_constr(strict)]
fn closure_on_an_array(n: u32) -> Nested {
    if n == 0 { Nested::End } else { Nested::More([n].map(|n| Box::new(closure_on_an_array(n - 1)))) }
}

pub struct Always(Box<Option<Always>>);

#[tailrec_mod_constr(strict)]
fn link_is_no_option(mut node: Always) -> Option<Always> {
    let next = node.0.take()?;
    node.0 = Box::new(link_is_no_option(next));
    Some(node)
}

pub enum Snoc {
    Start,
    More(Box<Snoc>, u32),
}

#[tailrec_mod_constr(strict)]
fn changed_by_the_call(count: &mut u32) -> Snoc {
    *count -= 1;
    if *count == 0 { Snoc::Start } else { Snoc::More(Box::new(changed_by_the_call(count)), *count) }
}

#[tailrec_mod_constr]
fn other_instance<T: Copy>(n: u32, _value: T) -> u32 {
    if n == 0 { 0 } else { #[tailcall] other_instance(n - 1, n) }
}

pub struct Outer(Option<Box<(u32, Inner)>>);
pub struct Inner(Box<Outer>);

#[tailrec_mod_constr(strict)]
mod inside_the_node {
    use super::*;

    #[tailrec_mod_constr]
    pub fn outer(n: u32) -> Outer {
        if n == 0 { Outer(None) } else { Outer(Some(Box::new((n, inner(n))))) }
    }

    #[tailrec_mod_constr]
    fn inner(n: u32) -> Inner {
        Inner(Box::new(outer(n - 1)))
    }
}

pub trait Depth {
    fn depth(&self) -> u32;
}

impl<T> Depth for Box<T> {
    fn depth(&self) -> u32 {
        0
    }
}

impl Watched {
    #[tailrec_mod_constr]
    fn depth(&self) -> u32 {
        let Some(next) = &self.next else { return self.id };
        #[tailcall]
        next.depth()
    }
}

mod own_ok {
    pub struct Node(Option<Box<Node>>);

    #[allow(non_snake_case)]
    fn Ok(node: Node) -> Result<Node, ()> {
        Result::Ok(node)
    }

    #[modcons::tailrec_mod_constr(strict)]
    pub fn nest(n: u32) -> Result<Node, ()> {
        Ok(Node(Some(Box::new(nest(n.checked_sub(1).ok_or(())?)?))))
    }
}

fn main() {
    base_with_drop(1, &Watched::default());
    closure_on_an_array(1);
    link_is_no_option(Always(Box::new(None)));
    changed_by_the_call(&mut 1);
    other_instance(1, 'a');
    inside_the_node::outer(1);
    Watched::default().depth();
    let _ = own_ok::nest(1);
}
