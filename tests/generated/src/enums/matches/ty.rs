//! The types of what is matched.

use std::rc::Rc;

use fastrand::Rng;

use crate::choice::Choose;

/// A union or a marked type, as its patterns see it.
#[derive(PartialEq)]
pub struct Definition {
    /// With its generic arguments.
    pub name: String,
    pub is_copy: bool,
    pub variants: Vec<Constructor>,
}

#[derive(PartialEq)]
pub struct Constructor {
    pub path: String,
    pub has_names: bool,
    pub fields: Vec<Ty>,
}

#[derive(Clone, PartialEq)]
pub struct Leaf {
    pub name: String,
    pub is_copy: bool,
    /// Whether a shared borrow of it may be a union's handle, and so of another type.
    pub has_handle: bool,
    pub value: String,
}

#[derive(Clone, PartialEq)]
pub enum Ty {
    Leaf(Leaf),
    Defined(Rc<Definition>),
    Option(Rc<Ty>),
    /// Its error is a `Tracked`.
    Result(Rc<Ty>),
    Tuple(Vec<Ty>),
    /// The harness's `Both`.
    Struct(Vec<Ty>),
    /// Of two.
    Array(Rc<Ty>),
    Slice(Rc<Ty>),
    Box(Rc<Ty>),
    Reference {
        is_mutable: bool,
        target: Rc<Ty>,
    },
}

/// The fields of `Both`.
pub const MEMBERS: [&str; 2] = ["first", "second"];

impl Ty {
    pub fn leaf(name: &str, is_copy: bool) -> Self {
        let (name, value) = (name.to_owned(), "draw(rng)".to_owned());
        Self::Leaf(Leaf { name, is_copy, has_handle: false, value })
    }

    pub fn tracked() -> Self {
        Self::leaf("Tracked", false)
    }

    /// One that has `core` in it.
    pub fn around(rng: &mut Rng, core: &Self) -> Self {
        if !rng.one_in(3) {
            return core.clone();
        }
        let inner = Self::around(rng, core);
        let other = [core.clone(), Self::tracked(), Self::leaf("u8", true)];
        let mut parts = vec![inner.clone(), other[rng.usize(..other.len())].clone()];
        rng.shuffle(&mut parts);
        match rng.u8(..8) {
            0 | 1 => Self::Tuple(parts),
            2 | 3 => Self::Struct(parts),
            4 => Self::Option(inner.into()),
            5 => Self::Result(inner.into()),
            6 => Self::Array(inner.into()),
            _ => Self::Box(inner.into()),
        }
    }

    pub fn borrowed(&self, is_mutable: bool) -> Self {
        Self::Reference { is_mutable, target: self.clone().into() }
    }

    /// Whether it, or anything in it short of a defined type's fields, `is_wanted`.
    fn has(&self, is_wanted: &dyn Fn(&Self) -> bool) -> bool {
        is_wanted(self)
            || match self {
                Self::Leaf(_) | Self::Defined(_) => false,
                Self::Tuple(parts) | Self::Struct(parts) => {
                    parts.iter().any(|part| part.has(is_wanted))
                }
                Self::Option(inner)
                | Self::Result(inner)
                | Self::Array(inner)
                | Self::Slice(inner)
                | Self::Box(inner)
                | Self::Reference { target: inner, .. } => inner.has(is_wanted),
            }
    }

    pub fn has_defined(&self) -> bool {
        self.has(&|ty| matches!(ty, Self::Defined(_)))
    }

    /// The attribute follows only so many references, and a match may add one.
    pub fn can_be_matched(&self) -> bool {
        let is_reference = |ty: &Self| matches!(ty, Self::Reference { .. });
        let is_double =
            |ty: &Self| matches!(ty, Self::Reference { target, .. } if target.has(&is_reference));
        self.has_defined() && !self.has(&is_double)
    }

    /// Whether a binding of it has exactly the type that it has in the plain program.
    pub fn is_exact(&self) -> bool {
        let has_handle = |ty: &Self| matches!(ty, Self::Leaf(leaf) if leaf.has_handle);
        !self.has(&|ty| {
            matches!(ty, Self::Reference { is_mutable: false, target } if target.has(&has_handle))
        })
    }

    pub fn is_copy(&self) -> bool {
        match self {
            Self::Leaf(leaf) => leaf.is_copy,
            Self::Defined(definition) => definition.is_copy,
            Self::Option(inner) | Self::Array(inner) => inner.is_copy(),
            Self::Tuple(parts) => parts.iter().all(Self::is_copy),
            Self::Reference { is_mutable, .. } => !is_mutable,
            Self::Result(_) | Self::Struct(_) | Self::Slice(_) | Self::Box(_) => false,
        }
    }

    /// The fields that a place of this type has.
    pub fn members(&self) -> Vec<(&str, &Self)> {
        match self {
            Self::Tuple(parts) => ["0", "1"].into_iter().zip(parts).collect(),
            Self::Struct(parts) => MEMBERS.into_iter().zip(parts).collect(),
            _ => Vec::new(),
        }
    }

    pub fn name(&self) -> String {
        let list = |parts: &[Self]| parts.iter().map(Self::name).collect::<Vec<_>>().join(", ");
        match self {
            Self::Leaf(leaf) => leaf.name.clone(),
            Self::Defined(definition) => definition.name.clone(),
            Self::Option(inner) => format!("Option<{}>", inner.name()),
            Self::Result(inner) => format!("Result<{}, Tracked>", inner.name()),
            Self::Tuple(parts) => format!("({})", list(parts)),
            Self::Struct(parts) => format!("Both<{}>", list(parts)),
            Self::Array(inner) => format!("[{}; 2]", inner.name()),
            Self::Slice(inner) => format!("[{}]", inner.name()),
            Self::Box(inner) => format!("Box<{}>", inner.name()),
            Self::Reference { is_mutable, target } => {
                format!("{}{}", borrow(*is_mutable), target.name())
            }
        }
    }

    /// An expression for a random value, if one can be assigned.
    pub fn value(&self) -> Option<String> {
        let either =
            |usual: String, rare| format!("if rng.u8(..4) > 0 {{ {usual} }} else {{ {rare} }}");
        Some(match self {
            Self::Leaf(leaf) if leaf.name != "_" => leaf.value.clone(),
            Self::Defined(_) => "draw(rng)".to_owned(),
            Self::Option(inner) => either(format!("Some({})", inner.value()?), "None"),
            Self::Result(inner) => either(format!("Ok({})", inner.value()?), "Err(draw(rng))"),
            Self::Tuple(parts) => format!("({}, {})", parts[0].value()?, parts[1].value()?),
            Self::Struct(parts) => {
                format!("Both {{ first: {}, second: {} }}", parts[0].value()?, parts[1].value()?)
            }
            Self::Array(inner) => format!("[{0}, {0}]", inner.value()?),
            Self::Box(inner) => format!("Box::new({})", inner.value()?),
            Self::Leaf(_) | Self::Slice(_) | Self::Reference { .. } => return None,
        })
    }
}

pub fn borrow(is_mutable: bool) -> &'static str {
    if is_mutable { "&mut " } else { "&" }
}
