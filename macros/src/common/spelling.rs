//! What a type or a token seems to be, going by how it is written.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{GenericArgument, Generics, PathArguments, Type};

pub const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];
/// Standard types that have an empty value whatever they hold.
const COLLECTIONS: &[&str] = &[
    "Option",
    "InlineOption",
    "Vec",
    "VecDeque",
    "LinkedList",
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "HashMap",
    "HashSet",
    "OnceCell",
    "OnceLock",
];
/// Standard types that hold exactly one value, in place.
const CELLS: &[&str] = &["Cell", "RefCell", "Mutex", "RwLock"];
const POINTERS: &[&str] = &["Box", "Rc", "Arc"];
/// Standard types that never drop a value of the user's, and have an empty value.
const INERT: &[&str] = &["String", "PhantomData", "Weak"];

/// `ty` without parentheses, and without the invisible group of a `$ty`.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The last name in the type's path.
pub fn name(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(ty) if ty.qself.is_none() => ty.path.segments.last().map(|last| &last.ident),
        _ => None,
    }
}

pub fn is_one_of(ty: &Type, names: &[&str]) -> bool {
    name(ty).is_some_and(|name| is_among(name, names))
}

/// The type arguments of a path, or the elements of an array, slice or tuple.
pub fn parts(ty: &Type) -> Vec<&Type> {
    match bare(ty) {
        Type::Array(array) => vec![&array.elem],
        Type::Slice(slice) => vec![&slice.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(ty) => match ty.path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(arguments)) => (arguments.args.iter())
                .filter_map(|argument| match argument {
                    GenericArgument::Type(ty) => Some(ty),
                    _ => None,
                })
                .collect(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// Whether `test` holds for `ty` or for any part of it, at any depth.
pub fn contains(ty: &Type, test: &impl Fn(&Type) -> bool) -> bool {
    test(ty) || parts(ty).into_iter().any(|part| contains(part, test))
}

pub fn is_parameter(ty: &Type, generics: &Generics) -> bool {
    matches!(bare(ty), Type::Path(ty) if generics.type_params().any(|param| {
        ty.path.segments.first().is_some_and(|first| first.ident == param.ident)
    }))
}

/// Whether `ty` names a type or const parameter.
pub fn mentions_parameter(ty: &Type, generics: &Generics) -> bool {
    let types = generics.type_params().map(|param| &param.ident);
    let mut names = types.chain(generics.const_params().map(|param| &param.ident));
    names.any(|name| mentions(ty.to_token_stream(), &name.to_string()))
}

pub fn is_text_or_slice(ty: &Type) -> bool {
    is_one_of(ty, &["str"]) || matches!(bare(ty), Type::Slice(_))
}

/// The value at the end of any cells, which decides whether `ty` is sized.
pub fn tail(ty: &Type) -> &Type {
    match parts(ty)[..] {
        [value] if is_one_of(ty, CELLS) || is_one_of(ty, &["UnsafeCell"]) => tail(value),
        _ => bare(ty),
    }
}

/// Whether the type is written as a number, `bool` or `char`.
pub fn is_scalar(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_scalar(&group.elem),
        Type::Path(ty) => (INTEGERS.iter().chain(&["f32", "f64", "bool", "char"]))
            .any(|scalar| ty.path.is_ident(scalar)),
        _ => false,
    }
}

pub fn is_pointer(ty: &Type) -> bool {
    is_one_of(ty, POINTERS)
}

/// Whether dropping it may recurse with no guard on the way.
pub fn may_recurse(ty: &Type) -> bool {
    let parts = parts(ty);
    match bare(ty) {
        Type::Reference(_) | Type::Ptr(_) | Type::FnPtr(_) | Type::Never(_) => false,
        Type::Array(_) | Type::Slice(_) | Type::Tuple(_) => parts.into_iter().any(may_recurse),
        _ if is_scalar(ty) || is_one_of(ty, INERT) || is_one_of(ty, &["str"]) => false,
        _ if parts.is_empty() => true,
        _ if is_one_of(ty, &["Deep"]) => false,
        _ if [COLLECTIONS, CELLS, POINTERS, &["Cow"]].iter().any(|names| is_one_of(ty, names)) => {
            parts.into_iter().any(may_recurse)
        }
        _ => true,
    }
}

/// Whether the runtime's `Empty` should be implemented for it.
pub fn has_empty_value(ty: &Type, generics: &Generics) -> bool {
    let is_generic = |ty: &Type| contains(ty, &|part| is_parameter(part, generics));
    match (bare(ty), &parts(ty)[..]) {
        (Type::Reference(reference), _) => {
            reference.mutability.is_none() && is_text_or_slice(&reference.elem)
        }
        (Type::Array(_), parts @ [_]) | (Type::Tuple(_), parts @ ([] | [_, _] | [_, _, _])) => {
            parts.iter().all(|part| has_empty_value(part, generics))
        }
        _ if is_parameter(ty, generics) => false,
        (_, []) => is_scalar(ty) || is_one_of(ty, &["String"]),
        (_, [part]) if is_one_of(ty, &["Box", "Cow"]) => is_text_or_slice(part),
        (_, [part]) if is_one_of(ty, CELLS) || is_one_of(ty, &["Deep"]) => {
            has_empty_value(part, generics)
        }
        // These need a bound, which a `Drop` impl cannot add.
        (_, [item]) if is_one_of(ty, &["BinaryHeap"]) => !is_generic(item),
        (_, [_, _, hasher]) if is_one_of(ty, &["HashMap"]) => !is_generic(hasher),
        (_, [_, hasher]) if is_one_of(ty, &["HashSet"]) => !is_generic(hasher),
        (_, [target]) if is_one_of(ty, &["Weak"]) => {
            // `Weak::new` needs a sized target.
            let may_be_unsized =
                |ty: &Type| is_text_or_slice(ty) || matches!(bare(ty), Type::TraitObject(_));
            !is_parameter(target, generics) && !contains(target, &may_be_unsized)
        }
        _ => is_one_of(ty, COLLECTIONS) || is_one_of(ty, INERT),
    }
}

pub fn is_among(word: &Ident, words: &[&str]) -> bool {
    words.iter().any(|known| word == known)
}

pub fn is_word(token: Option<&TokenTree>, words: &[&str]) -> bool {
    matches!(token, Some(TokenTree::Ident(word)) if is_among(word, words))
}

/// Whether `token` is one of the characters in `marks`.
pub fn is_punct(token: Option<&TokenTree>, marks: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if marks.contains(punct.as_char()))
}

/// Whether one of the characters in `marks` is among `tokens`, at any depth.
pub fn has_punct(tokens: TokenStream, marks: &str) -> bool {
    tokens.into_iter().any(|token| match &token {
        TokenTree::Group(group) => has_punct(group.stream(), marks),
        _ => is_punct(Some(&token), marks),
    })
}

pub fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

/// A number for a name, by which one macro's output finds another's. It is FNV-1a.
pub fn name_hash(name: &Ident) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    name.unraw().to_string().bytes().fold(0xCBF2_9CE4_8422_2325, step)
}
