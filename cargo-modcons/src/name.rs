//! Takes apart demangled names, such as `<calc::Expr<u8> as core::clone::Clone>::clone`.

/// The characters of `text`, each with its offset and the number of `<` that are open around it.
fn nested(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut depth = 0_usize;
    text.char_indices().map(move |(at, character)| {
        if character == '>' && !text[..at].ends_with('-') {
            depth = depth.saturating_sub(1);
        }
        let around = depth;
        depth += usize::from(character == '<');
        (at, character, around)
    })
}

/// The length of the `<..>` that `text` starts with.
fn bracket_length(text: &str) -> usize {
    nested(text).skip(1).find(|&(_, _, depth)| depth == 0).map_or(text.len(), |(at, ..)| at + 1)
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The parts of `<Type as Trait>::rest` or `<Type>::rest`.
pub struct Qualified<'a> {
    pub ty: &'a str,
    pub implemented: Option<&'a str>,
    pub rest: &'a str,
}

pub fn qualified(name: &str) -> Option<Qualified<'_>> {
    let (brackets, rest) = name.starts_with('<').then(|| name.split_at(bracket_length(name)))?;
    let inside = brackets.strip_prefix('<')?.strip_suffix('>')?;
    let split =
        nested(inside).find(|&(at, _, depth)| depth == 0 && inside[at..].starts_with(" as "));
    Some(Qualified {
        ty: split.map_or(inside, |(at, ..)| &inside[..at]),
        implemented: split.map(|(at, ..)| &inside[at + " as ".len()..]),
        rest: rest.trim_start_matches(':'),
    })
}

/// As `qualified`, but for an impl that is written inside a method, that of the method.
pub fn outermost_impl(name: &str) -> Option<Qualified<'_>> {
    let own = qualified(name)?;
    outermost_impl(own.ty).or(Some(own))
}

/// The path that `text` starts with, up to any generic arguments.
pub fn path(text: &str) -> &str {
    let end = text.find(|character| !is_in_word(character) && character != ':');
    text[..end.unwrap_or(text.len())].trim_end_matches(':')
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

pub fn crate_of(path: &str) -> &str {
    path.split("::").next().unwrap_or(path)
}

/// The type that a function is the drop glue of.
pub fn dropped(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("core::ptr::")?;
    rest.strip_prefix("drop_in_place::<").or(rest.strip_prefix("drop_glue::<"))?.strip_suffix('>')
}

/// The bounds of each `dyn` type in a name.
pub fn objects(name: &str) -> impl Iterator<Item = &str> {
    let starts = name.match_indices("dyn ").filter(|&(at, _)| !name[..at].ends_with(is_in_word));
    starts.map(|(at, keyword)| {
        let rest = &name[at + keyword.len()..];
        let mut open = 0;
        let end = nested(rest).find(|&(_, character, depth)| {
            let is_over = depth == 0 && open == 0 && ",>)]".contains(character);
            open = if character == '<' { depth + 1 } else { depth };
            is_over
        });
        &rest[..end.map_or(rest.len(), |(at, ..)| at)]
    })
}

/// The path of the first trait in the bounds of a `dyn` type.
pub fn principal(bounds: &str) -> &str {
    let binder = bounds.strip_prefix("for").filter(|rest| rest.starts_with('<'));
    path(binder.map_or(bounds, |rest| rest[bracket_length(rest)..].trim_start()))
}

/// A name as the user would write it: no generic arguments, and a trait by its last segment.
pub fn printed(name: &str) -> String {
    let Some(Qualified { ty, implemented, rest }) = qualified(name) else { return erased(name) };
    let (ty, rest) = (printed(ty), erased(rest));
    match implemented {
        Some(implemented) => format!("<{ty} as {}>::{rest}", last_segment(path(implemented))),
        None => format!("{ty}::{rest}"),
    }
}

fn erased(name: &str) -> String {
    let Some(start) = name.find('<') else { return name.to_owned() };
    let (before, arguments) = name.split_at(start);
    before.trim_end_matches(':').to_owned() + &erased(&arguments[bracket_length(arguments)..])
}

/// The function that a printed name is in, if it is of a closure or an `async` body, or else that name.
pub fn without_closures(printed: &str) -> &str {
    let mut name = printed;
    while let Some((outer, _)) = name.rsplit_once("::").filter(|(_, last)| last.starts_with('{')) {
        name = outer;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_printed_as_they_are_written() {
        for (name, expected) in [
            ("a::eval::<u8, fn(u8) -> u8>", "a::eval"),
            ("a::go::<u8>::{closure#0}", "a::go::{closure#0}"),
            ("<a::Parser<&str>>::atom::<u8>::inner", "a::Parser::atom::inner"),
            ("<a::E<<u8 as a::T>::X> as core::ops::Add<u8>>::add", "<a::E as Add>::add"),
            ("<&[a::E<u8>] as a::Visit>::visit::<a::V>", "<&[a::E] as Visit>::visit"),
            (
                "<<a::É as b::De>::de::V as b::Visitor>::map",
                "<<a::É as De>::de::V as Visitor>::map",
            ),
        ] {
            assert_eq!(printed(name), expected);
        }
    }

    #[test]
    fn objects_are_known_by_their_traits() {
        let name = "a::no_dyn ::f::<dyn a::Plan<u8> + Send, &dyn for<'a> core::ops::Fn<(&'a u8,)>>";
        let bounds: Vec<_> = objects(name).collect();
        assert_eq!(bounds, ["a::Plan<u8> + Send", "for<'a> core::ops::Fn<(&'a u8,)>"]);
        assert_eq!(
            bounds.into_iter().map(principal).collect::<Vec<_>>(),
            ["a::Plan", "core::ops::Fn"]
        );
    }
}
