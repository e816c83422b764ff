//! The list of variants on a union's page, which rustdoc takes for a struct's.

use std::fmt::Write;

use quote::ToTokens;
use syn::Fields;
use syn::ext::IdentExt;

use super::model::{Union, hidden};

impl Union {
    /// Markdown, to follow the user's own docs.
    pub fn listing(&self) -> String {
        let (name, owned) = (self.input.ident.unraw(), self.names.owned.unraw());
        let mut text =
            format!("\n\n`{name}` is a packed enum, with the variants of [`{owned}`]:\n\n");
        for variant in self.variants.iter().filter(|own| hidden(&own.written.attrs).is_none()) {
            let shown = variant.fields().map(|(_, field)| match &field.ident {
                _ if hidden(&field.attrs).is_some() => "_".to_owned(),
                Some(name) => format!("{name}: {}", printed(&field.ty)),
                None => printed(&field.ty),
            });
            let fields = shown.collect::<Vec<_>>().join(", ");
            let fields = match variant.written.fields {
                Fields::Named(_) => format!(" {{ {fields} }}"),
                Fields::Unnamed(_) => format!("({fields})"),
                Fields::Unit => fields,
            };
            let _ = writeln!(text, "- `{}{fields}`", variant.written.ident);
        }
        text
    }
}

/// The type without the spaces that rustfmt would not put.
fn printed(ty: &syn::Type) -> String {
    let gaps = [" ::", ":: ", " <", "< ", " >", " ,", " ;", "& "];
    let text = ty.to_token_stream().to_string().replace('\n', " ");
    gaps.iter().fold(text, |text, gap| text.replace(gap, gap.trim()))
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::super::options::UnionOptions;
    use super::Union;

    #[test]
    fn lists_the_visible_variants_as_they_were_written() {
        let written = quote! {
            enum Value<'a> {
                Nil,
                Small(#[bits(4)] u8, [u8; 2]),
                #[boxed]
                Map { entries: std::collections::BTreeMap<&'a str, Vec<Self>> },
                #[doc(hidden)]
                Secret,
            }
        };
        let union = Union::read(syn::parse2(written).unwrap(), UnionOptions::default()).unwrap();
        let listing = union.listing();
        let lines: Vec<_> = listing.lines().filter(|line| line.starts_with('-')).collect();
        let map = "- `Map { entries: std::collections::BTreeMap<&'a str, Vec<Value::<'a>>> }`";
        assert_eq!(lines, ["- `Nil`", "- `Small(u8, [u8; 2])`", map]);
    }
}
