//! The ways to build and take apart the types of the harness. Each `$` stands for an operand.

pub type Ty = &'static str;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Build,
    /// `node.next = $`, on a node of this type. The template has the node as its operand.
    Update(Ty),
    /// `option.method(|item| $)`. The template is the method.
    Closure,
}

pub struct Constructor {
    pub makes: Ty,
    pub template: &'static str,
    pub fields: &'static [Ty],
    pub step: Step,
    /// Whether it only looks like a context that a call can loop in.
    pub is_mimic: bool,
}

impl Constructor {
    pub fn has_pointer(&self) -> bool {
        matches!(self.step, Step::Update(_))
            || ["new(", "into(", "alloc("].iter().any(|word| self.template.contains(word))
    }
}

const fn build(makes: Ty, template: &'static str, fields: &'static [Ty]) -> Constructor {
    Constructor { makes, template, fields, step: Step::Build, is_mimic: false }
}

const fn mimic(makes: Ty, template: &'static str, fields: &'static [Ty]) -> Constructor {
    Constructor { is_mimic: true, ..build(makes, template, fields) }
}

pub const NOISY_LINK: Ty = "Option<Box<Noisy>>";
pub const LINK: Ty = "Option<Box<Node>>";

pub const CONSTRUCTORS: &[Constructor] = &[
    build("Tree", "Tree::Cons($, $)", &["Tracked", "Box<Tree>"]),
    build("Tree", "Tree::Snoc($, $)", &["Box<Tree>", "Tracked"]),
    build("Tree", "Tree::Counted($, $)", &["Box<Tree>", "u32"]),
    build("Tree", "Tree::Fork($, $, $)", &["Box<Tree>", "Tracked", "Box<Tree>"]),
    build("Tree", "Tree::Named { first: $, rest: $, last: $ }", &["Tracked", "Box<Tree>", "u32"]),
    build("Tree", "Tree::Named { last: $, rest: $, first: $ }", &["u32", "Box<Tree>", "Tracked"]),
    build("Tree", "Tree::Shared($, $)", &["Tracked", "Rc<Tree>"]),
    build("Tree", "Tree::Atomic($, $)", &["Arc<Tree>", "Tracked"]),
    build("Tree", "Tree::Deep($, $)", &["Tracked", "Deep<Box<Tree>>"]),
    build("Tree", "Tree::Maybe($)", &["Option<Box<Tree>>"]),
    build("Tree", "Tree::Pair($)", &["Box<(Tracked, Tree)>"]),
    build("Tree", "Tree::Array($)", &["Box<[Tree; 2]>"]),
    build("Tree", "Tree::Nodes($)", &[LINK]),
    build("Tree", "Tree::Noisy($)", &[NOISY_LINK]),
    build("Tree", "Tree::Word($)", &["Word"]),
    build("Box<Tree>", "Box::new($)", &["Tree"]),
    build("Box<Tree>", "Box::new($)", &["Tree"]),
    build("Box<Tree>", "$.into()", &["Tree"]),
    build("Rc<Tree>", "Rc::new($)", &["Tree"]),
    build("Rc<Tree>", "$.into()", &["Tree"]),
    build("Arc<Tree>", "::std::sync::Arc::new($)", &["Tree"]),
    build("Deep<Box<Tree>>", "Deep::new(Box::new($))", &["Tree"]),
    build("Deep<Box<Tree>>", "Deep::new($)", &["Box<Tree>"]),
    build("Deep<Box<Tree>>", "$.into()", &["Tree"]),
    build("Option<Box<Tree>>", "Some($)", &["Box<Tree>"]),
    build("Box<(Tracked, Tree)>", "Box::new($)", &["(Tracked, Tree)"]),
    build("(Tracked, Tree)", "($, $)", &["Tracked", "Tree"]),
    build("Box<[Tree; 2]>", "Box::new($)", &["[Tree; 2]"]),
    build("[Tree; 2]", "[$, $]", &["Tree", "Tree"]),
    build(LINK, "Some($)", &["Box<Node>"]),
    build("Box<Node>", "Box::new($)", &["Node"]),
    build("Node", "Node { value: $, next: $, side: $ }", &["Tracked", LINK, "Tree"]),
    build("Node", "Node { next: $, ..$ }", &[LINK, "Node"]),
    build(NOISY_LINK, "Some($)", &["Box<Noisy>"]),
    build("Box<Noisy>", "Box::new($)", &["Noisy"]),
    build("Noisy", "Noisy { value: $, side: $, next: $ }", &["Tracked", "Tree", NOISY_LINK]),
    build("Word", "Word::Cons($, $)", &["Tracked", "Word"]),
    build("Word", "Word::Fork($, $, $)", &["Word", "Tracked", "Word"]),
    build("Word", "Word::Tree($, $)", &["u32", "Tree"]),
    build("Scope<'a>", "Scope::Bind($, $)", &["Tracked", "&'a Scope<'a>"]),
    build("Scope<'a>", "Scope::Unique($, $)", &["&'a mut Scope<'a>", "Tracked"]),
    build("Scope<'a>", "Scope::Maybe($, $)", &["u32", "Option<&'a Scope<'a>>"]),
    build("Option<&'a Scope<'a>>", "Some($)", &["&'a Scope<'a>"]),
    build("&'a Scope<'a>", "arena.alloc($)", &["Scope<'a>"]),
    build("&'a mut Scope<'a>", "arena.alloc($)", &["Scope<'a>"]),
    build("Tree", "Tree::Pooled($, $)", &["Tracked", "Deep<Rc<Tree>>"]),
    build("Deep<Rc<Tree>>", "Deep::new(Rc::new($))", &["Tree"]),
    mimic("Deep<Rc<Tree>>", "$.into()", &["Tree"]),
    mimic("Box<Tree>", "$.into()", &["Node"]),
    mimic(LINK, "$.into()", &["Node"]),
    mimic("Box<Noisy>", "$.into()", &["Noisy"]),
    mimic("Box<Tree>", "mimic.alloc($)", &["Tree"]),
    mimic("Box<Node>", "mimic.alloc($)", &["Node"]),
    Constructor { step: Step::Update("Box<Node>"), ..build(LINK, "Some($)", &[LINK]) },
    Constructor { step: Step::Update("Box<Node>"), ..build("Box<Node>", "$", &[LINK]) },
    Constructor { step: Step::Update("Node"), ..build(LINK, "Some(Box::new($))", &[LINK]) },
    Constructor { step: Step::Update("Box<Noisy>"), ..build(NOISY_LINK, "Some($)", &[NOISY_LINK]) },
    Constructor { step: Step::Closure, ..build(LINK, "map", &["Box<Node>"]) },
    Constructor { step: Step::Closure, ..build(LINK, "and_then", &[LINK]) },
    Constructor { step: Step::Closure, ..build("Option<Box<Tree>>", "map", &["Box<Tree>"]) },
];

/// The types that functions return. Those of one family can be built from each other. The first
/// is in an arena.
pub const FAMILIES: &[(u32, &[Ty])] = &[
    (2, &["Scope<'a>", "&'a Scope<'a>", "&'a mut Scope<'a>", "Option<&'a Scope<'a>>"]),
    (
        16,
        &[
            "Tree",
            "Tree",
            "Tree",
            "Box<Tree>",
            "Rc<Tree>",
            "Arc<Tree>",
            "Word",
            "Word",
            LINK,
            LINK,
            LINK,
            NOISY_LINK,
            "Box<Node>",
            "Node",
            "Option<Box<Tree>>",
            "(Tracked, Tree)",
            "Deep<Box<Tree>>",
        ],
    ),
    (1, &["bool"]),
    (1, &["()"]),
    (1, &["u32"]),
];

pub const INPUTS: &[Ty] = &[
    "Tree",
    "Tree",
    "Box<Tree>",
    "Rc<Tree>",
    "Arc<Tree>",
    "&Tree",
    LINK,
    LINK,
    NOISY_LINK,
    "Word",
    "Tracked",
    "Tracked",
    "Node",
    "Box<Node>",
    "(Tracked, Tree)",
    "[Tree; 2]",
];

/// From a variable of the first type to a value of the second.
pub const CONVERSIONS: &[(Ty, Ty, &str)] = &[
    ("Box<Tree>", "Tree", "*$"),
    ("Box<Tree>", "Tree", "*$"),
    ("Box<Tree>", "Tree", "*Some($).unwrap()"),
    ("Box<Tree>", "Tree", "Some($).map(|own| *own).unwrap()"),
    ("Box<Node>", "Node", "*$"),
    ("Box<Node>", "Node", "vec![*$].remove(0)"),
    ("Box<Node>", "Tracked", "$.value"),
    ("Box<Node>", "Tracked", "(match *Some($).unwrap() { Node { value, .. } => value })"),
    ("Box<Node>", "Tree", "Some($).map(|own| Tree::Cons(own.value, own.side.into())).unwrap()"),
    ("Box<Node>", LINK, "$.next.map(|own| Box::new(Node { side: Tree::Nil, ..*own }))"),
    ("Tree", "Box<Tree>", "Some($).map(Box::new).unwrap()"),
    ("Box<Node>", LINK, "$.next"),
    ("Node", LINK, "$.next"),
    ("Box<Node>", "Tree", "$.side"),
    ("(Tracked, Tree)", "Tree", "$.1"),
    ("Rc<Tree>", "Tree", "Rc::unwrap_or_clone($)"),
    ("Arc<Tree>", "Tree", "Arc::unwrap_or_clone($)"),
    ("Deep<Box<Tree>>", "Tree", "$.into_value()"),
    ("Tree", "Rc<Tree>", "Rc::new($)"),
    ("Box<Tree>", "Rc<Tree>", "Rc::new(*$)"),
    ("&Box<Tree>", "&Tree", "&**$"),
    ("&Tracked", "Tracked", "$.clone()"),
];

pub fn literal(ty: Ty) -> Option<&'static str> {
    match ty {
        "Tree" => Some("Tree::Nil"),
        "Word" => Some("Word::Nil"),
        "Scope<'a>" => Some("Scope::End"),
        "u32" => Some("7u32"),
        _ => option_of(ty).map(|_| "None"),
    }
}

pub fn option_of(ty: Ty) -> Option<Ty> {
    ty.strip_prefix("Option<")?.strip_suffix('>')
}

/// Each constructor of `ty`, with each position that can lead to a call.
pub fn steps_from(ty: Ty) -> impl Iterator<Item = (&'static Constructor, usize)> {
    CONSTRUCTORS.iter().filter(move |constructor| constructor.makes == ty).flat_map(|constructor| {
        let is_hole = |(_, field): &(usize, &Ty)| {
            let is_base = constructor.template.contains("..") && **field == constructor.makes;
            !["Tracked", "u32"].contains(field) && !is_base
        };
        let holes: Vec<_> = constructor.fields.iter().enumerate().filter(is_hole).collect();
        holes.into_iter().map(move |(hole, _)| (constructor, hole))
    })
}

/// The fewest constructors that make `from` of a `to`, of those that any function can write.
pub fn distance(from: Ty, to: Ty) -> usize {
    let (mut reached, mut count) = (vec![from], 0);
    while !reached.contains(&to) {
        let steps = reached.iter().flat_map(|ty| steps_from(ty)).filter(|(way, _)| !way.is_mimic);
        reached = steps.map(|(constructor, hole)| constructor.fields[hole]).collect();
        reached.sort_unstable();
        reached.dedup();
        count += 1;
    }
    count
}

/// Puts the operands in a template. `#0` repeats the first, and `#1` the second.
pub fn fill(template: &str, operands: &[String]) -> String {
    let mut template = template.to_owned();
    for (position, operand) in operands.iter().enumerate() {
        template = template.replace(&format!("#{position}"), operand);
    }
    let mut parts = template.split('$');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.zip(operands).fold(first, |text, (after, operand)| {
        let is_loose = operand.starts_with(['*', '#', '&']) || operand.ends_with('}');
        if is_loose && after.starts_with('.') {
            format!("{text}({operand}){after}")
        } else {
            text + operand + after
        }
    })
}
