//! The ways to name a variant, and to build one.

use crate::prelude::*;

#[twice]
mod cases {
    pub mod shapes {
        use crate::prelude::*;

        #[inline_union]
        #[derive(Debug)]
        pub enum Shape<T> {
            Dot,
            Circle {
                radius: u16,
            },
            #[boxed]
            Labelled {
                label: Box<dyn std::fmt::Debug>,
                text: &'static [u8],
                extra: T,
            },
        }

        #[stack_safe]
        #[derive(Debug)]
        pub enum Plan {
            Scan,
            Join { left: Box<Plan>, right: Box<Plan>, on: Tracked },
        }
    }

    use shapes::{Plan, Shape};

    #[as_written(Shape, Plan)]
    pub fn fields_are_evaluated_as_written_and_coerced() -> (Shape<Tracked>, Plan) {
        let text = b"ab";
        let shape = Shape::Labelled {
            extra: Tracked::new(Tracked::new(1).id()),
            text,
            label: Box::new(Tracked::new(2)),
        };
        let scan = |id| Box::new((effect(id), Plan::Scan).1);
        (shape, Plan::Join { on: Tracked::new(3), right: scan(4), left: scan(5) })
    }

    #[as_written(Shape)]
    pub mod imports {
        use super::shapes::Shape::{self, *};

        #[derive(Debug)]
        pub struct Beside(pub u16);

        const LIMIT: u16 = 4;

        pub fn all() -> Vec<(Shape<u8>, Option<Beside>)> {
            let shapes = vec![Dot, Circle { radius: LIMIT }, Shape::<u8>::Circle { radius: 1 }];
            let beside = |shape: &Shape<u8>| match *shape {
                Dot | Circle { radius: LIMIT } => None,
                Circle { radius } => Some(Beside(radius)),
                Labelled { .. } => unreachable!(),
            };
            shapes.into_iter().map(|shape| (beside(&shape), shape)).map(|(a, b)| (b, a)).collect()
        }
    }

    pub use imports::all as variants_can_be_imported;

    #[as_written(shapes::Shape)]
    trait Measure {
        fn shape(&self) -> Shape<()>;

        fn width(&self) -> u16 {
            if let shapes::Shape::Circle { radius } = self.shape() { 2 * radius } else { 0 }
        }
    }

    impl Measure for u16 {
        #[as_written(Shape)]
        fn shape(&self) -> Shape<()> {
            Shape::Circle { radius: *self }
        }
    }

    impl<T> Shape<T> {
        #[as_written(Self)]
        fn doubled(self) -> Self {
            match self {
                Self::Circle { radius } => Self::Circle { radius: 2 * radius },
                other => other,
            }
        }
    }

    impl<T> Shape<T> {
        #[as_written(Shape)]
        fn radius(&self) -> u16 {
            if let Self::Circle { radius } = self { *radius } else { 0 }
        }
    }

    #[as_written(Shape)]
    #[deny(unused_parens)]
    pub fn a_literal_is_matched() -> bool {
        if let Shape::<()>::Circle { radius } = (Shape::Circle { radius: 2 }) {
            radius == 2
        } else {
            false
        }
    }

    pub fn on_a_trait_or_a_method() -> (u16, u16, Shape<()>) {
        (3.width(), 5.shape().radius(), 4.shape().doubled())
    }
}

compare! {
    fields_are_evaluated_as_written_and_coerced,
    variants_can_be_imported,
    a_literal_is_matched,
    on_a_trait_or_a_method,
}
