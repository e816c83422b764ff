//! Finds the item of the user's that each node on a cycle belongs to, and so the mark that would guard it.

use std::collections::{BTreeSet, HashMap};

use petgraph::graph::NodeIndex;

use crate::graph::{self, Graph, Node};
use crate::ir::Function;
use crate::name;
use crate::place::Place;
use crate::source::{Attribute, Item, Kind, Source};

/// The derives that `#[stack_safe]` guards.
const GUARDED_DERIVES: [&str; 8] = [
    "core::clone::Clone",
    "core::fmt::Debug",
    "core::cmp::PartialEq",
    "core::cmp::PartialOrd",
    "core::cmp::Ord",
    "core::hash::Hash",
    "serde_core::ser::Serialize",
    "serde_core::de::Deserialize",
];

pub struct Marks<'a> {
    pub all: Vec<Mark<'a>>,
    members: HashMap<NodeIndex, Member>,
}

pub struct Mark<'a> {
    pub subject: Subject,
    /// As reports print it. A generic impl has one for each type.
    pub names: BTreeSet<String>,
    /// Absent if a macro made it up.
    pub item: Option<&'a Item>,
    pub place: Option<Place>,
    pub nodes: Vec<NodeIndex>,
}

/// What a mark goes on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Function,
    Closure,
    /// A trait object that no function's guard would cover.
    Object,
    /// A type's drop and derives. With a `Drop` impl of its own, only its derives.
    Type {
        has_own_drop: bool,
    },
    /// The drop of a type that has a `Drop` impl of its own.
    OwnDrop,
    /// A derive that `#[stack_safe]` leaves as it is.
    Derive(String),
}

/// A node's part in a mark.
pub struct Member {
    pub mark: usize,
    pub way: Way,
}

/// How an item recurses.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Call,
    /// In an object that it makes, of this trait.
    Object(String),
    Drop,
    Derive(String),
}

/// What one node says of its mark.
struct Owner<'a> {
    subject: Subject,
    name: String,
    item: Option<&'a Item>,
    place: Option<Place>,
    way: Way,
}

struct Finder<'a, 'g> {
    graph: &'g Graph<'g>,
    source: &'a Source<'a>,
}

impl<'a> Marks<'a> {
    pub fn find(graph: &Graph, source: &'a Source) -> Self {
        let (finder, mut this) =
            (Finder { graph, source }, Self { all: Vec::new(), members: HashMap::new() });
        let mut numbers = HashMap::new();
        for node in graph.calls.node_indices().filter(|node| graph.is_on_a_cycle(*node)) {
            let Some(Owner { subject, name, item, place, way }) = finder.owner(graph.calls[node])
            else {
                continue;
            };
            // One function in the source may have many names, and one line of a macro may make many items.
            let is_code = matches!(way, Way::Call | Way::Object(_)) || subject == Subject::Closure;
            let label = if is_code { name::last_segment(&name) } else { &name };
            let mark = *numbers
                .entry((subject.clone(), place.clone(), label.to_owned()))
                .or_insert_with(|| {
                    this.all.push(Mark {
                        subject,
                        names: BTreeSet::new(),
                        item,
                        place,
                        nodes: Vec::new(),
                    });
                    this.all.len() - 1
                });
            this.all[mark].names.insert(name);
            this.all[mark].nodes.push(node);
            this.members.insert(node, Member { mark, way });
        }
        this
    }

    pub fn of(&self, node: NodeIndex) -> Option<&Member> {
        self.members.get(&node)
    }
}

impl Mark<'_> {
    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    /// The name of one way that it recurses. A type has several, and `allow` can list each.
    pub fn name_of(&self, way: &Way) -> String {
        match (&self.subject, way) {
            (Subject::Type { .. } | Subject::OwnDrop, Way::Drop) => {
                format!("<{} as Drop>", self.name())
            }
            (_, Way::Derive(derive)) => format!("<{} as {derive}>", self.name()),
            _ => self.name().to_owned(),
        }
    }

    pub fn attribute(&self) -> Attribute {
        self.item.map_or(Attribute::Absent, |item| item.attribute)
    }

    /// How much the user would rather make some other change.
    pub fn cost(&self) -> usize {
        const LAST_RESORT: usize = 10;
        let (is_generic, is_test) =
            self.item.map_or((false, false), |item| (item.is_generic, item.is_test));
        let cost = match (&self.subject, self.item.map(|item| &item.kind), self.attribute()) {
            // If the type is ever deep, this is where its author has dealt with that.
            (Subject::OwnDrop, ..) => 1,
            // Its author meant it to be the guard.
            (Subject::Type { .. }, _, Attribute::Present { is_below_a_derive, has_no_drop })
                if is_below_a_derive || has_no_drop =>
            {
                1
            }
            (_, _, Attribute::Present { .. }) | (Subject::Function, _, Attribute::Around) => {
                LAST_RESORT
            }
            (Subject::Function, Some(Kind::Function { obstacle: None, .. }), _)
            | (Subject::Type { .. }, Some(Kind::Type { has_leaf: true, .. }), _) => 2,
            // The guard of a generic type may not cover what its parameters hold.
            (Subject::Type { .. }, ..) if !is_generic => 3,
            (Subject::Function, None, _) => 3,
            _ => LAST_RESORT,
        };
        // A mark in a test does nothing for the library's users.
        cost + usize::from(is_test) * LAST_RESORT
    }
}

impl<'a> Finder<'a, '_> {
    fn owner(&self, node: Node) -> Option<Owner<'a>> {
        match node {
            Node::Dispatch => None,
            Node::Function(function) => match name::dropped(&function.name) {
                Some(ty) => self.of_glue(ty),
                None => self.of_code(function),
            },
            Node::Object { maker, place, implemented } => {
                let way = Way::Object(name::last_segment(implemented).to_owned());
                let owner = Owner { way, ..self.of_function(maker)? };
                let may_return_it = matches!(
                    owner.item.map(|item| &item.kind),
                    Some(Kind::Function { has_result: true, .. })
                );
                if graph::is_lazy(implemented) && may_return_it {
                    return Some(owner);
                }
                Some(Owner {
                    subject: Subject::Object,
                    place: place.cloned().or(owner.place),
                    ..owner
                })
            }
        }
    }

    fn of_glue(&self, ty: &str) -> Option<Owner<'a>> {
        // A closure or a future has the name of its body.
        if let Some(body) = self.graph.functions.named(ty) {
            let owner = self.of_code(body)?;
            return Some(if owner.subject == Subject::Closure {
                Owner { way: Way::Drop, ..owner }
            } else {
                owner
            });
        }
        let owner = self.of_type(ty, Way::Drop)?;
        let has_own_drop = owner.subject == Subject::Type { has_own_drop: true };
        Some(if has_own_drop { Owner { subject: Subject::OwnDrop, ..owner } } else { owner })
    }

    fn of_type(&self, ty: &str, way: Way) -> Option<Owner<'a>> {
        let name = name::printed(ty);
        let item = self.source.type_at(&name);
        if item.is_none() && !self.source.defines(&name) {
            return None;
        }
        let drop = self.graph.functions.named(&format!("<{ty} as core::ops::drop::Drop>::drop"));
        // A generated one lies within the type's own lines.
        let has_own_drop = drop.and_then(|drop| drop.place.as_ref()).is_some_and(|place| {
            item.is_none_or(|item| {
                item.place.file != place.file || !item.lines.contains(&place.line)
            })
        });
        let place = item.map(|item| item.place.clone());
        Some(Owner { subject: Subject::Type { has_own_drop }, name, item, place, way })
    }

    fn of_code(&self, function: &Function) -> Option<Owner<'a>> {
        let place = function.place.as_ref().filter(|place| self.source.has(place))?;
        if let Some(derived) = self.of_derive(function, place) {
            return Some(derived);
        }
        let (owner, name) = (self.of_function(function)?, name::printed(&function.name));
        // A marked function's body is in a closure, which is on a cycle if the guard does nothing.
        let is_body = function.is_async || self.graph.has_idle_guard;
        if is_body || name::without_closures(&name) == name {
            return Some(owner);
        }
        let name = name::without_closures(&name).to_owned() + "::{closure}";
        Some(Owner { subject: Subject::Closure, name, place: Some(place.clone()), ..owner })
    }

    /// A derive's code has the position of its type.
    fn of_derive(&self, function: &Function, place: &Place) -> Option<Owner<'a>> {
        let name::Qualified { ty, implemented, .. } = name::outermost_impl(&function.name)?;
        let (implemented, printed) = (name::path(implemented?), name::printed(ty));
        let ident = name::last_segment(&printed);
        self.source.around(place).find(|item| item.is_type() && item.ident == ident)?;
        let derive = name::last_segment(implemented).to_owned();
        let owner = self.of_type(ty, Way::Derive(derive.clone()))?;
        // serde's traits were in the crate of that name until 1.0.220.
        if GUARDED_DERIVES.contains(&implemented.replace("serde::", "serde_core::").as_str()) {
            return Some(owner);
        }
        Some(Owner { subject: Subject::Derive(derive), ..owner })
    }

    /// The named function that `function` is, or is a closure in.
    fn of_function(&self, function: &Function) -> Option<Owner<'a>> {
        let (place, printed) = (function.place.as_ref()?, name::printed(&function.name));
        let mut name = name::without_closures(&printed).to_owned();
        let item = self
            .source
            .around(place)
            .find(|item| !item.is_type() && item.ident == name::last_segment(&name));
        // A trait's default method is one function, whatever types have it.
        if let Some(Item { kind: Kind::Function { is_in_a_trait: true, .. }, ident, .. }) = item
            && let Some(implemented) =
                name::qualified(&function.name).and_then(|name| name.implemented)
        {
            name = format!("{}::{ident}", name::path(implemented));
        }
        let place = item.map_or(place, |item| &item.place).clone();
        Some(Owner { subject: Subject::Function, name, item, place: Some(place), way: Way::Call })
    }
}
