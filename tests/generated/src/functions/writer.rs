//! What is known while a body is being written.

use fastrand::Rng;

use super::group::{Group, Style, Wrapper};
use super::items::NESTED;
use super::lies::Liar;
use super::parameters::Extra;
use super::shadows::PROBE;
use super::types::Ty;
use crate::choice::Choose;

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub group: &'a Group,
    pub liar: Option<Liar>,
    /// The number of the function that is being written.
    pub current: usize,
    /// How many more times its body may split into branches that both recurse.
    pub splits: u32,
    pub has_consented: bool,
    /// Whether a constructor has an operand with an effect after its call.
    pub has_late_operand: bool,
    /// Whether something with a destructor may be alive at a call.
    pub has_leftovers: bool,
    /// Whether a `None` may end the function early, which the harness cannot tell from a result.
    pub may_give_up: bool,
    names: u32,
}

/// Something that can be moved from, once.
#[derive(Clone)]
pub struct Variable {
    pub place: String,
    pub ty: Ty,
    pub is_mutable: bool,
}

impl Variable {
    pub fn new(place: &str, ty: Ty) -> Self {
        Self { place: place.to_owned(), ty, is_mutable: false }
    }
}

/// Where an expression stands.
#[derive(Clone)]
pub struct Position {
    pub variables: Vec<Variable>,
    /// How many more contexts may nest here.
    pub depth: u32,
    /// What a `return` gives.
    pub returns: Goal,
    /// False in a closure, where `?` means something else.
    pub may_try: bool,
    /// False where `#[tailcall]` could be an error.
    pub may_consent: bool,
    /// Whether a pointer, and whether a union's variant, lies between here and the result.
    pub is_behind_pointer: bool,
    pub is_in_union: bool,
}

impl Position {
    pub fn enter_closure(&mut self, returns: Goal) {
        (self.returns, self.may_try, self.may_consent) = (returns, false, false);
        // A closure would move the whole box.
        self.variables.retain(|variable| !variable.place.contains('.'));
    }
}

/// What an expression has to be.
#[derive(Clone, Copy)]
pub enum Goal {
    /// What the function returns, with its `Ok` or `Some`.
    Result,
    /// A value of this type, made of the callee's result by at least `steps` constructors.
    Value { ty: Ty, callee: usize, steps: u32 },
}

/// Statements, and the expression that follows them.
#[derive(Default)]
pub struct Code {
    pub statements: String,
    pub value: String,
}

impl From<String> for Code {
    fn from(value: String) -> Self {
        Self { value, ..Self::default() }
    }
}

impl Code {
    pub fn after(self, statements: &str) -> Self {
        Self { statements: statements.to_owned() + &self.statements, ..self }
    }

    pub fn block(&self) -> String {
        format!("{{\n{}{}\n}}", self.statements, self.value)
    }

    pub fn expression(self) -> String {
        if self.statements.is_empty() { self.value } else { self.block() }
    }
}

impl<'a> Writer<'a> {
    pub fn new(rng: &'a mut Rng, group: &'a Group) -> Self {
        let liar = (group.style == Style::Lying).then(|| Liar::random(rng));
        let has_leftovers = group.style != Style::Smooth
            || group.functions.iter().any(|function| !function.inputs.is_empty())
            || group.has(Extra::Mimic)
            || group.has(Extra::Watched)
            || group.shadow.is_some()
            || group.consumes_receiver(0);
        let (current, splits, names, has_consented, has_late_operand) = Default::default();
        Self {
            rng,
            group,
            liar,
            current,
            splits,
            has_consented,
            has_late_operand,
            has_leftovers,
            may_give_up: group.wrapper == Wrapper::Option,
            names,
        }
    }

    /// The variant of the harness's `Order` that fits what was written.
    pub fn order(&self) -> &'static str {
        match (self.has_consented, self.has_late_operand) {
            (false, _) => "Exact",
            (true, false) => "DropsMove",
            (true, true) => "OperandsMove",
        }
    }

    /// The same for `Buffers`.
    pub fn buffers(&self) -> &'static str {
        match self.group.style {
            _ if self.may_give_up => "Any",
            Style::Promised => "Few",
            _ if self.has_leftovers => "Any",
            _ => "None",
        }
    }

    pub fn body(&mut self, number: usize) -> String {
        (self.current, self.splits) = (number, self.rng.u32(..3));
        let function = &self.group.functions[number];
        let position = Position {
            variables: function.inputs.iter().flat_map(|input| input.variables.clone()).collect(),
            depth: self.rng.u32(1..7),
            returns: Goal::Result,
            may_try: true,
            may_consent: self.group.may_consent(),
            is_behind_pointer: false,
            is_in_union: false,
        };
        let last = self.finished(Goal::Result, &mut position.clone());
        let lie = self.lying_statement(&position);
        let code = match self.group.style {
            Style::Promised => self.promised(position),
            _ if self.rng.bool() => self.matched(Goal::Result, position),
            _ => self.recursive(Goal::Result, position),
        };
        let probe = if self.group.shadow.is_some() { PROBE } else { "" };
        let rest = self.around_nested(&last, code.after(&lie).after(probe));
        let body = format!("let at = enter(round, {number});\n{rest}");
        if function.is_marked { body } else { body.replace("#[tailcall(false)] ", "") }
    }

    /// Joins the base case to `code`, in a scope that also has the nested functions.
    fn around_nested(&mut self, last: &str, Code { statements, value }: Code) -> String {
        if self.group.children(Some(self.current)).next().is_none() {
            return format!("if is_last(at) {{ return {last}; }}\n{statements}{value}");
        }
        let shadow = self.group.shadow.map_or("", |shadow| shadow.0);
        let scope = match self.rng.u8(..3) {
            0 => format!("{shadow}\n{NESTED}{statements}{value}"),
            1 => format!("{NESTED}{statements}{shadow}\n{value}"),
            _ => format!("{shadow}\n{statements}{NESTED}{value}"),
        };
        match self.rng.u8(..6) {
            0 => format!("if is_last(at) {{ {last} }} else {{\n{scope}\n}}"),
            1 => format!("match is_last(at) {{\ntrue => {last},\nfalse => {{\n{scope}\n}}\n}}"),
            2 => format!("if is_last(at) {{ return {last}; }}\n{{\n{scope}\n}}"),
            3 => format!("if !is_last(at) {{\nreturn {{\n{scope}\n}};\n}}\n{last}"),
            _ => format!("if is_last(at) {{ return {last}; }}\n{scope}"),
        }
    }

    /// A function to call. The next one is favoured, so that all are reached.
    pub fn callee(&mut self) -> usize {
        let callees = self.group.callees(self.current);
        let next = (self.current + 1) % self.group.functions.len();
        if callees.contains(&next) && self.rng.bool() { next } else { self.rng.pick(&callees) }
    }

    pub fn returns(&self) -> Ty {
        self.group.functions[self.current].returns
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// A call of a function of the harness, with a number that no other call has.
    pub fn harness(&mut self, function: &str) -> String {
        format!("{function}({})", self.site())
    }

    pub fn site(&mut self) -> String {
        self.names += 1;
        format!("at, {}", self.names)
    }

    /// A value with a destructor, or one that is spelled alike and has none.
    pub fn guard(&mut self) -> String {
        if self.group.has(Extra::Mimic) && self.rng.bool() {
            let methods =
                "unpack into_value unwrap_or_clone unwrap take as_ref as_mut view clone into";
            return format!("mimic.{}()", self.rng.pick(&methods.split(' ').collect::<Vec<_>>()));
        }
        self.harness(if self.group.has_obstacles() { "guard" } else { "harmless" })
    }

    /// Whether to write something that keeps a call out of the loop, once in `count` times.
    pub fn obstructs(&mut self, count: u32) -> bool {
        self.group.has_obstacles() && self.rng.u32(..count) == 0
    }

    /// `let name = value;`, with the type if it could not be inferred, and otherwise at random.
    pub fn binding(&mut self, name: &str, ty: &str, value: &str) -> String {
        let is_open =
            ["into()", "None", "Ok(", "Err(", "arena"].iter().any(|word| value.contains(word));
        let annotation = if is_open || ty.contains("'a") || self.rng.u8(..4) == 0 {
            format!(": {ty}")
        } else {
            String::new()
        };
        format!("let {name}{annotation} = {value};\n")
    }
}
