//! Recursive functions, far deeper than their thread's stack.

use std::backtrace::Backtrace;
use std::cell::Cell;
use std::fmt;
use std::hint::black_box;

use modcons::stack_safe;

use crate::support::{effect, failing_at, on_stack};
use crate::{DEPTH, on_small_stack};

#[stack_safe]
#[derive(PartialEq)]
enum Term {
    Atom,
    Not(Box<Term>),
    And(Box<Term>, Box<Term>),
}

fn negations(depth: u32) -> Term {
    (0..depth).fold(Term::Atom, |term, _| Term::Not(Box::new(term)))
}

#[stack_safe]
pub fn count(n: u32) -> u32 {
    if n == 0 { 0 } else { black_box(count(n - 1)) + 1 }
}

#[test]
fn this_target_grows_its_stack() {
    const { assert!(modcons::GROWS_STACK) };
    on_small_stack(|| assert_eq!(count(DEPTH), DEPTH));
}

struct Parser<'a> {
    rest: &'a [u8],
}

#[stack_safe]
impl<'a> Parser<'a> {
    const fn new(text: &'a str) -> Self {
        Self { rest: text.as_bytes() }
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn conjunction(&mut self) -> Result<Term, usize> {
        let left = self.operand()?;
        if !self.eat(b'&') {
            return Ok(left);
        }
        Ok(Term::And(Box::new(left), Box::new(self.conjunction()?)))
    }

    fn operand(&mut self) -> Result<Term, usize> {
        if self.eat(b'(') {
            let inner = self.conjunction()?;
            self.eat(b')').then(|| Term::Not(Box::new(inner))).ok_or(self.rest.len())
        } else {
            self.eat(b'x').then_some(Term::Atom).ok_or(self.rest.len())
        }
    }
}

#[stack_safe]
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Atom => f.write_str("x"),
            Self::Not(inner) => write!(f, "({inner})"),
            Self::And(left, right) => write!(f, "{left}&{right}"),
        }
    }
}

fn nested(middle: &str) -> String {
    format!("{}{middle}{}", "(".repeat(DEPTH as usize), ")".repeat(DEPTH as usize))
}

#[test]
fn a_parser_of_mutually_recursive_methods() {
    on_small_stack(|| {
        assert!(Parser::new(&nested("x")).conjunction() == Ok(negations(DEPTH)));
        assert!(Parser::new(&nested("x&?")).conjunction() == Err(DEPTH as usize + 1));
    });
}

#[test]
fn a_display_impl() {
    on_small_stack(|| assert!(negations(DEPTH).to_string() == nested("x")));
}

trait Visitor {
    fn enter(&mut self);

    #[stack_safe]
    fn visit(&mut self, term: &Term) {
        self.enter();
        match term {
            Term::Atom => {}
            Term::Not(inner) => self.visit(inner),
            Term::And(left, right) => [left, right].iter().for_each(|side| self.visit(side)),
        }
        black_box(term);
    }
}

impl Visitor for u32 {
    fn enter(&mut self) {
        *self += 1;
    }
}

#[test]
fn a_visitors_default_method() {
    on_small_stack(|| {
        let mut visited = 0;
        (&mut visited as &mut dyn Visitor).visit(&negations(DEPTH));
        assert_eq!(visited, DEPTH + 1);
    });
}

#[stack_safe]
mod parity {
    use std::hint::black_box;

    pub const fn zero() -> u32 {
        0
    }

    pub async fn later() {}

    #[track_caller]
    pub fn line() -> u32 {
        std::panic::Location::caller().line()
    }

    pub fn is_even(n: u32) -> bool {
        n == zero() || black_box(inner::is_odd(n - 1))
    }

    mod inner {
        pub fn is_odd(n: u32) -> bool {
            n != 0 && super::black_box(super::is_even(n - 1))
        }
    }

    pub trait Climb {
        fn climb(&self, n: u32) -> u32 {
            if n == 0 { 0 } else { black_box(self.climb(n - 1)) + 1 }
        }
    }

    impl Climb for () {}

    pub fn with_helper(n: u32) -> u32 {
        fn helper(n: u32) -> u32 {
            if n == 0 { 0 } else { black_box(helper(n - 1)) + 1 }
        }
        helper(n)
    }
}

#[test]
fn a_module_guards_all_that_it_can_and_skips_the_rest() {
    on_small_stack(|| {
        assert!(parity::is_even(DEPTH));
        assert_eq!(parity::Climb::climb(&(), DEPTH), DEPTH);
        assert_eq!(parity::with_helper(DEPTH), DEPTH);
        assert_eq!(parity::line(), line!());
        drop(parity::later());
    });
}

#[test]
fn recursion_on_rayon_workers() {
    #[stack_safe]
    fn forking(n: u32) -> u32 {
        match n {
            0 => 0,
            _ if n % 10_000 == 0 => {
                let (rest, aside) = rayon::join(|| forking(n - 1), || count(5_000));
                rest + aside / 5_000
            }
            _ => black_box(forking(n - 1)) + 1,
        }
    }

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(128 << 10);
    let both = pool.build().unwrap().join(|| forking(DEPTH), || forking(DEPTH));
    assert_eq!(both, (DEPTH, DEPTH));
}

#[test]
fn a_panic_from_the_deepest_frame_unwinds_every_frame() {
    struct Counted<'a>(&'a Cell<u32>);
    impl Drop for Counted<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get() + 1);
        }
    }

    #[stack_safe]
    fn dive(n: u32, unwound: &Cell<u32>) -> u32 {
        let _counted = black_box(Box::new(Counted(unwound)));
        if n == 1 { effect(0) } else { dive(n - 1, unwound) }
    }

    on_small_stack(|| {
        let unwound = Cell::new(0);
        assert_eq!(failing_at(0, || dive(DEPTH, &unwound)), None);
        assert_eq!(unwound.get(), DEPTH);
        assert_eq!(count(DEPTH), DEPTH);
    });
}

#[test]
fn a_backtrace_reaches_the_first_stack() {
    #[stack_safe]
    fn dive(n: u32) -> Backtrace {
        let padding = black_box([0_u8; 100 << 10]);
        let trace = if n == 0 { Backtrace::force_capture() } else { dive(n - 1) };
        black_box(&padding);
        trace
    }

    #[inline(never)]
    fn on_the_first_stack() -> String {
        dive(60).to_string()
    }

    assert!(on_stack(128, on_the_first_stack).contains("on_the_first_stack"));
}

/// A function that keeps `$kib` KiB alive in each frame, and writes to both ends of it.
macro_rules! with_frame {
    (#[$attribute:meta] $name:ident, $kib:expr) => {
        #[$attribute]
        fn $name(n: u32) -> u32 {
            let mut buffer = [0_u8; $kib << 10];
            (buffer[0], buffer[($kib << 10) - 1]) = (1, 1);
            let buffer = black_box(&mut buffer);
            let below = if n == 0 { 0 } else { $name(n - 1) };
            below + u32::from(buffer[0] & buffer[($kib << 10) - 1])
        }
    };
}

#[test]
fn large_frames() {
    with_frame!(
        #[stack_safe]
        large,
        200
    );
    with_frame!(
        #[stack_safe]
        largest,
        255
    );
    with_frame!(
        #[stack_safe(frame = 6 << 20)]
        huge,
        6_000
    );
    for kib in [128, 520, 2048] {
        on_stack(kib, || assert_eq!([large(300), largest(100), huge(9)], [301, 101, 10]));
    }
}

#[test]
fn a_large_frame_that_does_not_recurse_stays_behind_the_check() {
    #[stack_safe]
    fn once() -> u8 {
        black_box(&mut [7_u8; 200 << 10])[0]
    }

    assert_eq!(on_stack(128, once), 7);
}

#[test]
fn large_arguments_and_results() {
    #[stack_safe]
    fn pass(n: u32, mut block: [u8; 40 << 10]) -> [u8; 40 << 10] {
        block[n as usize] = 1;
        if n == 0 { block } else { black_box(pass(n - 1, block)) }
    }

    let set = on_stack(1024, || pass(300, [0; 40 << 10]).iter().filter(|&&b| b == 1).count());
    assert_eq!(set, 301);
}
