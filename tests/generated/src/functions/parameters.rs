//! The parameters of a function, after its `Round`.

use fastrand::Rng;

use super::types::{LINK, Ty, fill};
use super::writer::Variable;
use crate::choice::Choose;

/// A parameter that each function has its own of. Most have destructors.
pub struct Input {
    pub ty: Ty,
    pub pattern: String,
    pub variables: Vec<Variable>,
}

/// Patterns that cannot fail: the type, the pattern, and the types that it binds.
pub const DESTRUCTURINGS: &[(Ty, &str, &[Ty])] = &[
    ("(Tracked, Tree)", "($, $)", &["Tracked", "Tree"]),
    ("(Tracked, Tree)", "(.., $)", &["Tree"]),
    ("Node", "Node { value: $, next: $, side: $ }", &["Tracked", LINK, "Tree"]),
    ("Node", "Node { next: $, value: $, .. }", &[LINK, "Tracked"]),
    ("Node", "Node { next: $, .. }", &[LINK]),
    ("[Tree; 2]", "[$, $]", &["Tree", "Tree"]),
    ("[Tree; 2]", "[$, ..]", &["Tree"]),
];

/// One way to bind a `ty`, or to leave it. Adds the variable if it owns the value.
pub fn binder(rng: &mut Rng, name: String, ty: Ty, variables: &mut Vec<Variable>) -> String {
    // Beneath a reference, edition 2024 refuses a binding mode.
    let may_have_mode = u32::from(!ty.starts_with('&'));
    let form = rng.weighted(&[
        (12, "$"),
        (2, "_"),
        (1, "$ @ _"),
        (4 * may_have_mode, "mut $"),
        (may_have_mode, "ref $"),
    ]);
    let pattern = form.replace('$', &name);
    if !["_", "ref $"].contains(&form) {
        variables.push(Variable { place: name, ty, is_mutable: form == "mut $" });
    }
    pattern
}

impl Input {
    pub fn whole(number: usize, ty: Ty) -> Self {
        let pattern = format!("input{number}");
        Self { ty, variables: vec![Variable::new(&pattern, ty)], pattern }
    }

    pub fn random(rng: &mut Rng, number: usize, ty: Ty) -> Self {
        let mut variables = Vec::new();
        let ways: Vec<_> = DESTRUCTURINGS.iter().filter(|(whole, ..)| *whole == ty).collect();
        let pattern = match rng.choice(ways).filter(|_| !rng.one_in(3)) {
            Some((_, pattern, parts)) => {
                let binders = parts.iter().enumerate().map(|(part, ty)| {
                    binder(rng, format!("input{number}{part}"), ty, &mut variables)
                });
                fill(pattern, &binders.collect::<Vec<_>>())
            }
            None => binder(rng, format!("input{number}"), ty, &mut variables),
        };
        Self { ty, pattern, variables }
    }
}

/// A parameter that all functions of a group have.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Counter,
    Slots,
    Stack,
    /// Follows the three that are `&mut`, so that its argument can read them.
    Number,
    Pattern,
    Borrowed,
    Watched,
    Generic,
    Opaque,
    Mimic,
    Arena,
}

impl Extra {
    pub fn some(rng: &mut Rng) -> Vec<Self> {
        let lent = [Self::Counter, Self::Slots, Self::Stack];
        let mut extras: Vec<_> = lent.into_iter().filter(|_| rng.one_in(10)).collect();
        if rng.one_in(if extras.is_empty() { 5 } else { 1 }) {
            extras.push(Self::Number);
        }
        let others = [Self::Pattern, Self::Borrowed, Self::Watched, Self::Generic, Self::Opaque];
        extras.extend(others.into_iter().filter(|_| rng.one_in(9)));
        extras.extend(rng.one_in(5).then_some(Self::Mimic));
        extras
    }

    /// The pattern, the type, and the first call's argument.
    pub fn spelled(self) -> [&'static str; 3] {
        match self {
            Self::Counter => ["counter", "&mut u32", "&mut lent.counter"],
            Self::Slots => ["slots", "&mut [u32]", "&mut lent.slots"],
            Self::Stack => ["stack", "&mut Vec<u32>", "&mut lent.stack"],
            Self::Number => ["mut number", "u32", "1"],
            Self::Pattern => ["(left, right)", "(u32, u32)", "(1, 2)"],
            Self::Borrowed => ["borrowed", "&u32", "&3"],
            Self::Watched => ["watched", "&Tracked", "&inputs.make()"],
            Self::Generic => ["generic", "F", "note"],
            Self::Opaque => ["opaque", "&impl Fn(At, u32) -> u32", "&note"],
            Self::Mimic => ["mimic", "Mimic", "inputs.make()"],
            Self::Arena => ["arena", "&'a Bump", "start.arena"],
        }
    }
}
