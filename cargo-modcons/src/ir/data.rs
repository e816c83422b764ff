//! Constants and statics, such as `@vtable.0 = private constant <{ ptr, .. }> <{ ptr @drop, .. }>`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::debug::Metadata;
use super::{Object, Pointers, Vtable, demangle, text};
use crate::name;

/// Each function's symbol starts so, unless it is exported under a name of its own.
const MANGLED: &str = "_R";

pub struct Constants<'a>(BTreeMap<&'a str, Constant<'a>>);

enum Constant<'a> {
    Vtable(Arc<Vtable>),
    /// Anything else, and the names in it.
    Data(Vec<&'a str>),
}

impl<'a> Constants<'a> {
    pub fn read(text: &'a str, metadata: &Metadata) -> Self {
        let word = number_of_bytes_in_a_pointer(text);
        let constants = text.lines().filter(|line| line.starts_with('@')).map(|line| {
            let (name, definition) = text::name(line);
            let slots = pointers(definition, word);
            let implemented = metadata.vtable_trait(definition);
            if implemented.is_some() || is_laid_out_as_a_vtable(&slots, word) {
                let slots = slots.into_iter().map(|(offset, name)| (offset, name.to_owned()));
                (name, Constant::Vtable(Arc::new(Vtable { implemented, slots: slots.collect() })))
            } else {
                (name, Constant::Data(slots.into_iter().map(|(_, name)| name).collect()))
            }
        });
        Self(constants.collect())
    }

    /// What the global `start` is or leads to. Other statics are left to `of_statics`.
    pub fn behind(&self, start: &str) -> Pointers {
        let (mut found, mut seen, mut names) = (Pointers::default(), HashSet::new(), vec![start]);
        while let Some(name) = names.pop() {
            match self.0.get(name) {
                None => found.functions.push(name.to_owned()),
                Some(Constant::Vtable(vtable)) => {
                    found.objects.push(Object {
                        vtable: vtable.clone(),
                        place: None,
                        passed_to: None,
                    });
                }
                Some(Constant::Data(inner)) if name == start || !name.starts_with(MANGLED) => {
                    names.extend(inner.iter().filter(|inner| seen.insert(**inner)));
                }
                Some(Constant::Data(_)) => {}
            }
        }
        found
    }

    pub fn of_statics(&self) -> Pointers {
        let mut all = Pointers::default();
        for Pointers { functions, objects } in
            self.0.keys().filter(|name| name.starts_with(MANGLED)).map(|name| self.behind(name))
        {
            all.functions.extend(functions);
            all.objects.extend(objects);
        }
        all
    }
}

fn number_of_bytes_in_a_pointer(header: &str) -> usize {
    let layout = header.lines().find(|line| line.starts_with("target datalayout"));
    layout.and_then(|layout| text::number_after(layout, "-p:")).unwrap_or(64) / 8
}

/// The offset and name of each pointer in a constant. rustc writes one as a pointer, or as a packed struct of
/// pointers and arrays of bytes.
fn pointers(definition: &str, word: usize) -> Vec<(usize, &str)> {
    let mut words =
        text::split(definition, b' ').skip_while(|word| !matches!(*word, "constant" | "global"));
    let (Some(ty), Some(value)) = (words.nth(1), words.next()) else { return Vec::new() };
    if ty == "ptr" {
        return text::globals(definition).map(|name| (0, name)).collect();
    }
    let (mut offset, mut found) = (0, Vec::new());
    for field in text::split(value.strip_prefix("<{").unwrap_or(""), b',') {
        if field.starts_with("ptr") {
            found.extend(text::globals(field).map(|name| (offset, name)));
            offset += word;
        } else {
            offset += text::number_after(field, "[").unwrap_or(0);
        }
    }
    found
}

/// Whether a constant has drop glue or nothing, then two numbers, and then methods.
fn is_laid_out_as_a_vtable(slots: &[(usize, &str)], word: usize) -> bool {
    let methods = match slots {
        [(0, first), methods @ ..] if name::dropped(&demangle(first)).is_some() => methods,
        methods => methods,
    };
    let is_method =
        |symbol| name::qualified(&demangle(symbol)).is_some_and(|it| it.implemented.is_some());
    methods.first().is_some_and(|&(offset, symbol)| offset == 3 * word && is_method(symbol))
}
