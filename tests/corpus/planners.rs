//! Query plans, SQL and Boolean formulas.

use std::fmt::{self, Debug, Display};

use crate::prelude::*;

#[twice]
mod plans {
    #[derive(Clone, Debug)]
    pub enum Plan {
        Scan(Tracked),
        Join(Join),
    }

    #[derive(Clone, Debug)]
    pub struct Join {
        left: Arc<Plan>,
        right: Arc<Plan>,
        condition: Option<Tracked>,
        keys: Vec<u32>,
        is_inner: bool,
    }

    pub fn plan(rng: &mut Rng, depth: u32, side: Side) -> Plan {
        (0..depth).fold(Plan::Scan(tracked(rng)), |below, _| {
            let (left, right) = side.place(Arc::new(below), Arc::new(Plan::Scan(tracked(rng))));
            let (condition, keys) = (rng.bool().then(|| tracked(rng)), vec![rng.u32(..9)]);
            Plan::Join(Join { left, right, condition, keys, is_inner: depth > 5 || rng.bool() })
        })
    }

    /// Moves fields out one by one, under a match guard, and unwraps `Arc`s (datafusion).
    #[tailrec_mod_constr]
    pub fn flatten(plan: Plan, inputs: &mut Vec<Plan>, filters: &mut Vec<u32>) {
        match plan {
            Plan::Join(join) if join.is_inner => {
                if let Some(condition) = join.condition {
                    filters.push(condition.0);
                }
                filters.extend(join.keys);
                flatten(Arc::unwrap_or_clone(join.left), inputs, filters);
                flatten(Arc::unwrap_or_clone(join.right), inputs, filters);
            }
            _ => inputs.push(plan),
        }
    }

    /// Both sides of `||`, under a match guard (datafusion).
    #[tailrec_mod_constr]
    pub fn reads(plan: &Plan, table: u32) -> bool {
        match plan {
            Plan::Join(Join { left, right, is_inner, .. }) if *is_inner => {
                reads(left, table) || reads(right, table)
            }
            _ => matches!(plan, Plan::Scan(own) if effect(own.0) == table),
        }
    }
}

#[twice]
mod sql {
    #[derive(Debug)]
    pub enum Rows {
        Table(Name),
        Grouped(Box<Rows>),
        Union(Box<Rows>, Box<Rows>),
    }

    #[derive(Debug)]
    pub struct Name(u32);

    pub fn rows(rng: &mut Rng, depth: u32, unions: Option<Side>) -> Rows {
        let mut table = || Rows::Table(Name(rng.u32(..100)));
        (0..depth).fold(table(), |below, _| match unions {
            None => Rows::Grouped(Box::new(below)),
            Some(side) => {
                let (left, right) = side.place(Box::new(below), Box::new(table()));
                Rows::Union(left, right)
            }
        })
    }

    pub trait Located {
        fn extent(&self) -> (u32, u32);
    }

    impl Located for Name {
        fn extent(&self) -> (u32, u32) {
            (effect(self.0), self.0 + 1)
        }
    }

    impl Located for Rows {
        /// A trait method that also calls the same method of other types (sqlparser's spans).
        #[tailrec_mod_constr]
        fn extent(&self) -> (u32, u32) {
            match self {
                Self::Table(name) => name.extent(),
                Self::Grouped(inner) => inner.extent(),
                Self::Union(left, right) => left.extent().min(right.extent()),
            }
        }
    }

    impl Display for Rows {
        /// `Display` by path, with `Debug` in scope too, ending in `?; Ok(())` (sqlparser, syn).
        #[tailrec_mod_constr]
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            match self {
                Self::Table(name) => Debug::fmt(name, f),
                Self::Grouped(inner) => {
                    f.write_str("all ")?;
                    Display::fmt(&**inner, f)
                }
                Self::Union(left, right) => {
                    Display::fmt(&**left, f)?;
                    f.write_str(" and ")?;
                    Display::fmt(&**right, f)?;
                    Ok(())
                }
            }
        }
    }
}

#[twice]
mod logic {
    #[derive(Debug)]
    pub enum Formula<T> {
        Atom(T),
        True,
        Both(Box<Formula<T>>, Box<Formula<T>>),
    }

    pub fn formula(rng: &mut Rng, depth: u32) -> Formula<Tracked> {
        (0..depth).fold(Formula::Atom(tracked(rng)), |below, _| {
            let other = if rng.bool() { Formula::True } else { Formula::Atom(tracked(rng)) };
            let (left, right) = if rng.bool() { Left } else { Right }.place(below, other);
            Formula::Both(Box::new(left), Box::new(right))
        })
    }

    #[derive(Debug, Default)]
    pub struct Session {
        pub rewrites: u32,
        pub decisions: Vec<(u32, usize, usize)>,
    }

    impl Session {
        /// Names a `match` that builds the result, then records a flag (`boolean_expression`).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn simplify<T>(&mut self, formula: Formula<T>) -> Formula<T> {
            let mut is_changed = true;
            let simpler = match formula {
                Formula::Both(a, b) => match (*a, *b) {
                    (Formula::True, other) | (other, Formula::True) => self.simplify(other),
                    (a, b) => {
                        is_changed = false;
                        Formula::Both(Box::new(self.simplify(a)), Box::new(self.simplify(b)))
                    }
                },
                other => other,
            };
            if is_changed {
                self.rewrites += 1;
            }
            simpler
        }

        /// Two named calls over indices, whose results are interned (`boolean_expression`'s BDDs).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn assume(&mut self, root: usize, variable: u32) -> usize {
            if root == 0 {
                return root;
            }
            let (own, low, high) = self.decisions[root];
            if effect(own) == variable {
                return high;
            }
            let low = self.assume(low, variable);
            let high = self.assume(high, variable);
            self.intern(own, low, high)
        }

        pub fn intern(&mut self, variable: u32, low: usize, high: usize) -> usize {
            self.decisions.push((variable, low, high));
            self.decisions.len() - 1
        }
    }
}

#[test]
fn flattening_joins() {
    // What is left of `join` may have a destructor, and is not whole.
    seeded!(recurses, plans, |rng, n| {
        let mut parts = (Vec::new(), Vec::new());
        flatten(plan(rng, n, Right), &mut parts.0, &mut parts.1);
        parts
    });
    seeded!(recurses, plans, |rng, n| {
        let mut parts = (Vec::new(), Vec::new());
        flatten(plan(rng, n, Left), &mut parts.0, &mut parts.1);
        parts
    });
}

#[test]
fn finding_a_table() {
    seeded!(loops, plans, |rng, n| {
        let plan = plan(rng, n, Right);
        (reads(&plan, n * 7), plan)
    });
    seeded!(recurses, plans, |rng, n| {
        let plan = plan(rng, n, Left);
        (reads(&plan, n * 7), plan)
    });
}

#[test]
fn extents() {
    seeded!(loops, sql, |rng, n| {
        let rows = rows(rng, n, None);
        (rows.extent(), rows)
    });
    seeded!(recurses, sql, |rng, n| {
        let rows = rows(rng, n, Some(Right));
        (rows.extent(), rows)
    });
}

#[test]
fn printing() {
    seeded!(loops, sql, |rng, n| {
        let rows = rows(rng, n, None);
        (rows.to_string(), rows)
    });
    seeded!(recurses, sql, |rng, n| {
        let rows = rows(rng, n, Some(Left));
        (rows.to_string(), rows)
    });
}

#[test]
fn simplifying() {
    seeded!(recurses, logic, |rng, n| {
        let mut session = Session::default();
        (session.simplify(formula(rng, n)), session)
    });
}

#[test]
fn restricting_a_diagram() {
    seeded!(recurses, logic, |rng, n| {
        let mut session = Session::default();
        let root = (0..=n).fold(0, |below, variable| {
            let (low, high) = if rng.bool() { Left } else { Right }.place(below, 0);
            session.intern(variable, low, high)
        });
        (session.assume(root, 2), session)
    });
}
