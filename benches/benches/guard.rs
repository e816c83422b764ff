//! `#[stack_safe]` on functions, beside no attribute and beside its peers.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons_benches::{LARGE_STACK, USUAL_STACK, on_thread};

/// Links are `&'static`, the cheapest kind that `decurse` accepts.
pub enum Tree {
    Leaf(u64),
    Node(&'static Tree, &'static Tree),
}

pub enum Expr {
    Number(i64),
    Variable(usize),
    Negate(&'static Expr),
    Add(&'static Expr, &'static Expr),
    Multiply(&'static Expr, &'static Expr),
}

pub enum Formula {
    Variable(usize),
    Not(&'static Formula),
    And(&'static Formula, &'static Formula),
    Or(&'static Formula, &'static Formula),
}

/// A lambda term, with de Bruijn indices.
pub enum Term {
    Variable(usize),
    Abstraction(&'static Term),
    Application(&'static Term, &'static Term),
}

pub struct Link(u64, Option<&'static Link>);

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn tree(nodes: u64) -> &'static Tree {
    let left = (nodes / 2) | 1;
    leak(if nodes < 3 { Tree::Leaf(nodes) } else { Tree::Node(tree(left), tree(nodes - 1 - left)) })
}

fn expr(nodes: u64) -> &'static Expr {
    leak(match nodes {
        1 => Expr::Number(3),
        2 => Expr::Negate(leak(Expr::Variable(1))),
        _ if nodes.is_multiple_of(3) => Expr::Multiply(expr(nodes / 2), expr((nodes - 1) / 2)),
        _ => Expr::Add(expr(nodes / 2), expr((nodes - 1) / 2)),
    })
}

/// Its value is `value` where variable 0 is false and 1 is true, and no operand can be skipped.
fn formula(nodes: u64, value: bool) -> &'static Formula {
    let (left, right) = (nodes / 2, nodes.saturating_sub(1) / 2);
    leak(match nodes {
        1 => Formula::Variable(value.into()),
        2 => Formula::Not(formula(1, !value)),
        _ if nodes.is_multiple_of(3) => Formula::And(formula(left, true), formula(right, value)),
        _ => Formula::Or(formula(left, false), formula(right, value)),
    })
}

fn term(nodes: u64) -> &'static Term {
    leak(match nodes {
        1 => Term::Variable(2),
        _ if nodes.is_multiple_of(2) => Term::Abstraction(term(nodes - 1)),
        _ => Term::Application(term(nodes / 2), term(nodes / 2)),
    })
}

/// Functions that do next to nothing at a node, and have calls in tail position.
macro_rules! small_evaluators {
    ($(#[$attribute:meta])?) => {
        use super::{Formula, Term};

        pub const TRUTH: fn(&'static Formula, &'static [bool]) -> bool = truth;
        pub const OCCURRENCES: fn(&'static Term, usize) -> usize = occurrences;

        $(#[$attribute])?
        fn truth(formula: &'static Formula, variables: &'static [bool]) -> bool {
            match formula {
                Formula::Variable(index) => variables[*index],
                Formula::Not(a) => !truth(a, variables),
                Formula::And(a, b) => truth(a, variables) && truth(b, variables),
                Formula::Or(a, b) => truth(a, variables) || truth(b, variables),
            }
        }

        $(#[$attribute])?
        fn occurrences(term: &'static Term, variable: usize) -> usize {
            match term {
                Term::Variable(index) => usize::from(*index == variable),
                Term::Abstraction(body) => occurrences(body, variable + 1),
                Term::Application(a, b) => occurrences(a, variable) + occurrences(b, variable),
            }
        }
    };
}

mod looped {
    small_evaluators!(#[modcons::tailrec_mod_constr]);
}

macro_rules! contenders {
    ($($module:ident: $(#[$attribute:meta])?,)*) => {$(
        mod $module {
            use super::{Expr, Link, Tree};

            // `decurse` makes a function private. A call through a constant is still direct.
            pub const SUM: fn(&'static Tree) -> u64 = sum;
            pub const HEIGHT: fn(&'static Tree) -> u32 = height;
            pub const EVAL: fn(&'static Expr, &'static [i64]) -> Option<i64> = eval;
            pub const FOLD: fn(Option<&'static Link>) -> u64 = fold;

            small_evaluators!($(#[$attribute])?);

            $(#[$attribute])?
            fn sum(tree: &'static Tree) -> u64 {
                match tree {
                    Tree::Leaf(value) => *value,
                    Tree::Node(left, right) => sum(left) + sum(right),
                }
            }

            $(#[$attribute])?
            fn height(tree: &'static Tree) -> u32 {
                match tree {
                    Tree::Leaf(_) => 0,
                    Tree::Node(left, right) => 1 + height(left).max(height(right)),
                }
            }

            $(#[$attribute])?
            fn eval(expr: &'static Expr, variables: &'static [i64]) -> Option<i64> {
                match expr {
                    Expr::Number(value) => Some(*value),
                    Expr::Variable(index) => variables.get(*index).copied(),
                    Expr::Negate(a) => Some(eval(a, variables)?.wrapping_neg()),
                    Expr::Add(a, b) => Some(eval(a, variables)?.wrapping_add(eval(b, variables)?)),
                    Expr::Multiply(a, b) => {
                        Some(eval(a, variables)?.wrapping_mul(eval(b, variables)?))
                    }
                }
            }

            /// A right fold, which LLVM cannot turn into a loop.
            $(#[$attribute])?
            fn fold(link: Option<&'static Link>) -> u64 {
                match link {
                    None => 0,
                    Some(Link(value, next)) => fold(*next).rotate_left(5) ^ value,
                }
            }
        }
    )*};
}

contenders! {
    original: ,
    stack_safe: #[modcons::stack_safe],
    with_recursive: #[recursive::recursive],
    with_stacksafe: #[stacksafe::stacksafe],
    with_decurse: #[decurse::decurse],
}

/// Times `$function` from each module, after checking that they all agree.
macro_rules! compare {
    ($group:expr, $size:expr, $function:ident $arguments:tt) => {
        compare!($group, $size, $function $arguments, "original" original, "modcons" stack_safe,
            "recursive" with_recursive, "stacksafe" with_stacksafe, "decurse" with_decurse)
    };
    ($group:expr, $size:expr, $function:ident $arguments:tt, $($label:literal $module:ident),*) => {$(
        assert_eq!($module::$function $arguments, stack_safe::$function $arguments);
        $group.bench_function(BenchmarkId::new($label, $size), |bencher| {
            bencher.iter(|| $module::$function $arguments)
        });
    )*};
}

const SIZES: [u64; 5] = [3, 15, 1_001, 50_001, 1_000_001];

fn shallow(criterion: &mut Criterion) {
    for size in SIZES {
        let (tree, expr) = (tree(size), expr(size));
        compare!(criterion.benchmark_group("sum"), size, SUM(black_box(tree)));
        compare!(criterion.benchmark_group("height"), size, HEIGHT(black_box(tree)));
        compare!(
            criterion.benchmark_group("eval"),
            size,
            EVAL(black_box(expr), black_box(&[1, 2]))
        );
    }
}

fn small(criterion: &mut Criterion) {
    macro_rules! with_loop {
        ($name:literal, $size:expr, $function:ident $arguments:tt) => {{
            let mut group = criterion.benchmark_group($name);
            compare!(group, $size, $function $arguments);
            compare!(group, $size, $function $arguments, "looped" looped);
        }};
    }

    for size in [15, 1_001, 50_001] {
        let (formula, term) = (formula(size, true), term(size));
        with_loop!("boolean", size, TRUTH(black_box(formula), black_box(&[false, true])));
        with_loop!("lambda", size, OCCURRENCES(black_box(term), black_box(0)));
    }
}

fn deep(_: &mut Criterion) {
    for size in [50_000, 1_000_000, 10_000_000] {
        let list = (0..size).fold(None, |next, value| Some(leak(Link(value, next))));
        on_thread(LARGE_STACK, |criterion| {
            compare!(criterion.benchmark_group("deep"), size, FOLD(black_box(list)), "original" original);
        });
        on_thread(USUAL_STACK, |criterion| {
            compare!(criterion.benchmark_group("deep"), size, FOLD(black_box(list)), "modcons" stack_safe,
                "recursive" with_recursive, "stacksafe" with_stacksafe, "decurse" with_decurse);
        });
    }
}

fn stack_address() -> usize {
    let local = 0_u8;
    (&raw const *black_box(&local)).addr()
}

macro_rules! descents {
    ($($name:ident: #[$attribute:meta],)*) => {$(
        /// Descends to the address `target`, or to the first frame on another stack, and runs
        /// `body` there. Returns the lowest address that it reached on this stack.
        #[$attribute]
        fn $name(target: usize, above: usize, body: &mut dyn FnMut()) -> usize {
            let here = stack_address();
            let has_left = above.abs_diff(here) > 16 << 10;
            if has_left || here <= target {
                body();
                return if has_left { above } else { here };
            }
            black_box($name(target, here, body))
        }
    )*};
}

descents! {
    descend_modcons: #[modcons::stack_safe],
    descend_recursive: #[recursive::recursive],
}

type Descend = fn(usize, usize, &mut dyn FnMut()) -> usize;

/// Times `work` far from the edge of the thread's stack, and at the depth near it that is worst.
fn at_edge(
    group: &mut BenchmarkGroup<WallTime>,
    prefix: &str,
    descend: Descend,
    rounds: u64,
    work: &dyn Fn(),
) {
    let at = |target, body: &mut dyn FnMut()| descend(target, stack_address(), body);
    let time_at = |target, iterations| {
        let mut elapsed = Duration::ZERO;
        at(target, &mut || {
            let start = Instant::now();
            (0..iterations).for_each(|_| work());
            elapsed = start.elapsed();
        });
        elapsed
    };
    // An edge may move, so the search covers every place where it was seen.
    let edges: Vec<_> = (0..200).map(|_| at(0, &mut || ())).collect();
    let near = *edges.iter().min().unwrap()..edges.iter().max().unwrap() + 1024;
    let worst = (near.clone().step_by(48))
        .max_by_key(|&target| (0..2).map(|_| time_at(target, rounds)).min())
        .unwrap();
    for (place, target) in [("away", near.end + (100 << 10)), ("edge", worst)] {
        group.bench_function(BenchmarkId::new(format!("{prefix}{place}"), 1_001), |bencher| {
            bencher.iter_custom(|iterations| time_at(target, iterations));
        });
    }
}

fn edge(_: &mut Criterion) {
    let tree = tree(1_001);
    on_thread(USUAL_STACK, |criterion| {
        let mut group = criterion.benchmark_group("edge");
        at_edge(&mut group, "", descend_modcons, 200, &|| {
            black_box(stack_safe::HEIGHT(black_box(tree)));
        });
        at_edge(&mut group, "recursive_", descend_recursive, 1, &|| {
            black_box(with_recursive::HEIGHT(black_box(tree)));
        });
    });
    // A thread this small has no room for a default frame, so every outermost call switches.
    on_thread(128 << 10, |criterion| {
        let tree = self::tree(3);
        compare!(criterion.benchmark_group("small_thread"), 3, HEIGHT(black_box(tree)),
            "original" original, "modcons" stack_safe, "recursive" with_recursive);
    });
}

criterion_group!(benches, shallow, small, deep, edge);
criterion_main!(benches);
