//! Typed slots in one environment. Two slots of the same type cannot be mixed up.

use modcons::{Embedding, Universal};

/// Holds values of any types, and knows none of them.
#[derive(Default)]
struct Environment(Vec<Universal>);

impl Environment {
    /// Shadows any earlier binding of `slot`.
    fn bind<T: 'static>(&mut self, slot: Embedding<T>, value: T) {
        self.0.push(slot.inject(value));
    }

    fn get<T: 'static>(&self, slot: Embedding<T>) -> Option<&T> {
        self.0.iter().rev().find_map(|binding| slot.project_ref(binding))
    }

    fn get_mut<T: 'static>(&mut self, slot: Embedding<T>) -> Option<&mut T> {
        self.0.iter_mut().rev().find_map(|binding| slot.project_mut(binding))
    }
}

/// Anyone who names the type can reach this slot.
const WARNINGS: Embedding<Vec<String>> = Embedding::shared();

fn main() {
    let (width, height, depth) =
        (Embedding::<u32>::fresh(), Embedding::fresh(), Embedding::fresh());
    let mut environment = Environment::default();
    environment.bind(width, 640);
    environment.bind(height, 480_u32);
    environment.bind(WARNINGS, Vec::new());
    environment.bind(width, 800);

    if environment.get::<u32>(depth).is_none() {
        environment.get_mut(WARNINGS).unwrap().push("no depth was given".into());
    }
    println!("{:?} by {:?}", environment.get(width), environment.get(height));
    println!("warnings: {:?}", environment.get(WARNINGS));
}
