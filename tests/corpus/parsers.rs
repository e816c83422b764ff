//! Recursive descent.

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Minus,
    Star,
    Hash,
    Plus,
    Otherwise,
    Number(u32),
}

#[derive(Debug)]
pub struct Unexpected(usize);

pub struct Stream {
    tokens: Vec<Token>,
    at: std::cell::Cell<usize>,
}

impl Stream {
    /// `depth` phrases and a number. A short stream may lack the number.
    fn of(rng: &mut Rng, depth: u32, phrases: &[&[Token]]) -> Self {
        let mut tokens = Vec::new();
        for _ in 0..depth {
            tokens.extend(phrases[rng.usize(..phrases.len())]);
        }
        if depth > 10 || rng.u8(..4) > 0 {
            tokens.push(Token::Number(rng.u32(..100)));
        }
        Self { tokens, at: 0.into() }
    }

    fn sees(&self, token: Token) -> bool {
        self.tokens.get(self.at.get()) == Some(&token)
    }

    fn advance(&self) -> Result<Token, Unexpected> {
        let at = self.at.replace(self.at.get() + 1);
        self.tokens.get(at).copied().ok_or(Unexpected(at))
    }

    fn mark(&self) -> Result<Tracked, Unexpected> {
        self.advance()?;
        Ok(Tracked::new(self.at.get() as u32))
    }

    fn number(&self) -> Result<Syntax, Unexpected> {
        match self.advance()? {
            Token::Number(n) => Ok(Syntax::Number(Tracked::new(n))),
            _ => Err(Unexpected(self.at.get())),
        }
    }
}

#[derive(Debug)]
pub enum Syntax {
    Number(Tracked),
    Negate(Prefixed),
    Follow(Prefixed),
    Sum { left: Box<Syntax>, right: Box<Syntax> },
}

#[derive(Debug)]
pub struct Prefixed {
    notes: Vec<Tracked>,
    sign: Tracked,
    operand: Box<Syntax>,
}

#[derive(Debug)]
pub struct Branch {
    test: Syntax,
    otherwise: Vec<(Branch, usize)>,
}

macro_rules! attempt {
    ($outcome:expr) => {
        match $outcome {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

#[twice]
mod cases {
    /// The last field of a struct in a variant, after fields with `?` (syn without `full`).
    #[tailrec_mod_constr(strict)]
    pub fn prefixed(input: &Stream) -> Result<Syntax, Unexpected> {
        if input.sees(Token::Minus) {
            Ok(Syntax::Negate(Prefixed {
                notes: Vec::new(),
                sign: input.mark()?,
                operand: Box::new(prefixed(input)?),
            }))
        } else if input.sees(Token::Star) {
            Ok(Syntax::Follow(Prefixed {
                notes: Vec::new(),
                sign: input.mark()?,
                operand: Box::new(prefixed(input)?),
            }))
        } else {
            input.number()
        }
    }

    /// A boxed call named by `let`, whose constructor is chosen afterwards (syn with `full`).
    #[allow(deprecated)]
    #[tailrec_mod_constr]
    pub fn annotated(input: &Stream) -> Result<Syntax, Unexpected> {
        let mut notes = Vec::new();
        while input.sees(Token::Hash) {
            notes.push(input.mark()?);
        }
        let is_minus = input.sees(Token::Minus);
        if !is_minus && !input.sees(Token::Star) {
            return input.number();
        }
        let sign = input.mark()?;
        let operand = Box::new(annotated(input)?);
        if is_minus {
            Ok(Syntax::Negate(Prefixed { notes, sign, operand }))
        } else {
            Ok(Syntax::Follow(Prefixed { notes, sign, operand }))
        }
    }

    pub struct Parser(pub Stream);

    impl Parser {
        /// A call inside a `try!`-like macro inside `vec!` (minijinja's `elif`).
        #[allow(deprecated)]
        #[tailrec_mod_constr]
        pub fn branch(&mut self) -> Result<Branch, Unexpected> {
            let test = attempt!(self.0.number());
            let otherwise = match attempt!(self.0.advance()) {
                Token::Otherwise => vec![(attempt!(self.branch()), self.0.at.get())],
                _ => Vec::new(),
            };
            Ok(Branch { test, otherwise })
        }
    }

    #[tailrec_mod_constr]
    impl Parser {
        /// Three methods that climb precedence, with a `while` over a pending `Result` (jmespath).
        #[tailrec_mod_constr]
        pub fn climb(&mut self, power: u8) -> Result<Syntax, Unexpected> {
            let mut so_far = self.opening();
            while power < 5 && self.0.sees(Token::Plus) {
                so_far = self.continuing(Box::new(so_far?));
            }
            so_far
        }

        #[tailrec_mod_constr]
        fn opening(&mut self) -> Result<Syntax, Unexpected> {
            if !self.0.sees(Token::Minus) {
                return self.0.number();
            }
            let (notes, sign) = (Vec::new(), self.0.mark()?);
            let operand = self.climb(9)?;
            Ok(Syntax::Negate(Prefixed { notes, sign, operand: Box::new(operand) }))
        }

        #[tailrec_mod_constr]
        fn continuing(&mut self, left: Box<Syntax>) -> Result<Syntax, Unexpected> {
            self.0.advance()?;
            Ok(Syntax::Sum { left, right: Box::new(self.climb(4)?) })
        }
    }
}

use Token::{Hash, Minus, Number, Otherwise, Plus, Star};

#[test]
fn prefix_operators() {
    seeded!(loops, cases, |rng, n| prefixed(&Stream::of(rng, n, &[&[Minus], &[Star]])));
}

#[test]
fn prefix_operators_with_notes() {
    seeded!(recurses, cases, |rng, n| annotated(&Stream::of(rng, n, &[&[Hash, Minus], &[Star]])));
}

#[test]
fn chained_branches() {
    seeded!(recurses, cases, |rng, n| {
        let mut input = Stream::of(rng, n, &[&[Number(1), Otherwise], &[Number(2), Otherwise]]);
        input.tokens.push(Hash);
        Parser(input).branch()
    });
}

#[test]
fn precedence_climbing() {
    seeded!(recurses, cases, |rng, n| {
        Parser(Stream::of(rng, n, &[&[Minus], &[Number(1), Plus]])).climb(0)
    });
}
