//! Writes the types twice, each time with the functions that make their values.

use fastrand::Rng;

use super::layer::{ALIAS, BOX, CLONE, DEEP, EQ, FALSE_NAME, HASH, HOLDER, Layer, ORD};
use super::{Core, Field, Mark, Place, Types};
use crate::choice::Choose;
use crate::hostile::Vocabulary;
use crate::text::words;

const IMPORTS: &str = "use ::harness::prelude::*;\nuse ::harness::types::*;\n";

/// The derives of each set of traits, and what tells the harness of them.
const TRAITS: [(u8, &str, &str); 4] = [
    (CLONE, ", Clone", ".with_clone()"),
    (EQ, ", PartialEq, Eq", ".with_eq()"),
    (ORD, ", PartialOrd, Ord", ".with_ord()"),
    (HASH, ", Hash", ".with_hash()"),
];

const FALSE_NAMES: &[&str] = &["String", "u64", "Option", "Vec", "PhantomData", "Deep", "Weak"];

impl Place {
    /// Ends the line of the field, so that a message can be traced to it.
    pub(super) fn comment(self) -> String {
        format!("// field {}.{}.{}", self.ty, self.variant, self.field)
    }

    fn function(self) -> String {
        format!("link{}_{}_{}", self.ty, self.variant, self.field)
    }
}

/// One of the two copies.
struct Writer<'a> {
    of: &'a Types,
    is_marked: bool,
    rng: Rng,
    aliases: Vec<String>,
}

impl Writer<'_> {
    fn if_generic(&self, text: &'static str) -> &'static str {
        if self.of.is_generic { text } else { "" }
    }

    fn if_marked<'t>(&self, text: &'t str) -> &'t str {
        if self.is_marked { text } else { "" }
    }

    /// The plain copy has no `Deep`, and a `Box` for each link of a boxed variant.
    fn layers(&self, at: Place) -> Vec<Layer> {
        let mut layers = self.of.field(at).layers.clone();
        if !self.is_marked {
            layers.retain(|layer| *layer != DEEP);
            if self.of.variant(at).is_boxed && self.of.field(at).target().is_some() {
                layers.insert(0, BOX);
            }
        }
        layers
    }

    fn field_type(&mut self, at: Place) -> String {
        let layers = self.layers(at);
        let may_say_self = self.rng.one_in(4) && !layers.iter().any(Layer::is_alias);
        let core = match self.of.field(at).core {
            Core::Number => "u32".to_owned(),
            Core::Loud => "Loud".to_owned(),
            Core::Parameter => "P".to_owned(),
            Core::Type(target) if target == at.ty && may_say_self => "Self".to_owned(),
            Core::Type(target) => format!("T{target}{}", self.if_generic("<P>")),
        };
        layers.iter().rev().fold(core, |inner, layer| match *layer {
            ALIAS | FALSE_NAME => self.alias(&inner, *layer == FALSE_NAME),
            _ => layer.ty.replace('$', &inner),
        })
    }

    fn alias(&mut self, ty: &str, has_false_name: bool) -> String {
        let number = self.aliases.len();
        let parameter = if words(ty).any(|word| word.text == "P") { "<P>" } else { "" };
        let mut items = format!("pub type Alias{number}{parameter} = {ty};\n");
        let mut path = format!("Alias{number}");
        if has_false_name {
            let name = self.rng.pick(FALSE_NAMES);
            items += &format!("pub mod names{number} {{ pub use super::{path} as {name}; }}\n");
            path = format!("names{number}::{name}");
        }
        self.aliases.push(items);
        path + parameter
    }

    fn variant(&mut self, ty: usize, variant: usize) -> String {
        let (of, mut fields) = (self.of, String::new());
        let has_names = of.types[ty].variants[variant].has_names;
        for at in of.places().filter(|at| (at.ty, at.variant) == (ty, variant)) {
            fields += self.if_marked(if of.field(at).is_flat { "#[flat] " } else { "" });
            fields += if of.types[ty].is_struct { "pub " } else { "" };
            fields += &if has_names { format!("field{}: ", at.field) } else { String::new() };
            fields += &format!("{}, {}\n", self.field_type(at), at.comment());
        }
        match () {
            () if has_names => format!(" {{\n{fields}}}"),
            () if fields.is_empty() => String::new(),
            () => format!("(\n{fields})"),
        }
    }

    fn definitions(&mut self) -> String {
        let of = self.of;
        let derives = format!("#[derive(Debug{})]\n", of.for_traits(|(_, derives, _)| derives));
        // Only a `leaf` needs the bound.
        let has_leaf = of.types.iter().any(|ty| ty.mark == Mark::WithLeaf);
        let parameter = self.if_generic(if has_leaf { "<P: Part>" } else { "<P>" });
        let mut items = String::new();
        for (number, ty) in of.types.iter().enumerate() {
            items += self.if_marked(&match ty.mark {
                Mark::None => String::new(),
                Mark::StackSafe => "#[stack_safe]\n".to_owned(),
                Mark::WithLeaf => {
                    format!("#[stack_safe(leaf = super::leaf(super::end{number}))]\n")
                }
                Mark::Union => "#[inline_union]\n".to_owned(),
            });
            items += &derives;
            if ty.is_struct {
                let end = if ty.variants[0].has_names { "" } else { ";" };
                items +=
                    &format!("pub struct T{number}{parameter}{}{end}\n", self.variant(number, 0));
                continue;
            }
            items += &format!("pub enum T{number}{parameter} {{\n");
            for (index, variant) in ty.variants.iter().enumerate() {
                items += self.if_marked(if variant.is_boxed { "#[boxed] " } else { "" });
                items += &format!("V{index}{},\n", self.variant(number, index));
            }
            items += "}\n";
        }
        if of.has(HOLDER) {
            items += self.if_marked("#[stack_safe]\n");
            items += &format!("{derives}pub struct Holder<H>(pub Option<Loud>, pub H);\n");
        }
        items + &self.aliases.concat()
    }

    /// A value of the variant, with `field` for each field.
    fn node(&self, ty: usize, variant: usize, field: impl Fn(Place) -> String) -> String {
        let has_names = self.of.types[ty].variants[variant].has_names;
        let places = self.of.places().filter(|at| (at.ty, at.variant) == (ty, variant));
        let fields = places.map(|at| match has_names {
            true => format!("field{}: {}", at.field, field(at)),
            false => field(at),
        });
        let fields = fields.collect::<Vec<_>>().join(", ");
        let path = if self.of.types[ty].is_struct {
            format!("T{ty}")
        } else {
            format!("T{ty}::V{variant}")
        };
        match () {
            () if has_names => format!("{path} {{ {fields} }}"),
            () if fields.is_empty() => path,
            () => format!("{path}({fields})"),
        }
    }

    /// `end0` and its like make a shallow value, and `link0_1_2` one that leads to `next`.
    fn makers(&self) -> String {
        let (of, mut items) =
            (self.of, "fn leaf<T>(end: fn(&Ids) -> T) -> T { end(&Ids::default()) }\n".to_owned());
        let (parameter, argument) = (self.if_generic("<P: Part>"), self.if_generic("<P>"));
        let value = |at, inside: Option<&str>| value(of.field(at), &self.layers(at), inside);
        for (ty, variant) in of.ends().into_iter().flatten().enumerate() {
            let node = self.node(ty, variant, |at| value(at, None));
            items +=
                &format!("pub fn end{ty}{parameter}(ids: &Ids) -> T{ty}{argument} {{ {node} }}\n");
        }
        for link in of.places() {
            let Some(target) = of.field(link).target() else { continue };
            let node = self.node(link.ty, link.variant, |at| match of.field(at) {
                _ if at == link => value(at, Some("next")),
                field => value(at, field.is_filled.then_some(&shallow(field.core))),
            });
            let (name, ty) = (link.function(), link.ty);
            items += &format!(
                "pub fn {name}{parameter}(next: T{target}{argument}, ids: &Ids) -> T{ty}{argument} {{ {node} }}\n"
            );
        }
        items
    }
}

fn shallow(core: Core) -> String {
    match core {
        Core::Number => "ids.number()".to_owned(),
        Core::Loud => "ids.loud()".to_owned(),
        Core::Parameter => "P::from(ids.loud())".to_owned(),
        Core::Type(target) => format!("end{target}(ids)"),
    }
}

/// `layers` around `inside`. With nothing to put inside, a link ends as soon as it can.
fn value(field: &Field, layers: &[Layer], inside: Option<&str>) -> String {
    let Some((outer, rest)) = layers.split_first() else {
        return inside.map_or_else(|| shallow(field.core), str::to_owned);
    };
    match outer.empty {
        Some(empty) if inside.is_none() && field.target().is_some() => empty.to_owned(),
        _ => outer
            .make
            .replace('~', &value(field, rest, None))
            .replace('$', &value(field, rest, inside)),
    }
}

impl Types {
    fn for_traits(&self, text: fn((u8, &'static str, &'static str)) -> &'static str) -> String {
        TRAITS.into_iter().filter(|(set, ..)| self.traits() & set != 0).map(text).collect()
    }

    fn is_guarded(&self, cycle: &[Place]) -> bool {
        let guards = |&at: &Place| {
            self.types[at.ty].mark != Mark::None || self.field(at).layers.contains(&DEEP)
        };
        cycle.iter().any(guards)
    }

    fn cycle(&self, cycle: &[Place]) -> String {
        let [plain, marked] = ["plain", "marked"].map(|copy| {
            let link = |inner, at: &Place| format!("{copy}::{}({inner}, ids)", at.function());
            let turn = cycle.iter().rev().fold("next".to_owned(), link);
            let argument = if self.is_generic { "::<Loud>" } else { "" };
            let traits = self.for_traits(|(.., method)| method);
            format!(
                "&Subject::new({copy}::end{}{argument}, |next, ids| {turn}){traits}",
                cycle[0].ty
            )
        });
        let name = cycle.iter().map(|at| at.function()).collect::<Vec<_>>().join(" ");
        format!(
            "Cycle {{\nname: {name:?}, length: {}, is_guarded: {} && cfg!(not(plain)),\n\
             plain: {plain},\nmarked: {marked},\n}},\n",
            cycle.len(),
            self.is_guarded(cycle),
        )
    }

    pub fn source(&self, vocabulary: &Vocabulary) -> String {
        let [marked, plain] = [true, false].map(|is_marked| {
            let rng = Rng::with_seed(self.seed);
            let mut writer = Writer { of: self, is_marked, rng, aliases: Vec::new() };
            let mut definitions = IMPORTS.to_owned() + &writer.definitions();
            if is_marked {
                definitions = vocabulary.surround(&mut writer.rng, &definitions, false);
            }
            // The hostile items are private, so only the expansion meets them.
            format!(
                "mod definitions {{\n{definitions}}}\nuse self::definitions::*;\n{IMPORTS}{}",
                writer.makers()
            )
        });
        let mut cycles = self.cycles();
        // A value may also take the first type's cycles by turns.
        let mixed: Vec<_> = cycles.iter().filter(|cycle| cycle[0].ty == 0).cloned().collect();
        cycles.extend((mixed.len() > 1).then(|| mixed.concat()));
        let cycles: String = cycles.iter().map(|cycle| self.cycle(cycle)).collect();
        format!(
            "#[cfg(not(plain))]\nmod marked {{\n{marked}}}\n#[cfg(plain)]\nuse self::plain as marked;\n\
             mod plain {{\n{plain}}}\n\
             pub fn compare(counts: &mut Counts) -> Verdict {{\n\
             use harness::types::{{Cycle, Loud, Subject}};\n\
             harness::types::compare(counts, &[\n{cycles}], {})\n}}\n",
            self.may_reorder()
        )
    }
}
