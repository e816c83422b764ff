//! Bodies that the manual promises to run in constant stack, though they leave values to keep.

use super::group::Wrapper;
use super::types::{LINK, fill};
use super::writer::{Code, Position, Variable, Writer};
use crate::choice::Choose;

const CONSTRUCTORS: &[&str] = &[
    "Tree::Cons(#0, Box::new(#1))",
    "Tree::Shared(#0, Rc::new(#1))",
    "Tree::Deep(#0, Deep::new(Box::new(#1)))",
    "Tree::Pair(Box::new((#0, #1)))",
];

impl Writer<'_> {
    pub fn promised(&mut self, mut position: Position) -> Code {
        let link = position.variables.iter().position(|variable| variable.ty == LINK);
        let Some(link) = link.filter(|_| self.rng.bool()) else {
            return self.promised_step(position);
        };
        let (link, node) = (position.variables.remove(link).place, self.name());
        let without = self.promised_step(position.clone());
        position.variables.push(Variable::new(&format!("{node}.next"), LINK));
        let with = self.promised_step(position);
        format!(
            "match {link} {{\nSome({node}) => {}\nNone => {}\n}}",
            with.block(),
            without.block()
        )
        .into()
    }

    fn promised_step(&mut self, mut position: Position) -> Code {
        let mut statements = String::new();
        for _ in 0..self.rng.u8(..3) {
            statements += &format!("let {} = {};\n", self.name(), self.harness("guard"));
        }
        let callee = self.callee();
        let call = self.call(callee, "looping_call", &mut position);
        if self.rng.one_in(3) {
            return Code { statements, value: call };
        }
        let operands = [self.harness("guard"), call + self.question_mark()];
        let value = fill(self.rng.pick(CONSTRUCTORS), &operands);
        match self.group.wrapper {
            Wrapper::None => Code { statements, value },
            _ => Code { statements, value: format!("{}({value})", self.success()) },
        }
    }
}
