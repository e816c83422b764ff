//! Borrows that a call accepts, and so the loop must. `ui/check` has those that neither does.

use std::str::Chars;

use crate::prelude::*;

#[derive(Debug)]
pub enum Statement {
    Block(Vec<Statement>),
    Return,
    Other,
}

fn blocks(depth: u32) -> Vec<Statement> {
    (0..depth).fold(vec![Statement::Other], |inner, _| vec![Statement::Block(inner)])
}

#[derive(Debug, Clone)]
pub enum Sum {
    Number(u32),
    Add(Box<(Sum, Sum)>),
}

fn sum(depth: u32) -> Sum {
    (0..depth).fold(Sum::Number(1), |right, n| Sum::Add(Box::new((Sum::Number(n), right))))
}

#[derive(Debug, Default)]
pub struct Module {
    pub name: u32,
    pub inner: Vec<Module>,
}

pub struct Environment<'a> {
    pub value: u32,
    pub outer: Option<&'a Environment<'a>>,
}

pub enum Value {
    Number(u32),
    Shared(Rc<RefCell<Value>>),
}

#[derive(Clone)]
pub enum Cloned {
    End,
    Inside(Rc<Cloned>),
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn ensure_return(block: &mut Vec<Statement>) {
        match block.last_mut() {
            Some(Statement::Block(inner)) => ensure_return(inner),
            Some(Statement::Return) => {}
            _ => block.push(Statement::Return),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn fold_last(sum: &mut Sum) {
        match sum {
            Sum::Add(pair) => match (&mut pair.0, &mut pair.1) {
                (Sum::Number(a), Sum::Number(b)) => *sum = Sum::Number(*a + *b),
                (_, right) => fold_last(right),
            },
            Sum::Number(_) => {}
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn find_or_insert(module: &mut Module, path: &[u32]) {
        let [step, rest @ ..] = path else { return };
        let found = module.inner.iter_mut().find(|inner| inner.name == *step);
        let inner = if let Some(inner) = found {
            inner
        } else {
            module.inner.push(Module { name: *step, inner: Vec::new() });
            module.inner.last_mut().unwrap()
        };
        find_or_insert(inner, rest);
    }

    #[tailrec_mod_constr(strict)]
    pub fn remove(link: &mut Link, value: u32) {
        if let Some(node) = link {
            if node.value.0 == value {
                *link = node.next.take()
            } else {
                remove(&mut node.next, value)
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub mod by_turns {
        use super::*;

        #[tailrec_mod_constr]
        pub fn remove(link: &mut Link, value: u32) {
            if let Some(node) = link {
                if node.value.0 == value {
                    *link = node.next.take()
                } else {
                    skip(&mut node.next, value)
                }
            }
        }

        #[tailrec_mod_constr]
        fn skip(link: &mut Link, value: u32) {
            match link {
                Some(node) if node.value.0 != value => remove(&mut node.next, value),
                _ => *link = None,
            }
        }

        #[tailrec_mod_constr]
        pub fn choose(n: u32, left: &mut Vec<&str>, right: &mut Vec<&str>) -> usize {
            if n % 2 == 0 { count(n, left) } else { count(n, right) }
        }

        #[tailrec_mod_constr]
        fn count(n: u32, words: &mut Vec<&str>) -> usize {
            words.push("");
            if n == 0 { words.len() } else { count(n - 1, words) }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn interleave(first: &mut Chars, second: &mut Chars, out: &mut String) {
        if let Some(next) = first.next() {
            out.push(next);
            interleave(second, first, out);
        }
    }

    #[tailrec_mod_constr]
    pub fn lends_its_parameter(n: u32, env: Environment) -> u32 {
        if n == 0 {
            env.value + env.outer.map_or(0, |outer| outer.value)
        } else {
            lends_its_parameter(n - 1, Environment { value: n, outer: Some(&env) })
        }
    }

    #[tailrec_mod_constr]
    pub fn lends_its_scrutinee(value: &Cloned, depth: u32) -> u32 {
        match value.clone() {
            Cloned::End => depth,
            Cloned::Inside(ref inner) => lends_its_scrutinee(inner, depth + 1),
        }
    }

    #[tailrec_mod_constr]
    pub fn lends_a_guard(value: &Value) -> u32 {
        match value {
            Value::Number(n) => *n,
            Value::Shared(cell) => lends_a_guard(&cell.borrow()),
        }
    }

    #[derive(Clone, Copy)]
    pub struct Id(pub usize);

    impl Id {
        #[tailrec_mod_constr]
        pub fn run(&self, table: Rc<[Option<Id>]>) -> usize {
            match table.get(self.0).unwrap() {
                None => self.0,
                Some(id) => id.run(table.clone()),
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn reborrowed(link: Option<&mut Node>) -> List<u32> {
        let Some(node) = link else { return Nil };
        let view: &Node = node;
        let sum = node.value.0 + view.value.0;
        Cons(sum, Box::new(reborrowed(node.next.as_deref_mut())))
    }

    #[tailrec_mod_constr]
    pub fn borrow_is_stored(link: Link) -> List<u32> {
        let Some(node) = link else { return Nil };
        let mut best = None;
        best.replace(&node);
        let sum = node.value.0 + best.map_or(0, |best| best.value.0);
        Cons(sum, Box::new(borrow_is_stored(node.next)))
    }
}

fn changed<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

#[test]
fn a_unique_reference_is_passed_on_in_one_arm_and_used_in_another() {
    loops!(cases, |n| changed(blocks(n), ensure_return));
    loops!(cases, |n| changed(sum(n), fold_last));
    loops!(cases, |n| changed(nodes(0..n + 2), |link| remove(link, n)));
    loops!(cases, |n| changed(nodes(0..n + 2), |link| by_turns::remove(link, n)));
    loops!(cases, |n| changed(Module::default(), |root| {
        find_or_insert(root, &vec![1; n as usize / 2]);
        find_or_insert(root, &vec![1; n as usize]);
    }));
}

#[test]
fn each_call_picks_its_own_invariant_lifetimes() {
    loops!(cases, |n| {
        let (first, second) = ("a".repeat(n as usize), "b".repeat(n as usize));
        changed(String::new(), |out| interleave(&mut first.chars(), &mut second.chars(), out))
    });
    loops!(cases, |n| by_turns::choose(n, &mut vec!["a"], &mut Vec::new()));
}

#[test]
fn a_visible_borrow_of_the_round_stays_a_call() {
    recurses!(cases, |n| lends_its_parameter(n, Environment { value: 0, outer: None }));
    recurses!(cases, |n| {
        lends_its_scrutinee(&(0..n).fold(Cloned::End, |inner, _| Cloned::Inside(inner.into())), 0)
    });
    recurses!(cases, |n| {
        let share = |inner, _| Value::Shared(Rc::new(RefCell::new(inner)));
        lends_a_guard(&(0..n).fold(Value::Number(n), share))
    });
    recurses!(cases, |n| {
        Id(n as usize).run((0..=n as usize).map(|at| at.checked_sub(1).map(Id)).collect())
    });
}

#[test]
fn a_node_that_is_borrowed_stays_where_it_is() {
    loops!(cases, |n| reborrowed(nodes(0..n).as_deref_mut()));
    keeps!(cases, |n| borrow_is_stored(nodes(0..n)));
}
