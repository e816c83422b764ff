//! Writes the statements that match a variable, and what their arms do.

use fastrand::Rng;

use super::patterns::Patterns;
use super::ty::{Ty, borrow};
use crate::choice::Choose;

/// How deep matches nest in each other's arms.
const DEPTH: u32 = 2;

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub is_mutable: bool,
}

/// An expression that can be matched. A temporary counts too.
#[derive(Clone)]
pub struct Place {
    code: String,
    pub ty: Ty,
    pub may_move: bool,
    pub may_write: bool,
    pub is_behind_shared: bool,
    /// Its variable and fields, each with a `.` after it. Those of a temporary have no variable.
    pub route: String,
}

impl Variable {
    pub fn new(count: &mut usize, ty: Ty, is_mutable: bool) -> Self {
        *count += 1;
        Self { name: format!("v{count}"), ty, is_mutable }
    }

    fn place(&self) -> Place {
        let (code, ty, route) = (self.name.clone(), self.ty.clone(), format!("{}.", self.name));
        Place {
            code,
            ty,
            may_move: true,
            may_write: self.is_mutable,
            is_behind_shared: false,
            route,
        }
    }
}

impl Place {
    fn temporary(code: String, ty: Ty) -> Self {
        Self {
            code,
            ty,
            may_move: true,
            may_write: true,
            is_behind_shared: false,
            route: ".".to_owned(),
        }
    }

    /// The places one step inside this one.
    fn parts(&self) -> Vec<Self> {
        let part = |code, ty: &Ty| Self { code, ty: ty.clone(), ..self.clone() };
        let fixed = |code, ty: &Ty| Self { may_move: false, ..part(code, ty) };
        let code = &self.code;
        match &self.ty {
            Ty::Box(inner) => vec![part(format!("(*{code})"), inner)],
            Ty::Reference { is_mutable, target } => {
                let may_write = *is_mutable && !self.is_behind_shared;
                vec![Self {
                    may_write,
                    is_behind_shared: !may_write,
                    ..fixed(format!("(*{code})"), target)
                }]
            }
            Ty::Array(inner) => vec![
                fixed(format!("{code}[1]"), inner),
                fixed(format!("{code}[..]"), &Ty::Slice(inner.clone())),
            ],
            ty => (ty.members().into_iter())
                .map(|(member, ty)| Self {
                    route: format!("{}{member}.", self.route),
                    ..part(format!("{code}.{member}"), ty)
                })
                .collect(),
        }
    }
}

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    /// How many variables and effects the function has.
    pub count: usize,
    /// The function and the type that it matches, if it calls itself.
    pub recursion: Option<(String, Ty)>,
    /// The routes of all that may have been moved.
    pub moved: Vec<String>,
}

impl Writer<'_> {
    /// A value that shows when it is dropped.
    pub fn tracked(&mut self) -> String {
        self.count += 1;
        format!("Tracked::new({})", 1000 + self.count)
    }

    fn is_whole(&self, Place { route, .. }: &Place) -> bool {
        !self.moved.iter().any(|moved| moved.starts_with(route) || route.starts_with(moved))
    }

    /// Shows all that is left of `place`.
    pub fn reading(&self, place: &Place) -> String {
        match &place.ty {
            _ if self.is_whole(place) => format!("read(&{});\n", place.code),
            Ty::Tuple(_) | Ty::Struct(_) => {
                let is_left = |part: &&Place| !self.moved.contains(&part.route);
                place.parts().iter().filter(is_left).map(|part| self.reading(part)).collect()
            }
            _ => String::new(),
        }
    }

    /// Assigns to the variable or through it, at times.
    fn writing(&mut self, variable: &Variable) -> String {
        let mut place = variable.place();
        if matches!(place.ty, Ty::Reference { .. }) && self.is_whole(&place) {
            place = place.parts().remove(0);
        }
        match place.ty.value().filter(|_| place.may_write && self.rng.bool()) {
            Some(value) => format!("{} = {value};\n", place.code),
            None => String::new(),
        }
    }

    /// `place` as a value: borrowed, copied or moved.
    fn operand(&mut self, place: &Place) -> Place {
        let (code, is_mutable) = (&place.code, place.may_write && self.rng.bool());
        match &place.ty {
            ty if (place.may_move || ty.is_copy()) && self.rng.one_in(3) => {
                self.moved.extend((!ty.is_copy()).then(|| place.route.clone()));
                Place::temporary(format!("identity({code})"), ty.clone())
            }
            Ty::Option(inner) if self.rng.bool() => Place::temporary(
                format!("{code}.{}()", if is_mutable { "as_mut" } else { "as_ref" }),
                Ty::Option(inner.borrowed(is_mutable).into()),
            ),
            ty => {
                Place::temporary(format!("{}{code}", borrow(is_mutable)), ty.borrowed(is_mutable))
            }
        }
    }

    fn scrutinee(&mut self, variable: &Variable) -> Place {
        let mut place = variable.place();
        loop {
            let mut parts = place.parts();
            parts.retain(|part| part.ty.has_defined());
            if parts.is_empty() || !matches!(place.ty, Ty::Box(_)) && !self.rng.one_in(3) {
                break;
            }
            place = parts.swap_remove(self.rng.usize(..parts.len()));
        }
        match self.rng.u8(..10) {
            0..4 => place,
            4 => self.fresh(&variable.ty),
            5 | 6 => {
                let other = if self.rng.one_in(3) { &Ty::tracked() } else { &variable.ty };
                let mut parts = [self.operand(&place), self.fresh(other)];
                self.rng.shuffle(&mut parts);
                let code = format!("({}, {})", parts[0].code, parts[1].code);
                Place::temporary(code, Ty::Tuple(parts.map(|part| part.ty).into()))
            }
            _ => self.operand(&place),
        }
    }

    /// A new value of `ty` or of its target, or a borrow of one.
    fn fresh(&mut self, ty: &Ty) -> Place {
        if let Ty::Reference { target, .. } | Ty::Slice(target) = ty {
            return self.fresh(target);
        }
        let Some(value) = ty.value() else { return self.fresh(&Ty::tracked()) };
        let (code, is_mutable) = (format!("identity::<{}>({value})", ty.name()), self.rng.bool());
        match self.rng.one_in(3) {
            true => {
                Place::temporary(format!("{}{code}", borrow(is_mutable)), ty.borrowed(is_mutable))
            }
            false => Place::temporary(code, ty.clone()),
        }
    }

    fn pattern(&mut self, write: impl FnOnce(&mut Patterns) -> String) -> (String, Vec<Variable>) {
        let mut patterns = Patterns::new(self.rng, &mut self.count);
        let pattern = write(&mut patterns);
        self.moved.append(&mut patterns.moved);
        (pattern, patterns.bound)
    }

    fn guard(&mut self, bound: &[Variable]) -> String {
        let seen: String = bound.iter().map(|own| format!("read(&{}) && ", own.name)).collect();
        match self.rng.u8(..6) {
            0 => format!(" if {seen}rng.bool()"),
            1 => format!(" if read(&{}) && {seen}rng.bool()", self.tracked()),
            _ => String::new(),
        }
    }

    fn exit(&mut self) -> &'static str {
        self.rng.pick(&["return None", "break 'all", "None?"])
    }

    /// A call that may loop, while what the patterns have bound, lent and left is alive.
    fn tail_call(&mut self, bound: &[Variable]) -> Option<String> {
        let (function, ty) = self.recursion.clone()?;
        let passed = bound.iter().find(|own| own.ty == ty && self.is_whole(&own.place()));
        let argument = passed.map(|own| own.name.clone()).or(ty.value())?;
        let [before, after] = [self.tracked(), self.tracked()];
        Some(format!(
            "if rng.u8(..4) == 0 {{ return {function}({before}, {argument}, {after}, rng) }}\n"
        ))
    }

    /// The block of an arm that has `bound` its variables from `matched`.
    fn arm(&mut self, bound: &[Variable], matched: &Variable, depth: u32) -> String {
        let mut code = format!("let _local = {};\n", self.tracked());
        for variable @ Variable { name, ty, .. } in bound {
            if ty.is_exact() {
                code += &format!("is::<{}>(&{name});\n", ty.name());
            }
            code += &format!("read(&{name});\n");
            code += &self.writing(variable);
            if depth < DEPTH && ty.can_be_matched() && self.rng.bool() {
                code += &self.matching(variable, depth + 1);
            } else if self.rng.one_in(5) {
                code += &format!("drop({name});\n");
                self.moved.push(variable.place().route);
            }
        }
        code += &self.tail_call(bound).unwrap_or_default();
        if self.rng.one_in(4) {
            code += &format!("if rng.bool() {{ {} }}\n", self.exit());
        }
        if self.rng.one_in(3) {
            code += &self.writing(matched);
            code += &self.reading(&matched.place());
        }
        // The editions drop the temporary of a tail at different times.
        format!("{{\n{code}read(&{})\n}}", self.tracked())
    }

    fn arms(&mut self, scrutinee: &Place, matched: &Variable, depth: u32) -> String {
        let mut arms = String::new();
        for _ in 0..self.rng.u8(1..4) {
            let (pattern, bound) = self.pattern(|patterns| patterns.any(scrutinee));
            let guard = self.guard(&bound);
            arms += &format!("{pattern}{guard} => {}\n", self.arm(&bound, matched, depth));
        }
        let target =
            if let Ty::Reference { target, .. } = &scrutinee.ty { target } else { &scrutinee.ty };
        let last: Vec<_> = match target {
            Ty::Defined(definition) if !scrutinee.is_behind_shared && self.rng.one_in(4) => {
                definition.variants.iter().map(Some).collect()
            }
            _ => vec![None],
        };
        for variant in last {
            let is_blank = self.rng.bool();
            let (pattern, bound) = self.pattern(|patterns| match variant {
                Some(variant) => patterns.whole_variant(scrutinee, variant),
                None if is_blank => "_".to_owned(),
                None => patterns.catch_all(scrutinee),
            });
            arms += &format!("{pattern} => {}\n", self.arm(&bound, matched, DEPTH));
        }
        arms
    }

    /// Statements that match `variable` or a part of it, and then show what is left.
    pub fn matching(&mut self, variable: &Variable, depth: u32) -> String {
        let form = self.rng.u8(..10);
        let scrutinee = self.scrutinee(variable);
        let value = &scrutinee.code;
        let statement = if form < 4 {
            format!("read(&match {value} {{\n{}}});\n", self.arms(&scrutinee, variable, depth))
        } else {
            let (pattern, bound) = self.pattern(|patterns| patterns.any(&scrutinee));
            let otherwise = format!("read(&{})", self.tracked());
            if form == 4 {
                format!("read(&matches!({value}, {pattern}{}));\n", self.guard(&bound))
            } else {
                let arm = self.arm(&bound, variable, depth);
                match form {
                    5 | 6 => {
                        format!("read(&if let {pattern} = {value} {arm} else {{ {otherwise} }});\n")
                    }
                    7 => format!(
                        "while let {pattern} = {value} {{\n{arm};\n{}}}\n",
                        self.turn(variable)
                    ),
                    _ => {
                        let exit = self.exit();
                        format!(
                            "{{\nlet {pattern} = {value} else {{ {otherwise}; {exit} }};\n{arm}\n}};\n"
                        )
                    }
                }
            }
        };
        statement + &self.reading(&variable.place())
    }

    /// The end of a loop's body, which may go round only if `variable` is there to be matched.
    fn turn(&self, variable: &Variable) -> String {
        let refill = match variable.ty.value().filter(|_| variable.is_mutable) {
            _ if self.is_whole(&variable.place()) => String::new(),
            Some(value) => format!("{} = {value};\n", variable.name),
            None => return "break;\n".to_owned(),
        };
        refill + "if rng.bool() { break }\n"
    }

    /// Matches `variable` once, and again if it is still there.
    pub fn body(&mut self, variable: &Variable) -> String {
        let mut code = self.matching(variable, 0);
        if self.is_whole(&variable.place()) && self.rng.one_in(3) {
            code += &self.matching(variable, 1);
        }
        code + &self.writing(variable)
    }
}
