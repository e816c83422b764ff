//! The harness's `Value` methods, for the plain enum and for the union.

use super::field::Access;
use super::{Enum, Variant};

impl Enum {
    pub(super) fn methods(&self, is_union: bool) -> String {
        let arms = |arm: fn(&Variant, usize, bool) -> String| -> String {
            self.variants
                .iter()
                .enumerate()
                .map(|(number, variant)| arm(variant, number, is_union))
                .collect()
        };
        let (making, showing, changing) =
            (arms(Variant::making), arms(Variant::showing), arms(Variant::changing));
        let (view, view_mut) =
            if is_union { ("self.view()", "self.view_mut()") } else { ("self", "self") };
        let uses = [
            ("Clone", "self.clone().show(out);"),
            ("Copy", "{ *self }.show(out);"),
            ("Hash", "out.see_hash(self);"),
            ("PartialOrd", "out.see(&(self == other, self.partial_cmp(other)));"),
            ("Ord", "out.see(&self.cmp(other));"),
        ];
        let derived: String = uses
            .iter()
            .filter(|(name, _)| self.derives.contains(name))
            .map(|(_, code)| *code)
            .collect();
        let conversions = "fn round_trip(self) -> Self { self.unpack().into() }\n\
                           fn replace(&mut self, other: Self) { self.update(|owned| *owned = other.into()) }\n";
        format!(
            "fn make(variant: usize, rng: &mut Rng, depth: u32) -> Self {{ match variant {{\n{making}_ => unreachable!(),\n}} }}\n\
             fn show(&self, out: &mut Transcript) {{ match {view} {{\n{showing}}} }}\n\
             fn change(&mut self, rng: &mut Rng) {{ match {view_mut} {{\n{changing}_ => {{}}\n}} }}\n\
             fn derived(&self, other: &Self, out: &mut Transcript) {{ {derived} }}\n{}",
            if is_union { conversions } else { "" }
        )
    }
}

impl Variant {
    fn making(&self, number: usize, is_union: bool) -> String {
        let value = match is_union && self.has_names {
            true => format!(
                "V{number}({})",
                self.fields.iter().map(|field| &*field.value).collect::<Vec<_>>().join(", ")
            ),
            false => self.spelled(number, |_| "", |_, field| field.value.clone()),
        };
        format!("{number} => Self::{value},\n")
    }

    fn showing(&self, number: usize, is_union: bool) -> String {
        let pattern = self.spelled(number, |_| "", |at, _| format!("x{at}"));
        let fields: String = self
            .fields
            .iter()
            .enumerate()
            .map(|(at, field)| field.shown(&format!("x{at}")))
            .collect();
        // One variant also goes through its accessors.
        let (name, accessed) = match (is_union, number, self.fields.len()) {
            (false, ..) => (format!("\"V{number}\""), String::new()),
            (_, 1, count @ 1..) => {
                let names = (0..count).map(|at| format!("x{at}")).collect::<Vec<_>>().join(", ");
                (
                    "self.tag().name()".to_owned(),
                    format!(
                        "assert!(self.is_v1() && !self.is_v0()); let ({names}) = self.as_v1().unwrap();"
                    ),
                )
            }
            _ => ("self.tag().name()".to_owned(), String::new()),
        };
        let ty = if is_union { "UnionRef" } else { "Self" };
        format!("{ty}::{pattern} => {{ {accessed} out.see(&{name}); {fields} }}\n")
    }

    fn changing(&self, number: usize, is_union: bool) -> String {
        let assignments = self.fields.iter().enumerate().filter(|(_, field)| !field.holds_enum());
        let assignments: String = assignments
            .map(|(at, field)| match field.access {
                Access::ReadOnly => String::new(),
                Access::Target if !is_union => format!("if rng.bool() {{ **x{at} = draw(rng); }}"),
                _ => format!("if rng.bool() {{ *x{at} = {}; }}", field.value),
            })
            .collect();
        let (ty, binding) = if is_union { ("UnionMut", "mut x") } else { ("Self", "x") };
        let pattern = self.spelled(number, |_| "", |at, _| format!("{binding}{at}"));
        if assignments.is_empty() {
            assignments
        } else {
            format!("{ty}::{pattern} => {{ {assignments} }}\n")
        }
    }
}
