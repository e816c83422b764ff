//! Keeps the precedence of the `$expr` fragments in an item that `macro_rules!` wrote.
//!
//! rustc wraps a fragment in invisible delimiters, but ignores them once they have been through a
//! procedural macro: `$sum * 2` would come out as `a + b * 2`. So they are made parentheses
//! wherever a neighbour could bind more tightly.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::Expr;

use super::spelling::{is_punct, is_word};

pub fn parenthesise(tokens: TokenStream) -> TokenStream {
    changed(tokens.clone()).unwrap_or(tokens)
}

/// `None` if nothing needs parentheses.
fn changed(tokens: TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let mut is_changed = false;
    for at in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[at] else { continue };
        let inside = changed(group.stream());
        let (delimiter, span) = if group.delimiter() == Delimiter::None
            && needs_parentheses(group, &tokens[..at], &tokens[at + 1..])
        {
            // As the macro's own tokens, they are never reported as unneeded.
            (Delimiter::Parenthesis, Span::call_site().located_at(group.span()))
        } else if inside.is_some() {
            (group.delimiter(), group.span())
        } else {
            continue;
        };
        let mut group = Group::new(delimiter, inside.unwrap_or_else(|| group.stream()));
        group.set_span(span);
        (tokens[at], is_changed) = (group.into(), true);
    }
    is_changed.then(|| tokens.into_iter().collect())
}

fn is_group(token: Option<&TokenTree>, delimiters: &[Delimiter]) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if delimiters.contains(&group.delimiter()))
}

fn needs_parentheses(fragment: &Group, before: &[TokenTree], after: &[TokenTree]) -> bool {
    const OPERATORS: &str = "+-*/%^&|<>!.?@";
    let (previous, second_previous, next) =
        (before.last(), before.iter().nth_back(1), after.first());
    let follows_arrow = is_punct(previous, ">") && is_punct(second_previous, "=-");
    let follows_comparison = is_punct(previous, "=") && is_punct(second_previous, "=!<>.");
    let is_right_operand = is_punct(previous, OPERATORS) && !follows_arrow
        || follows_comparison
        || is_word(previous, &["mut"]);
    let is_suffixed =
        is_punct(next, ".?") || is_group(next, &[Delimiter::Parenthesis, Delimiter::Bracket]);
    let is_left_operand = is_suffixed
        || is_punct(next, OPERATORS)
        || is_punct(next, "=") && is_punct(after.get(1), "=")
        || is_word(next, &["as"]);
    let is_before_block =
        is_group(next, &[Delimiter::Brace, Delimiter::None]) || is_word(next, &["else"]);
    if !is_right_operand && !is_left_operand && !is_before_block {
        return false;
    }
    match syn::parse2(fragment.stream()) {
        Ok(Expr::Field(_)) if is_group(next, &[Delimiter::Parenthesis]) => true,
        Ok(
            Expr::Field(_)
            | Expr::MethodCall(_)
            | Expr::Unary(_)
            | Expr::Reference(_)
            | Expr::Index(_)
            | Expr::Try(_),
        ) if is_before_block
            && fragment
                .stream()
                .into_iter()
                .any(|token| is_group(Some(&token), &[Delimiter::Brace, Delimiter::None])) =>
        {
            true
        }
        // `-1` may be a const argument or the end of a range pattern.
        Ok(Expr::Unary(_) | Expr::Reference(_)) => is_suffixed,
        Ok(Expr::If(_) | Expr::Match(_) | Expr::Loop(_) | Expr::Unsafe(_)) => is_left_operand,
        Ok(
            Expr::Struct(_)
            | Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Range(_)
            | Expr::Closure(_)
            | Expr::Assign(_)
            | Expr::Return(_)
            | Expr::Break(_),
        ) => true,
        Ok(_) => false,
        // `&$ty`, where the type is `dyn A + B`.
        Err(_) => {
            let first = fragment.stream().into_iter().next();
            is_word(first.as_ref(), &["dyn", "impl"])
                && (is_punct(previous, "&")
                    || is_word(previous, &["mut"])
                    || is_punct(second_previous, "'"))
        }
    }
}
