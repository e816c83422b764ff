//! The statements that come before a call.

use super::group::Wrapper;
use super::parameters::{Extra, binder};
use super::writer::{Goal, Position, Variable, Writer};
use crate::choice::Choose;

impl Writer<'_> {
    pub fn statement(&mut self, position: &mut Position) -> String {
        // A local with a destructor is no obstacle, but would cost a case its check of allocations.
        let may_keep = self.has_leftovers && self.rng.bool();
        let guard = if may_keep { self.harness("guard") } else { self.guard() };
        let (name, note) = (self.name(), self.harness("note"));
        let statement = match self.rng.u8(..22) {
            0..3 => Some(self.guarding(&name, &guard)),
            3..5 if may_keep => Some(self.local(name, position)),
            5..7 => Some(self.exit(position)),
            7 if self.group.has(Extra::Stack) => Some(format!("stack.push({note});")),
            7 | 8 => self.rng.choice(self.counters()).map(|place| format!("{place} ^= {note};")),
            9 if self.group.has_obstacles() => {
                self.side_call(self.returns(), position).map(|call| {
                    position.variables.push(Variable::new(&name, self.returns()));
                    // The last call that is named may loop, so this one needs no marker.
                    self.binding(&name, self.returns(), &call.replace("#[tailcall(false)] ", ""))
                })
            }
            10 if self.has_honest_macros() => Some(format!("assert!({note} != 0, \"zero\");")),
            10 => Some(self.lying_statement(position)),
            // If the macro writes the code around it twice, the two conflict.
            11 if self.rng.bool() => Some(format!("impl Extended {{ fn {name}() {{}} }}")),
            _ => self.usage(position),
        };
        statement.unwrap_or(note + ";") + "\n"
    }

    fn guarding(&mut self, name: &str, guard: &str) -> String {
        let (either, note) = (self.harness("either"), self.harness("note"));
        match self.rng.u8(..if self.group.has_obstacles() { 12 } else { 10 }) {
            0 => format!("let _{name} = {guard};"),
            1 => format!("let _ = {guard};"),
            2 => format!("let {name} = {guard}; {note}; drop({name});"),
            3 => format!("let {name} = {guard}; if {either} {{ drop({name}); }}"),
            4 => format!("{{ let {name} = {guard}; {note}; }}"),
            5 => format!("let {name} = {guard}; let {name} = {name}.id();"),
            6 => format!("let {name} = &{guard};"),
            7 => format!("let ({name}, _) = ({guard}, {note});"),
            8 => format!("let {name}; if {either} {{ {name} = {guard}; }}"),
            9 => format!("let mut {name} = {guard}; drop({name}); {name} = {guard};"),
            10 => format!("let {name} = {guard}; let {name} = watch(&{name}, {});", self.site()),
            _ => format!("hold!({guard});"),
        }
    }

    fn local(&mut self, name: String, position: &mut Position) -> String {
        let ty = self.rng.pick(&["Tracked", "Tracked", "Tree", "Box<Tree>", "Box<Node>"]);
        let value = self.leaf(ty, position);
        let pattern = binder(self.rng, name, ty, &mut position.variables);
        self.binding(&pattern, ty, &value)
    }

    fn exit(&mut self, position: &Position) -> String {
        let rarely = self.harness("rarely");
        let finished = self.finished(position.returns, &mut position.clone());
        match (self.rng.u8(..5), self.group.wrapper) {
            (0, Wrapper::Result) if position.may_try => self.harness("fallible") + "?;",
            (0, Wrapper::Option) if position.may_try => self.harness("usually") + "?;",
            (1, _) if self.splits > 0 && position.may_try => {
                self.splits -= 1;
                let exit = self
                    .recursive(Goal::Result, Position { may_consent: false, ..position.clone() });
                let exit = format!(
                    "if {} {{\n{}return {};\n}}",
                    self.harness("either"),
                    exit.statements,
                    exit.value
                );
                let header = self.rng.pick(&["", "", "for _ in 0..2", "for _ in [guard(at, 0)]"]);
                self.has_leftovers |= header.contains("guard");
                if header.is_empty() { exit } else { format!("{header} {{ {exit} }}") }
            }
            (2, _) if self.group.has_obstacles() => {
                format!("if {rarely} {{ same!(return {finished}); }}")
            }
            (3, _) if self.group.has_obstacles() => format!("leave_if!({rarely}, {finished});"),
            _ => format!("if {rarely} {{ return {finished}; }}"),
        }
    }
}
