//! Why a call cannot join the loop, in the user's words.

/// The most contexts around a site, which keeps the expansion linear.
pub const MAX_LAYERS: usize = 64;

/// The most variables and temporaries that are followed at once, for the same reason.
pub const MAX_ALIVE: usize = 256;

/// Why a call stays ordinary, whatever its types are.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Reason {
    Refused,
    ResultIsUsed,
    InClosure,
    InAsyncBlock,
    /// An `async fn` calls another function, or has more to do afterwards.
    NotAwaitedLast,
    OpaqueOutput,
    InMacro,
    NotCalled,
    /// The callee is not marked. True if the call could otherwise join the loop.
    Unmarked(bool),
    UnderAnotherMacro,
    /// It could join the loop, but the callee never loops back, so nothing would be gained.
    NotRecursive,
    /// Nothing can confirm that the callee is the function that it seems to be.
    Unconfirmed,
    OtherGenerics,
    SeparateLoop,
    NoPointer,
    StrayQuestionMark,
    MissingQuestionMark,
    TooDeep,
    TooManyValues,
    /// An earlier call, with `#[tailcall]`, runs this one first.
    OtherCallChosen,
    BorrowsLocal,
    Shadowed,
    /// The code after it would not mean the same if it were written a second time.
    NotRepeatable,
    /// The receiver cannot be read after the arguments.
    UnsteadyReceiver,
    /// The link that is assigned may or may not have been moved out.
    UnclearLink,
    /// Nothing says in which order an early exit would drop the later fields.
    UnclearOrder,
    /// The order in which rustc drops what is left of an array depends on the exits of the function.
    ArrayPattern,
    LaterEffect,
    UnknownMacro,
    HiddenTemporary,
}

impl Reason {
    /// Whether `#[tailcall]` overrides it.
    pub fn yields_to_consent(self) -> bool {
        matches!(
            self,
            Self::LaterEffect | Self::TooManyValues | Self::UnknownMacro | Self::HiddenTemporary
        )
    }
}

/// A problem and its remedy.
#[derive(Clone)]
pub struct Obstacle {
    pub problem: String,
    pub remedy: &'static str,
}

const CONSENT_TO_DROP: &str =
    "drop that first or write `#[tailcall]` to have it dropped before the call";
const PASS_OWNED: &str = "pass a value that outlives this call of the function";

impl Obstacle {
    pub fn new(problem: impl Into<String>, remedy: &'static str) -> Self {
        Self { problem: problem.into(), remedy }
    }

    /// `has_rest` if a pattern with `..` has taken from the value.
    pub fn not_kept(value: &str, has_rest: bool) -> Self {
        let problem = format!("{value} has a destructor, is still alive, and cannot be kept");
        let remedy = "drop that first, match it without `..`, or write `#[tailcall]` to have it dropped before the call";
        Self::new(problem, if has_rest { remedy } else { CONSENT_TO_DROP })
    }

    pub fn borrows_from(value: &str) -> Self {
        Self::new(format!("it borrows from {value}"), PASS_OWNED)
    }

    /// The error for a call that has to loop, by `#[tailcall]` if it `has_consent`, or by `strict`.
    pub fn error(&self, has_consent: bool) -> String {
        let Self { problem, remedy } = self;
        let otherwise =
            if has_consent { "remove `#[tailcall]`" } else { "write `#[tailcall(false)]`" };
        format!("this call cannot join the loop, as {problem}; {remedy}, or {otherwise}")
    }
}

impl From<Reason> for Obstacle {
    #[expect(clippy::too_many_lines, reason = "it is one table")]
    fn from(reason: Reason) -> Self {
        let (problem, remedy) = match reason {
            Reason::Refused => ("it is marked `#[tailcall(false)]`", "remove that"),
            Reason::ResultIsUsed => (
                "its result is used afterwards",
                "return its result, directly or through constructors and a pointer",
            ),
            Reason::InClosure => ("it is in a closure", "write the closure out as a `match`"),
            Reason::InAsyncBlock => (
                "it is in an `async` block, such as `#[async_recursion]`, `#[async_trait]` and `#[instrument]` make",
                "await it in the body of a plain `async fn`",
            ),
            Reason::NotAwaitedLast => (
                "an `async fn` loops only where it ends by awaiting a call of itself",
                "pass what is built so far to such a call",
            ),
            Reason::OpaqueOutput => ("its `async fn` returns an `impl Trait`", "name that type"),
            Reason::InMacro => ("it is in a macro call", "move it out of the macro"),
            Reason::NotCalled => ("the function is passed on, not called", "call it directly"),
            Reason::Unmarked(_) => {
                ("its function is not marked", "put `#[tailrec_mod_constr]` on that function")
            }
            Reason::UnderAnotherMacro => (
                "its function has an attribute macro that has to see each call",
                "move that attribute to a function outside the recursion",
            ),
            Reason::NotRecursive => ("its function never loops back", "mark what that calls"),
            Reason::Unconfirmed => (
                "it may name another function",
                "put `#[tailrec_mod_constr]` on the `impl` or `mod` too",
            ),
            Reason::OtherGenerics => {
                ("it has other generic arguments", "pass the function's own ones")
            }
            Reason::SeparateLoop => (
                "the two functions cannot share a loop",
                "give both the same generics and a return type that can be named, and make both methods or neither",
            ),
            Reason::NoPointer => (
                "no pointer lies between it and the result",
                "put it in a `Box`, `Rc`, `Arc` or `#[boxed]` variant",
            ),
            Reason::StrayQuestionMark => (
                "its `?` is not directly on the call inside an `Ok(..)` or `Some(..)`",
                "write it as `Ok(Node(Box::new(call()?)))`",
            ),
            Reason::MissingQuestionMark => (
                "the loop's other calls under constructors have `?` and this one has none",
                "use `?` on all or on none",
            ),
            Reason::TooDeep => {
                let problem =
                    format!("it is inside more than {MAX_LAYERS} constructors and pointers");
                return Self::new(problem, "nest it less deeply");
            }
            Reason::TooManyValues => {
                return Self::new(
                    format!(
                        "more than {MAX_ALIVE} values are in scope, too many to check for destructors"
                    ),
                    "end some in a block or write `#[tailcall]` to have them dropped before the call",
                );
            }
            Reason::OtherCallChosen => (
                "another call for the same node joins it, and only one can",
                "recurse in only one of its fields",
            ),
            Reason::BorrowsLocal => ("an argument borrows from a local value", PASS_OWNED),
            Reason::Shadowed => (
                "a name that the surrounding constructor uses means something else here",
                "rename the inner variable or move the inner item out",
            ),
            Reason::NotRepeatable => (
                "the code after it has a `break`, a `static` or a macro that cannot move to its branch",
                "evaluate that code first",
            ),
            Reason::UnsteadyReceiver => (
                "its receiver is a macro call, or an argument or a later statement may change it",
                "give the receiver a name first",
            ),
            Reason::UnclearLink => (
                "the field that it is assigned to may have been moved out",
                "use `take()` on the field",
            ),
            Reason::UnclearOrder => (
                "several later fields come from one value, in an order that only its type knows",
                "take that value apart with a pattern first",
            ),
            Reason::ArrayPattern => {
                ("a pattern in this function takes an array apart", "do that in another function")
            }
            Reason::LaterEffect => (
                "something is evaluated after it",
                "evaluate that first or write `#[tailcall]` to have the call run last",
            ),
            Reason::UnknownMacro => (
                "a macro before it may have declared a value with a destructor",
                "end that macro's block first or write `#[tailcall]` to have the value dropped before the call",
            ),
            Reason::HiddenTemporary => {
                ("a temporary that may have a destructor is still alive", CONSENT_TO_DROP)
            }
        };
        Self::new(problem, remedy)
    }
}
