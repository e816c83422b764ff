//! Field types that derive `Pack`. A case defines those that it uses, among its hostile names.

use crate::text::words;

/// The name, whether it is `Copy`, the definition, and a random value.
const TYPES: &[(&str, bool, &str, &str)] = &[
    (
        "Suit",
        true,
        "enum Suit { Clubs, Hearts, Spades }",
        "[Self::Clubs, Self::Hearts, Self::Spades][rng.usize(..3)]",
    ),
    (
        "Pen",
        true,
        "enum Pen { Up, Down { width: i8, is_wet: Option<bool> }, Named(char) }",
        "[Self::Up, Self::Down { width: draw(rng), is_wet: draw(rng) }, Self::Named(draw(rng))][rng.usize(..3)]",
    ),
    ("Id", true, "struct Id(pub NonZero<u16>);", "Self(draw(rng))"),
    ("Symbol", false, "struct Symbol(pub Rc<str>);", "Self(draw(rng))"),
    ("Owner", false, "struct Owner(pub Box<Tracked>);", "Self(draw(rng))"),
];

/// The definitions of the types that `variants` mention, and their `Draw` impls.
pub fn used_by(variants: &str) -> (String, String) {
    let used = TYPES.iter().filter(|(name, ..)| words(variants).any(|word| word.text == *name));
    used.map(|(name, is_copy, definition, value)| {
        let copy = if *is_copy { "Copy, " } else { "" };
        (
            format!(
                "#[derive(Clone, {copy}Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n\
                 #[cfg_attr(not(plain), derive(::modcons::Pack))]\npub {definition}\n"
            ),
            format!("impl Draw for {name} {{ fn draw(rng: &mut Rng) -> Self {{ {value} }} }}\n"),
        )
    })
    .collect()
}
