//! Evaluators and rewriters of programs.

use crate::prelude::*;

#[twice]
mod queries {
    #[derive(Debug)]
    pub enum Query {
        Here,
        Constant(u32),
        Pipe { first: Box<Query>, second: Box<Query> },
        Either { first: Box<Query>, second: Box<Query> },
    }

    pub fn query(rng: &mut Rng, depth: u32, is_piped: bool) -> Query {
        (0..depth).fold(Query::Here, |below, _| {
            let second = Box::new(below);
            if is_piped {
                Query::Pipe { first: Box::new(Query::Constant(rng.u32(..9))), second }
            } else {
                Query::Either { first: Box::new(Query::Constant(rng.u32(..9) * 2)), second }
            }
        })
    }

    /// One tail call borrows a local, and another leaves an `Rc` alive (jmespath's interpreter).
    #[tailrec_mod_constr]
    pub fn search(on: &Rc<Tracked>, query: &Query, steps: &mut u32) -> Result<Rc<Tracked>, u32> {
        *steps += 1;
        match *query {
            Query::Here => Ok(on.clone()),
            Query::Constant(n) => Ok(Rc::new(Tracked::new(n))),
            Query::Pipe { ref first, ref second } => {
                let between = search(on, first, steps)?;
                search(&between, second, steps)
            }
            Query::Either { ref first, ref second } => {
                let found = search(on, first, steps)?;
                if found.0 % 2 == 1 { Ok(found) } else { search(on, second, steps) }
            }
        }
    }

    impl Query {
        /// Calls in a tuple that `let … else` takes apart, and before `Option::map` (minijinja).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn constant(&self) -> Option<Tracked> {
            match self {
                Self::Here => Some(Tracked::new(0)),
                Self::Constant(n) => Some(Tracked::new(*n)),
                Self::Pipe { second, .. } => second.constant().map(|v| Tracked::new(v.0 ^ 1)),
                Self::Either { first, second } => {
                    let (Some(a), Some(b)) = (first.constant(), second.constant()) else {
                        return None;
                    };
                    Some(Tracked::new(a.0 ^ b.0))
                }
            }
        }
    }

    pub type Outputs<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

    /// The call is in a `move` closure that runs after the function has returned (jaq's paths).
    #[allow(deprecated)]
    #[tailrec_mod_constr]
    pub fn fan_out<'a, T: 'a>(
        mut steps: impl Iterator<Item = u32> + Clone + 'a,
        value: T,
        apply: fn(u32, T) -> Option<T>,
    ) -> Outputs<'a, T> {
        let Some(step) = steps.next() else { return Box::new(std::iter::once(value)) };
        let mut next = apply(step, value);
        Box::new(std::iter::from_fn(move || fan_out(steps.clone(), next.take()?, apply).next()))
    }

    #[derive(Clone)]
    pub struct Frame(pub Rc<Vec<Option<Slot>>>);

    #[derive(Clone, Copy)]
    pub struct Slot(pub usize);

    impl Slot {
        /// The receiver is borrowed, through a method, from a parameter that is owned (jaq).
        #[tailrec_mod_constr]
        pub fn force(&self, frame: Frame, input: Tracked) -> (usize, Tracked) {
            match frame.0.get(self.0).unwrap() {
                None => (self.0, input),
                Some(slot) => slot.force(frame.clone(), input),
            }
        }
    }

    #[derive(Debug)]
    pub enum Value {
        Text(Tracked),
        Shared(Rc<RefCell<Value>>),
    }

    /// The argument is a lock guard that coerces to the parameter (rhai's size check).
    #[allow(deprecated)]
    #[tailrec_mod_constr]
    pub fn weight(value: &Value) -> (u32, u32) {
        match *value {
            Value::Text(ref text) => (0, effect(text.0)),
            Value::Shared(ref cell) => weight(&cell.borrow()),
        }
    }
}

#[twice]
mod terms {
    #[derive(Clone, Debug)]
    pub enum Term {
        Index(u32),
        Lambda(Box<Term>),
        Apply(Box<(Term, Term)>),
    }

    pub fn term(rng: &mut Rng, depth: u32, side: Side) -> Term {
        (0..depth).fold(Term::Index(rng.u32(..3)), |below, _| {
            if side == Right && rng.bool() {
                Term::Lambda(Box::new(below))
            } else {
                Term::Apply(Box::new(side.place(below, Term::Index(rng.u32(..3)))))
            }
        })
    }

    impl Term {
        /// One arm overwrites `*self`, and others pass on its parts (`lambda_calculus`).
        #[tailrec_mod_constr]
        pub fn replace(&mut self, with: &Self, level: u32) {
            match self {
                Self::Index(index) => match effect(*index).cmp(&level) {
                    Ordering::Equal => with.clone_into(self),
                    Ordering::Greater => *self = Self::Index(*index - 1),
                    Ordering::Less => {}
                },
                Self::Lambda(body) => body.replace(with, level + 1),
                Self::Apply(pair) => {
                    pair.0.replace(with, level);
                    pair.1.replace(with, level);
                }
            }
        }

        fn pair(&mut self) -> Option<&mut (Self, Self)> {
            if let Self::Apply(pair) = self { Some(pair) } else { None }
        }

        /// Calls on `self` again, and on children reached through accessors (`lambda_calculus`).
        #[tailrec_mod_constr]
        pub fn normalise(&mut self, fuel: &mut u32) {
            match *self {
                Self::Lambda(ref mut body) => body.normalise(fuel),
                Self::Apply(_) => {
                    if effect(*fuel) % 3 == 1 {
                        *fuel += 1;
                        self.normalise(fuel);
                    } else {
                        *fuel += 1;
                        self.pair().unwrap().0.normalise(fuel);
                        self.pair().unwrap().1.normalise(fuel);
                    }
                }
                Self::Index(_) => (),
            }
        }
    }

    /// Matches a tuple of `&mut` children; one arm overwrites their parent (rhai's optimiser).
    #[tailrec_mod_constr]
    pub fn fold(term: &mut Term, changes: &mut u32) {
        match term {
            Term::Apply(pair) => match (&mut pair.0, &mut pair.1) {
                (Term::Index(a), Term::Index(b)) => {
                    *changes += 1;
                    *term = Term::Index(effect(*a + *b));
                }
                (Term::Index(_), right) => fold(right, changes),
                (left, right) => {
                    fold(left, changes);
                    fold(right, changes);
                }
            },
            Term::Lambda(body) => fold(body, changes),
            Term::Index(_) => (),
        }
    }
}

#[test]
fn searching() {
    seeded!(keeps, queries, |rng, n| {
        let (query, mut steps) = (query(rng, n, false), 0);
        (search(&Rc::new(tracked(rng)), &query, &mut steps), steps, query)
    });
    seeded!(recurses, queries, |rng, n| {
        let (query, mut steps) = (query(rng, n, true), 0);
        (search(&Rc::new(tracked(rng)), &query, &mut steps), steps, query)
    });
}

#[test]
fn constant_folding() {
    seeded!(recurses, queries, |rng, n| {
        let is_piped = rng.bool();
        let query = query(rng, n, is_piped);
        (query.constant(), query)
    });
}

/// There is no deep run: it is `next` that recurses, when `fan_out` and its guard have returned.
#[test]
fn lazy_outputs() {
    for seed in 0..crate::seeded::SEEDS {
        agrees!(queries, |n| {
            let first = tracked(&mut Rng::with_seed(seed));
            fan_out(0..n, first, |step, value| Some(Tracked::new(step ^ value.0))).next()
        });
    }
}

#[test]
fn forcing_a_binding() {
    seeded!(recurses, queries, |rng, n| {
        let slots = (1..=n as usize).map(|next| Some(Slot(next))).chain([None]);
        Slot(0).force(Frame(Rc::new(slots.collect())), tracked(rng))
    });
}

#[test]
fn weighing_through_locks() {
    seeded!(recurses, queries, |rng, n| {
        let share = |value, _| Value::Shared(Rc::new(RefCell::new(value)));
        let value = (0..n).fold(Value::Text(tracked(rng)), share);
        (weight(&value), value)
    });
}

/// Checks a function that changes a term, and that loops to the right but not to the left.
macro_rules! changes {
    (|$term:ident, $count:ident| $call:expr) => {
        changes!(loops, Right, $term, $count, $call);
        changes!(recurses, Left, $term, $count, $call);
    };
    ($verdict:ident, $side:ident, $term:ident, $count:ident, $call:expr) => {
        seeded!($verdict, terms, |rng, n| {
            let mut state = (term(rng, n, $side), 0);
            let ($term, $count) = &mut state;
            $call;
            state
        });
    };
}

#[test]
fn substitution() {
    changes!(|tree, level| tree.replace(&Term::Index(7), *level));
}

#[test]
fn normal_order() {
    changes!(|tree, fuel| tree.normalise(fuel));
}

#[test]
fn folding_in_place() {
    changes!(|tree, changes| fold(tree, changes));
}
