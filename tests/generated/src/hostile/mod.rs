//! Surrounds a case with traits, items and macros that have the names which expansions mention.
//! The case itself uses none of them, so one that is reached was captured.

mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

pub use self::vocabulary::Vocabulary;
use crate::choice::Choose;
use crate::text::{Word, replace_words, words};

/// Names that cases use. Spelled as paths, they are free to be taken.
const PATHS: &[(&str, &str)] = &[
    ("Box", "::std::boxed::Box"),
    ("Rc", "::std::rc::Rc"),
    ("Arc", "::std::sync::Arc"),
    ("Option", "::std::option::Option"),
    ("Some", "::std::option::Option::Some"),
    ("None", "::std::option::Option::None"),
    ("Result", "::std::result::Result"),
    ("Ok", "::std::result::Result::Ok"),
    ("Err", "::std::result::Result::Err"),
    ("drop", "::std::mem::drop"),
    ("bool", "::std::primitive::bool"),
    ("u32", "::std::primitive::u32"),
];

/// An expansion no longer shows which macros it called, so these are not harvested.
const MACROS: &str = "assert assert_eq assert_ne cfg column concat debug_assert debug_assert_eq file \
    format format_args line matches module_path panic stringify thread_local todo unimplemented \
    unreachable vec write";

/// The variables of std's derives and macros. A constant of that name breaks the plain program too.
const BOUND_BY_STD: &[&str] =
    &["cmp", "f", "kind", "left_val", "names", "other", "pinned", "right_val", "state", "values"];

/// Ways to take the name `$`: among types, and among values.
const DECLARATIONS: &[(&str, &str)] = &[
    ("enum $ {}", "const $: () = ();"),
    ("mod $ {}", "static $: () = ();"),
    ("trait $ {}", "fn $() {}"),
    ("use ::std::fmt::Arguments as $;", "use ::std::f32::consts::PI as $;"),
];

/// Whether `word` is looked up in the scope where it stands.
fn is_in_scope(word: &Word) -> bool {
    !word.follows("::")
}

fn used(source: &str, is_wanted: impl Fn(&Word) -> bool) -> BTreeSet<&str> {
    words(source).filter(is_wanted).map(|word| word.text).collect()
}

impl Vocabulary {
    /// The body of a module that has `items`, and at times hostile ones before them. They are spelled
    /// anew only if `may_respell`.
    pub fn surround(&self, rng: &mut Rng, items: &str, may_respell: bool) -> String {
        let (mut items, mut around) = (items.to_owned(), String::new());
        if self.names.is_empty() {
            return items;
        }
        let has_items = rng.one_in(4);
        if may_respell && has_items && rng.bool() {
            items = with_paths(&items);
        }
        if may_respell && rng.one_in(6) {
            items = self.with_colliding_variables(rng, &items);
        }
        if has_items {
            around += &self.colliding_items(rng, &items);
        }
        if rng.one_in(4) {
            around += &self.blanket_trait(rng, &items);
        }
        if rng.one_in(8) {
            around += &colliding_macros(&items);
        }
        around + &items
    }

    /// Renames numbered variables and fields.
    pub fn with_colliding_variables(&self, rng: &mut Rng, items: &str) -> String {
        let taken = used(items, is_in_scope);
        let is_free = |name: &&str| name.starts_with(char::is_lowercase) && !taken.contains(name);
        let mut names: Vec<_> = self.names.iter().map(String::as_str).filter(is_free).collect();
        rng.shuffle(&mut names);
        let is_variable = |name: &&str| {
            let stem = name.trim_end_matches(char::is_numeric);
            stem != *name && ["v", "input", "field"].contains(&stem)
        };
        let renamed: BTreeMap<_, _> =
            taken.iter().copied().filter(is_variable).zip(names).collect();
        replace_words(items, |word| renamed.get(word.text).copied())
    }

    fn colliding_items(&self, rng: &mut Rng, items: &str) -> String {
        let (taken, (as_type, as_value)) = (used(items, is_in_scope), rng.pick(DECLARATIONS));
        let declared =
            self.names.iter().filter(|name| !taken.contains(name.as_str())).map(|name| {
                let as_value = if BOUND_BY_STD.contains(&name.as_str()) { "" } else { as_value };
                format!("{as_type} {as_value} ").replace('$', name)
            });
        declared.collect::<String>() + "\n"
    }

    fn blanket_trait(&self, rng: &mut Rng, items: &str) -> String {
        let taken = used(items, |word| word.follows(".") || word.follows("fn"));
        let receiver = rng.pick(&["self", "&self", "&mut self"]);
        let members = self.members.iter().filter(|name| !taken.contains(name.as_str()));
        let members = members.filter_map(|name| match name.starts_with(char::is_lowercase) {
            true => Some(format!("fn {name}({receiver}) {{ ::harness::captured({name:?}) }} ")),
            false => (*name == name.to_uppercase()).then(|| format!("const {name}: () = (); ")),
        });
        let members: String = members.collect();
        format!("trait Hostile: ::std::marker::Sized {{ {members}}}\nimpl<T> Hostile for T {{}}\n")
    }
}

fn with_paths(items: &str) -> String {
    replace_words(items, |word| {
        let path = PATHS.iter().find(|(name, _)| *name == word.text);
        path.filter(|_| is_in_scope(word) && !word.follows("type")).map(|(_, path)| *path)
    })
}

fn colliding_macros(items: &str) -> String {
    let taken = used(items, |word| word.precedes("!"));
    let declared = MACROS.split(' ').filter(|name| !taken.contains(name)).map(|name| {
        let error = format!("::std::compile_error!(\"the user's `{name}!` is called\")");
        format!("macro_rules! {name} {{ ($($any:tt)*) => {{ {error} }} }} ")
    });
    declared.collect::<String>() + "\n"
}
