//! Has rustc check that the arms cover every value.
//!
//! A `match` that never runs has the arms' patterns, with a column for the value, one for each place in it
//! where a variant is matched, and one for each field that is tested there. A variant's column is an enum
//! of the variants that the arms name, and one more that has no values if those are all.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{Pat, Result};

use super::Writer;
use super::shape::{self, with_children};
use crate::body::code::code;
use crate::body::pattern::{self, is_irrefutable};
use crate::body::syntax::{self, bare_pattern};

struct Column {
    /// The way to its place. Two ways to one place can only make the check stricter.
    position: String,
    /// A reference to the place.
    variable: Ident,
    /// The enum's name, its variants, and the variable with the number that the type has.
    variants: Option<(Ident, Vec<Ident>, Ident)>,
}

struct Table<'a> {
    writer: &'a Writer,
    columns: Vec<Column>,
    /// They give each column its type.
    statements: TokenStream,
    row: Vec<(usize, TokenStream)>,
}

impl Writer {
    /// The arm for what `patterns` do not match, which only compiles if there is no such value.
    pub fn uncovered(&self, patterns: &[&Pat], span: Span) -> Result<(Pat, TokenStream)> {
        let (rt, all) = (&self.rt, self.fresh("all"));
        let mut table =
            Table { writer: self, columns: Vec::new(), statements: code!(), row: Vec::new() };
        table.column(String::new(), &all);
        let mut rows = Vec::new();
        for pattern in patterns {
            for row in shape::rows(pattern, &|or| self.has_variant(or))? {
                table.value(0, &row);
                rows.push(std::mem::take(&mut table.row));
            }
        }
        let rows = rows.iter().map(|row| {
            let cell = |at| {
                row.iter().find(|(own, _)| *own == at).map_or(code!(_), |(_, cell)| cell.clone())
            };
            let cells = (0..table.columns.len()).map(cell);
            code!((#(#cells,)*) => {})
        });
        let (mut enums, mut values) = (TokenStream::new(), Vec::new());
        for Column { variable, variants, .. } in &table.columns {
            values.push(variants.as_ref().map_or(code!(#variable), |(name, variants, count)| {
                let named = variants.len();
                enums.extend(code! {
                    #[allow(dead_code, nonstandard_style)]
                    enum #name<__Other> { #(#variants,)* __AnotherVariant(__Other) }
                });
                let is_all = code!(#rt::Same(#rt::count(&#count), #rt::Ty::<#rt::Count<#named>>::NEW).__answer());
                code!(#name::__AnotherVariant(#rt::refute(#rt::asked!(#is_all))))
            }));
        }
        let (statements, values) = (
            &table.statements,
            quote_spanned!(Span::mixed_site().located_at(span)=> (#(#values,)*)),
        );
        let body = code!({
            #rt::never!({
                #enums
                #statements
                match #values { #(#rows)* }
            });
            #rt::mismatch()
        });
        Ok((shape::pattern(&code!(ref #all)), body))
    }
}

impl Table<'_> {
    fn column(&mut self, position: String, variable: &Ident) -> usize {
        self.columns.iter().position(|own| own.position == position).unwrap_or_else(|| {
            self.columns.push(Column { position, variable: variable.clone(), variants: None });
            self.columns.len() - 1
        })
    }

    /// Fills in the row for `pattern`, which is matched against the place of a column.
    fn value(&mut self, column: usize, pattern: &Pat) {
        let Column { position, variable, .. } = &self.columns[column];
        let (position, variable, mut inside) = (position.clone(), variable.clone(), Vec::new());
        let outer = self.outer(pattern, &position, &mut |position, variant| {
            let variable = self.writer.fresh("value");
            inside.push((position, variable.clone(), variant.clone()));
            code!(ref #variable)
        });
        let cell = self.outer(pattern, &position, &mut |_, _| code!(_));
        self.row.push((column, code!(&(#cell))));
        if !inside.is_empty() {
            self.statements.extend(code!(let (#outer) = (*#variable) else { loop {} };));
        }
        for (position, variable, variant) in inside {
            self.variant(&position, &variable, &variant);
        }
    }

    fn variant(&mut self, position: &str, value: &Ident, pattern: &Pat) {
        let (writer, rt) = (self.writer, &self.writer.rt);
        let Some(head) = writer.names.head(pattern) else { return };
        let (count, all) = (writer.fresh("count"), writer.fresh("fields"));
        let (statements, fields) = writer.fields(pattern, &all, false);
        let peeked = head.ask(code!(#rt::Peek(#value)));
        self.statements.extend(code! {
            let #rt::Some((_, (#count, #all))) = #peeked else { loop {} };
            #statements
        });
        let column = self.column(format!("{position}/variant"), value);
        let ty = syntax::segment(&head.ty, 0).map(syntax::name).unwrap_or_default();
        let (name, variants, _) = (self.columns[column].variants)
            .get_or_insert_with(|| (format_ident!("__{ty}{column}"), Vec::new(), count));
        let variant =
            head.variant.map_or(format_ident!("__Struct"), |own| crate::derives::generated(&own));
        self.row.push((column, code!(#name::#variant)));
        let position = format!("{position}/{}", syntax::name(&variant));
        if variants.iter().all(|known| syntax::name(known) != syntax::name(&variant)) {
            variants.push(variant);
        }
        for field in fields.into_iter().filter(|field| !is_irrefutable(field.pattern)) {
            let variable = &field.variable;
            self.statements.extend(code!(let #variable = &**#variable;));
            let column = self.column(format!("{position}.{}", field.position), variable);
            self.value(column, field.pattern);
        }
    }

    /// `pattern` without its variables, and with what `variant` gives for each variant and its position.
    fn outer(
        &self,
        pattern: &Pat,
        position: &str,
        variant: &mut dyn FnMut(String, &Pat) -> TokenStream,
    ) -> Pat {
        let node = bare_pattern(pattern);
        if self.writer.names.head(node).is_some() {
            return shape::pattern(&variant(position.to_owned(), node));
        }
        let (parts, mut at) = (pattern::children(node), 0);
        match node {
            Pat::Ident(binding) if !pattern::is_unit(binding) => parts
                .first()
                .map_or(shape::pattern(&code!(_)), |inner| self.outer(inner, position, variant)),
            Pat::Reference(_) => with_children(node, |inner| self.outer(inner, position, variant)),
            _ => with_children(node, |child| {
                let step = step(node, &parts, at);
                at += 1;
                self.outer(child, &format!("{position}/{step}"), variant)
            }),
        }
    }
}

/// Tells the child `at` of `node` from every other part of the value.
fn step(node: &Pat, parts: &[&Pat], at: usize) -> String {
    let is_after_rest = parts[..at].iter().any(|part| pattern::is_rest(part));
    let index = if is_after_rest { format!("-{}", parts.len() - at) } else { at.to_string() };
    let last = |path| syntax::segment(path, 0).map(syntax::name).unwrap_or_default();
    match node {
        Pat::Struct(own) => {
            format!("{}.{}", last(&own.path), own.fields[at].member.to_token_stream())
        }
        Pat::TupleStruct(own) => format!("{}.{index}", last(&own.path)),
        _ => index,
    }
}
