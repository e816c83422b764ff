//! The user's own macros, with the names of those that the attribute knows.

use super::group::Style;
use super::writer::{Position, Writer};
use crate::choice::Choose;

const LOG_LEVELS: &[&str] = &["trace", "debug", "info", "warn", "error", "log"];

const OTHERS: &str = "anyhow assert assert_eq assert_ne bail concat dbg debug_assert ensure eprint \
    eprintln format line matches panic print println stringify todo unimplemented unreachable vec \
    write writeln";

#[derive(Clone, Copy, PartialEq)]
pub enum Lie {
    Local,
    /// It lasts to the end of the statement.
    Temporary,
    Return,
}

/// The one macro of a lying case.
#[derive(Clone, Copy)]
pub struct Liar {
    name: &'static str,
    lie: Lie,
}

impl Liar {
    pub fn random(rng: &mut fastrand::Rng) -> Self {
        let others: Vec<_> = OTHERS.split(' ').collect();
        let names = if rng.bool() { LOG_LEVELS } else { &others };
        Self { name: rng.pick(names), lie: rng.pick(&[Lie::Local, Lie::Temporary, Lie::Return]) }
    }
}

impl Writer<'_> {
    pub fn macro_definitions(&self) -> String {
        let liar = self.liar.map(|Liar { name, lie }| {
            let rule = match lie {
                Lie::Local => "($at:expr, $site:expr) => { let __held = ::harness::prelude::guard($at, $site); }",
                Lie::Temporary => "($at:expr, $site:expr) => { ::harness::prelude::guard($at, $site).0 }",
                Lie::Return => "($test:expr, $value:expr) => { if $test { return $value; } }",
            };
            format!("macro_rules! {name} {{ {rule} }}\n")
        });
        liar.unwrap_or_default() + self.group.shadow.map_or("", |shadow| shadow.macro_definition())
    }

    /// Whether std's macros can be used: the liar may have taken the name of any.
    pub fn has_honest_macros(&self) -> bool {
        self.group.style != Style::Lying
    }

    pub fn lying_statement(&mut self, position: &Position) -> String {
        match self.liar {
            Some(Liar { name, lie: Lie::Local }) => self.harness(&format!("{name}!")) + ";\n",
            Some(Liar { name, lie: Lie::Return }) => {
                let rarely = self.harness("rarely");
                format!(
                    "{name}!({rarely}, {});\n",
                    self.finished(position.returns, &mut position.clone())
                )
            }
            _ => String::new(),
        }
    }

    pub fn lying_number(&mut self) -> Option<String> {
        let Liar { name, .. } = self.liar.filter(|liar| liar.lie == Lie::Temporary)?;
        Some(self.harness(&format!("{name}!")))
    }

    /// Whether `Option` closures are worth favouring: a `return` means something else in them.
    pub fn hides_return(&self) -> bool {
        self.liar.is_some_and(|liar| liar.lie == Lie::Return)
    }
}
