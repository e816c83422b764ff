//! The receiver and the arguments of a looping call are evaluated as those of any call.

use std::ops::{Deref, DerefMut};

use crate::prelude::*;

/// Following it is an effect.
pub struct Logging<T>(pub Box<T>);

impl<T> Deref for Logging<T> {
    type Target = T;

    fn deref(&self) -> &T {
        effect(700);
        &self.0
    }
}

impl<T> DerefMut for Logging<T> {
    fn deref_mut(&mut self) -> &mut T {
        effect(800);
        &mut self.0
    }
}

#[twice]
mod two_phases {
    #[tailrec_mod_constr(strict)]
    pub fn follow(jumps: &mut [u32], at: usize) -> usize {
        jumps[0] += 1;
        if at == 0 { jumps[0] as usize } else { follow(jumps, jumps[at] as usize) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn drain(stack: &mut Vec<u32>, top: Option<u32>) -> List<u32> {
        let Some(top) = top else { return Nil };
        stack.pop();
        Cons(top, Box::new(drain(stack, stack.last().copied())))
    }

    pub struct Counter(pub u32);

    impl Counter {
        fn peek(&self) -> u32 {
            effect(self.0)
        }

        #[tailrec_mod_constr(strict)]
        pub fn run(&mut self, seen: u32) -> List<u32> {
            if self.0 == 0 {
                return Nil;
            }
            self.0 -= 1;
            Cons(seen, Box::new(self.run(self.peek())))
        }

        #[tailrec_mod_constr(strict)]
        pub fn by_path(&mut self, seen: u32) -> u32 {
            if self.0 == 0 {
                return seen;
            }
            self.0 -= 1;
            Self::by_path(self, self.peek() ^ seen)
        }
    }

    #[tailrec_mod_constr(strict)]
    pub mod shared_loop {
        use super::*;

        #[tailrec_mod_constr]
        pub fn take(counter: &mut Counter, seen: u32) -> List<u32> {
            if seen == 0 { Nil } else { Cons(seen, Box::new(lower(counter, counter.peek()))) }
        }

        #[tailrec_mod_constr]
        fn lower(counter: &mut Counter, from: u32) -> List<u32> {
            counter.0 = from - 1;
            take(counter, counter.0)
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn outer(counter: &mut Counter, seen: u32) -> u32 {
        #[tailrec_mod_constr]
        fn inner(counter: &mut Counter, from: u32) -> u32 {
            counter.0 = from - 1;
            outer(counter, counter.peek())
        }

        if seen == 0 { 0 } else { inner(counter, counter.0) }
    }
}

#[test]
fn an_argument_reads_what_an_earlier_one_reborrows() {
    loops!(two_phases, |n| {
        follow(&mut Vec::from_iter((0..=n).map(|at| at.saturating_sub(1))), n as usize)
    });
    loops!(two_phases, |n| drain(&mut Vec::from_iter(0..n), Some(n)));
}

#[test]
fn an_argument_reads_the_receiver() {
    loops!(two_phases, |n| Counter(n).run(0));
    loops!(two_phases, |n| Counter(n).by_path(0));
}

#[test]
fn an_argument_for_another_function_does_so() {
    loops!(two_phases, |n| shared_loop::take(&mut Counter(n), n));
    loops!(two_phases, |n| outer(&mut Counter(n), n));
}

#[twice]
mod pointers {
    pub struct Stage(pub u32, pub Option<Logging<Stage>>);

    impl Stage {
        pub fn of(length: u32) -> Self {
            (0..length).fold(Self(50, None), |rest, n| Self(n, Some(Logging(Box::new(rest)))))
        }

        #[tailrec_mod_constr]
        pub fn read(&self, sum: u32) -> u32 {
            match &self.1 {
                None => sum,
                Some(next) => next.read(effect(self.0) ^ sum),
            }
        }

        #[tailrec_mod_constr]
        pub fn write(&mut self, value: Tracked) -> List {
            match &mut self.1 {
                None => Nil,
                Some(next) => Cons(value, Box::new(next.write(Tracked::new(self.0)))),
            }
        }

        #[tailrec_mod_constr]
        pub fn may_leave(&self, fuel: u32) -> Option<u32> {
            self.1.as_ref()?.may_leave(effect(fuel).checked_sub(1)?)
        }

        #[tailrec_mod_constr(strict)]
        pub fn spelled_out(&self, sum: u32) -> u32 {
            match &self.1 {
                None => sum,
                Some(next) => Self::spelled_out(next, effect(self.0) ^ sum),
            }
        }
    }
}

#[test]
fn a_receiver_is_dereferenced_once_and_before_the_arguments() {
    agrees!(pointers, |n| Stage::of(n).read(0));
    agrees!(pointers, |n| Stage::of(n).write(Tracked::new(51)));
    agrees!(pointers, |n| Stage::of(n).may_leave(3));
    loops!(pointers, |n| Stage::of(n).spelled_out(0));
}
