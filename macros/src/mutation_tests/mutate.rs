//! Damages tokens at random.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// What the macros treat specially, and what is rare in their tests.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "#[tailcall]", "#[tailcall(false)]", "#[tailcall = 1]", "#[tailrec_mod_constr]", "#[stack_safe]",
    "#[boxed]", "#[bits(0)]", "#[bits()]", "#[spill]", "#[pack]", "#[pack(pointer)]", "#[whole]",
    "#[cfg(a)]", "#[cfg()]", "#[cfg_attr(a, tailcall)]", "#[derive()]", "#[derive(Copy, Default, Ord)]",
    "#[derive(Serialize, Deserialize)]", "#[default]", "#[repr(u8, packed)]", "#[serde(flatten)]",
    "#[serde(bound = \"<\", rename = 1)]", "#![allow(a)]", "__again", "strict", "size = 0",
    "self", "Self", "super", "crate", "_", "r#fn", "r#gen", "__", "É", "'a", "'static", "'_", "'r#a", "..", "?",
    "mut", "ref", "&", "*", "!", "unsafe", "async", "const", "move", "return", "break", "impl Sized",
    "dyn A + B", "()", "(,)", "[]", "{}", "<>", "::<>", "<T>", "::<u8>", "<const N: usize>", "<T as U>::",
    ".0", ".0.1", ".await", ".take()", ".into()", ".unpack()", ".map(|| a)", ".map(|_| a)", "m!()", "[0]",
    "Box::new", "Box", "Option", "Some", "Ok", "= 1", "as u8", "where", "1.0", "99999999999999999999", "\"\"",
];

fn count_groups(tokens: &TokenStream) -> usize {
    let groups = tokens.clone().into_iter().map(|token| match token {
        TokenTree::Group(group) => count_groups(&group.stream()),
        _ => 0,
    });
    1 + groups.sum::<usize>()
}

/// Lets `edit` change the tokens of one group, or of the whole.
fn edit_any(
    tokens: &TokenStream,
    rng: &mut Rng,
    edit: &mut dyn FnMut(&mut Vec<TokenTree>, &mut Rng),
) -> TokenStream {
    let mut trees: Vec<_> = tokens.clone().into_iter().collect();
    let mut skipped = rng.usize(..count_groups(tokens));
    for tree in &mut trees {
        let TokenTree::Group(group) = tree else { continue };
        let Some(rest) = skipped.checked_sub(count_groups(&group.stream())) else {
            *group = Group::new(group.delimiter(), edit_any(&group.stream(), rng, edit));
            return trees.into_iter().collect();
        };
        skipped = rest;
    }
    edit(&mut trees, rng);
    trees.into_iter().collect()
}

fn any_range(trees: &[TokenTree], rng: &mut Rng) -> std::ops::Range<usize> {
    if rng.u8(..4) == 0 {
        return 0..trees.len();
    }
    let start = rng.usize(..=trees.len());
    start..trees.len().min(start + rng.usize(..4))
}

pub fn mutated(tokens: &TokenStream, donor: &TokenStream, rng: &mut Rng) -> TokenStream {
    let mut borrowed = Vec::new();
    edit_any(if rng.bool() { donor } else { tokens }, rng, &mut |trees, rng| {
        borrowed = trees[any_range(trees, rng)].to_vec();
    });
    edit_any(tokens, rng, &mut |trees, rng| {
        let range = any_range(trees, rng);
        let own = || trees[range.clone()].iter().cloned();
        let fragment =
            FRAGMENTS[rng.usize(..FRAGMENTS.len())].parse::<TokenStream>().unwrap().into_iter();
        let replacement = match rng.u8(..9) {
            0 => return trees.truncate(range.start),
            1 => Vec::new(),
            2 => own().chain(own()).collect(),
            3 => {
                let delimiters = [Delimiter::Parenthesis, Delimiter::Brace, Delimiter::Bracket];
                vec![Group::new(delimiters[rng.usize(..3)], own().collect()).into()]
            }
            4 | 5 => borrowed.clone(),
            6 => fragment.collect(),
            _ => fragment.chain(own()).collect(),
        };
        trees.splice(range, replacement);
    })
}
