//! Which function of a group a call seems to name. The expansion has rustc check it.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    AngleBracketedGenericArguments, Expr, ExprPath, FnArg, GenericArgument, GenericParam, ItemFn,
    PathArguments, ReceiverKind, ReturnType, Signature, Stmt, Type,
};

use super::Member;
use super::items::Items;
use super::signature::{self, Receiver};
use crate::body::syntax::{self, bare};
use crate::common::spelling::{self, has_punct, is_among, is_punct, mentions};

/// Where a function stands.
#[derive(Clone)]
pub enum Home {
    /// In a block of a member.
    Block,
    /// In the marked module.
    Module,
    /// In the marked impl, whose header has these words.
    Impl(Vec<Ident>),
    /// The attribute is on the function itself, and cannot see what is around it.
    Unseen(Clues),
}

/// What a function's own code says about where it stands.
#[derive(Clone, Copy)]
pub struct Clues {
    /// It has a receiver or names `Self`, so it is in an impl or a trait.
    pub has_self: bool,
    /// It calls `name(..)`, so that name means something.
    pub is_called_bare: bool,
}

pub fn clues(member: &Member) -> Clues {
    let ItemFn { sig: signature, block, .. } = &member.function;
    let outside_items = block.stmts.iter().filter(|stmt| !matches!(stmt, Stmt::Item(_)));
    let body = quote!(#(#outside_items)*);
    let has_self = signature.receiver().is_some() || mentions(quote!(#signature #body), "Self");
    let mut is_qualified = false;
    let is_called_bare = syntax::any_token(body, &mut |token, after| {
        let is_name = matches!(token, TokenTree::Ident(word) if *word == signature.ident);
        let is_bare = is_name && !is_qualified && !after.is_empty();
        is_qualified = is_punct(Some(token), ".")
            || is_punct(Some(token), ":") && (is_qualified || is_punct(after.first(), ":"));
        is_bare
    });
    Clues { has_self, is_called_bare }
}

/// How a call spells its callee.
#[derive(Clone, PartialEq)]
pub enum Spelling {
    /// `name(..)`.
    Bare,
    /// `self::name(..)`.
    InModule,
    /// `crate::..::name(..)` or `super::..::name(..)`.
    FromModules,
    /// `Self::name(..)` or `self.name(..)`.
    OnSelf,
    /// `Owner::name(..)`, with the owner if it is a single word.
    Owned(Option<Ident>),
    /// `value.name(..)`.
    Method,
}

impl Spelling {
    /// False where the value or the owner may well be of some other type.
    pub fn is_certain(&self) -> bool {
        matches!(self, Self::Bare | Self::InModule | Self::OnSelf)
    }
}

/// What a function is to the group. One that is no member is only known if it calls one.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Member,
    /// It is marked, but expands by itself after another attribute macro.
    Apart,
    Unmarked,
}

/// A function whose calls count as recursive.
pub struct Callee {
    pub signature: Signature,
    pub home: Home,
    pub standing: Standing,
    /// Functions can share a loop if this is equal, and not `None`.
    pub generics: Option<String>,
}

impl Callee {
    pub fn marked(function: &ItemFn, home: Home) -> Self {
        // A function that is nested in a method could not name `Self`.
        let has_self = matches!(home, Home::Unseen(Clues { has_self: true, .. }));
        let can_share = !has_self && signature::can_be_step(function);
        let generics = can_share.then(|| signature::generics_key(&function.sig));
        Self { signature: function.sig.clone(), home, standing: Standing::Member, generics }
    }

    pub fn receiver(&self) -> Option<Receiver> {
        Receiver::of(&self.signature)
    }

    pub fn is_async(&self) -> bool {
        self.signature.asyncness.is_some()
    }

    /// Whether a call of `callee` on a `Box<Self>` may move the value out, and this function can name `Self`.
    pub fn may_unbox_for(&self, callee: &Self) -> bool {
        let Signature { ident, .. } = &callee.signature;
        // Every box has these two.
        let is_conversion = ident == "into" || ident == "try_into";
        let takes_value =
            callee.signature.receiver().is_some_and(|own| matches!(own.kind, ReceiverKind::Value));
        takes_value && !is_conversion && !matches!(self.home, Home::Block)
    }

    /// The type and const parameters that a turbofish names.
    pub fn named_generics(&self) -> impl Iterator<Item = &Ident> {
        self.signature.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        })
    }

    /// The declared type of parameter `position`, counting `self`, which has none.
    pub fn parameter_type(&self, position: usize) -> Option<&Type> {
        match self.signature.inputs.get(position)? {
            FnArg::Typed(typed) => Some(spelling::bare(&typed.ty)),
            FnArg::Receiver(_) => None,
        }
    }

    /// Whether it takes `self` by value in a type that holds a reference, as `Pin<&mut Self>` does.
    pub fn has_wrapped_reference(&self) -> bool {
        let written = self.signature.receiver().to_token_stream();
        self.receiver() == Some(Receiver::Owned) && has_punct(written, "&")
    }

    pub fn returns_unit(&self) -> bool {
        self.returned().is_none_or(|ty| matches!(ty, Type::Tuple(unit) if unit.elems.is_empty()))
    }

    /// The name of the return type, without its path and arguments.
    pub fn returned_name(&self) -> Option<&Ident> {
        match self.returned()? {
            Type::Path(ty) => syntax::segment(&ty.path, 0),
            _ => None,
        }
    }

    pub fn returns_opaque(&self) -> bool {
        mentions(self.signature.output.to_token_stream(), "impl")
    }

    /// Whether it returns an `impl Trait` that may capture a lifetime. rustc lets no closure return
    /// both that and the type behind it.
    pub fn cannot_run_in_closure(&self) -> bool {
        self.returns_opaque()
            && (self.receiver().is_some() || has_punct(self.signature.to_token_stream(), "&'"))
    }

    pub fn returns_like(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|callee| callee.signature.output.to_token_stream().to_string());
        own == other
    }

    fn returned(&self) -> Option<&Type> {
        match &self.signature.output {
            ReturnType::Type(_, ty) => Some(spelling::bare(ty)),
            ReturnType::Default => None,
        }
    }

    /// Whether argument number `position` is a closure whose type would be a generic argument.
    fn takes_as_generic(&self, position: usize, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Closure(_) => match self.parameter_type(position) {
                // A method of another type may have the same name.
                Some(Type::Path(ty)) if self.receiver().is_none() => {
                    self.named_generics().any(|name| ty.path.is_ident(name))
                }
                ty => !matches!(ty, Some(Type::FnPtr(_))),
            },
            _ => false,
        }
    }

    fn is_own_turbofish(&self, turbofish: &AngleBracketedGenericArguments) -> bool {
        let written = turbofish.args.iter().filter(|a| !matches!(a, GenericArgument::Lifetime(_)));
        written.zip(self.named_generics()).all(|(written, own)| match written {
            GenericArgument::Type(ty) => match spelling::bare(ty) {
                Type::Path(ty) => ty.qself.is_none() && ty.path.is_ident(own),
                ty => matches!(ty, Type::Infer(_)),
            },
            _ => false,
        })
    }
}

/// A call that seems to be recursive.
pub struct Candidate<'a> {
    pub callee: usize,
    /// Of the function's name.
    pub span: Span,
    pub spelling: Spelling,
    pub receiver: Option<&'a Expr>,
    pub arguments: Vec<&'a Expr>,
    pub has_turbofish: bool,
    pub has_other_generics: bool,
}

pub struct Callees {
    pub all: Vec<Callee>,
    /// Those that are not in a block.
    by_name: HashMap<String, usize>,
}

const STD_TYPES: &[&str] = &[
    "Arc", "BTreeMap", "BTreeSet", "Box", "Cell", "Deep", "HashMap", "HashSet", "Mutex", "Option",
    "Rc", "RefCell", "Result", "String", "Vec", "VecDeque",
];

impl Callees {
    pub fn new(all: Vec<Callee>) -> Self {
        let outermost =
            all.iter().zip(0..).filter(|(callee, _)| !matches!(callee.home, Home::Block));
        let by_name =
            outermost.map(|(callee, id)| (syntax::name(&callee.signature.ident), id)).collect();
        Self { all, by_name }
    }

    /// The function that a word in a macro call may name.
    pub fn named(&self, name: &Ident, items: &Rc<Items>) -> Option<usize> {
        items.find(name).unwrap_or_else(|| self.outermost(name))
    }

    fn outermost(&self, name: &Ident) -> Option<usize> {
        self.by_name.get(&syntax::name(name)).copied()
    }

    /// The function that `path` seems to name, where `items` are in scope.
    pub fn at_path(&self, path: &ExprPath, items: &Rc<Items>) -> Option<(usize, Spelling)> {
        let (name, segments) = (syntax::segment(&path.path, 0)?, &path.path.segments);
        let owner = syntax::segment(&path.path, 1);
        let spelling = match owner {
            Some(owner) if owner == "Self" => Spelling::OnSelf,
            Some(owner) if is_among(owner, STD_TYPES) => return None,
            _ if path.qself.is_some() => Spelling::Owned(None),
            Some(owner) if syntax::is_capitalised(owner) => {
                let is_word = segments.len() == 2 && segments[0].arguments.is_none();
                Spelling::Owned(
                    (is_word && path.path.leading_colon.is_none()).then(|| owner.clone()),
                )
            }
            Some(owner) if owner == "self" => Spelling::InModule,
            Some(_) if ["self", "crate", "super"].iter().any(|root| segments[0].ident == root) => {
                Spelling::FromModules
            }
            Some(_) => return None,
            None => Spelling::Bare,
        };
        let callee = if spelling == Spelling::Bare {
            self.named(name, items)
        } else {
            self.outermost(name)
        }?;
        let is_associated = matches!(spelling, Spelling::OnSelf | Spelling::Owned(_));
        let is_possible = match &self.all[callee].home {
            Home::Block | Home::Module => !is_associated,
            Home::Impl(header) => {
                is_associated && owner.is_none_or(|owner| owner == "Self" || header.contains(owner))
            }
            Home::Unseen(clues) if clues.has_self => is_associated,
            Home::Unseen(clues) => !(is_associated && clues.is_called_bare),
        };
        is_possible.then_some((callee, spelling))
    }

    pub fn candidate<'a>(&self, expr: &'a Expr, items: &Rc<Items>) -> Option<Candidate<'a>> {
        let (callee, spelling, name, receiver, arguments, turbofish) = match expr {
            Expr::Call(call) => {
                let Expr::Path(path) = bare(&call.func) else { return None };
                let (callee, spelling) = self.at_path(path, items)?;
                let last = path.path.segments.last()?;
                let turbofish = match &last.arguments {
                    PathArguments::AngleBracketed(turbofish) => Some(turbofish),
                    _ => None,
                };
                (callee, spelling, &last.ident, None, &call.args, turbofish)
            }
            Expr::MethodCall(call) => {
                let callee = self.outermost(&call.method)?;
                self.all[callee].signature.receiver()?;
                let on_self = syntax::as_ident(&call.receiver).is_some_and(|name| name == "self");
                let spelling = if on_self { Spelling::OnSelf } else { Spelling::Method };
                let receiver = Some(&*call.receiver);
                (callee, spelling, &call.method, receiver, &call.args, call.turbofish.as_ref())
            }
            _ => return None,
        };
        let own = &self.all[callee];
        let first = usize::from(receiver.is_some());
        let has_other_generics = turbofish.is_some_and(|written| !own.is_own_turbofish(written))
            || (first..).zip(arguments).any(|(at, argument)| own.takes_as_generic(at, argument));
        (first + arguments.len() == own.signature.inputs.len()).then(|| Candidate {
            callee,
            span: name.span(),
            spelling,
            receiver,
            arguments: arguments.iter().collect(),
            has_turbofish: turbofish.is_some(),
            has_other_generics,
        })
    }
}
