//! The expressions that lead to a call: branches and constructors, nested at random.

use super::group::Wrapper;
use super::parameters::Extra;
use super::types::{self, Constructor, LINK, Step, Ty, fill};
use super::writer::{Code, Goal, Position, Variable, Writer};
use crate::choice::Choose;

/// A constructor, and which of its operands leads to the call.
type Way = (&'static Constructor, usize);

impl Writer<'_> {
    /// Code that meets `goal`, and recurses on most of its paths.
    pub fn recursive(&mut self, goal: Goal, mut position: Position) -> Code {
        let is_outermost = matches!(goal, Goal::Result);
        if position.depth == 0 || !self.rng.one_in(if is_outermost { 1 } else { 3 }) {
            return self.constructed(goal, position);
        }
        position.depth -= 1;
        match self.rng.u8(..24) {
            0..6 | 20.. => {
                let statement = self.statement(&mut position);
                self.recursive(goal, position).after(&statement)
            }
            6..12 => self.matched(goal, position),
            12..16 => self.branched(goal, &position).into(),
            16 if self.group.has_obstacles() => self.hidden(goal, position),
            17 => self.named(goal, position),
            _ => self.constructed(goal, position),
        }
    }

    /// The other branch: a call if the body may still split, and otherwise a base case.
    pub fn alternative(&mut self, goal: Goal, position: &Position) -> (Code, bool) {
        if self.splits == 0 {
            return (self.finished(goal, &mut position.clone()).into(), false);
        }
        self.splits -= 1;
        (self.recursive(goal, position.clone()), true)
    }

    fn branched(&mut self, goal: Goal, position: &Position) -> String {
        let (other, recurses) = self.alternative(goal, position);
        let main = self.recursive(goal, position.clone());
        let test = self.harness(if recurses { "either" } else { "rarely" });
        let (guard, label) = (self.guard(), self.name());
        let (first, second) = (other.block(), main.block());
        match self.rng.u8(..12) {
            0 => format!(
                "match {test} {{\ntrue => {},\nfalse => {},\n}}",
                other.expression(),
                main.expression()
            ),
            1 => format!("match {guard}.id() {{\n_ if {test} => {first}\n_ => {second}\n}}"),
            2 => format!(
                "match ({guard}, {test}) {{\n(_, true) => {first}\n({label}, _) => {second}\n}}"
            ),
            3 => format!("if {guard}.id() != 0 && {test} {first} else {second}"),
            4 => format!("if let (_, true) = ({guard}.id(), {test}) {first} else {second}"),
            5 => format!(
                "match (!{test}).then(|| {guard}) {{\nNone => {first}\nSome({label}) => {{ drop({label}); {second} }}\n}}"
            ),
            6 => format!(
                "loop {{\nif {test} {{ break {first}; }}\n{}break ({});\n}}",
                main.statements, main.value
            ),
            7 => format!(
                "'{label}: {{\nif !{test} {{ break '{label} ({}); }}\n{first}\n}}",
                main.expression()
            ),
            8 => format!("if {test} {first} else {{ unsafe {second} }}"),
            _ => format!("if {test} {first} else {second}"),
        }
    }

    /// A context in which a call must stay a call.
    fn hidden(&mut self, goal: Goal, mut position: Position) -> Code {
        let template = match self.rng.u8(..3) {
            // A wrapped result needs its `?`.
            0 if self.group.wrapper == Wrapper::None => {
                position.enter_closure(goal);
                format!("(|| -> {} {{ $ }})()", self.type_of(goal))
            }
            1 => "same!($)".to_owned(),
            _ => self.harness("noted").replace('(', "($, "),
        };
        position.may_consent = false;
        fill(&template, &[self.recursive(goal, position).expression()]).into()
    }

    fn type_of(&self, goal: Goal) -> String {
        match goal {
            Goal::Result => self.group.wrapped(self.returns(), "_"),
            Goal::Value { ty, .. } => ty.to_owned(),
        }
    }

    fn named(&mut self, goal: Goal, mut position: Position) -> Code {
        let later =
            if self.obstructs(3) { self.later_statement(&mut position) } else { String::new() };
        position.may_consent &= later.is_empty() && self.returns() != "()";
        let (name, Code { statements, value }) = (self.name(), self.recursive(goal, position));
        Code {
            statements: statements + &self.binding(&name, &self.type_of(goal), &value) + &later,
            value: name,
        }
    }

    /// What follows a named call. The call cannot move a variable that this reads.
    fn later_statement(&mut self, position: &mut Position) -> String {
        match (self.rng.u8(..3), self.rng.choice(0..position.variables.len())) {
            (0, Some(index)) => self.peek(&position.variables.remove(index).place) + ";\n",
            (1, _) => format!("let {} = {};\n", self.name(), self.guard()),
            _ => self.harness("note") + ";\n",
        }
    }

    /// Takes one step from `goal` towards the call.
    fn constructed(&mut self, goal: Goal, mut position: Position) -> Code {
        let Goal::Value { ty, callee, steps } = goal else { return self.result(position) };
        let returned = self.group.functions[callee].returns;
        let may_try =
            position.may_try && self.group.wrapper == Wrapper::None && !self.group.may_consent();
        if may_try
            && types::option_of(self.returns()).is_some()
            && types::option_of(returned) == Some(ty)
            && self.rng.one_in(6)
        {
            self.may_give_up = true;
            return (self.main_call(callee, position) + "?").into();
        }
        let mut ways: Vec<_> =
            types::steps_from(ty).filter(|(way, _)| self.can_write(way)).collect();
        if self.group.wrapper != Wrapper::None {
            ways.retain(|(constructor, _)| constructor.step != Step::Closure);
        }
        if ty == returned && (steps == 0 || ways.is_empty()) {
            return (self.main_call(callee, position) + self.question_mark()).into();
        }
        let (constructor, hole) = self.choose_way(ways, returned, steps);
        self.has_leftovers |= constructor.template.contains("..");
        let inner =
            Goal::Value { ty: constructor.fields[hole], callee, steps: steps.saturating_sub(1) };
        position.is_in_union |= ty == "Word";
        // With no pointer only a union's own variants loop, and `Deep::new` only right around a `new`.
        position.may_consent &= !constructor.is_mimic
            && !["Word::Tree($, $)", "Deep::new($)"].contains(&constructor.template);
        position.is_behind_pointer |= constructor.has_pointer();
        match constructor.step {
            Step::Build => self.built(constructor, hole, inner, position),
            Step::Update(node) => self.updated(constructor, node, inner, position),
            Step::Closure => self.mapped(constructor, inner, position),
        }
    }

    /// With no `steps` to spare, one that is nearest to `returned`.
    fn choose_way(&mut self, mut ways: Vec<Way>, returned: Ty, steps: u32) -> Way {
        let distance =
            |&(constructor, hole): &Way| types::distance(constructor.fields[hole], returned);
        if steps == 0 || self.rng.bool() {
            let nearest = ways.iter().map(distance).min().unwrap_or(0);
            ways.retain(|way| distance(way) <= nearest + 2 * usize::from(steps > 0));
        }
        if steps > 0 && self.group.has(Extra::Mimic) && self.rng.bool() {
            let mimics =
                ways.iter().filter(|(way, _)| way.is_mimic || way.template.contains("Pooled"));
            let mimics: Vec<_> = mimics.copied().collect();
            if !mimics.is_empty() {
                ways = mimics;
            }
        }
        let closure = ways.iter().copied().find(|(way, _)| way.step == Step::Closure);
        let closure = closure.filter(|_| steps > 0 && self.hides_return());
        closure.unwrap_or_else(|| self.rng.pick(&ways))
    }

    fn result(&mut self, position: Position) -> Code {
        let (ty, callee) = (self.returns(), self.callee());
        let goal =
            Goal::Value { ty, callee, steps: self.rng.weighted(&[(1, 0), (4, 1), (1, 2), (1, 4)]) };
        if self.group.wrapper != Wrapper::None {
            let is_alike =
                self.group.functions[callee].returns == ty && !self.group.has_two_errors();
            if is_alike && self.rng.one_in(5) {
                return self.main_call(callee, position).into();
            }
            // `Ok(call()?)` has no constructor for the `?` to pass.
            let may_consent = position.may_consent
                && !matches!(goal, Goal::Value { steps: 0, .. })
                && types::steps_from(ty).next().is_some();
            let code = self.recursive(goal, Position { may_consent, ..position });
            return Code { value: format!("{}({})", self.success(), code.value), ..code };
        }
        let (rarely, Code { statements, value }) =
            (self.harness("rarely"), self.recursive(goal, position));
        let value = match (ty, self.rng.u8(..3)) {
            ("bool", 0) => return format!("{rarely} || {{ {statements}{value} }}").into(),
            ("bool", 1) => return format!("!{rarely} && {{ {statements}{value} }}").into(),
            ("u32", 0) if !self.group.may_consent() => {
                format!("({value}) ^ {}", self.harness("note"))
            }
            ("()", 0) if statements.is_empty() => format!("{{ {value}; }}"),
            ("()", 1) if statements.is_empty() => format!("if !{rarely} {{ {value}; }}"),
            _ => value,
        };
        Code { statements, value }
    }

    fn main_call(&mut self, callee: usize, mut position: Position) -> String {
        let marker = match position.may_consent {
            // Beside a pointer the variant is taken for a pattern, which rustc refuses.
            _ if position.is_behind_pointer && position.is_in_union => "#[tailcall(false)] ",
            true => {
                self.has_consented = true;
                "#[tailcall] "
            }
            false if self.obstructs(25) => "#[tailcall(false)] ",
            false => "",
        };
        let round = if marker == "#[tailcall] " { "looping_call" } else { "call" };
        marker.to_owned() + &self.call(callee, round, &mut position)
    }

    fn built(
        &mut self,
        constructor: &Constructor,
        hole: usize,
        inner: Goal,
        mut position: Position,
    ) -> Code {
        let (mut before, mut operands, is_hoisted) =
            (String::new(), Vec::new(), self.rng.one_in(3));
        for (at, ty) in constructor.fields.iter().enumerate() {
            if at == hole {
                operands.push(String::new());
                continue;
            }
            let side_call =
                if self.rng.one_in(4) { self.side_call(ty, &mut position) } else { None };
            let value = side_call.unwrap_or_else(|| self.leaf(ty, &mut position));
            // Most of what follows the call is named before it, so that most calls can loop.
            let is_moved_by_call = value.contains("generic(") || value.contains("self");
            let is_quiet = !value.contains('(') && !self.rng.one_in(4);
            let may_be_late = !is_moved_by_call || value == "self.steps";
            if (at > hole || is_hoisted) && !(may_be_late && (is_quiet || self.obstructs(4))) {
                let name = self.name();
                before += &self.binding(&name, ty, &value);
                operands.push(name);
            } else {
                self.has_late_operand |= (at > hole || is_hoisted) && value.contains('(');
                operands.push(value);
            }
        }
        let code = if is_hoisted && self.rng.bool() {
            self.named(inner, position)
        } else {
            self.recursive(inner, position)
        };
        operands[hole] = match is_hoisted {
            true => {
                before += &code.statements;
                code.value
            }
            false => code.expression(),
        };
        Code { statements: before, value: fill(constructor.template, &operands) }
    }

    fn updated(
        &mut self,
        constructor: &Constructor,
        node: Ty,
        inner: Goal,
        mut position: Position,
    ) -> Code {
        let (name, taken) = (self.name(), self.take(node, &mut position));
        let value = taken.unwrap_or_else(|| self.harness(&format!("given::<{node}>")));
        let link = constructor.fields[0];
        let place = format!(
            "{name}.next{}",
            if link == LINK && self.rng.one_in(3) { "" } else { ".take()" }
        );
        position.variables.push(Variable::new(&place, link));
        self.has_leftovers = true;
        position.may_consent = false;
        let assigned = self.recursive(inner, position).expression();
        let statements = format!("let mut {name} = {value};\n{name}.next = {assigned};\n");
        Code { statements, value: fill(constructor.template, &[name]) }
    }

    fn mapped(&mut self, constructor: &Constructor, inner: Goal, mut position: Position) -> Code {
        let item = self.name();
        let option = match self.take(LINK, &mut position) {
            Some(option) => {
                position.variables.push(Variable::new(&item, "Box<Node>"));
                option
            }
            None if self.group.has(Extra::Mimic) => "mimic".to_owned(),
            None => self.harness("usually"),
        };
        position.enter_closure(inner);
        let lie = self.lying_statement(&position);
        let body = self.recursive(inner, position).after(&lie);
        format!("{option}.{}(|{item}| {})", constructor.template, body.expression()).into()
    }
}
