//! Which function of a group a call seems to name. The expansion has rustc check it.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::{
    AngleBracketedGenericArguments, Expr, ExprPath, FnArg, GenericArgument, GenericParam, Path,
    PathArguments, ReceiverKind, ReturnType, Signature, Type,
};

use super::syntax::{self, bare};
use crate::common::spelling;

/// How a function takes `self`.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Shared,
    Unique,
    Owned,
}

impl Receiver {
    pub fn of(signature: &Signature) -> Option<Self> {
        let mutability = match &signature.receiver()?.kind {
            ReceiverKind::Reference(_, _, mutability) => mutability,
            ReceiverKind::Typed(_, ty) => match spelling::bare(ty) {
                Type::Reference(reference) => &reference.mutability,
                _ => return Some(Self::Owned),
            },
            _ => return Some(Self::Owned),
        };
        Some(if mutability.is_some() { Self::Unique } else { Self::Shared })
    }
}

/// What a path to a function may start with.
#[derive(Clone)]
pub enum Home {
    /// It is a free function.
    Free,
    /// It is in an impl, whose header has these words.
    Impl(Vec<Ident>),
    /// It is in an impl or trait that the attribute cannot see.
    SomeImpl,
    /// Nothing says which.
    Unknown,
}

/// A function whose calls count as recursive.
pub struct Callee {
    pub signature: Signature,
    pub home: Home,
    /// If not, it is only a function of the group that calls a marked one.
    pub is_marked: bool,
    /// Functions can share a loop if this is equal, and not `None`.
    pub generics: Option<String>,
}

impl Callee {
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

    /// Whether the signature settles the generic arguments in `Owner::<..>::name`.
    ///
    /// If not, only printed names could tell one instance from another, and two types may share one.
    fn settles_owner(&self, path: &Path) -> bool {
        let Some(owner) = path.segments.iter().nth_back(1) else { return true };
        let (inputs, output) = (&self.signature.inputs, &self.signature.output);
        let known = syntax::words(&quote!(#inputs #output));
        known.iter().any(|word| word == "self" || word == "Self")
            || syntax::words(&owner.arguments)
                .iter()
                .all(|word| word == "_" || known.contains(word))
    }

    /// Whether argument number `position` is a closure whose type would be a generic argument.
    fn takes_as_generic(&self, position: usize, argument: &Expr) -> bool {
        match bare(argument) {
            Expr::Closure(_) => match self.parameter_type(position) {
                Some(Type::Path(ty)) => self.named_generics().any(|name| ty.path.is_ident(name)),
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
    pub receiver: Option<&'a Expr>,
    pub arguments: Vec<&'a Expr>,
    /// False for `x.name()` and `Type::name()`, where `x` or `Type` may be some other type.
    pub is_certain: bool,
    pub has_other_generics: bool,
}

pub struct Callees {
    pub all: Vec<Callee>,
    by_name: HashMap<String, usize>,
}

const STD_TYPES: &[&str] = &[
    "Arc", "BTreeMap", "BTreeSet", "Box", "Cell", "Deep", "HashMap", "HashSet", "Mutex", "Option",
    "Rc", "RefCell", "Result", "String", "Vec", "VecDeque",
];

impl Callees {
    pub fn new(all: Vec<Callee>) -> Self {
        let names = all.iter().map(|callee| syntax::name(&callee.signature.ident));
        Self { by_name: names.zip(0..).collect(), all }
    }

    pub fn named(&self, name: &Ident) -> Option<usize> {
        self.by_name.get(&syntax::name(name)).copied()
    }

    /// The function that `path` seems to name, and whether that is certain.
    pub fn at_path(&self, path: &ExprPath) -> Option<(usize, bool)> {
        let callee = self.named(syntax::segment(&path.path, 0)?)?;
        let owner = syntax::segment(&path.path, 1);
        let is_associated = path.qself.is_some() || owner.is_some_and(syntax::is_capitalised);
        let is_local = path.path.segments.len() == 1
            || syntax::segment(&path.path, path.path.segments.len() - 1)
                .is_some_and(|first| first == "self" || first == "crate" || first == "super");
        let is_certain = match (&self.all[callee].home, owner) {
            (Home::Free | Home::Unknown, _) if !is_associated && is_local => owner.is_none(),
            (Home::Free, _) => return None,
            _ if !is_associated => return None,
            (_, Some(owner)) if owner == "Self" => true,
            (Home::Impl(header), Some(owner)) if !header.contains(owner) => return None,
            (_, Some(owner)) if STD_TYPES.iter().any(|name| owner == name) => return None,
            _ => false,
        };
        Some((callee, is_certain))
    }

    pub fn candidate<'a>(&self, expr: &'a Expr) -> Option<Candidate<'a>> {
        let (callee, name, receiver, arguments, turbofish, is_certain) = match expr {
            Expr::Call(call) => {
                let Expr::Path(path) = bare(&call.func) else { return None };
                let (callee, is_certain) = self.at_path(path)?;
                let last = path.path.segments.last()?;
                let turbofish = match &last.arguments {
                    PathArguments::AngleBracketed(turbofish) => Some(turbofish),
                    _ => None,
                };
                (callee, &last.ident, None, &call.args, turbofish, is_certain)
            }
            Expr::MethodCall(call) => {
                let callee = self.named(&call.method)?;
                self.all[callee].signature.receiver()?;
                let on_self = syntax::as_ident(&call.receiver).is_some_and(|name| name == "self");
                let receiver = Some(&*call.receiver);
                (callee, &call.method, receiver, &call.args, call.turbofish.as_ref(), on_self)
            }
            _ => return None,
        };
        let own = &self.all[callee];
        let first = usize::from(receiver.is_some());
        let has_other_generics = turbofish.is_some_and(|written| !own.is_own_turbofish(written))
            || (first..).zip(arguments).any(|(at, argument)| own.takes_as_generic(at, argument))
            || matches!(expr, Expr::Call(call) if syntax::as_path(&call.func).is_some_and(|path| !own.settles_owner(path)));
        (first + arguments.len() == own.signature.inputs.len()).then(|| Candidate {
            callee,
            span: name.span(),
            receiver,
            arguments: arguments.iter().collect(),
            is_certain,
            has_other_generics,
        })
    }
}
