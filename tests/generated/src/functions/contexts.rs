//! The expressions that lead to a call: branches, patterns and constructors, nested at random.

use super::Wrapper;
use super::types::{self, Constructor, LINK, PATTERNS, Step, Ty, fill};
use super::writer::{Code, Goal, Position, Variable, Writer};
use crate::choice::Choose;

impl Writer<'_> {
    /// Code that meets `goal`, and recurses on most of its paths.
    pub fn recursive(&mut self, goal: Goal, mut position: Position) -> Code {
        let is_outermost = matches!(goal, Goal::Result);
        if position.depth == 0 || !self.rng.one_in(if is_outermost { 1 } else { 3 }) {
            return self.constructed(goal, position);
        }
        position.depth -= 1;
        match self.rng.u8(..20) {
            0..6 => {
                let statement = self.statement(&mut position);
                self.recursive(goal, position).after(&statement)
            }
            6..12 => self.matched(goal, position),
            12..16 => self.branched(goal, &position).into(),
            16 if self.group.has_obstacles => self.hidden(goal, position),
            17 => self.named(goal, position),
            _ => self.constructed(goal, position),
        }
    }

    /// The other branch: a call if the body may still split, and otherwise a base case.
    fn alternative(&mut self, goal: Goal, position: &Position) -> (Code, bool) {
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

    pub fn matched(&mut self, goal: Goal, mut position: Position) -> Code {
        let mut patterns = PATTERNS.to_vec();
        self.rng.shuffle(&mut patterns);
        let found = patterns
            .into_iter()
            .find_map(|pattern| Some((pattern, self.take(pattern.0, &mut position, false)?)));
        let Some(((_, scrutinee, pattern, fields), (value, is_input))) = found else {
            return self.recursive(goal, position);
        };
        let mut inside = position.clone();
        let names = fields.iter().map(|ty| {
            let place = self.name();
            if self.rng.one_in(10) {
                return "_".to_owned();
            }
            inside.variables.push(Variable { place: place.clone(), ty, is_input });
            place
        });
        let (pattern, scrutinee) =
            (fill(pattern, &names.collect::<Vec<_>>()), fill(scrutinee, &[value]));
        let main = self.recursive(goal, inside);
        if position.may_exit && self.rng.one_in(3) {
            let exit = self.finished(Goal::Result, &mut position);
            return main
                .after(&format!("let ({pattern}) = {scrutinee} else {{ return {exit} }};\n"));
        }
        let other = self.alternative(goal, &position).0;
        Code::from(match self.rng.pick(&["if", "_", "_other"]) {
            "if" => {
                format!("if let {pattern} = {scrutinee} {} else {}", main.block(), other.block())
            }
            rest => format!(
                "match {scrutinee} {{\n{pattern} => {},\n{rest} => {},\n}}",
                main.expression(),
                other.expression()
            ),
        })
    }

    /// A context in which a call must stay a call.
    fn hidden(&mut self, goal: Goal, mut position: Position) -> Code {
        let template = match self.rng.u8(..3) {
            // A wrapped result needs its `?`.
            0 if self.group.wrapper == Wrapper::None => {
                position.enter_closure();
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
            Goal::Result => self.group.wrapped(self.returns()),
            Goal::Value { ty, .. } => ty.to_owned(),
        }
    }

    fn named(&mut self, goal: Goal, mut position: Position) -> Code {
        let later = if self.obstructs(5) { self.harness("note") + ";\n" } else { String::new() };
        position.may_consent &= later.is_empty() && self.returns() != "()";
        let (name, Code { statements, value }) = (self.name(), self.recursive(goal, position));
        Code {
            statements: statements + &self.binding(&name, &self.type_of(goal), &value) + &later,
            value: name,
        }
    }

    /// Takes one step from `goal` towards the call.
    fn constructed(&mut self, goal: Goal, mut position: Position) -> Code {
        let Goal::Value { ty, callee, steps } = goal else { return self.result(position) };
        let returned = self.group.functions[callee].returns;
        let may_try =
            position.may_exit && self.group.wrapper == Wrapper::None && !self.group.may_consent;
        if may_try
            && types::option_of(self.returns()).is_some()
            && types::option_of(returned) == Some(ty)
            && self.rng.one_in(6)
        {
            self.order = "MayExit";
            return (self.main_call(callee, position) + "?").into();
        }
        let mut ways: Vec<_> = types::steps_from(ty).collect();
        if self.group.wrapper != Wrapper::None {
            ways.retain(|(constructor, _)| constructor.step != Step::Closure);
        }
        if ty == returned && (steps == 0 || ways.is_empty()) {
            return (self.main_call(callee, position) + self.question_mark()).into();
        }
        let distance = |&(constructor, hole): &(&Constructor, usize)| {
            types::distance(constructor.fields[hole], returned)
        };
        if steps == 0 || self.rng.bool() {
            let nearest = ways.iter().map(distance).min().unwrap_or(0);
            ways.retain(|way| distance(way) <= nearest + 2 * usize::from(steps > 0));
        }
        let (constructor, hole) = self.rng.pick(&ways);
        let inner =
            Goal::Value { ty: constructor.fields[hole], callee, steps: steps.saturating_sub(1) };
        position.is_in_union |= ty == "Word";
        // With no pointer only a union's own variants loop, and `Deep::new` only right around a `new`.
        position.may_consent &=
            !["Word::Tree($, $)", "Deep::new($)"].contains(&constructor.template);
        position.is_behind_pointer |= constructor.has_pointer();
        match constructor.step {
            Step::Build => self.built(constructor, hole, inner, position),
            Step::Update(node) => self.updated(constructor, node, inner, position),
            Step::Closure => self.mapped(constructor, inner, position),
        }
    }

    fn result(&mut self, position: Position) -> Code {
        let (ty, count) = (self.returns(), self.group.functions.len());
        let callee =
            if self.rng.bool() { (self.current + 1) % count } else { self.rng.usize(..count) };
        let goal =
            Goal::Value { ty, callee, steps: self.rng.weighted(&[(1, 0), (4, 1), (1, 2), (1, 4)]) };
        if self.group.wrapper != Wrapper::None {
            if self.group.functions[callee].returns == ty && self.rng.one_in(5) {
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
            ("u32", 0) if !self.group.may_consent => {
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
                self.order = "Consented";
                "#[tailcall] "
            }
            false if self.obstructs(25) => "#[tailcall(false)] ",
            false => "",
        };
        marker.to_owned() + &self.call(callee, "call", &mut position)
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
        let (name, taken) = (self.name(), self.take(node, &mut position, true));
        let value =
            taken.map_or_else(|| self.harness(&format!("given::<{node}>")), |(value, _)| value);
        let link = constructor.fields[0];
        let place = format!(
            "{name}.next{}",
            if link == LINK && self.rng.one_in(3) { "" } else { ".take()" }
        );
        position.variables.push(Variable { place, ty: link, is_input: true });
        position.may_consent = false;
        let assigned = self.recursive(inner, position).expression();
        let statements = format!("let mut {name} = {value};\n{name}.next = {assigned};\n");
        Code { statements, value: fill(constructor.template, &[name]) }
    }

    fn mapped(&mut self, constructor: &Constructor, inner: Goal, mut position: Position) -> Code {
        let item = self.name();
        let option = match self.take(LINK, &mut position, false) {
            Some((option, is_input)) => {
                position.variables.push(Variable {
                    place: item.clone(),
                    ty: "Box<Node>",
                    is_input,
                });
                option
            }
            None => self.harness("usually"),
        };
        position.enter_closure();
        self.has_closure = true;
        let body = self.recursive(inner, position);
        format!("{option}.{}(|{item}| {})", constructor.template, body.expression()).into()
    }
}
