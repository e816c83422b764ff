//! The items of a case: signatures, what they stand in, and the function that makes the first call.

use fastrand::Rng;

use super::group::{Group, Home};
use super::parameters::Extra;
use super::shadows::ORIGINALS;
use crate::choice::Choose;

/// Stands in a body where the functions that are nested in it go.
pub const NESTED: &str = "@nested\n";

impl Group {
    fn signature(&self, number: usize, has_body: bool) -> String {
        let function = &self.functions[number];
        let is_nested = function.parent.is_some();
        let generics = [(Extra::Arena, "'a"), (Extra::Generic, "F: Fn(At, u32) -> u32")];
        let generics = generics.iter().filter(|(extra, _)| self.has(*extra));
        let generics = generics.map(|(_, text)| *text).collect::<Vec<_>>().join(", ");

        let mut typed = vec![["round", "Round"]];
        typed.extend(function.inputs.iter().map(|input| [&*input.pattern, input.ty]));
        typed.extend(
            self.extras.iter().map(|extra| extra.spelled()).map(|[name, ty, _]| [name, ty]),
        );
        typed.extend(self.shadow.map(|shadow| shadow.parameter(is_nested)));
        typed
            .extend((self.home_of(number) == Home::GenericImpl).then_some(["_", "PhantomData<T>"]));
        let receiver = self.receiver_of(number);
        let receiver = if has_body { receiver } else { receiver.trim_start_matches("mut ") };
        let mut parameters = Vec::from_iter((!receiver.is_empty()).then(|| receiver.to_owned()));
        let spelled =
            |[pattern, ty]: [&str; 2]| format!("{}: {ty}", if has_body { pattern } else { "_" });
        parameters.extend(typed.into_iter().map(spelled));

        let error = self.shadow.map_or("Failure", |shadow| shadow.error(is_nested));
        let returns = self.wrapped(function.returns, error);
        let signature = format!("fn f{number}<{generics}>({}) -> {returns}", parameters.join(", "));
        signature.replace("<>", "").replace(" -> ()", "")
    }

    /// The functions that are nested in `parent`, or in none.
    fn functions_in(&self, parent: Option<usize>, bodies: &[String], rng: &mut Rng) -> String {
        let function = |number: usize| {
            let attribute = match self.functions[number].is_marked {
                true if rng.one_in(20) => format!("#[stack_safe] {}", self.attribute),
                true => self.attribute.to_owned(),
                false => "#[stack_safe]".to_owned(),
            };
            let visibility = if parent.is_none() && self.home == Home::Free { "pub " } else { "" };
            let body =
                bodies[number].replace(NESTED, &self.functions_in(Some(number), bodies, rng));
            format!("{attribute}\n{visibility}{} {{\n{body}\n}}\n", self.signature(number, true))
        };
        self.children(parent).map(function).collect()
    }

    pub fn items(&self, bodies: &[String], rng: &mut Rng) -> String {
        let all = self.functions_in(None, bodies, rng);
        let is_alone = self.children(None).count() == 1;
        let around = if is_alone { "" } else { self.attribute };
        let declared: String =
            self.children(None).map(|number| self.signature(number, false) + ";\n").collect();
        let walker = "struct Walker { steps: u32, held: Tracked }";
        let items = match self.home {
            Home::Inherent => format!("{walker}\n{around}\nimpl Walker {{\n{all}}}"),
            Home::GenericImpl => format!(
                "struct Walker<T> {{ steps: u32, held: T }}\n{around}\nimpl<T> Walker<T> {{\n{all}}}"
            ),
            Home::TraitImpl => format!(
                "{walker}\ntrait Walk {{\n{declared}}}\n{around}\nimpl Walk for Walker {{\n{all}}}"
            ),
            Home::TraitDefault => {
                format!("{walker}\ntrait Walk: Sized {{\n{all}}}\nimpl Walk for Walker {{}}")
            }
            Home::Free if is_alone => all,
            Home::Free => format!("{around}\nmod group {{\nuse super::*;\n{all}}}\nuse group::f0;"),
        };
        let originals = if self.shadow.is_some() { ORIGINALS } else { "" };
        let extended = if items.contains("Extended") { "struct Extended;\n" } else { "" };
        format!("{originals}{extended}{items}\n{}", self.entry())
    }

    fn entry(&self) -> String {
        let walker = "Walker { steps: 0, held: inputs.make::<Tracked>() }";
        let mut arguments = match self.receiver_of(0) {
            "" => Vec::new(),
            "mut self" => vec![walker.to_owned()],
            "self: Box<Self>" => vec![format!("Box::new({walker})")],
            "self: &Rc<Self>" => vec![format!("&Rc::new({walker})")],
            other => vec![other.replace("self", walker)],
        };
        arguments.push("start.round".to_owned());
        let mut making = String::new();
        for (at, input) in self.functions[0].inputs.iter().enumerate() {
            let ty = input.ty;
            let (owned, borrow) = ty.strip_prefix('&').map_or((ty, ""), |target| (target, "&"));
            making += &format!("let input{at}: {owned} = inputs.make();\n");
            if ty.contains("c<") && at == 1 {
                making += "let _other_owner = input1.clone();\n";
            }
            arguments.push(format!("{borrow}input{at}"));
        }
        arguments.extend(self.extras.iter().map(|extra| extra.spelled()[2].to_owned()));
        arguments.extend(self.shadow.map(|_| "inputs.make()".to_owned()));
        arguments
            .extend((self.home == Home::GenericImpl).then(|| "PhantomData::<Tracked>".to_owned()));
        let path = if self.home == Home::Free { "f0" } else { "Walker::f0" };
        format!(
            "pub fn entry(start: Start, show: Show) {{\n\
             let (mut inputs, mut lent) = (start.inputs, start.lent);\n{making}\
             let result = {path}({});\n\
             show(&(result, lent));\n}}",
            arguments.join(", ")
        )
    }
}
