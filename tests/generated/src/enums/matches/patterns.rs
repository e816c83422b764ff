//! Writes one pattern, and notes what it binds and moves.

use fastrand::Rng;

use super::statements::{Place, Variable};
use super::ty::{Constructor, MEMBERS, Ty, borrow};
use crate::choice::Choose;

/// How a part of the value can be bound.
#[derive(Clone)]
struct Mode {
    /// If the default is to borrow, whether that is mutably.
    borrows: Option<bool>,
    may_move: bool,
    may_write: bool,
    is_behind_shared: bool,
    /// The [`Place::route`] of what a move would take.
    route: String,
}

pub struct Patterns<'a> {
    rng: &'a mut Rng,
    /// How many variables the function has.
    count: &'a mut usize,
    pub bound: Vec<Variable>,
    pub moved: Vec<String>,
    /// In a later alternative: the variables that it has yet to bind, with their `ref` and `mut`.
    wanted: Option<Vec<(Variable, &'static str)>>,
    modifiers: Vec<&'static str>,
    /// Whether fields are only bound or skipped.
    is_irrefutable: bool,
    pub uses_ref: bool,
    /// Whether only what is `Copy` is bound by value.
    only_copies: bool,
}

impl<'a> Patterns<'a> {
    pub fn new(rng: &'a mut Rng, count: &'a mut usize) -> Self {
        let (uses_ref, only_copies) = (rng.one_in(4), rng.one_in(5));
        let (bound, moved, modifiers) = <_>::default();
        let (wanted, is_irrefutable) = (None, false);
        Self { rng, count, bound, moved, wanted, modifiers, is_irrefutable, uses_ref, only_copies }
    }

    pub fn any(&mut self, place: &Place) -> String {
        self.pattern(&place.ty, &Mode::of(place), true)
    }

    pub fn catch_all(&mut self, place: &Place) -> String {
        self.binding(&place.ty, &Mode::of(place)).unwrap_or("_".to_owned())
    }

    /// A pattern for all values of one variant of the place's type, or of its target.
    pub fn whole_variant(&mut self, place: &Place, variant: &Constructor) -> String {
        self.is_irrefutable = true;
        match place.ty {
            Ty::Reference { is_mutable, .. } => {
                self.variant(variant, &Mode::of(place).through(is_mutable))
            }
            _ => self.variant(variant, &Mode::of(place)),
        }
    }

    fn pattern(&mut self, ty: &Ty, mode: &Mode, is_top: bool) -> String {
        let is_plain = self.is_irrefutable
            || !is_top && self.rng.u8(..10) < if ty.has_defined() { 3 } else { 7 };
        if is_plain {
            let binding = (!self.rng.one_in(4)).then(|| self.binding(ty, mode)).flatten();
            return binding.unwrap_or("_".to_owned());
        }
        match self.rng.u8(..12) {
            0 | 1 if self.wanted.is_none() => self.alternatives(ty, mode),
            2 if self.wanted.is_none() => {
                let name = self.binding(ty, mode);
                // Only shared borrows can overlap.
                self.wanted = (name.is_some() && mode.borrows != Some(false)).then(Vec::new);
                let inner = self.test(ty, mode);
                self.wanted = None;
                name.map_or(inner.clone(), |name| format!("{name} @ ({inner})"))
            }
            _ => self.test(ty, mode),
        }
    }

    /// Two patterns that bind the same, if a second is found.
    fn alternatives(&mut self, ty: &Ty, mode: &Mode) -> String {
        let start = self.bound.len();
        self.wanted = self.rng.one_in(4).then(Vec::new);
        let mut pattern = self.test(ty, mode);
        let wanted = self.bound.iter().cloned().zip(self.modifiers.clone()).skip(start);
        let wanted: Vec<_> = wanted.collect();
        for _ in 0..30 {
            self.wanted = Some(wanted.clone());
            let other = self.test(ty, mode);
            if other != pattern && self.wanted.as_ref().is_some_and(Vec::is_empty) {
                pattern = format!("({pattern} | {other})");
                break;
            }
        }
        self.wanted = None;
        pattern
    }

    fn binding(&mut self, ty: &Ty, mode: &Mode) -> Option<String> {
        let by_value = ty.is_copy() || mode.may_move && !self.only_copies;
        let (modifiers, bound) = match mode.borrows {
            Some(is_mutable) => ("", ty.borrowed(is_mutable)),
            None if by_value && !(self.uses_ref && self.rng.bool()) => {
                (self.rng.pick(&["", "mut "]), ty.clone())
            }
            None if mode.may_move && !self.uses_ref => return None,
            None if mode.may_write && self.rng.bool() => ("ref mut ", ty.borrowed(true)),
            None => ("ref ", ty.borrowed(false)),
        };
        let name = if let Some(wanted) = &mut self.wanted {
            let fits = |(own, known): &(Variable, _)| own.ty == bound && *known == modifiers;
            wanted.remove(wanted.iter().position(fits)?).0.name
        } else {
            let variable = Variable::new(self.count, bound.clone(), modifiers == "mut ");
            self.bound.push(variable.clone());
            self.modifiers.push(modifiers);
            variable.name
        };
        self.moved.extend((bound == *ty && !ty.is_copy()).then(|| mode.route.clone()));
        Some(format!("{modifiers}{name}"))
    }

    /// A pattern that looks into the value, if its type has one.
    fn test(&mut self, ty: &Ty, mode: &Mode) -> String {
        match ty {
            Ty::Defined(definition) => {
                let variant = &definition.variants[self.rng.usize(..definition.variants.len())];
                self.variant(variant, mode)
            }
            Ty::Option(_) if self.rng.one_in(4) => "None".to_owned(),
            Ty::Option(inner) => format!("Some({})", self.pattern(inner, mode, false)),
            Ty::Result(_) if self.rng.one_in(4) => {
                format!("Err({})", self.pattern(&Ty::tracked(), mode, false))
            }
            Ty::Result(inner) => format!("Ok({})", self.pattern(inner, mode, false)),
            Ty::Tuple(_) | Ty::Struct(_) => {
                let parts = ty.members().into_iter().map(|(member, ty)| {
                    (ty, Mode { route: format!("{}{member}.", mode.route), ..mode.clone() })
                });
                match (ty, parts.collect()) {
                    (Ty::Tuple(_), parts) => format!("({})", self.by_position(parts)),
                    (_, parts) => format!("Both {}", self.by_name(parts, |at| MEMBERS[at].into())),
                }
            }
            Ty::Array(inner) | Ty::Slice(inner) if self.rng.one_in(4) => {
                let first = self.pattern(inner, mode, false);
                // Its type is left to rustc, and is a slice unless it can be moved.
                let unnamed = Ty::leaf("_", false);
                let rest = self.wanted.is_none().then(|| self.binding(&unnamed, mode)).flatten();
                format!("[{first}, {}..]", rest.map_or(String::new(), |rest| rest + " @ "))
            }
            Ty::Array(inner) | Ty::Slice(inner) => {
                format!("[{}]", self.by_position(vec![(&**inner, mode.clone()); 2]))
            }
            // Behind a `&`, rustc would refuse to go through a `&mut` by itself.
            Ty::Reference { is_mutable, target }
                if mode.borrows.is_none() && (mode.is_behind_shared || self.rng.one_in(4)) =>
            {
                let mode = Mode { borrows: None, ..mode.through(*is_mutable) };
                format!("{}({})", borrow(*is_mutable), self.pattern(target, &mode, true))
            }
            Ty::Reference { is_mutable, target } => self.test(target, &mode.through(*is_mutable)),
            Ty::Leaf(leaf) => match &*leaf.name {
                "bool" => self.rng.pick(&["true", "false"]).to_owned(),
                "char" => r"'\0'..='\u{D7FF}'".to_owned(),
                "Suit" => "(Suit::Clubs | Suit::Hearts)".to_owned(),
                "Tracked" => {
                    format!("Tracked({})", self.pattern(&Ty::leaf("u32", true), mode, false))
                }
                name if super::is_integer(name) => {
                    self.rng.pick(&["0", "(1..)", "0..=127"]).to_owned()
                }
                _ => "_".to_owned(),
            },
            Ty::Box(_) => "_".to_owned(),
        }
    }

    fn variant(
        &mut self,
        Constructor { path, has_names, fields }: &Constructor,
        mode: &Mode,
    ) -> String {
        let parts = fields.iter().map(|ty| (ty, mode.clone())).collect();
        match (fields.len(), has_names) {
            (0, _) => path.clone(),
            (_, true) => format!("{path} {}", self.by_name(parts, |at| format!("field{at}"))),
            (_, false) => format!("{path}({})", self.by_position(parts)),
        }
    }

    fn by_position(&mut self, parts: Vec<(&Ty, Mode)>) -> String {
        let start = self.rng.usize(..=parts.len());
        let skipped = self.rng.one_in(5).then(|| start..self.rng.usize(start..=parts.len()));
        let mut written = Vec::new();
        for (at, (ty, mode)) in parts.iter().enumerate() {
            if !skipped.as_ref().is_some_and(|skipped| skipped.contains(&at)) {
                written.push(self.pattern(ty, mode, false));
            }
        }
        if skipped.is_some() {
            written.insert(start, "..".to_owned());
        }
        written.join(", ")
    }

    /// The fields come in any order.
    fn by_name(&mut self, parts: Vec<(&Ty, Mode)>, name: impl Fn(usize) -> String) -> String {
        let mut parts: Vec<_> = parts.into_iter().enumerate().collect();
        self.rng.shuffle(&mut parts);
        let has_rest = self.rng.one_in(4);
        parts.truncate(if has_rest { self.rng.usize(..=parts.len()) } else { parts.len() });
        let fields = parts
            .iter()
            .map(|(at, (ty, mode))| format!("{}: {}, ", name(*at), self.pattern(ty, mode, false)));
        format!("{{ {}{} }}", fields.collect::<String>(), if has_rest { ".." } else { "" })
    }
}

impl Mode {
    fn of(place: &Place) -> Self {
        let Place { may_move, may_write, is_behind_shared, route, .. } = place.clone();
        Self { borrows: None, may_move, may_write, is_behind_shared, route }
    }

    /// The mode behind a reference that the pattern does not mention.
    fn through(&self, is_mutable: bool) -> Self {
        let (may_write, route) = (is_mutable && !self.is_behind_shared, self.route.clone());
        Self {
            borrows: Some(may_write),
            may_move: false,
            may_write,
            is_behind_shared: !may_write,
            route,
        }
    }
}
