//! The expansions of types use no name that the user's crate could capture, and show none that it hides.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};

use crate::common::spelling::mentions;
use crate::{entry, sentinel, stack_safe, union};

/// Collects each method call, and each name that is not the input's, reserved, or under the runtime.
struct Trusted {
    input: TokenStream,
    found: Vec<String>,
}

impl Trusted {
    fn check(&mut self, name: &syn::Ident) {
        let name = name.to_string();
        let own = name.strip_prefix("Sample").map_or(name.as_str(), |_| "Sample");
        // A warning declares its names in a block that has none of the user's tokens.
        let is_safe = ["Self", "self", "Packing", "union_is_not_packed"].contains(&own)
            || own.starts_with("__");
        if !is_safe && !mentions(self.input.clone(), own) {
            self.found.push(name);
        }
    }
}

impl VisitMut for Trusted {
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        self.found.push(call.to_token_stream().to_string());
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.check(&pattern.ident);
    }

    fn visit_expr_path_mut(&mut self, expr: &mut syn::ExprPath) {
        match &mut expr.qself {
            Some(qself) if qself.position == 0 => self.visit_qself_mut(qself),
            _ => visit_mut::visit_expr_path_mut(self, expr),
        }
    }

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        match (&path.leading_colon, &path.segments[0].ident) {
            (Some(_), root) if root == "modcons" => {}
            (Some(_), root) => self.found.push(format!("::{root}")),
            (None, first) => self.check(first),
        }
        visit_mut::visit_path_mut(self, path);
    }
}

#[track_caller]
fn assert_trusts_nothing(input: &TokenStream, expand: impl Fn(TokenStream) -> TokenStream) {
    let output = expand(input.clone());
    assert!(!mentions(output.clone(), "compile_error"), "{output}");
    let mut trusted = Trusted { input: input.clone(), found: Vec::new() };
    trusted.visit_file_mut(&mut syn::parse2(output).unwrap());
    assert!(trusted.found.is_empty(), "{:?}", trusted.found);
}

fn derives() -> TokenStream {
    let serde = cfg!(feature = "serde").then(|| quote!(Serialize, Deserialize));
    quote!(#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, #serde)])
}

#[test]
fn unions() {
    let derives = derives();
    let packed = quote! {
        A(#[bits(3)] i8, #[canonical_nan] f64, ()),
        B { #[serde(skip_serializing_if = "B", with = "B")] b: Option<Box<T>>, #[spill] c: i64 },
        C(Rc<T>, &'a T, fn(), #[pack] C),
        D(Rc<T>, Option<Rc<T>>, #[pack(pointer)] D),
        E(Rc<T>, #[spill] f64),
        #[boxed] F(T, Sample<'a, T>),
        #[default] G = 3,
    };
    for (args, whole) in
        [(quote!(), quote!()), (quote!(size = 8), quote!()), (quote!(), quote!(H(H)))]
    {
        let input = quote!(#derives enum Sample<'a, T> { #packed #whole });
        assert_trusts_nothing(&input, |item| entry::UNION.expand(&args, item));
    }
}

#[test]
fn what_is_hidden_stays_hidden() {
    let all = |item| {
        entry::UNION.expand(&quote!(size = 8), item).to_string().matches("doc (hidden)").count()
    };
    let count = |item| {
        all(item)
            - all(quote!(
                enum Sample {
                    A(Box<A>),
                    B(u8),
                }
            ))
    };
    // The variant in four enums, its constructor and two accessors; then the union and those enums.
    assert_eq!(
        count(quote!(
            enum Sample {
                A(Box<A>),
                #[doc(hidden)]
                B(u8),
            }
        )),
        7
    );
    assert_eq!(
        count(quote!(
            #[doc(hidden)]
            enum Sample {
                A(Box<A>),
                B(u8),
            }
        )),
        5
    );
}

#[test]
fn derived_impls() {
    let newtype = quote!(
        struct Sample<T>(A, PhantomData<T>);
    );
    for input in [
        &newtype,
        &quote!(
            struct Sample(fn());
        ),
        &quote!(
            enum Sample {
                A(A, B),
                B,
            }
        ),
    ] {
        assert_trusts_nothing(input, |item| entry::derive(union::pack::derive, item));
    }
    assert_trusts_nothing(&newtype, |item| entry::derive(sentinel::derive, item));
}

#[test]
fn stack_safe_types() {
    let derives = derives();
    for ty in [
        quote!(
            enum Sample {
                A(A, Box<Self>),
                B { b: Vec<Self> },
                C = 2,
            }
        ),
        quote!(
            #[serde(default)]
            struct Sample(Vec<A>, A, Vec<Self>);
        ),
    ] {
        assert_trusts_nothing(&quote!(#derives #ty), |item| {
            entry::derive(stack_safe::derive, entry::STACK_SAFE.expand(&quote!(), item))
        });
    }
}
