//! Python, on ruff's parser.

mod annotation;
mod definition;
mod expression;
mod statement;

use ruff_python_ast::PySourceType;
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use crate::builder::{Builder, OpenType};
use crate::{BlockId, NameId, Span};

pub(crate) fn read(builder: &mut Builder) {
    read_as(builder, PySourceType::Python);
}

/// Reads a notebook's code, in which magics and shell lines can stand.
pub(crate) fn read_cells(builder: &mut Builder) {
    read_as(builder, PySourceType::Ipynb);
}

fn read_as(builder: &mut Builder, dialect: PySourceType) {
    let parsed = ruff_python_parser::parse_unchecked_source(builder.source, dialect);
    if let Some(error) = parsed.errors().first() {
        builder.syntax_error(error.location.start().into());
    }
    let mut reader = Reader {
        b: builder,
        frame: Frame::default(),
        overloads_start: None,
        takes_fixtures: false,
        variables: FxHashSet::default(),
    };
    reader.body(parsed.suite());
}

struct Reader<'b, 's> {
    b: &'b mut Builder<'s>,
    frame: Frame,
    /// Where the `@overload` stubs began that the next function's symbol takes in.
    overloads_start: Option<u32>,
    /// Whether pytest fills the parameters that are read next.
    takes_fixtures: bool,
    /// The variables that have their symbol already.
    variables: FxHashSet<(BlockId, NameId)>,
}

/// The module, class or function whose body is being read.
#[derive(Default)]
struct Frame {
    /// Set in a class's own body.
    class: Option<OpenType>,
    /// In the body of an enum, whose names are instances of it.
    is_enum: bool,
    in_function: bool,
    /// The nearest method's class, and its name for the receiver.
    method: Option<(OpenType, NameId)>,
    globals: Vec<NameId>,
    yielded: Vec<crate::ExprId>,
}

fn span(node: &impl Ranged) -> Span {
    Span::new(node.start().into(), node.end().into())
}

fn start(node: &impl Ranged) -> u32 {
    node.start().into()
}

/// The last name of `a.b.c`, or of a call to it.
fn last_name(expr: &ruff_python_ast::Expr) -> &str {
    use ruff_python_ast::Expr;
    match expr {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        _ => "",
    }
}
