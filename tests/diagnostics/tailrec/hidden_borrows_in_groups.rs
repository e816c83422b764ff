use modcons::tailrec_mod_constr;

pub struct Owner(u32);

#[tailrec_mod_constr]
impl Owner {
    fn part(&self) -> &u32 {
        &self.0
    }

    #[tailrec_mod_constr]
    fn read(seen: &u32) -> u32 {
        match *seen {
            0 => Self::of_a_local(4),
            1 => Self::of_a_parameter(Owner(4)),
            2 => Self::of_self(Owner(4)),
            3 => Self::of_boxed_self(Box::new(Owner(4))),
            other => other,
        }
    }

    #[tailrec_mod_constr]
    fn of_a_local(n: u32) -> u32 {
        let local = Owner(n);
        Self::read(local.part())
    }

    #[tailrec_mod_constr]
    fn of_a_parameter(owner: Owner) -> u32 {
        Self::read(owner.part())
    }

    #[tailrec_mod_constr]
    fn of_self(self) -> u32 {
        Self::read(self.part())
    }

    #[tailrec_mod_constr]
    fn of_boxed_self(self: Box<Self>) -> u32 {
        Self::read(self.part())
    }
}

pub enum Expression {
    Leaf,
    Call(Box<Expression>),
}

#[derive(Clone, Copy)]
pub struct View<'a>(&'a Expression);

impl View<'_> {
    fn kind(&self) -> &Expression {
        self.0
    }
}

#[tailrec_mod_constr]
fn of_a_scrutinee(view: View<'_>) -> Expression {
    #[tailrec_mod_constr]
    fn again(view: View<'_>) -> Expression {
        of_a_scrutinee(view)
    }

    match view.kind() {
        Expression::Leaf => Expression::Leaf,
        Expression::Call(argument) => Expression::Call(Box::new(again(View(argument)))),
    }
}

fn main() {}
