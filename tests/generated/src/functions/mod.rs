//! Writes one random recursive function, or a group of them.

mod contexts;
mod statements;
mod types;
mod values;
mod writer;

use fastrand::Rng;

use self::types::{FAMILIES, INPUTS, Ty};
use self::writer::Writer;
use crate::choice::Choose;

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Free,
    /// The others are nested in the first.
    Nested,
    Inherent,
    TraitImpl,
    TraitDefault,
}

/// What the functions wrap their results in.
#[derive(Clone, Copy, PartialEq)]
enum Wrapper {
    None,
    Result,
    Option,
}

struct Function {
    returns: Ty,
    inputs: Vec<Ty>,
    is_marked: bool,
}

/// What the functions of one case have in common.
struct Group {
    functions: Vec<Function>,
    home: Home,
    /// Empty for a function with no `self`.
    receiver: &'static str,
    wrapper: Wrapper,
    /// The parameters that all have, after their inputs.
    extras: Vec<Extra>,
    may_consent: bool,
    /// Whether to write guards and late effects. Most cases have none, so that many calls loop.
    has_obstacles: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Arena,
    Number,
    Pattern,
    Counter,
    Borrowed,
    Generic,
    Opaque,
}

impl Extra {
    /// The parameter, and the first call's argument.
    fn spelled(self) -> (&'static str, &'static str) {
        match self {
            Self::Arena => ("arena: &'a Bump", "start.arena"),
            Self::Number => ("mut number: u32", "1"),
            Self::Pattern => ("(left, right): (u32, u32)", "(1, 2)"),
            Self::Counter => ("counter: &mut u32", "&mut counter"),
            Self::Borrowed => ("borrowed: &u32", "&3"),
            Self::Generic => ("generic: F", "note"),
            Self::Opaque => ("opaque: &impl Fn(At, u32) -> u32", "&note"),
        }
    }
}

/// The source of a case, and the number of its functions.
pub fn case(rng: &mut Rng) -> (String, usize) {
    let group = Group::random(rng);
    let mut writer = Writer::new(rng, &group);
    let bodies: Vec<_> = (0..group.functions.len()).map(|number| writer.body(number)).collect();
    let (order, has_closure) = (writer.order, writer.has_closure);
    let (items, entry) = (group.items(&bodies, rng), group.entry());
    let source = format!(
        "#[twice]\nmod copies {{\n{items}\n{entry}\n}}\n\n\
         pub fn compare(counts: &mut Counts) {{\n\
         harness::functions::compare(counts, Order::{order}, {has_closure}, copies::plain::entry, copies::marked::entry);\n}}\n"
    );
    (source, bodies.len())
}

impl Group {
    fn random(rng: &mut Rng) -> Self {
        let (family, count) = (rng.weighted(FAMILIES), rng.weighted(&[(6, 1), (3, 2), (1, 3)]));
        let home = rng.weighted(&[
            (5, Home::Free),
            (u32::from(count > 1), Home::Nested),
            (3, Home::Inherent),
            (1, Home::TraitImpl),
            (u32::from(count == 1), Home::TraitDefault),
        ]);
        let receiver = match home {
            Home::Free | Home::Nested => "",
            _ => rng.pick(&[
                "",
                "&self",
                "&mut self",
                "&mut self",
                "self",
                "self: Box<Self>",
                "self: &Rc<Self>",
            ]),
        };
        let (common, is_uniform) = (rng.pick(family), rng.bool());
        let functions =
            (0..count).map(|number| Function {
                returns: if is_uniform { common } else { rng.pick(family) },
                inputs: (0..rng.weighted(&[(2, 0), (5, 1), (1, 2)]))
                    .map(|_| {
                        if INPUTS.contains(&common) && rng.bool() {
                            common
                        } else {
                            rng.pick(INPUTS)
                        }
                    })
                    .collect(),
                is_marked: number == 0 || !rng.one_in(12),
            });
        let functions = functions.collect();
        let optional = [
            Extra::Number,
            Extra::Pattern,
            Extra::Counter,
            Extra::Borrowed,
            Extra::Generic,
            Extra::Opaque,
        ];
        let mut extras: Vec<_> = optional.into_iter().filter(|_| rng.one_in(7)).collect();
        let has_arena = common.contains("'a");
        extras.extend(has_arena.then_some(Extra::Arena));
        let wrapper =
            rng.weighted(&[(6, Wrapper::None), (3, Wrapper::Result), (1, Wrapper::Option)]);
        // With consent an early exit is checked only by what is left, and an arena drops nothing.
        let may_consent = count == 1 && !has_arena && wrapper != Wrapper::Option && rng.one_in(4);
        Self {
            functions,
            home,
            receiver,
            wrapper,
            extras,
            may_consent,
            has_obstacles: may_consent || rng.one_in(3),
        }
    }

    fn wrapped(&self, ty: Ty) -> String {
        match self.wrapper {
            Wrapper::None => ty.to_owned(),
            Wrapper::Result => format!("Result<{ty}, Failure>"),
            Wrapper::Option => format!("Option<{ty}>"),
        }
    }

    fn signature(&self, number: usize, has_body: bool) -> String {
        let Function { returns, inputs, .. } = &self.functions[number];
        let generics = [(Extra::Arena, "'a"), (Extra::Generic, "F: Fn(At, u32) -> u32")];
        let generics = generics.iter().filter(|(extra, _)| self.extras.contains(extra));
        let generics = generics.map(|(_, text)| *text).collect::<Vec<_>>().join(", ");
        let mut parameters = vec![self.receiver.to_owned(), "round: Round".to_owned()];
        parameters.retain(|parameter| !parameter.is_empty());
        parameters.extend(inputs.iter().enumerate().map(|(at, ty)| format!("input{at}: {ty}")));
        parameters.extend(self.extras.iter().map(|extra| extra.spelled().0.to_owned()));
        let signature = format!(
            "fn f{number}<{generics}>({}) -> {}",
            parameters.join(", "),
            self.wrapped(returns)
        );
        let signature = signature.replace("<>", "").replace(" -> ()", "");
        if has_body {
            signature
        } else {
            signature.replace("mut number", "_").replace("(left, right)", "_") + ";"
        }
    }

    fn items(&self, bodies: &[String], rng: &mut Rng) -> String {
        let mut function = |number: usize, inner: &str| {
            let attribute = match self.functions[number].is_marked {
                true => rng.weighted(&[
                    (20, "#[tailrec_mod_constr]"),
                    (1, "#[stack_safe] #[tailrec_mod_constr]"),
                ]),
                false => "#[stack_safe]",
            };
            let visibility = if self.home == Home::Free { "pub " } else { "" };
            format!(
                "{attribute}\n{visibility}{} {{\n{inner}{}\n}}\n",
                self.signature(number, true),
                bodies[number]
            )
        };
        let others: String = (1..bodies.len()).map(|number| function(number, "")).collect();
        if self.home == Home::Nested {
            return function(0, &others);
        }
        let all = function(0, "") + &others;
        let around = if others.is_empty() { "" } else { "#[tailrec_mod_constr]" };
        let declared: String =
            (0..bodies.len()).map(|number| self.signature(number, false)).collect();
        let walker = "struct Walker { steps: u32, held: Tracked }";
        match self.home {
            Home::Inherent => format!("{walker}\n{around}\nimpl Walker {{\n{all}}}"),
            Home::TraitImpl => format!(
                "{walker}\ntrait Walk {{ {declared} }}\n{around}\nimpl Walk for Walker {{\n{all}}}"
            ),
            Home::TraitDefault => {
                format!("{walker}\ntrait Walk: Sized {{\n{all}}}\nimpl Walk for Walker {{}}")
            }
            _ if others.is_empty() => all,
            _ => format!("{around}\nmod group {{\nuse super::*;\n{all}}}\nuse group::f0;"),
        }
    }

    /// The function that makes the first call.
    fn entry(&self) -> String {
        let walker = "Walker { steps: 0, held: start.input() }";
        let receiver = match self.receiver {
            "" => String::new(),
            "self: Box<Self>" => format!("Box::new({walker}), "),
            "self: &Rc<Self>" => format!("&Rc::new({walker}), "),
            other => other.replace("self", walker) + ", ",
        };
        let (mut making, mut arguments) = (String::new(), String::new());
        for (at, ty) in self.functions[0].inputs.iter().enumerate() {
            let (owned, borrow) = ty.strip_prefix('&').map_or((*ty, ""), |target| (target, "&"));
            making += &format!("let input{at}: {owned} = start.input();\n");
            if ty.contains("c<") && at == 1 {
                making += "let _other_owner = input1.clone();\n";
            }
            arguments += &format!(", {borrow}input{at}");
        }
        self.extras.iter().for_each(|extra| arguments += &format!(", {}", extra.spelled().1));
        let path = if matches!(self.home, Home::Free | Home::Nested) { "f0" } else { "Walker::f0" };
        format!(
            "pub fn entry(start: harness::functions::Start, show: &mut dyn FnMut(&dyn std::fmt::Debug)) {{\n\
             let mut counter = 0;\n{making}\
             let result = {path}({receiver}start.round{arguments});\n\
             show(&(result, counter));\n}}"
        )
    }
}
