//! Refuses input that is nested so deeply that parsing it would overflow rustc's stack.
//!
//! This runs before anything that recurses, so it estimates the depth of the syntax from the tokens.

use proc_macro2::{Delimiter, Punct, Spacing, Span, TokenStream, TokenTree, token_stream};
use syn::Error;

/// Unoptimised, syn overflows between 150 and 220 levels of `Box<..>`, its deepest frames.
const MAX_LEVELS: usize = 128;
/// A link of a chain, such as `.method()`, `+ 1` or `else if`, takes much less stack than a level.
const LINKS_PER_LEVEL: usize = 8;
const MAX_LINKS: usize = MAX_LEVELS * LINKS_PER_LEVEL;

pub fn check(tokens: &TokenStream) -> syn::Result<()> {
    let (mut group, mut outer) = (Reader::new(tokens.clone(), false), Vec::new());
    loop {
        let span = if let Some(token) = group.tokens.next() {
            let is_markup = group.is_markup || group.previous == Previous::MacroName;
            group.read(&token);
            if let TokenTree::Group(inner) = &token {
                let inner =
                    Reader::new(inner.stream(), is_markup && inner.delimiter() == Delimiter::Brace);
                outer.push((std::mem::replace(&mut group, inner), token.span()));
            }
            token.span()
        } else if let Some((around, span)) = outer.pop() {
            let inside = std::mem::replace(&mut group, around).depth();
            group.run.inside = group.run.inside.max(inside + LINKS_PER_LEVEL);
            span
        } else {
            return Ok(());
        };
        if group.depth() > MAX_LINKS || outer.len() > MAX_LEVELS {
            return Err(too_deep(span));
        }
    }
}

fn too_deep(span: Span) -> Error {
    let message = format!(
        "this is nested too deeply: the limit is {MAX_LEVELS} levels, or a chain of {MAX_LINKS} \
         operators, calls or `else`s; move a part into a variable, function or type of its own"
    );
    Error::new(span, message)
}

#[derive(Clone, Copy, PartialEq)]
enum Previous {
    /// An operand comes next.
    Operator,
    /// The first character of an operator, which goes on.
    Joint(char),
    Operand,
    Literal,
    Group,
    Block,
    MacroName,
    /// `#` or `'`, whose next token is no operand.
    Mark,
}

/// The tokens since the last `,` or `;`. All depths are in links.
#[derive(Default)]
struct Run {
    /// What encloses all that follows: chained operators, closures, `return`.
    chain: usize,
    /// The part of `chain` that is `else`s.
    branches: usize,
    /// The prefix operators of the current operand.
    prefixes: usize,
    /// The deepest operand.
    inside: usize,
}

/// Reads the tokens of one group.
struct Reader {
    tokens: token_stream::IntoIter,
    /// The braces of a macro call hold any language, and nobody parses them.
    is_markup: bool,
    previous: Previous,
    run: Run,
    /// The `<`s that are open. They count once a `>` shows that they are brackets.
    angles: usize,
    deepest: usize,
}

impl Reader {
    fn new(tokens: TokenStream, is_markup: bool) -> Self {
        let (tokens, previous) = (tokens.into_iter(), Previous::Operator);
        Self { tokens, is_markup, previous, run: Run::default(), angles: 0, deepest: 0 }
    }

    fn depth(&self) -> usize {
        self.deepest.max(self.run.chain + self.run.inside)
    }

    fn end_run(&mut self) {
        (self.deepest, self.run) = (self.depth(), Run::default());
    }

    fn end_statement(&mut self) {
        self.end_run();
        self.angles = 0;
    }

    fn read(&mut self, token: &TokenTree) {
        if self.is_markup {
            return;
        }
        let text =
            if let TokenTree::Ident(word) = token { word.to_string() } else { String::new() };
        let goes_on = matches!(token, TokenTree::Punct(punct) if punct.as_char() != '#')
            || text == "else"
            || text == "as";
        if self.previous == Previous::Block && !goes_on {
            self.end_statement();
        }
        self.previous = match (token, text.as_str()) {
            (TokenTree::Punct(punct), _) => self.read_operator(punct),
            _ if self.previous == Previous::Mark => Previous::Operator,
            (TokenTree::Literal(_), _) => Previous::Literal,
            (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
                Previous::Block
            }
            (TokenTree::Group(_), _) => {
                // `.method()` is one link, and `f()()` two.
                self.run.chain += usize::from(self.previous == Previous::Group);
                Previous::Group
            }
            (_, "else") => {
                // The condition of one branch does not enclose the next.
                self.deepest = self.depth();
                self.run.branches += 1;
                (self.run.chain, self.angles) = (self.run.branches, 0);
                Previous::Operator
            }
            (_, "as") => self.enclose(1),
            (_, "return" | "break" | "match" | "while") => self.enclose(LINKS_PER_LEVEL),
            (_, "mut" | "const" | "dyn" | "impl" | "move" | "if" | "in") => Previous::Operator,
            _ => Previous::Operand,
        };
    }

    fn enclose(&mut self, links: usize) -> Previous {
        self.run.chain += links;
        Previous::Operator
    }

    fn read_operator(&mut self, punct: &Punct) -> Previous {
        let mark = punct.as_char();
        match (self.previous, mark) {
            (_, '#' | '\'') | (Previous::Mark, '!') => return Previous::Mark,
            (Previous::Operand, '!') if punct.spacing() == Spacing::Alone => {
                return Previous::MacroName;
            }
            (_, ',') => self.end_run(),
            (_, ';') | (Previous::Joint('='), '>') => self.end_statement(),
            (Previous::Joint('-'), '>') | (Previous::Operator, '|') => {
                self.run.chain += LINKS_PER_LEVEL;
            }
            (_, '>') if self.angles > 0 => {
                self.run.inside =
                    self.run.inside.max(self.run.prefixes + self.angles * LINKS_PER_LEVEL);
                self.angles -= 1;
            }
            (Previous::Operand | Previous::Operator | Previous::Joint(':'), '<') => {
                self.angles += 1;
            }
            (Previous::Joint(_), _) | (_, ':') => {}
            (Previous::Operator, _) => {
                self.run.prefixes += LINKS_PER_LEVEL;
                self.run.inside = self.run.inside.max(self.run.prefixes);
                return Previous::Operator;
            }
            _ => (self.run.chain, self.run.prefixes) = (self.run.chain + 1, 0),
        }
        match (mark, punct.spacing()) {
            ('?', _) => Previous::Operand,
            ('<', _) if self.previous == Previous::Literal => Previous::Joint(mark),
            (',' | ';' | '<', _) | (_, Spacing::Alone) => Previous::Operator,
            (_, Spacing::Joint) => Previous::Joint(mark),
        }
    }
}
