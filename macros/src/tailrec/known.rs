//! What a name suggests of a method. Each guess is confirmed by rustc where it is used.

use quote::ToTokens;
use syn::Expr;

use super::claim::{Claim, Question, Type};
use crate::body::syntax::{self, Place, Projection, bare};
use crate::common::spelling::is_word;

/// The `self` in `self.as_mut()` or `Pin::new(&mut *self)`, which lend all of a `Pin<&mut _>`.
pub fn repinned(receiver: &Expr) -> Option<&Expr> {
    let own = match bare(receiver) {
        Expr::MethodCall(call) if call.method == "as_mut" && call.args.is_empty() => {
            &*call.receiver
        }
        Expr::Call(call) if call.args.len() == 1 => {
            syntax::as_path(&call.func)
                .filter(|path| syntax::is_associated(path, &["Pin"], "new"))?;
            let Expr::Reference(lent) = bare(&call.args[0]) else { return None };
            Some(Place::of(&lent.expr)).filter(|place| place.path() == [Projection::Deref])?.root
        }
        _ => return None,
    };
    syntax::as_ident(own).is_some_and(|name| name == "self").then_some(own)
}

/// Methods whose result, by convention, borrows from the receiver.
#[rustfmt::skip]
pub const LENDING: &[&str] = &[
    "as_bytes", "as_deref", "as_deref_mut", "as_mut", "as_mut_slice", "as_ref", "as_slice", "as_str",
    "borrow", "borrow_mut", "chars", "deref", "deref_mut", "first", "iter", "iter_mut", "last",
    "split_at", "split_first", "split_last", "trim", "trim_end", "trim_start",
    "as_path", "bytes", "char_indices", "first_mut", "get", "get_mut", "keys", "last_mut", "lines",
    "peek", "split", "split_at_mut", "split_first_mut", "split_last_mut", "split_once",
    "split_whitespace", "strip_prefix", "strip_suffix", "values", "values_mut",
];

/// Methods whose result borrows what the receiver does.
pub const FORWARDING: &[&str] = &["unwrap", "expect"];

/// Methods of std's traits that take a reference.
pub const BORROWING: &[&str] = &[
    "__lend",
    "__lend_mut",
    "as_mut",
    "as_ref",
    "borrow",
    "borrow_mut",
    "deref",
    "deref_mut",
    "fmt",
    "hash",
];

/// Methods that take a reference on any of std's containers that has them.
#[rustfmt::skip]
const BORROWING_A_CONTAINER: &[&str] = &[
    "clear", "contains", "contains_key", "ends_with", "entry", "extend", "get_or_insert",
    "get_or_insert_with", "insert", "is_empty", "is_err", "is_none", "is_ok", "is_some", "len", "pop",
    "pop_back", "pop_front", "push", "push_back", "push_front", "push_str", "remove", "replace",
    "retain", "reverse", "set", "sort", "starts_with", "swap", "take", "take_if", "truncate",
];

#[rustfmt::skip]
const CONSUMING_AN_OPTION_OR_RESULT: &[&str] = &[
    "and", "and_then", "expect", "inspect", "map", "map_or", "map_or_else", "or", "or_else",
    "transpose", "unwrap", "unwrap_or", "unwrap_or_default", "unwrap_or_else",
];
const CONSUMING_AN_OPTION: &[&str] =
    &["filter", "flatten", "is_none_or", "is_some_and", "ok_or", "ok_or_else", "xor", "zip"];
const CONSUMING_A_RESULT: &[&str] =
    &["err", "expect_err", "inspect_err", "is_err_and", "is_ok_and", "map_err", "ok", "unwrap_err"];
#[rustfmt::skip]
const CONSUMING_AN_ITERATOR: &[&str] = &[
    "chain", "cloned", "collect", "copied", "count", "enumerate", "filter", "filter_map",
    "flat_map", "flatten", "fold", "for_each", "fuse", "inspect", "last", "map", "map_while", "max",
    "max_by", "max_by_key", "min", "min_by", "min_by_key", "partition", "peekable", "product",
    "reduce", "rev", "scan", "skip", "skip_while", "step_by", "sum", "take", "take_while", "unzip",
    "zip",
];

pub fn consumes_an_option(method: &str) -> bool {
    CONSUMING_AN_OPTION_OR_RESULT.contains(&method) || CONSUMING_AN_OPTION.contains(&method)
}

pub fn lends(method: &str) -> bool {
    method == "entry" || LENDING.contains(&method)
}

pub fn borrows_a_container(method: &str) -> bool {
    BORROWING_A_CONTAINER.contains(&method) || LENDING.contains(&method)
}

/// Whether the name settles the matter so often that nothing more is worth asking.
pub fn is_commonplace(method: &str) -> bool {
    let names = ["__pass", "into", "into_iter", "into_value", "unpack", "unwrap", "expect"];
    names.contains(&method) || borrows_a_container(method)
}

/// That `method` moves a receiver of this type. A method that takes `self` by value is found first.
pub fn consumes(method: &str, receiver: &Type) -> Claim {
    let of_both = CONSUMING_AN_OPTION_OR_RESULT.contains(&method);
    let questions = [
        (consumes_an_option(method), Question::IsOption),
        (of_both || CONSUMING_A_RESULT.contains(&method), Question::IsResult),
        (CONSUMING_AN_ITERATOR.contains(&method), Question::IsIterator),
        (method == "into_iter", Question::IsIterable),
        (method == "unpack", Question::IsUnion),
        (method == "into_value", Question::IsDeepBox),
    ];
    let asked = questions.into_iter().filter(|(applies, _)| *applies);
    Claim::Known(method == "into" || method == "__pass")
        .or(Claim::any(asked.map(|(_, question)| receiver.ask(question))))
}

/// That `method` only borrows a receiver of this type. If it does not, the build fails.
pub fn borrows(method: &str, receiver: &Type) -> Claim {
    if ["cmp", "eq", "ne", "partial_cmp"].contains(&method) {
        !receiver.ask(Question::IsIterator)
    } else if borrows_a_container(method) {
        receiver.ask(Question::IsContainer).or(receiver.ask(Question::IsCounted))
    } else {
        Claim::Known(method == "downgrade" || method == "lock")
            .and(receiver.ask(Question::IsCounted))
    }
}

/// Whether the method, by its name, makes no cell and calls nothing that might.
pub fn only_looks(method: &str) -> bool {
    let is_comparison = ["cmp", "partial_cmp", "max", "min", "len"].contains(&method);
    let has_prefix = ["__", "is_", "checked_", "saturating_", "wrapping_"]
        .iter()
        .any(|prefix| method.starts_with(prefix));
    is_comparison || has_prefix || FORWARDING.contains(&method) || lends(method)
}

/// Whether the method is a common way to move a link out of a node's field.
pub fn takes_a_link(method: &str) -> bool {
    consumes_an_option(method) || ["into_iter", "into_value", "unpack"].contains(&method)
}

/// Whether `code` names one of the usual ways to get a value out from behind a `&mut`.
pub fn may_take_through_reference(code: &impl ToTokens) -> bool {
    const NAMES: &[&str] = &["drain", "pop", "remove", "replace", "swap", "take"];

    syntax::any_token(code.to_token_stream(), &mut |token, _| is_word(Some(token), NAMES))
}
