//! Type checkers and compilers.

use crate::prelude::*;

#[twice]
mod inference {
    #[derive(Clone, Debug, PartialEq)]
    pub enum Type<N> {
        Unknown(u32),
        Named(N, Vec<Type<N>>),
    }

    #[derive(Debug)]
    pub enum Scheme<N> {
        Plain(Type<N>),
        ForAll { name: u32, body: Box<Scheme<N>> },
    }

    pub fn nested(rng: &mut Rng, depth: u32) -> Type<Tracked> {
        (0..depth).fold(Type::Unknown(0), |below, level| {
            let name = if depth < 10 && rng.u8(..8) == 0 { 99 } else { level };
            Type::Named(Tracked::new(name), vec![Type::Unknown(rng.u32(..4)), below])
        })
    }

    impl<N: Clone> Type<N> {
        /// The call is in an iterator's closure, collected into the node (polytype).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn renamed(&self, names: &BTreeMap<u32, u32>) -> Self {
            match *self {
                Self::Named(ref name, ref parts) => {
                    let parts = parts.iter().map(|part| part.renamed(names)).collect();
                    Self::Named(name.clone(), parts)
                }
                Self::Unknown(id) => Self::Unknown(names.get(&id).copied().unwrap_or(id)),
            }
        }
    }

    impl<N: Clone> Scheme<N> {
        /// A tail call on a boxed field, with two `&mut` accumulators (polytype).
        #[tailrec_mod_constr(strict)]
        pub fn opened(&self, fresh: &mut u32, names: &mut BTreeMap<u32, u32>) -> Type<N> {
            match *self {
                Self::Plain(ref ty) => ty.renamed(names),
                Self::ForAll { name, ref body } => {
                    *fresh += 1;
                    names.insert(name, effect(*fresh));
                    body.opened(fresh, names)
                }
            }
        }
    }

    #[derive(Debug)]
    pub struct Solver<N>(pub Vec<(u32, Type<N>)>);

    impl<N: PartialEq> Solver<N> {
        /// Takes a pair apart by value, and calls with `?` in a `for` over a `zip` (polytype).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn equate(&mut self, a: Type<N>, b: Type<N>) -> Result<(), (N, N)> {
            match (a, b) {
                (Type::Unknown(id), other) | (other, Type::Unknown(id)) => {
                    self.0.push((id, other));
                    Ok(())
                }
                (Type::Named(a, _), Type::Named(b, _)) if a != b => Err((a, b)),
                (Type::Named(_, left), Type::Named(_, right)) => {
                    for (a, b) in left.into_iter().zip(right) {
                        self.equate(a, b)?;
                    }
                    Ok(())
                }
            }
        }
    }
}

#[twice]
mod blocks {
    #[derive(Debug)]
    pub enum Statement {
        Work(Tracked),
        Leave,
        Scope(Vec<Statement>),
        Choose { yes: Vec<Statement>, no: Vec<Statement> },
    }

    pub fn block(rng: &mut Rng, depth: u32, side: Side) -> Vec<Statement> {
        (0..depth).fold(Vec::new(), |below, _| {
            if side == Right && rng.bool() {
                return vec![Statement::Scope(below)];
            }
            let short = if rng.bool() { Statement::Leave } else { Statement::Work(tracked(rng)) };
            let (yes, no) = side.place(below, vec![short]);
            vec![Statement::Choose { yes, no }]
        })
    }

    /// Passes on a part of `last_mut()`, or else pushes to the same vector (naga).
    #[tailrec_mod_constr]
    pub fn terminate(block: &mut Vec<Statement>) {
        use Statement as S;
        match block.last_mut() {
            Some(&mut S::Scope(ref mut inner)) => {
                terminate(inner);
            }
            Some(&mut S::Choose { ref mut yes, ref mut no }) => {
                terminate(yes);
                terminate(no);
            }
            Some(&mut S::Leave) => (),
            Some(&mut S::Work(_)) | None => block.push(S::Leave),
        }
    }

    #[derive(Debug)]
    pub struct Emitter<'code>(pub Vec<&'code Tracked>);

    #[tailrec_mod_constr]
    impl<'code> Emitter<'code> {
        /// Methods that emit code, where a unit one ends by discarding another's value (minijinja).
        #[tailrec_mod_constr]
        pub fn statement(&mut self, statement: &'code Statement) {
            match statement {
                Statement::Work(work) => self.0.push(work),
                Statement::Leave => {}
                Statement::Scope(inner) => {
                    self.sequence(inner);
                }
                Statement::Choose { yes, no } => self.choice(yes, no),
            }
        }

        #[tailrec_mod_constr]
        fn choice(&mut self, yes: &'code [Statement], no: &'code [Statement]) {
            effect(self.sequence(yes));
            for statement in no {
                self.statement(statement);
            }
        }

        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn sequence(&mut self, statements: &'code [Statement]) -> u32 {
            for statement in statements {
                self.statement(statement);
            }
            self.0.len() as u32
        }
    }
}

#[test]
fn renaming() {
    seeded!(recurses, inference, |rng, n| {
        let ty = nested(rng, n);
        (ty.renamed(&[(0, 5), (2, 6)].into()), ty)
    });
}

#[test]
fn instantiation() {
    seeded!(loops, inference, |rng, n| {
        let scheme = (0..n).fold(Scheme::Plain(nested(rng, 2)), |body, _| Scheme::ForAll {
            name: rng.u32(..4),
            body: Box::new(body),
        });
        (scheme.opened(&mut 10, &mut BTreeMap::new()), scheme)
    });
}

#[test]
fn unification() {
    seeded!(recurses, inference, |rng, n| {
        let mut solver = Solver(Vec::new());
        (solver.equate(nested(rng, n), nested(rng, n)), solver)
    });
}

#[test]
fn terminating_last_blocks() {
    seeded!(loops, blocks, |rng, n| {
        let mut block = block(rng, n, Right);
        terminate(&mut block);
        block
    });
}

#[test]
fn terminating_first_blocks() {
    seeded!(recurses, blocks, |rng, n| {
        let mut block = block(rng, n, Left);
        terminate(&mut block);
        block
    });
}

#[test]
fn emitting_code() {
    seeded!(recurses, blocks, |rng, n| {
        let block = block(rng, n, Right);
        let length = Emitter(Vec::new()).sequence(&block);
        (length, block)
    });
}
