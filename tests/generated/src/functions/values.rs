//! Expressions that do not lead to the main call, and the calls themselves.

use super::group::{Home, Style, Wrapper};
use super::parameters::Extra;
use super::types::{self, CONSTRUCTORS, CONVERSIONS, Constructor, Step, Ty, fill};
use super::writer::{Goal, Position, Writer};
use crate::choice::Choose;

impl Writer<'_> {
    /// Moves a value out of a variable, if one has it.
    pub fn take(&mut self, ty: Ty, position: &mut Position) -> Option<String> {
        let may_convert = self.group.style != Style::Promised;
        let ways = position.variables.iter().enumerate().filter_map(|(at, variable)| {
            let fitting =
                CONVERSIONS.iter().filter(|(from, to, _)| (*from, *to) == (variable.ty, ty));
            let conversion = self.rng.choice(fitting.collect::<Vec<_>>());
            Some((at, if variable.ty == ty { "$" } else { conversion.filter(|_| may_convert)?.2 }))
        });
        let ways: Vec<_> = ways.collect();
        let (at, template) = self.rng.choice(ways)?;
        Some(fill(template, &[position.variables.remove(at).place]))
    }

    pub fn can_write(&self, constructor: &Constructor) -> bool {
        !constructor.is_mimic || self.group.has(Extra::Mimic)
    }

    /// The places that a call borrows mutably.
    fn lent_places(&self) -> impl Iterator<Item = &'static str> + use<> {
        let has_steps = self.group.receiver_of(self.current) == "&mut self"
            && self.group.home != Home::TraitDefault;
        let all = [
            (self.group.has(Extra::Counter), "*counter"),
            (self.group.has(Extra::Slots), "slots[1]"),
            (has_steps, "self.steps"),
        ];
        all.into_iter().filter_map(|(exists, place)| exists.then_some(place))
    }

    /// The places that a call may change.
    pub fn counters(&self) -> Vec<&'static str> {
        let number = self.group.has(Extra::Number).then_some("number");
        // With consent, what is read after the call is read before it.
        self.lent_places().chain(number).filter(|_| !self.group.may_consent()).collect()
    }

    pub fn number(&mut self, position: &mut Position) -> String {
        if let Some(number) = self.lying_number() {
            return number;
        }
        if self.obstructs(4)
            && let Some(index) = self.rng.choice(0..position.variables.len())
        {
            return self.peek(&position.variables.remove(index).place);
        }
        let places = [(Extra::Pattern, "left"), (Extra::Borrowed, "*borrowed")];
        let places = places.into_iter().filter(|(extra, _)| self.group.has(*extra));
        let mut ways: Vec<_> = self.counters().repeat(3).into_iter().map(str::to_owned).collect();
        ways.extend(places.map(|(_, place)| place.to_owned()));
        for (extra, function) in [(Extra::Generic, "generic"), (Extra::Opaque, "opaque")] {
            if self.group.has(extra) {
                ways.push(self.harness(function));
            }
        }
        if self.group.wrapper == Wrapper::Result && position.may_try && !self.group.may_consent() {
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
            && let Some(value) = self.take(ty, position)
        {
            return value;
        }
        if let Some(literal) = types::literal(ty).filter(|_| self.rng.bool()) {
            return literal.to_owned();
        }
        let builders = CONSTRUCTORS.iter().filter(|builder| {
            builder.makes == ty && builder.step == Step::Build && self.can_write(builder)
        });
        let builders: Vec<_> = builders.collect();
        match self.rng.choice(builders) {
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
                let conversion = if self.group.has_two_errors() { ".into()" } else { "" };
                format!("Err({}{conversion})", self.harness("failure"))
            }
            (_, Wrapper::Option) if self.rng.one_in(5) => "None".to_owned(),
            _ => format!("{}({})", self.success(), self.leaf(self.returns(), position)),
        }
    }

    pub fn success(&self) -> &'static str {
        if self.group.wrapper == Wrapper::Result { "Ok" } else { "Some" }
    }

    fn input_argument(&mut self, ty: Ty, position: &mut Position) -> String {
        let is_whole_tree = |at: &usize| {
            position.variables[*at].ty == "Tree" && !position.variables[*at].place.contains('(')
        };
        let tree = (0..position.variables.len()).find(is_whole_tree);
        if let Some(at) = tree.filter(|_| ty == "&Tree" && !self.group.may_consent()) {
            return format!("&{}", position.variables.remove(at).place);
        }
        match if self.rng.one_in(5) { None } else { self.take(ty, position) } {
            Some(value) => value,
            None if ty == "&Tree" => "nil()".to_owned(),
            None => self.harness(&format!("given::<{ty}>")),
        }
    }

    /// An argument for `number`. It may read what earlier arguments borrow in two phases.
    fn number_argument(&mut self, is_two_phase: bool) -> String {
        let mut reads: Vec<_> = self.lent_places().collect();
        reads.extend(self.group.has(Extra::Slots).then_some("slots[slots[1] as usize % 2]"));
        reads.extend(self.group.has(Extra::Stack).then_some("stack.len() as u32"));
        match self.rng.choice(reads).filter(|_| is_two_phase) {
            Some(read) => format!("{read} ^ {}", self.harness("note")),
            None if self.rng.one_in(5) => self.guard() + ".id()",
            None => format!("number ^ {}", self.harness("note")),
        }
    }

    /// A call of function number `callee`. `round` is the harness's function that makes its `Round`.
    pub fn call(&mut self, callee: usize, round: &str, position: &mut Position) -> String {
        let mut arguments = vec![self.harness(round)];
        for input in &self.group.functions[callee].inputs {
            arguments.push(self.input_argument(input.ty, position));
        }
        // A borrow that is written out has one phase.
        let is_two_phase = !self.rng.one_in(3);
        let may_borrow = !self.group.may_consent();
        for extra in &self.group.extras {
            let [name, ..] = extra.spelled();
            arguments.push(match extra {
                Extra::Counter | Extra::Slots | Extra::Stack if !is_two_phase => {
                    format!("&mut *{name}")
                }
                Extra::Number => {
                    self.lying_number().unwrap_or_else(|| self.number_argument(is_two_phase))
                }
                Extra::Pattern => "(right, left)".to_owned(),
                Extra::Borrowed if may_borrow && self.rng.one_in(4) => {
                    format!("&{}", self.harness("note"))
                }
                Extra::Watched if may_borrow && self.rng.bool() => {
                    format!("&{}", self.harness("guard"))
                }
                Extra::Generic if round == "side_call" => "note".to_owned(),
                Extra::Mimic => self.harness("given"),
                _ => name.to_owned(),
            });
        }
        if self.group.shadow.is_some() {
            arguments.push(self.harness("given"));
        }
        let home = self.group.home_of(callee);
        arguments.extend((home == Home::GenericImpl).then(|| "PhantomData".to_owned()));
        let path = match (home, self.group.receiver_of(callee)) {
            (Home::Free, _) => format!("f{callee}("),
            (_, "") => format!("Self::f{callee}("),
            (_, receiver) => match self.own_receiver(receiver, &arguments) {
                own if self.rng.one_in(5) => format!("Self::f{callee}({own}, "),
                own => format!("{own}.f{callee}("),
            },
        };
        format!("{path}{})", arguments.join(", "))
    }

    /// `self`, or a pointer to it whose `Deref` has an effect.
    fn own_receiver(&mut self, receiver: &str, arguments: &[String]) -> &'static str {
        let is_plain = self.group.style == Style::Promised
            || self.group.may_consent()
            || arguments.iter().any(|argument| argument.contains("self"))
            || !self.rng.one_in(3);
        match receiver {
            "&self" if !is_plain => "pointer_to(self)",
            "&mut self" if !is_plain => "pointer_to_mut(self)",
            _ => "self",
        }
    }

    /// A second call that gives a `ty`, where the first can still be made after it.
    pub fn side_call(&mut self, ty: Ty, position: &mut Position) -> Option<String> {
        let is_consumed = self.group.consumes_receiver(self.current);
        let is_wrapped = self.group.wrapper != Wrapper::None;
        if is_consumed || is_wrapped && (!position.may_try || self.group.may_consent()) {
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
    pub fn question_mark(&self) -> &'static str {
        if self.group.wrapper == Wrapper::None { "" } else { "?" }
    }
}
