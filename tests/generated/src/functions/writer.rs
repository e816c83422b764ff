//! What is known while a body is being written.

use fastrand::Rng;

use super::Group;
use super::types::Ty;

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub group: &'a Group,
    /// The number of the function that is being written.
    pub current: usize,
    /// How many more times its body may split into branches that both recurse.
    pub splits: u32,
    /// The variant of the harness's `Order` that fits what was written.
    pub order: &'static str,
    pub has_closure: bool,
    names: u32,
}

/// Something that can be moved from, once.
#[derive(Clone)]
pub struct Variable {
    pub place: String,
    pub ty: Ty,
    /// Only these go into arguments, so that the harness knows which values may be dropped sooner.
    pub is_input: bool,
}

/// Where an expression stands.
#[derive(Clone)]
pub struct Position {
    pub variables: Vec<Variable>,
    /// How many more contexts may nest here.
    pub depth: u32,
    /// False in a closure, where `return` and `?` mean something else.
    pub may_exit: bool,
    /// False where `#[tailcall]` could be an error.
    pub may_consent: bool,
    /// Whether a pointer, and whether a union's variant, lies between here and the result.
    pub is_behind_pointer: bool,
    pub is_in_union: bool,
}

impl Position {
    pub fn enter_closure(&mut self) {
        (self.may_exit, self.may_consent) = (false, false);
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
        Self { rng, group, current: 0, splits: 0, order: "Exact", has_closure: false, names: 0 }
    }

    pub fn body(&mut self, number: usize) -> String {
        (self.current, self.splits) = (number, self.rng.u32(..3));
        let inputs = self.group.functions[number].inputs.iter().enumerate();
        let variables =
            inputs.map(|(at, ty)| Variable { place: format!("input{at}"), ty, is_input: true });
        let (depth, may_consent) = (self.rng.u32(1..6), self.group.may_consent);
        let position = Position {
            variables: variables.collect(),
            depth,
            may_exit: true,
            may_consent,
            is_behind_pointer: false,
            is_in_union: false,
        };
        let last = self.finished(Goal::Result, &mut position.clone());
        let Code { statements, value } = match self.rng.bool() {
            true => self.matched(Goal::Result, position),
            false => self.recursive(Goal::Result, position),
        };
        let body = format!(
            "let at = enter(&round, {number});\nif is_last(at) {{ return {last}; }}\n{statements}{value}"
        );
        if self.group.functions[number].is_marked {
            body
        } else {
            body.replace("#[tailcall(false)] ", "")
        }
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
        self.names += 1;
        format!("{function}(at, {})", self.names)
    }

    /// A value with a destructor, or one that is spelled alike and has none.
    pub fn guard(&mut self) -> String {
        self.harness(if self.group.has_obstacles { "guard" } else { "harmless" })
    }

    /// Whether to write something that keeps a call out of the loop, once in `count` times.
    pub fn obstructs(&mut self, count: u32) -> bool {
        self.group.has_obstacles && self.rng.u32(..count) == 0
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
