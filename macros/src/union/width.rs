//! How many bits a type needs, going by how it is written.

use syn::{Expr, ExprLit, Generics, Lit, Type};

use crate::common::spelling::{self, INTEGERS, bare, is_one_of};

/// As many as the runtime's `Raw` holds.
const MOST_BITS: u32 = 128;
/// The longest tuple that is `Pack`.
const MOST_PARTS: usize = 8;

/// Types of std's that are `Pack`, with their module and their bits.
const SMALL: [(&str, &str, u32); 5] = [
    ("cmp", "Ordering", 2),
    ("time", "Duration", 94),
    ("net", "Ipv4Addr", 32),
    ("net", "Ipv6Addr", 128),
    ("net", "SocketAddrV4", 48),
];

/// Whether it is one of std's small types, or a tuple or an array of numbers and such, and can be packed.
pub fn is_compound(ty: &Type, generics: &Generics) -> bool {
    (matches!(bare(ty), Type::Tuple(_) | Type::Array(_)) || small_bits(ty).is_some())
        && !spelling::mentions_parameter(ty, generics)
        && most_bits(ty).is_some_and(|bits| bits <= MOST_BITS)
}

/// The bits that the type needs at most, on any target, if it is made of numbers and such.
pub fn most_bits(ty: &Type) -> Option<u32> {
    let parts = spelling::parts(ty);
    let sum = || parts.iter().try_fold(0_u32, |sum, part| sum.checked_add(most_bits(part)?));
    match bare(ty) {
        Type::Tuple(_) if parts.len() <= MOST_PARTS => sum(),
        Type::Array(array) => match &array.len {
            Expr::Lit(ExprLit { lit: Lit::Int(len), .. }) => {
                most_bits(&array.elem)?.max(1).checked_mul(len.base10_parse().ok()?)
            }
            _ => None,
        },
        _ if is_one_of(ty, &["Option"]) && parts.len() == 1 => sum()?.checked_add(1),
        _ => match non_zero(ty).or_else(|| spelling::name(ty).map(ToString::to_string))?.as_str() {
            "" if parts.len() == 1 => sum(),
            "bool" => Some(1),
            "char" => Some(21),
            "isize" | "usize" => Some(u64::BITS),
            name if INTEGERS.contains(&name) || name == "f32" || name == "f64" => {
                name[1..].parse().ok()
            }
            _ => small_bits(ty),
        },
    }
}

/// The integer that the name of a `NonZero` type ends in, which is empty for the generic one.
pub fn non_zero(ty: &Type) -> Option<String> {
    let integer = spelling::name(ty)?.to_string().strip_prefix("NonZero")?.to_lowercase();
    (integer.is_empty() || INTEGERS.contains(&integer.as_str())).then_some(integer)
}

/// Other crates have types of these names too, such as `chrono::Duration` and `time::Duration`.
fn small_bits(ty: &Type) -> Option<u32> {
    let Type::Path(written) = bare(ty) else { return None };
    let words: Vec<_> =
        written.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let is_std = |module: &str, name: &str| match &words[..] {
        [own] => own == name,
        [within, own] => within == module && own == name && module != "time",
        [root, within, own] => (root == "std" || root == "core") && within == module && own == name,
        _ => false,
    };
    let is_plain =
        written.qself.is_none() && written.path.segments.iter().all(|own| own.arguments.is_none());
    SMALL.iter().find(|(module, name, _)| is_plain && is_std(module, name)).map(|(.., bits)| *bits)
}
