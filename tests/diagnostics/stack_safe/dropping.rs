use modcons::stack_safe;

struct Token(String);

#[stack_safe]
#[derive(Clone)]
struct Binary {
    left: Box<Expr>,
    right: Box<Expr>,
}

#[derive(Clone)]
struct Expr(Option<Binary>);

// Emptying the `Vec` would leave the other link unguarded.
#[stack_safe]
enum Half {
    Word(Token),
    Call(Box<Half>, Vec<Half>),
}

#[stack_safe]
#[repr(C, packed)]
struct Packed(Option<Box<Packed>>);

fn main() {
    let _ = Binary::clone;
}

// Nothing here could put a guard in a cycle.
#[stack_safe]
struct Spanned<T>(T, u32);

#[stack_safe]
struct Statement(Token, u32);

#[stack_safe(lief = Self::End)]
struct Misspelt(#[flat] Token, Vec<Self>);
