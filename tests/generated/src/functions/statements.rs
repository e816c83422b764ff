//! The statements that come before a call.

use super::Wrapper;
use super::types::{LINK, NOISY_LINK};
use super::writer::{Goal, Position, Variable, Writer};
use crate::choice::Choose;

impl Writer<'_> {
    pub fn statement(&mut self, position: &mut Position) -> String {
        let (name, guard, note) = (self.name(), self.guard(), self.harness("note"));
        let statement = match self.rng.u8(..16) {
            0 | 1 => Some(self.guarding(&name, &guard)),
            2 | 3 if self.group.has_obstacles => self.local(name, position),
            4 | 5 => self.exit(position),
            6 => self.rng.choice(self.counters()).map(|place| format!("{place} ^= {note};")),
            7 | 8 => self.disposal(position),
            9 | 10 => self.renaming(&name, position),
            11 if self.group.has_obstacles => {
                self.side_call(self.returns(), position).map(|call| {
                    position.variables.push(Variable {
                        place: name.clone(),
                        ty: self.returns(),
                        is_input: false,
                    });
                    // The last call that is named may loop, so this one needs no marker.
                    self.binding(&name, self.returns(), &call.replace("#[tailcall(false)] ", ""))
                })
            }
            12 => Some(format!("assert!({note} != 0, \"zero\");")),
            _ => None,
        };
        statement.unwrap_or(note + ";") + "\n"
    }

    fn guarding(&mut self, name: &str, guard: &str) -> String {
        let (either, note) = (self.harness("either"), self.harness("note"));
        match self.rng.u8(..10 + u8::from(self.group.has_obstacles)) {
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
            _ => format!("hold!({guard});"),
        }
    }

    fn local(&mut self, name: String, position: &mut Position) -> Option<String> {
        let ty = self.rng.pick(&["Tracked", "Tracked", "Tree", "Box<Tree>", "Box<Node>"]);
        let value = self.leaf(ty, position);
        position.variables.push(Variable { place: name.clone(), ty, is_input: false });
        Some(self.binding(&name, ty, &value))
    }

    fn exit(&mut self, position: &Position) -> Option<String> {
        if !position.may_exit {
            return None;
        }
        let rarely = self.harness("rarely");
        Some(match (self.rng.u8(..4), self.group.wrapper) {
            (0, Wrapper::Result) => self.harness("fallible") + "?;",
            (0, Wrapper::Option) => self.harness("usually") + "?;",
            (1, _) if self.splits > 0 => {
                self.splits -= 1;
                let exit = self
                    .recursive(Goal::Result, Position { may_consent: false, ..position.clone() });
                let exit = format!(
                    "if {} {{\n{}return {};\n}}",
                    self.harness("either"),
                    exit.statements,
                    exit.value
                );
                let header =
                    self.rng.pick(&["", "", "for _ in 0..2", "for _ in [made::<Tracked>(at, 0)]"]);
                if header.is_empty() { exit } else { format!("{header} {{ {exit} }}") }
            }
            (2, _) if self.group.has_obstacles => format!(
                "if {rarely} {{ same!(return {}); }}",
                self.finished(Goal::Result, &mut position.clone())
            ),
            _ => format!(
                "if {rarely} {{ return {}; }}",
                self.finished(Goal::Result, &mut position.clone())
            ),
        })
    }

    fn any_variable(&mut self, position: &mut Position) -> Option<Variable> {
        Some(position.variables.remove(self.rng.choice(0..position.variables.len())?))
    }

    fn disposal(&mut self, position: &mut Position) -> Option<String> {
        let place = self.any_variable(position)?.place;
        Some(match self.rng.bool() {
            true => format!("drop({place});"),
            false => format!("if {} {{ drop({place}); }}", self.harness("either")),
        })
    }

    /// Gives a variable another name, or its parts names of their own.
    fn renaming(&mut self, name: &str, position: &mut Position) -> Option<String> {
        let Variable { place, ty, is_input } = self.any_variable(position)?;
        let mut add = |place: String, ty| position.variables.push(Variable { place, ty, is_input });
        Some(match (ty, self.rng.u8(..3)) {
            ("Box<Node>", 0) => {
                add(format!("{name}_value"), "Tracked");
                add(format!("{name}_next"), LINK);
                format!("let Node {{ value: {name}_value, next: {name}_next, .. }} = *{place};")
            }
            ("Box<Node>", _) => {
                add(format!("{place}.value"), "Tracked");
                add(format!("{place}.next"), LINK);
                String::new()
            }
            ("Box<Noisy>", _) => {
                add(format!("{name}.next.take()"), NOISY_LINK);
                format!("let mut {name} = {place};")
            }
            ("Box<Tree>", 0 | 1) => {
                add(name.to_owned(), "Tree");
                format!("let {name} = *{place};")
            }
            _ => {
                add(name.to_owned(), ty);
                format!("let {name} = {place};")
            }
        })
    }
}
