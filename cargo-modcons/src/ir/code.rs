//! The body of a function, one instruction to a line.

use std::collections::{HashMap, HashSet};

use super::data::Constants;
use super::debug::Metadata;
use super::{Call, Callee, Function, Pointers, demangle, text};
use crate::place::Place;

struct Reader<'a> {
    constants: &'a Constants<'a>,
    metadata: &'a Metadata<'a>,
    /// The offset of each value that was loaded from a vtable.
    slots: HashMap<&'a str, usize>,
    called: HashSet<&'a str>,
    calls: Vec<Call>,
    pointers: Pointers,
}

/// Reads from just after the word `define`.
pub fn read<'a>(
    text: &'a str,
    constants: &'a Constants,
    metadata: &'a Metadata,
) -> Option<Function> {
    let mut lines = text.lines().take_while(|line| *line != "}").peekable();
    let header = lines.next()?;
    let (result, rest) = header.split_at(header.find('@')?);
    let (symbol, parameters) = text::name(rest);
    let mut reader = Reader {
        constants,
        metadata,
        slots: HashMap::new(),
        called: HashSet::new(),
        calls: Vec::new(),
        pointers: Pointers::default(),
    };
    let mut previous = "";
    while let Some(line) = lines.next() {
        let Some(line) = line.strip_prefix("  ").filter(|line| !line.starts_with(' ')) else {
            continue;
        };
        // An `invoke` takes two lines, and has its position on the second.
        let end = lines.next_if(|next| next.trim_start().starts_with("to label")).unwrap_or(line);
        reader.instruction(line, end, previous);
        previous = line;
    }
    Some(Function {
        symbol: symbol.to_owned(),
        name: demangle(symbol),
        signature: signature(result, parameters),
        place: metadata.function_place(header),
        is_async: metadata.is_async(header),
        calls: reader.calls,
        pointers: reader.pointers,
    })
}

impl<'a> Reader<'a> {
    fn instruction(&mut self, line: &'a str, end: &str, previous: &str) {
        let (value, operation) = if line.starts_with('%') { text::name(line) } else { ("", line) };
        let operation = operation.trim_start_matches([' ', '=']);
        let (verb, operands) = operation.split_once(' ').unwrap_or_default();
        match verb {
            "call" | "invoke" | "tail" | "musttail" | "notail" => return self.call(operands, end),
            // Only a vtable is known never to change.
            "load" if operands.starts_with("ptr") && operands.contains("!invariant.load") => {
                self.slots.insert(value, slot_offset(operands, previous));
            }
            _ => {}
        }
        self.note_pointers(operands, end, None);
    }

    fn call(&mut self, operands: &'a str, end: &str) {
        let Some(start) = operands.find(['@', '%', '"']) else { return };
        let (result, rest) = operands.split_at(start);
        // Inline assembly.
        if rest.starts_with('"') {
            return;
        }
        let (name, arguments) = text::name(rest);
        let is_direct = rest.starts_with('@');
        self.note_pointers(arguments, end, is_direct.then_some(name));
        let callee = if !is_direct {
            let signature = signature(result, arguments);
            match self.slots.get(name) {
                Some(&offset) => Callee::Slot { offset, signature },
                None => Callee::Pointer { signature },
            }
        } else if !name.starts_with("llvm.") && self.called.insert(name) {
            Callee::Symbol(name.to_owned())
        } else {
            return;
        };
        self.calls.push(Call { callee, place: self.place(end) });
    }

    fn note_pointers(&mut self, operands: &str, end: &str, passed_to: Option<&str>) {
        for global in text::globals(operands) {
            // A coercion has no position of its own, and most often follows a `Box::new`.
            let place = match self.calls.last() {
                Some(latest) if passed_to.is_none() => latest.place.clone(),
                _ => self.place(end),
            };
            let Pointers { functions, objects } = self.constants.behind(global);
            self.pointers.functions.extend(functions);
            for mut object in objects {
                (object.place, object.passed_to) = (place.clone(), passed_to.map(str::to_owned));
                self.pointers.objects.push(object);
            }
        }
    }

    fn place(&self, end: &str) -> Option<Place> {
        self.metadata.instruction_place(end)
    }
}

/// A slot's address is worked out in the load or just before it, unless it is the vtable's own.
fn slot_offset(load: &str, previous: &str) -> usize {
    let address = text::split(load, b',').nth(1).and_then(|address| address.strip_prefix("ptr "));
    let sum = match address {
        Some(constant) if constant.starts_with("getelementptr") => constant.split_once('('),
        Some(value) => {
            previous.strip_prefix(value).and_then(|rest| rest.split_once(" = getelementptr"))
        }
        None => None,
    };
    let offset = sum.and_then(|(_, operands)| text::split(operands, b',').nth(2));
    offset.and_then(|offset| text::number_after(offset, " ")).unwrap_or(0)
}

/// The types in a header or a call, from the text before and after the function's name.
fn signature(before: &str, after: &str) -> String {
    let mut signature = text::split(before, b' ').last().unwrap_or("").to_owned();
    for parameter in text::split(after.strip_prefix('(').unwrap_or(""), b',') {
        let mut words = text::split(parameter, b' ');
        signature.extend([",", words.next().unwrap_or("")]);
        // This has the size of a result that is returned through memory.
        signature.extend(words.find(|word| word.starts_with("sret(")));
    }
    signature
}
