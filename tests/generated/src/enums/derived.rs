//! Field types that derive `Pack`, or are unions. A case defines those that it uses, among its hostile names.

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

/// The same for unions.
const UNIONS: &[(&str, bool, &str, &str)] = &[
    (
        "UnionOfBits",
        true,
        "enum UnionOfBits { Register(u8), Letter(char), Absent }",
        "[Self::Register(draw(rng)), Self::Letter(draw(rng)), Self::Absent][rng.usize(..3)]",
    ),
    (
        "UnionOfReferences",
        true,
        "enum UnionOfReferences { Byte(&'static u8), Small(u32), Absent }",
        "[Self::Byte(draw(rng)), Self::Small(draw(rng)), Self::Absent][rng.usize(..3)]",
    ),
    (
        "UnionOfIntegers",
        false,
        "enum UnionOfIntegers { Positive(#[cfg_attr(not(plain), spill)] u64), Negative(#[cfg_attr(not(plain), spill)] i64) }",
        "if rng.bool() { Self::Positive(draw(rng)) } else { Self::Negative(draw(rng)) }",
    ),
    (
        "UnionOfBuffers",
        false,
        "enum UnionOfBuffers { Items(Vec<Tracked>), Item(Tracked, bool), Text(String) }",
        "match rng.u8(..3) { 0 => Self::Items(draw(rng)), 1 => Self::Item(draw(rng), draw(rng)), _ => Self::Text(draw(rng)) }",
    ),
];

/// The definitions of the types that `variants` mention, and their `Draw` impls.
pub fn used_by(variants: &str) -> (String, String) {
    let types = TYPES.iter().map(|ty| (ty, "", "#[cfg_attr(not(plain), derive(::modcons::Pack))]"));
    let unions =
        UNIONS.iter().map(|ty| (ty, "#[cfg_attr(not(plain), ::modcons::inline_union)]", ""));
    let is_used = |name| words(variants).any(|word| word.text == name);
    let used = types.chain(unions).filter(|((name, ..), ..)| is_used(*name));
    used.map(|((name, is_copy, definition, value), above, below)| {
        let copy = if *is_copy { "Copy, " } else { "" };
        (
            format!(
                "{above}\n#[derive(Clone, {copy}Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n\
                 {below}\npub {definition}\n"
            ),
            format!("impl Draw for {name} {{ fn draw(rng: &mut Rng) -> Self {{ {value} }} }}\n"),
        )
    })
    .collect()
}
