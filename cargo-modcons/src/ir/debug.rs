//! Debug information: numbered lines, such as `!7 = !DILocation(line: 3, column: 9, scope: !4)`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::text::{number_after, string_after};
use crate::name;
use crate::place::{Place, canonical};

pub struct Metadata<'a> {
    lines: Vec<&'a str>,
    files: RefCell<HashMap<usize, Option<Arc<Path>>>>,
}

impl<'a> Metadata<'a> {
    pub fn index(text: &'a str) -> Self {
        let is_numbered = |line: &&str| line.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
        Self { lines: text.lines().filter(is_numbered).collect(), files: RefCell::default() }
    }

    /// The line whose number follows `label` in `text`.
    fn follow(&self, text: &str, label: &str) -> Option<&'a str> {
        self.lines.get(number_after(text, label)?).copied()
    }

    /// The line that describes a function, an instruction or a constant.
    fn of(&self, line: &str) -> Option<&'a str> {
        self.follow(&line[line.rfind(" !dbg !")?..], " !dbg !")
    }

    fn file(&self, scope: &str) -> Option<Arc<Path>> {
        let number = number_after(scope, " file: !")?;
        let read = || {
            let line = self.lines.get(number)?;
            let directory = string_after(line, "directory: \"")?;
            Some(canonical(&Path::new(&directory).join(string_after(line, "filename: \"")?)))
        };
        self.files.borrow_mut().entry(number).or_insert_with(read).clone()
    }

    pub fn function_place(&self, header: &str) -> Option<Place> {
        let function = self.of(header)?;
        Some(Place {
            file: self.file(function)?,
            line: number_after(function, " line: ")?,
            column: 0,
        })
    }

    pub fn is_async(&self, header: &str) -> bool {
        self.of(header).is_some_and(|function| function.contains("(name: \"{async_"))
    }

    pub fn instruction_place(&self, instruction: &str) -> Option<Place> {
        let location = self.of(instruction)?;
        Some(Place {
            file: self.file(self.follow(location, "scope: !")?)?,
            line: number_after(location, "line: ").filter(|&line| line > 0)?,
            column: number_after(location, "column: ").unwrap_or(0),
        })
    }

    /// The trait, if a constant is named `<Type as Trait>::{vtable}`.
    pub fn vtable_trait(&self, constant: &str) -> Option<String> {
        let variable = string_after(self.follow(self.of(constant)?, "var: !")?, "name: \"")?;
        let vtable = name::qualified(&variable).filter(|vtable| vtable.rest == "{vtable}")?;
        Some(name::path(vtable.implemented?).to_owned())
    }
}
