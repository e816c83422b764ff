//! Writes one random enum.

mod derived;
mod field;
pub mod matches;
mod methods;

use fastrand::Rng;

use self::field::{Field, WHOLE};
use crate::choice::Choose;
use crate::hostile::Vocabulary;

struct Variant {
    fields: Vec<Field>,
    is_boxed: bool,
    has_names: bool,
}

struct Enum {
    variants: Vec<Variant>,
    derives: Vec<&'static str>,
    size: Option<u32>,
}

/// The source of a case, and the number of its enums.
pub fn case(rng: &mut Rng, vocabulary: &Vocabulary) -> (String, usize) {
    let source = Enum::random(rng).source(rng, vocabulary);
    (if rng.one_in(3) { vocabulary.with_colliding_variables(rng, &source) } else { source }, 1)
}

impl Variant {
    fn random(rng: &mut Rng, mut room: u32, is_copy: bool, is_first: bool) -> Self {
        let is_boxed = !is_copy && room >= 48 && rng.one_in(8);
        let count = rng.weighted(&[(u32::from(!is_boxed) * 2, 0), (5, 1), (3, 2), (1, 3), (1, 5)]);
        let fields = (0..count).map(|_| {
            // The first variant ends a recursive value.
            let is_allowed =
                |field: &Field| (field.is_copy() || !is_copy) && !(is_first && field.holds_enum());
            if is_boxed {
                let field = Field::random(rng, WHOLE, is_allowed);
                return Field { attribute: String::new(), access: field::Access::Whole, ..field };
            }
            let field = Field::random(rng, room, is_allowed);
            room -= field.bits;
            field
        });
        Self { fields: fields.collect(), is_boxed, has_names: count > 0 && rng.one_in(4) }
    }

    fn bits(&self) -> u32 {
        if self.is_boxed { 48 } else { self.fields.iter().map(|field| field.bits).sum() }
    }

    /// `V1(a, b)` or `V1 { field0: a, field1: b }`. `prefix` gives what stands before a field's name.
    fn spelled(
        &self,
        number: usize,
        prefix: impl Fn(&Field) -> &str,
        part: impl Fn(usize, &Field) -> String,
    ) -> String {
        let parts = self.fields.iter().enumerate().map(|(at, field)| {
            let name = if self.has_names { format!("field{at}: ") } else { String::new() };
            format!("{}{name}{}", prefix(field), part(at, field))
        });
        let parts = parts.collect::<Vec<_>>().join(", ");
        match (self.fields.len(), self.has_names) {
            (0, _) => format!("V{number}"),
            (_, true) => format!("V{number} {{ {parts} }}"),
            (_, false) => format!("V{number}({parts})"),
        }
    }
}

impl Enum {
    fn random(rng: &mut Rng) -> Self {
        let counts = rng.weighted(&[
            (6, (1, 2)),
            (80, (2, 5)),
            (20, (5, 9)),
            (3, (15, 18)),
            (1, (250, 260)),
        ]);
        let count = rng.usize(counts.0..counts.1);
        let tag_bits = count.ilog2() + 1;
        let total: u32 =
            rng.weighted(&[(1, 8), (1, 16), (2, 32), (8, 64), (5, 128), (2, 256), (2, 2 * WHOLE)]);
        let is_copy = rng.one_in(5);
        let variants = (0..count).map(|number| {
            // Some take the bits of the tag too, and need a short one.
            let room =
                total.saturating_sub(if rng.one_in(6) { rng.u32(..=tag_bits) } else { tag_bits });
            match count > 20 && !rng.one_in(30) {
                true => Variant { fields: Vec::new(), is_boxed: false, has_names: false },
                false => Variant::random(rng, room, is_copy, number == 0),
            }
        });
        let mut this = Self { variants: variants.collect(), derives: vec!["Debug"], size: None };
        if total <= 128 && rng.one_in(5) {
            let (fields, at) = (Field::filling(rng, total), rng.usize(1..=count));
            this.variants.insert(at, Variant { fields, is_boxed: false, has_names: false });
        }
        // A generic union takes `#[pack]` on one that owns memory only if it owns more.
        if this.generics().0 != "<>" {
            let fields = this.variants.iter_mut().flat_map(|variant| &mut variant.fields);
            fields
                .filter(|field| field.is_owning_union())
                .for_each(|field| field.attribute.clear());
        }
        this.choose_derives(rng, is_copy);
        this.size = this
            .sufficient_size(this.variants.len().ilog2() + 1)
            .filter(|_| cfg!(target_arch = "x86_64") && rng.bool());
        this
    }

    fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    fn choose_derives(&mut self, rng: &mut Rng, is_copy: bool) {
        let has = |text| self.fields().any(|field| field.ty.contains(text));
        let may_compare = !has("dyn");
        let may_clone = may_compare && !has("mut");
        let may_hash = may_compare && !self.fields().any(Field::is_float);
        let options: [(bool, &[_]); 5] = [
            (is_copy || may_clone && !rng.one_in(4), &["Clone"]),
            (is_copy, &["Copy"]),
            (may_hash && rng.one_in(4), &["Hash"]),
            (may_compare && rng.one_in(3), &["PartialEq", "PartialOrd"]),
            (may_hash && rng.one_in(6), &["PartialEq", "PartialOrd", "Eq", "Ord"]),
        ];
        self.derives.extend(
            options.into_iter().filter(|(is_chosen, _)| *is_chosen).flat_map(|(_, names)| names),
        );
        self.derives.sort_unstable();
        self.derives.dedup();
    }

    /// A size that the planner has to meet: a tight one up to a word, and a generous one beyond.
    fn sufficient_size(&self, tag_bits: u32) -> Option<u32> {
        let words = |variant: &Variant| {
            variant.fields.iter().map(|field| field.bits.div_ceil(64)).sum::<u32>()
        };
        match self.variants.iter().map(Variant::bits).max()? + tag_bits {
            bits @ ..=64 => Some(bits.div_ceil(8).next_power_of_two()),
            WHOLE.. => None,
            _ => Some(8 * (self.variants.iter().map(words).max()?.max(1) + 1)),
        }
    }

    /// The enum's parameters, and the arguments that it is tested with.
    fn generics(&self) -> (String, String) {
        let used = [
            (self.fields().any(|field| field.ty.contains("'a")), "'a", "'static"),
            (self.fields().any(Field::has_parameter), "T", "Tracked"),
        ];
        let (parameters, arguments): (Vec<_>, Vec<_>) = used
            .into_iter()
            .filter(|(is_used, ..)| *is_used)
            .map(|(_, parameter, argument)| (parameter, argument))
            .unzip();
        (format!("<{}>", parameters.join(", ")), format!("<{}>", arguments.join(", ")))
    }

    fn source(&self, rng: &mut Rng, vocabulary: &Vocabulary) -> String {
        let (parameters, arguments) = self.generics();
        let (mut marked, mut plain, mut boxed, mut extra_cells) =
            <(String, String, String, String)>::default();
        for (number, variant) in self.variants.iter().enumerate() {
            let written = variant.spelled(number, |_| "", |_, field| field.ty.clone()) + ",\n";
            marked += if variant.is_boxed { "#[boxed] " } else { "" };
            marked +=
                &(variant.spelled(number, |field| &field.attribute, |_, field| field.ty.clone())
                    + ",\n");
            let types: String = variant.fields.iter().map(|field| field.ty.clone() + ",").collect();
            boxed += &if variant.is_boxed {
                format!("V{number}(Box<({types})>),\n")
            } else {
                written.clone()
            };
            plain += &written;
            let cells = variant.fields.iter().filter(|field| field.attribute == "#[spill]").count()
                + usize::from(variant.is_boxed);
            extra_cells += &format!(
                "{:?}, ",
                (!variant.fields.iter().any(Field::holds_enum)).then_some(cells)
            );
        }
        let (count, derives) = (self.variants.len(), self.derives.join(", "));
        let option = self.size.map_or(String::new(), |size| format!("(size = {size})"));
        let limit = self.size.map_or(String::new(), |size| format!(".min({size})"));
        let (union_methods, plain_methods) = (self.methods(true), self.methods(false));
        let (field_types, draws) = derived::used_by(&plain);
        let definitions = format!(
            "{field_types}#[cfg(not(plain))]\n#[inline_union{option}]\n#[derive({derives})]\n\
             pub enum Union{parameters} {{\n{marked}}}\n\
             #[derive({derives})]\npub enum Plain{parameters} {{\n{plain}}}\n"
        );
        // The hostile items are private, so only the expansion meets them.
        let definitions = vocabulary.surround(rng, &definitions, false);
        format!(
            "const COUNT: usize = {count};\n\
             mod definitions {{\nuse ::harness::prelude::*;\n{definitions}}}\nuse definitions::*;\n{draws}\
             enum WithBoxes{parameters} {{\n{boxed}}}\n\
             #[cfg(not(plain))]\nimpl Value for Union{arguments} {{\n{union_methods}}}\n\
             impl Value for Plain{arguments} {{\n{plain_methods}}}\n\
             #[cfg(plain)]\npub fn compare(counts: &mut Counts) -> Verdict {{\n\
             harness::enums::compare_scripts(counts, [harness::enums::Subject::of::<Plain{arguments}>(); 2], COUNT)\n}}\n\
             #[cfg(not(plain))]\npub fn compare(counts: &mut Counts) -> Verdict {{\n\
             harness::enums::compare(counts, &harness::enums::Pair {{\n\
             plain: harness::enums::Subject::of::<Plain{arguments}>(),\n\
             marked: harness::enums::Subject::of::<Union{arguments}>(),\n\
             extra_cells: &[{extra_cells}],\n\
             layout: <Union{arguments}>::LAYOUT,\n\
             size: size_of::<Union{arguments}>(),\n\
             largest_size: size_of::<WithBoxes{arguments}>(){limit},\n}})\n}}\n"
        )
    }
}
