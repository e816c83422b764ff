//! The shapes of data that overflow in derives and destructors.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::atomic::{self, AtomicU32};
use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use modcons::{Deep, stack_safe};

use crate::support::on_stack;
use crate::{DEPTH, on_small_stack};

/// `DEPTH` applications of `wrap` to `innermost`.
pub fn nest<T>(innermost: T, mut wrap: impl FnMut(T) -> T) -> T {
    (0..DEPTH).fold(innermost, |inner, _| wrap(inner))
}

/// Uses every derive. `smaller` differs from `value` only at its deepest point.
pub fn use_derives<T: Clone + Ord + std::hash::Hash + fmt::Debug>(value: &T, smaller: &T) {
    let (copy, hasher) = (value.clone(), RandomState::new());
    assert!(copy == *value && smaller != value);
    assert_eq!(smaller.partial_cmp(value), Some(Ordering::Less));
    assert_eq!([copy.cmp(value), value.cmp(smaller)], [Ordering::Equal, Ordering::Greater]);
    assert_eq!(hasher.hash_one(&copy), hasher.hash_one(value));
    assert_ne!(hasher.hash_one(smaller), hasher.hash_one(value));
}

#[stack_safe]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Expr {
    Literal(i32),
    Sum(Binary),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Binary {
    left: Box<Expr>,
    right: Box<Expr>,
}

fn sums(first: i32) -> Expr {
    nest(Expr::Literal(first), |left| {
        Expr::Sum(Binary { left: Box::new(left), right: Box::new(Expr::Literal(1)) })
    })
}

#[stack_safe]
fn rewrite(mut expr: Expr, rule: &mut impl FnMut(Expr) -> Result<Expr, i32>) -> Result<Expr, i32> {
    if let Expr::Sum(Binary { left, right }) = &mut expr {
        for side in [right, left] {
            **side = rewrite(mem::replace(side, Expr::Literal(0)), rule)?;
        }
    }
    rule(expr)
}

#[test]
fn an_enum_that_recurses_through_a_struct() {
    on_small_stack(|| {
        let (expr, smaller) = (sums(7), sums(6));
        use_derives(&expr, &smaller);
        let (open, close) = ("Sum(Binary { left: ", ", right: Literal(1) })");
        let depth = DEPTH as usize;
        assert!(format!("{expr:?}") == open.repeat(depth) + "Literal(7)" + &close.repeat(depth));

        let mut rule = |expr| match expr {
            Expr::Literal(6) => Ok(Expr::Literal(7)),
            Expr::Literal(7) => Err(7),
            other => Ok(other),
        };
        assert!(rewrite(smaller, &mut rule).as_ref() == Ok(&expr));
        assert!(rewrite(expr, &mut rule) == Err(7));
    });
}

#[test]
fn pretty_printing() {
    #[stack_safe]
    #[derive(Debug)]
    struct Chain(Option<Box<Chain>>);

    // The time is cubic in the depth, so this stops halfway.
    struct StopAtDeepest;
    impl fmt::Write for StopAtDeepest {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if text == "None" { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let links = if cfg!(debug_assertions) { 200 } else { 500 };
    let chain = (0..links).fold(Chain(None), |next, _| Chain(Some(Box::new(next))));
    let outcome = on_stack(128, || fmt::write(&mut StopAtDeepest, format_args!("{chain:#?}")));
    assert_eq!(outcome, Err(fmt::Error));
}

#[test]
fn children_in_a_vec() {
    #[stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct Rose<T> {
        label: T,
        children: Vec<Rose<T>>,
    }

    let tree = |label| {
        nest(Rose { label, children: vec![] }, |child| Rose { label: 0, children: vec![child] })
    };
    on_small_stack(|| use_derives(&tree(2), &tree(1)));
}

#[test]
fn children_in_maps() {
    #[stack_safe]
    #[derive(Clone, PartialEq)]
    enum Value {
        Sorted(BTreeMap<u8, Value>),
        Hashed(HashMap<u8, Value>),
    }

    // `BTreeMap`'s own frames are large in a debug build.
    let value = || {
        (0..DEPTH).fold(Value::Hashed(HashMap::new()), |inner, level| match level % 8 {
            0 => Value::Sorted([(0, inner)].into()),
            _ => Value::Hashed([(0, inner)].into()),
        })
    };
    on_small_stack(|| {
        let value = value();
        assert!(modcons::with_stack_limit(2 << 30, || value.clone() == value));
    });
}

#[test]
fn a_box_of_a_pair() {
    #[stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    enum Sexp {
        Atom(String),
        Pair(Box<(Sexp, Sexp)>),
    }

    let list = |last: &str| {
        nest(Sexp::Atom(last.into()), |cdr| Sexp::Pair(Box::new((Sexp::Atom(String::new()), cdr))))
    };
    on_small_stack(|| use_derives(&list("b"), &list("a")));
}

#[test]
fn a_shared_tail() {
    #[stack_safe]
    #[derive(PartialEq)]
    struct Link<T> {
        value: T,
        next: Option<Arc<Link<T>>>,
    }

    let extend = |tail| nest(tail, |next| Some(Arc::new(Link { value: 0.5, next })));
    on_small_stack(|| {
        let tail = extend(None);
        let (first, second) = (extend(tail.clone()), extend(tail.clone()));
        assert!(first == second);
        drop((first, second));
        let survivors = std::iter::successors(tail.as_ref(), |link| link.next.as_ref());
        assert_eq!(survivors.filter(|link| Arc::strong_count(link) == 1).count(), DEPTH as usize);
    });
}

#[test]
fn siblings_in_ref_cells() {
    #[stack_safe]
    #[derive(Default)]
    struct Node {
        previous: std::rc::Weak<RefCell<Node>>,
        next: Option<Rc<RefCell<Node>>>,
    }

    // `Weak::new` cannot make these, so they stay where they are.
    #[stack_safe]
    #[allow(dead_code)]
    struct Watcher<T: ?Sized>(std::rc::Weak<T>, std::rc::Weak<RefCell<dyn Send>>, Vec<Self>);

    on_small_stack(|| {
        let last = Rc::new(RefCell::new(Node::default()));
        let watch = Rc::downgrade(&last);
        let first = nest(last, |next| {
            let node = Rc::new(RefCell::new(Node::default()));
            next.borrow_mut().previous = Rc::downgrade(&node);
            node.borrow_mut().next = Some(next);
            node
        });
        assert_eq!(watch.strong_count(), 1);
        drop(first);
        assert_eq!(watch.strong_count(), 0);
    });
}

/// Adds one to its counter when it is dropped.
struct Counted(&'static AtomicU32);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_add(1, atomic::Ordering::Relaxed);
    }
}

/// Asserts that dropping what `build` returns drops `DEPTH` of the values that it was given.
fn drops_all<T>(dropped: &'static AtomicU32, build: impl FnOnce(&dyn Fn() -> Counted) -> T + Send) {
    on_small_stack(|| drop(build(&|| Counted(dropped))));
    assert_eq!(dropped.load(atomic::Ordering::Relaxed), DEPTH);
}

#[test]
fn a_mutex_link() {
    #[stack_safe]
    struct Task(#[flat] Counted, Mutex<Option<Arc<Task>>>);

    static DROPPED: AtomicU32 = AtomicU32::new(0);
    drops_all(&DROPPED, |counted| nest(None, |next| Some(Arc::new(Task(counted(), next.into())))));
}

#[test]
fn trait_objects() {
    trait Plan {}
    impl Plan for () {}

    #[stack_safe(leaf = Filter(None, Box::new(())))]
    struct Filter(Option<Counted>, Box<dyn Plan>);
    impl Plan for Filter {}

    #[stack_safe]
    struct Union(#[flat] Counted, Vec<Box<dyn Plan>>);
    impl Plan for Union {}

    #[expect(dead_code)]
    struct Sort(Counted, Deep<Box<dyn Plan>>);
    impl Plan for Sort {}

    type Wrap = fn(Counted, Box<dyn Plan>) -> Box<dyn Plan>;
    static DROPPED: [AtomicU32; 3] = [const { AtomicU32::new(0) }; 3];
    let wraps: [Wrap; 3] = [
        |counted, input| Box::new(Filter(Some(counted), input)),
        |counted, input| Box::new(Union(counted, vec![input])),
        |counted, input| Box::new(Sort(counted, Deep::new(input))),
    ];
    for (dropped, wrap) in DROPPED.iter().zip(wraps) {
        drops_all(dropped, |counted| nest(Box::new(()) as _, |input| wrap(counted(), input)));
    }
}

#[test]
fn an_array_of_children() {
    #[stack_safe]
    struct Trie(#[flat] Counted, [Option<Box<Trie>>; 3]);

    static DROPPED: AtomicU32 = AtomicU32::new(0);
    drops_all(&DROPPED, |counted| {
        nest(None, |child| Some(Box::new(Trie(counted(), [None, child, None]))))
    });
}

#[test]
fn nodes_that_are_larger_than_the_reserve() {
    #[stack_safe]
    #[derive(Clone, PartialEq)]
    struct Page([u8; 100 << 10], Option<Box<Page>>);

    on_stack(2048, || {
        crate::support::assert_no_leak(|| {
            let pages = (0..200).fold(None, |next, n| Some(Box::new(Page([n; 100 << 10], next))));
            assert!(pages.clone() == pages);
        });
    });
}

#[test]
fn references_into_an_arena() {
    #[stack_safe]
    #[derive(Clone, Copy, PartialEq)]
    enum Nat<'a> {
        Zero,
        Next(&'a Nat<'a>),
    }

    on_small_stack(|| {
        let arena = vec![std::cell::OnceCell::new(); DEPTH as usize];
        let nat = arena.iter().fold(Nat::Zero, |nat, cell| Nat::Next(cell.get_or_init(|| nat)));
        assert!(nat != Nat::Next(&nat));
    });
}

#[test]
fn a_value_in_a_thread_local() {
    #[stack_safe]
    struct Link(#[flat] Counted, Option<Box<Link>>);

    thread_local!(static HELD: RefCell<Option<Box<Link>>> = const { RefCell::new(None) });
    static DROPPED: AtomicU32 = AtomicU32::new(0);
    let hold = || HELD.set(nest(None, |next| Some(Box::new(Link(Counted(&DROPPED), next)))));
    let grow = || assert_eq!(crate::deep_calls::count(10), 10);

    // The guard's own thread-local is made after the value's, before it, and only during its drop.
    let orders: [&[&(dyn Fn() + Sync)]; 3] = [&[&hold, &grow], &[&grow, &hold], &[&hold]];
    for steps in orders {
        on_stack(128, || steps.iter().for_each(|step| step()));
        assert_eq!(DROPPED.swap(0, atomic::Ordering::Relaxed), DEPTH);
    }
}
