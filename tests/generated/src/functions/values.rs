//! Expressions that do not lead to the main call, and the calls themselves.

use super::types::{self, CONSTRUCTORS, CONVERSIONS, Step, Ty, fill};
use super::writer::{Goal, Position, Writer};
use super::{Extra, Home, Wrapper};
use crate::choice::Choose;

impl Writer<'_> {
    /// Moves a value out of a variable, if one has it. Also gives whether that is an input.
    pub fn take(
        &mut self,
        ty: Ty,
        position: &mut Position,
        only_inputs: bool,
    ) -> Option<(String, bool)> {
        let variables = position.variables.iter().enumerate();
        let ways = variables.filter(|(_, variable)| variable.is_input || !only_inputs).filter_map(
            |(at, variable)| {
                let conversion =
                    CONVERSIONS.iter().find(|(from, to, _)| (*from, *to) == (variable.ty, ty));
                Some((at, if variable.ty == ty { "$" } else { conversion?.2 }))
            },
        );
        let (at, template) = self.rng.choice(ways.collect::<Vec<_>>())?;
        let variable = position.variables.remove(at);
        Some((fill(template, &[variable.place]), variable.is_input))
    }

    /// The places that a call may change.
    pub fn counters(&self) -> Vec<&'static str> {
        let has_steps = self.group.receiver == "&mut self" && self.group.home != Home::TraitDefault;
        let all = [
            (self.has(Extra::Counter), "*counter"),
            (has_steps, "self.steps"),
            (self.has(Extra::Number), "number"),
        ];
        // With consent, what is read after the call is read before it.
        all.into_iter()
            .filter_map(|(exists, place)| (exists && !self.group.may_consent).then_some(place))
            .collect()
    }

    fn has(&self, extra: Extra) -> bool {
        self.group.extras.contains(&extra)
    }

    pub fn number(&mut self, position: &Position) -> String {
        let places = [(Extra::Pattern, "left"), (Extra::Borrowed, "*borrowed")];
        let mut ways: Vec<_> = self.counters().repeat(3).into_iter().map(str::to_owned).collect();
        ways.extend(
            places
                .iter()
                .filter(|(extra, _)| self.has(*extra))
                .map(|(_, place)| (*place).to_owned()),
        );
        for (extra, function) in [(Extra::Generic, "generic"), (Extra::Opaque, "opaque")] {
            if self.has(extra) {
                ways.push(self.harness(function));
            }
        }
        if self.group.wrapper == Wrapper::Result && position.may_exit && !self.group.may_consent {
            ways.push(self.harness("fallible") + "?");
        }
        ways.extend([self.harness("note"), self.harness("note"), "3u32".to_owned()]);
        if self.rng.one_in(3) {
            ways.push(self.guard() + ".id()");
        }
        ways.swap_remove(self.rng.usize(..ways.len()))
    }

    /// A value of `ty` with no recursive call in it.
    pub fn leaf(&mut self, ty: Ty, position: &mut Position) -> String {
        if ty == "u32" {
            return self.number(position);
        }
        if !self.rng.one_in(4)
            && let Some((value, _)) = self.take(ty, position, false)
        {
            return value;
        }
        if let Some(literal) = types::literal(ty).filter(|_| self.rng.bool()) {
            return literal.to_owned();
        }
        let builders = CONSTRUCTORS
            .iter()
            .filter(|builder| builder.makes == ty && builder.step == Step::Build);
        match self.rng.choice(builders.collect::<Vec<_>>()) {
            Some(builder) if ty.contains('&') || self.rng.one_in(4) => {
                let fields: Vec<_> =
                    builder.fields.iter().map(|field| self.leaf(field, position)).collect();
                fill(builder.template, &fields)
            }
            _ => self.harness(&format!("made::<{ty}>")),
        }
    }

    /// A base case.
    pub fn finished(&mut self, goal: Goal, position: &mut Position) -> String {
        match (goal, self.group.wrapper) {
            (Goal::Value { ty, .. }, _) => self.leaf(ty, position),
            (_, Wrapper::None) => self.leaf(self.returns(), position),
            (_, Wrapper::Result) if self.rng.one_in(5) => {
                format!("Err({})", self.harness("failure"))
            }
            (_, Wrapper::Option) if self.rng.one_in(5) => "None".to_owned(),
            _ => format!("{}({})", self.success(), self.leaf(self.returns(), position)),
        }
    }

    pub fn success(&self) -> &'static str {
        if self.group.wrapper == Wrapper::Result { "Ok" } else { "Some" }
    }

    /// A call of function number `callee`. `round` is the harness's `call` or `side_call`.
    pub fn call(&mut self, callee: usize, round: &str, position: &mut Position) -> String {
        let mut arguments = vec![self.harness(round)];
        for ty in &self.group.functions[callee].inputs {
            let taken = if self.rng.one_in(8) { None } else { self.take(ty, position, true) };
            arguments.push(match taken {
                Some((value, _)) => value,
                None if *ty == "&Tree" => "nil()".to_owned(),
                None => self.harness(&format!("given::<{ty}>")),
            });
        }
        let is_last = round == "call";
        for extra in &self.group.extras {
            arguments.push(match extra {
                Extra::Arena => "arena".to_owned(),
                // The other numbers could read what an earlier argument has moved or borrowed.
                Extra::Number if self.rng.one_in(5) => self.guard() + ".id()",
                Extra::Number => format!("number ^ {}", self.harness("note")),
                Extra::Pattern => "(right, left)".to_owned(),
                Extra::Counter => self.rng.pick(&["counter", "&mut *counter"]).to_owned(),
                Extra::Borrowed if !self.group.may_consent && self.rng.one_in(4) => {
                    format!("&{}", self.harness("note"))
                }
                Extra::Borrowed => "borrowed".to_owned(),
                Extra::Generic if is_last => "generic".to_owned(),
                Extra::Generic => "note".to_owned(),
                Extra::Opaque => "opaque".to_owned(),
            });
        }
        let path = match (self.group.home, self.group.receiver) {
            (Home::Free | Home::Nested, _) => format!("f{callee}("),
            (_, "") => format!("Self::f{callee}("),
            _ if self.rng.one_in(5) => format!("Self::f{callee}(self, "),
            _ => format!("self.f{callee}("),
        };
        format!("{path}{})", arguments.join(", "))
    }

    /// A second call that gives a `ty`, where the first can still be made after it.
    pub fn side_call(&mut self, ty: Ty, position: &mut Position) -> Option<String> {
        let is_consumed = ["self", "self: Box<Self>"].contains(&self.group.receiver);
        let is_wrapped = self.group.wrapper != Wrapper::None;
        if is_consumed || is_wrapped && (!position.may_exit || self.group.may_consent) {
            return None;
        }
        let template = match ty.strip_prefix("Box<").and_then(|target| target.strip_suffix('>')) {
            _ if ty == self.returns() => "$",
            Some(target) if target == self.returns() => "Box::new($)",
            _ => return None,
        };
        let call = self.call(self.current, "side_call", position) + self.question_mark();
        Some(fill(template, &[format!("#[tailcall(false)] {call}")]))
    }

    /// What unwraps a call's result.
    pub fn question_mark(&mut self) -> &'static str {
        match self.group.wrapper {
            Wrapper::None => "",
            Wrapper::Result => "?",
            Wrapper::Option => {
                self.order = "MayExit";
                "?"
            }
        }
    }
}
