//! Macros in and around the function, whose expansions the attribute cannot see.

use std::sync::Mutex;

use crate::prelude::*;

macro_rules! some {
    ($name:ident) => {
        Some($name)
    };
}

macro_rules! rebind {
    ($name:ident = $value:expr) => {
        let $name = $value;
    };
}

macro_rules! import {
    ($variant:ident as $name:ident) => {
        use Mixed::$variant as $name;
    };
}

macro_rules! ids {
    ($state:ident) => {
        $state.ids
    };
}

macro_rules! is_free {
    ($lock:expr) => {
        $lock.try_lock().is_ok()
    };
}

#[derive(Debug)]
pub enum Mixed {
    End,
    Text(Tracked, Box<Mixed>),
    Number(u64, Box<Mixed>),
}

#[derive(Clone, Copy)]
pub struct Counter(pub u32);

impl Counter {
    fn bump(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

pub struct State {
    pub ids: Counter,
}

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

const ORIGIN: Position = Position { line: 0, column: 0 };

#[twice]
mod cases {
    #[tailrec_mod_constr]
    pub fn pattern_shadows(n: u32) -> List<u32> {
        let rest = match n.checked_sub(1) {
            some!(n) => pattern_shadows(n),
            None if n == u32::MAX => return pattern_shadows(0),
            None => Nil,
        };
        Cons(n, Box::new(rest))
    }

    #[tailrec_mod_constr(strict)]
    pub fn pattern_binds(list: Option<&Node>) -> List<u32> {
        match list {
            some!(node) => Cons(node.value.0, Box::new(pattern_binds(node.next.as_deref()))),
            None => Nil,
        }
    }

    #[tailrec_mod_constr]
    pub fn pattern_holds(n: u32) -> u32 {
        match Some(Tracked::new(n)) {
            _ if n == 0 => 0,
            some!(_kept) => pattern_holds(n - 1),
            None => pattern_holds(0),
        }
    }

    #[tailrec_mod_constr]
    pub mod words {
        use super::*;

        #[tailrec_mod_constr]
        pub fn first<'a>(n: u32, word: &'a str, short: Option<&str>) -> List<&'a str> {
            let rest = match short {
                some!(word) => second(n, word.len()),
                None => Nil,
            };
            Cons(word, Box::new(rest))
        }

        #[tailrec_mod_constr]
        pub fn second<'a>(n: u32, _length: usize) -> List<&'a str> {
            if n == 0 { Nil } else { first(n - 1, "again", Some("short")) }
        }
    }

    #[tailrec_mod_constr]
    pub fn arena_shadowed<'a>(
        n: u32,
        arena: &'a bumpalo::Bump,
        scratch: Option<&bumpalo::Bump>,
    ) -> crate::arenas::Linked<'a, u32> {
        let lasting = arena;
        let rest = match scratch.filter(|_| n > 0) {
            some!(arena) => arena_shadowed(n - 1, lasting, Some(arena)),
            None if n == u32::MAX => return arena_shadowed(0, lasting, None),
            None => crate::arenas::Linked::End,
        };
        crate::arenas::Linked::More(n, arena.alloc(rest))
    }

    #[allow(unreachable_code)]
    #[tailrec_mod_constr]
    pub fn imported_afterwards(n: u32, ends: bool) -> Option<Mixed> {
        if n == 0 {
            return ends.then_some(Mixed::End);
        }
        if n % 2 == 0 {
            return Some(Made(
                Tracked::new(n),
                Box::new(
                    #[tailcall]
                    imported_afterwards(n - 1, ends)?,
                ),
            ));
            import!(Text as Made);
        } else {
            return Some(Made(
                n.into(),
                Box::new(
                    #[tailcall]
                    imported_afterwards(n - 1, ends)?,
                ),
            ));
            import!(Number as Made);
        }
    }

    #[tailrec_mod_constr]
    pub fn imported_before(n: u32) -> Mixed {
        if n == 0 {
            Mixed::End
        } else if n % 2 == 0 {
            import!(Text as Made);
            Made(
                Tracked::new(n),
                Box::new(
                    #[tailcall]
                    imported_before(n - 1),
                ),
            )
        } else {
            import!(Number as Made);
            Made(
                effect(n).into(),
                Box::new(
                    #[tailcall]
                    imported_before(n - 1),
                ),
            )
        }
    }

    #[tailrec_mod_constr]
    pub fn shadows_an_argument<'a>(n: u32, word: &'a str, short: &str) -> List<&'a str> {
        if n == 0 {
            return Cons(word, Box::new(Nil));
        }
        let rest = #[tailcall]
        shadows_an_argument(n - 1, word, short);
        rebind!(word = short);
        let _ = word;
        Cons("", Box::new(rest))
    }

    #[allow(deprecated, reason = "no call loops")]
    #[tailrec_mod_constr]
    pub fn place_in_a_field(n: u32, state: &mut State) -> List<u32> {
        if n == 0 {
            Nil
        } else {
            Cons(ids!(state).bump(), Box::new(place_in_a_field(n - 1, state)))
        }
    }

    #[derive(Clone, Copy)]
    pub struct Steps(pub u32);

    pub struct Walk {
        pub ids: Steps,
    }

    impl Steps {
        #[tailrec_mod_constr]
        pub fn place_as_receiver(&mut self, n: u32, walk: Option<&mut Walk>) -> u32 {
            self.0 += 1;
            match walk {
                _ if n == 0 => self.0,
                Some(walk) => ids!(walk).place_as_receiver(n - 1, None),
                None => self.place_as_receiver(n - 1, None),
            }
        }
    }

    #[tailrec_mod_constr]
    pub fn holds_a_temporary(n: u32, lock: &Mutex<()>, way: u32) -> List<bool> {
        match way {
            _ if n == 0 => Nil,
            0 => Cons(is_free!(lock), Box::new(holds_a_temporary(n - 1, lock, way))),
            1 => Cons(
                matches!(lock.try_lock(), Ok(_)),
                Box::new(holds_a_temporary(n - 1, lock, way)),
            ),
            _ => Cons(matches!(n, 1 | 2), Box::new(holds_a_temporary(n - 1, lock, way))),
        }
    }

    #[tailrec_mod_constr]
    pub fn named_by_a_local_macro(mut at: Position, n: u32) -> List<u32> {
        macro_rules! column {
            () => {
                at.column
            };
        }
        if n == 0 {
            return Nil;
        }
        at.column += 1;
        let column = column!();
        let next = Position { line: at.line, column: at.column };
        Cons(
            column,
            Box::new(
                #[tailcall]
                named_by_a_local_macro(next, n - 1),
            ),
        )
    }

    #[tailrec_mod_constr(strict)]
    pub fn named_by_a_format(mut größe: Position, n: u32) -> List<(String, u32)> {
        if n == 0 {
            return Nil;
        }
        größe.column += n;
        Cons((format!("{größe:?}"), größe.column), Box::new(named_by_a_format(ORIGIN, n - 1)))
    }
}

#[test]
fn a_pattern_macro_may_declare_variables() {
    recurses!(cases, |n| pattern_shadows(n));
    recurses!(cases, |n| pattern_holds(n));
    recurses!(cases, |n| words::first(n, "first", Some(&String::from("short"))));
    loops!(cases, |n| pattern_binds(nodes(0..n).as_deref()));
}

#[test]
fn a_pattern_macro_may_shadow_the_arena() {
    let (arena, scratch) = (bumpalo::Bump::new(), bumpalo::Bump::new());
    let list = cases::marked::arena_shadowed(1, &arena, Some(&scratch));
    assert_eq!(format!("{list:?}"), "More(1, More(0, End))");
    assert_eq!(scratch.allocated_bytes(), 0);
}

#[test]
fn a_statement_macro_may_give_a_name_to_another_constructor() {
    loops!(cases, |n| imported_afterwards(n, true));
    loops!(cases, |n| imported_afterwards(n, false));
    loops!(cases, |n| imported_before(n));
}

#[test]
fn a_statement_macro_after_the_call_does_not_change_its_arguments() {
    loops!(cases, |n| shadows_an_argument(n, "lasting", &String::from("short")));
}

#[test]
fn a_macro_may_be_a_place() {
    recurses!(cases, |n| place_in_a_field(n, &mut State { ids: Counter(0) }));
    agrees!(cases, |n| {
        let mut state = Walk { ids: Steps(10) };
        (Steps(0).place_as_receiver(n, Some(&mut state)), state.ids.0)
    });
}

#[test]
fn a_macro_may_hold_a_temporary() {
    recurses!(cases, |n| holds_a_temporary(n, &Mutex::new(()), 0));
    recurses!(cases, |n| holds_a_temporary(n, &Mutex::new(()), 1));
    loops!(cases, |n| holds_a_temporary(n, &Mutex::new(()), 2));
}

#[test]
fn a_variable_that_a_macro_names_is_not_copied() {
    loops!(cases, |n| named_by_a_local_macro(ORIGIN, n));
    loops!(cases, |n| named_by_a_format(ORIGIN, n));
}

pub struct Callback {
    pub run: fn(u32) -> u32,
}

impl Callback {
    fn run(&self, _: u32) -> u32 {
        999
    }
}

#[derive(PartialEq)]
pub struct Wrapped {
    pub n: u32,
}

macro_rules! with_fragments {
    ($rest:ident, $n:ident, $callback:ident, $field:expr, $both:expr, $comparison:expr) => {
        #[tailrec_mod_constr]
        fn another_rest(n: u32, rest: List<u32>) -> List<u32> {
            if n == 0 {
                return Nil;
            } else if n == u32::MAX {
                return another_rest(0, rest);
            }
            let $rest = another_rest(n - 1, Nil);
            Cons(n, Box::new(rest))
        }

        #[tailrec_mod_constr]
        fn calls_a_field(n: u32, $callback: &Callback) -> u32 {
            if n == 0 { $field(1) } else { calls_a_field(n - 1, $callback) }
        }

        #[tailrec_mod_constr]
        fn in_conditions($n: u32) -> u32 {
            if $comparison {
                return 0;
            }
            if let false = $both { $n } else { in_conditions($n - 1) }
        }

        #[modcons::stack_safe]
        fn in_a_guarded_condition($n: u32) -> u32 {
            if let false = $both { 1 } else { 2 }
        }
    };
}

#[allow(unused_variables, clippy::nonminimal_bool, clippy::redundant_comparisons)]
mod fragments {
    use super::*;

    with_fragments!(rest, n, own, own.run, n > 0 && n > 5, Wrapped { n } == Wrapped { n: 99 });

    #[test]
    fn a_name_from_the_macros_caller_is_another_variable() {
        assert_eq!(another_rest(3, Nil), Cons(3, Box::new(Nil)));
    }

    #[test]
    fn a_fragment_stays_one_operand() {
        assert_eq!(calls_a_field(2, &Callback { run: |n| n }), 1);
        assert_eq!([1, 9, 100].map(in_conditions), [1, 5, 0]);
        assert_eq!([1, 9].map(in_a_guarded_condition), [1, 2]);
    }
}

#[twice]
mod formats {
    /// Each word in the braces looks like a number that rustc would refuse.
    #[tailrec_mod_constr]
    pub fn scientific(n: u32, x: f64) -> List<String> {
        if n == 0 {
            return Nil;
        }
        Cons(
            format!("{:.2e} {x:10.3E} \u{200e} {{0b2}} {n:02x}", x * 2.0),
            Box::new(scientific(n - 1, x)),
        )
    }
}

#[test]
fn a_format_may_have_words_that_start_with_a_digit() {
    loops!(formats, |n| scientific(n, 1234.5));
}
