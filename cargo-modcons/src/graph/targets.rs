//! The functions that an indirect call can reach: those in vtables, and those whose address the user takes.
//!
//! What is made only for std to call at once, as `format_args!` makes it, is a call by its maker instead.

use std::collections::HashMap;
use std::rc::Rc;

use petgraph::graph::NodeIndex;

use super::{Functions, Graph, Node, symbols_called};
use crate::ir::{Function, Module, Object, Vtable, demangle};
use crate::name;
use crate::source::Source;

#[derive(Default)]
pub struct Targets<'a> {
    /// By their signatures.
    pub methods: HashMap<&'a str, Vec<Target<'a>>>,
    pub pointers: HashMap<&'a str, Vec<NodeIndex>>,
    pub drops: Vec<Target<'a>>,
}

pub struct Target<'a> {
    pub node: NodeIndex,
    pub function: &'a Function,
    /// Unknown for a type that the build never makes an object of.
    pub offset: Option<usize>,
    pub table: Rc<Table<'a>>,
}

/// What is known of a vtable.
pub struct Table<'a> {
    /// Its trait and those above that, or nothing if they are unknown.
    pub traits: Vec<&'a str>,
    /// Whether all of those are the user's.
    pub is_users: bool,
    /// The offset and signature of each function.
    pub slots: Vec<(usize, &'a str)>,
}

impl Table<'_> {
    /// Whether a `dyn` type with these bounds may have it.
    pub fn is_for(&self, bounds: &str) -> bool {
        let wanted = name::principal(bounds);
        // rustc gives a vtable no trait if its type has only auto traits.
        self.traits.contains(&if wanted.starts_with("core::marker::") { "_" } else { wanted })
    }
}

struct Gatherer<'a, 'g> {
    graph: &'g mut Graph<'a>,
    source: &'g Source<'g>,
    found: Targets<'a>,
}

impl<'a> Targets<'a> {
    pub fn gather(graph: &mut Graph<'a>, modules: &'a [Module], source: &Source) -> Self {
        let functions: Vec<_> = graph.functions.iter().collect();
        let mut gatherer = Gatherer { graph, source, found: Self::default() };
        for module in modules {
            for object in &module.statics.objects {
                gatherer.object(object, None);
            }
            if module.is_users {
                gatherer.pointers(&module.statics.functions);
            }
        }
        for (node, function) in functions {
            gatherer.made_by(node, function);
            gatherer.implementation(node, function);
        }
        gatherer.found
    }
}

impl<'a> Gatherer<'a, '_> {
    fn made_by(&mut self, node: NodeIndex, function: &'a Function) {
        let mut called = Vec::new();
        for object in &function.pointers.objects {
            if is_lent_to_std(object, function, &self.graph.functions) {
                let methods = object.vtable.slots.iter().filter(|(offset, _)| *offset > 0);
                called.extend(methods.map(|(_, symbol)| (symbol, object.place.as_ref())));
            } else {
                self.object(object, Some(function));
            }
        }
        let is_test_harness =
            || symbols_called(function).any(|symbol| symbol.contains("test_main_static"));
        if self.source.holds(function) && !is_test_harness() {
            self.pointers(&function.pointers.functions);
        } else if !function.pointers.functions.is_empty() && function.is_stds() {
            called.extend(function.pointers.functions.iter().map(|symbol| (symbol, None)));
        }
        for (symbol, place) in called {
            if let Some(callee) = self.graph.functions.node(symbol) {
                self.graph.calls.add_edge(node, callee, place);
            }
        }
    }

    fn pointers(&mut self, symbols: &[String]) {
        let functions = &self.graph.functions;
        for node in symbols.iter().filter_map(|symbol| functions.node(symbol)) {
            self.found.pointers.entry(&functions.at(node).signature).or_default().push(node);
        }
    }

    fn object(&mut self, object: &'a Object, maker: Option<&'a Function>) {
        let (Vtable { implemented, slots }, functions) = (&*object.vtable, &self.graph.functions);
        let slots =
            slots.iter().filter_map(|(offset, symbol)| Some((*offset, functions.node(symbol)?)));
        let slots: Vec<_> =
            slots.map(|(offset, node)| (offset, node, functions.at(node))).collect();
        let above =
            slots.iter().filter_map(|(.., method)| name::qualified(&method.name)?.implemented);
        let traits = implemented
            .as_deref()
            .map(|own| [own].into_iter().chain(above.map(name::path)).collect());
        let traits: Vec<_> = traits.unwrap_or_default();
        let table = Rc::new(Table {
            is_users: !traits.is_empty() && traits.iter().all(|path| self.source.defines(path)),
            traits,
            slots: slots
                .iter()
                .map(|(offset, _, function)| (*offset, &*function.signature))
                .collect(),
        });
        let is_users_type = slots.iter().any(|(.., function)| {
            self.source.holds(function)
                || name::dropped(&function.name).is_some_and(|ty| self.source.owns(ty))
        });
        let maker = maker.filter(|maker| self.source.holds(maker) && !is_users_type);
        for (offset, mut node, function) in slots {
            if let (Some(maker), Some(implemented)) = (maker, implemented) {
                let place = object.place.as_ref();
                let way_in = self.graph.calls.add_node(Node::Object { maker, place, implemented });
                self.graph.calls.add_edge(way_in, node, place);
                node = way_in;
            }
            let target = Target { node, function, offset: Some(offset), table: table.clone() };
            match offset {
                0 => self.found.drops.push(target),
                _ => self.found.methods.entry(&function.signature).or_default().push(target),
            }
        }
    }

    /// A library's users can make an object of any type that has one of its traits, though it never does.
    fn implementation(&mut self, node: NodeIndex, function: &'a Function) {
        let Some(name::Qualified { ty, implemented: Some(implemented), rest }) =
            name::qualified(&function.name)
        else {
            return;
        };
        let implemented = name::path(implemented);
        if rest.contains("::")
            || name::objects(ty).next().is_some()
            || !self.source.has_object_of(implemented)
        {
            return;
        }
        let functions = &self.graph.functions;
        let table = Rc::new(Table { traits: vec![implemented], is_users: true, slots: Vec::new() });
        let target = |node| Target {
            node,
            function: functions.at(node),
            offset: None,
            table: table.clone(),
        };
        self.found.methods.entry(&function.signature).or_default().push(target(node));
        self.found.drops.extend(functions.glue_of(ty).map(target));
    }
}

/// Whether an object is made for a function of std's that has no body here.
fn is_lent_to_std(object: &Object, maker: &Function, functions: &Functions) -> bool {
    let unseen = |symbol: &str| functions.node(symbol).is_none().then(|| demangle(symbol));
    // A new thread has a stack of its own.
    let calls_it = |callee: String| !callee.contains("::thread::");
    // A derived `Debug` with many fields puts them in an array first.
    let is_printed = || {
        object.vtable.implemented.as_deref() == Some("core::fmt::Debug")
            && symbols_called(maker)
                .filter_map(unseen)
                .any(|callee| callee.starts_with("<core::fmt::"))
    };
    object.passed_to.as_deref().and_then(unseen).is_some_and(calls_it) || is_printed()
}
