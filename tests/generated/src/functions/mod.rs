//! Writes one random recursive function, or a group of them.
//!
//! `group` chooses what they have in common, `writer` and the files that extend it write each body,
//! and `items` puts the bodies in their places.

mod contexts;
mod group;
mod items;
mod lies;
mod parameters;
mod patterns;
mod promised;
mod shadows;
mod statements;
mod types;
mod uses;
mod values;
mod writer;

use fastrand::Rng;

use self::group::{Group, Style};
use self::writer::Writer;
use crate::choice::Choose;
use crate::hostile::Vocabulary;
use crate::text::replace_words;

/// The source of a case, and the number of its functions.
pub fn case(rng: &mut Rng, vocabulary: &Vocabulary) -> (String, usize) {
    let style = rng.weighted(&[
        (8, Style::Smooth),
        (5, Style::Obstructed),
        (2, Style::Consenting),
        (2, Style::Promised),
    ]);
    written(&Group::random(rng, style), rng, vocabulary)
}

/// A case with a macro that hides a local, a temporary, a `return` or an item.
pub fn lying_case(rng: &mut Rng, vocabulary: &Vocabulary) -> (String, usize) {
    written(&Group::random(rng, Style::Lying), rng, vocabulary)
}

fn written(group: &Group, rng: &mut Rng, vocabulary: &Vocabulary) -> (String, usize) {
    let mut writer = Writer::new(rng, group);
    let bodies: Vec<_> = (0..group.functions.len()).map(|number| writer.body(number)).collect();
    let (order, buffers, macros) = (writer.order(), writer.buffers(), writer.macro_definitions());
    let mut items = group.items(&bodies, rng);
    if group.style == Style::Obstructed && rng.one_in(10) {
        items = with_false_box(&items);
    }
    let items = vocabulary.surround(rng, &items, true);
    let source = format!(
        "{macros}#[cfg_attr(plain, unchanged)]\n#[twice]\nmod copies {{\n{items}\n}}\n\
         pub fn compare(counts: &mut Counts) -> Verdict {{\n\
         let marked = if cfg!(plain) {{ None }} else {{ Some(copies::marked::entry as _) }};\n\
         let (plain, order, buffers) = (copies::plain::entry, Order::{order}, Buffers::{buffers});\n\
         harness::functions::compare(counts, &harness::functions::Pair {{ plain, marked, order, buffers }})\n}}\n"
    );
    (source, bodies.len())
}

/// Makes `Box::new` the user's own function, with an effect.
fn with_false_box(items: &str) -> String {
    let items = replace_words(items, |word| {
        (word.text == "Box" && !word.precedes("::")).then_some("::std::boxed::Box")
    });
    format!("type Box = FalseBox;\n{items}")
}
