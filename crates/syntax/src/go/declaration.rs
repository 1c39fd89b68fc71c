use tree_sitter::Node;

use super::Reader;
use crate::builder::Declaration;
use crate::tree::{children, field, fields, span, start};
use crate::{BindingKind, BlockId, Expr, ExprId, Space, Span, SymbolId, SymbolKind, TypeKind};

impl Reader<'_, '_> {
    pub(super) fn import(&mut self, node: Node) -> Option<()> {
        let path = self.text(field(node, "path")?).trim_matches(['"', '`']);
        let module = self.b.module(path);
        self.b.import(path, module, start(node));
        match field(node, "name").map(|name| self.text(name)) {
            Some(".") => self.b.glob(BlockId::FILE, module),
            name => self.b.define(
                BlockId::FILE,
                name.unwrap_or(usual_name(path)),
                Space::Value,
                module,
                None,
            ),
        }
        Some(())
    }

    /// `whole` is the node that the symbol's source and doc comment belong to.
    pub(super) fn symbol(
        &mut self,
        kind: SymbolKind,
        name: Node,
        whole: Node,
        owner: Option<&str>,
    ) -> SymbolId {
        // A lone `type T …` or `var v …` takes in its keyword.
        let outer = whole.kind().ends_with("_spec").then(|| whole.parent()).flatten();
        let whole = outer
            .filter(|outer| outer.start_position().row == whole.start_position().row)
            .unwrap_or(whole);
        let signature = field(whole, "body")
            .map_or(Span::default(), |body| Span::new(start(whole), start(body)));
        let doc = self.b.comment_above(start(whole), "//");
        self.b.symbol(Declaration {
            signature,
            doc,
            owner,
            ..Declaration::new(kind, self.text(name), start(name), span(whole))
        })
    }

    pub(super) fn function_declaration(&mut self, node: Node) -> Option<()> {
        let name = field(node, "name")?;
        let symbol = self.symbol(SymbolKind::Function, name, node, None);
        let value = self.function(node, Some(symbol));
        self.b.define(BlockId::FILE, self.text(name), Space::Value, value, Some(symbol));
        Some(())
    }

    /// Each method extends its receiver's type.
    pub(super) fn method(&mut self, node: Node) -> Option<()> {
        let (name, receiver) = (field(node, "name")?, children(field(node, "receiver")?).next()?);
        let mut of = field(receiver, "type")?;
        while matches!(of.kind(), "pointer_type" | "parenthesized_type") {
            of = children(of).next()?;
        }
        let owner = self.text(field(of, "type").unwrap_or(of));
        let symbol = self.symbol(SymbolKind::Method, name, node, Some(owner));
        self.inside(Some(symbol), |reader| {
            let parameters = field(of, "type_arguments").into_iter().flat_map(children);
            let generics: Vec<_> =
                parameters.map(|each| reader.b.declare_generic(reader.text(each)).1).collect();
            let this = reader.instance_of(Some(of));
            let open = reader.b.new_type(TypeKind::Extension(this), None);
            reader.b.shape_type(open, &generics, &[]);
            field(receiver, "name")
                .map(|name| reader.b.bind(reader.text(name), BindingKind::Declared, this));
            let value = reader.function(node, Some(symbol));
            reader
                .b
                .closure(value)
                .iter()
                .for_each(|&id| reader.b.function(id).takes_receiver = true);
            reader.b.define(open.members, reader.text(name), Space::Value, value, Some(symbol));
        });
        Some(())
    }

    /// A function, a method, a literal or the type of one.
    pub(super) fn function(&mut self, node: Node, symbol: Option<SymbolId>) -> ExprId {
        let id = self.b.new_function(symbol);
        self.inside(symbol, |reader| {
            let generics = reader.type_parameters(node);
            let parameters = field(node, "parameters");
            let types = parameters.map(|list| reader.parameters(list)).unwrap_or_default();
            let variadic = parameters
                .and_then(|list| children(list).last())
                .is_some_and(|last| last.kind().starts_with("variadic"));
            let listed: Vec<_> = types.iter().map(|&of| reader.b.named("", of)).collect();
            let returns = match field(node, "result") {
                Some(list) if list.kind() == "parameter_list" => {
                    match reader.parameters(list)[..] {
                        [only] => only,
                        ref several => reader.b.tuple(several),
                    }
                }
                Some(only) => reader.instance_of(Some(only)),
                None => ExprId::NOTHING,
            };
            let (generics, parameters) = (reader.b.list(&generics), reader.b.list(&listed));
            let function = reader.b.function(id);
            (function.generics, function.parameters, function.returns) =
                (generics, parameters, returns);
            // One call's several results can fill several parameters.
            (function.variadic, function.required) =
                (variadic, (listed.len() as u32 - u32::from(variadic)).min(1));
            field(node, "body")
                .into_iter()
                .flat_map(children)
                .for_each(|inner| reader.statement(inner));
        });
        self.b.expr(Expr::Function(id))
    }

    /// Binds the names, and gives the type of each.
    fn parameters(&mut self, list: Node) -> Vec<ExprId> {
        let (mut types, mut bound) = (Vec::new(), Vec::new());
        for parameter in children(list) {
            let of = self.instance_of(field(parameter, "type"));
            let value = if parameter.kind().starts_with("variadic") {
                self.b.builtin("Slice", &[of])
            } else {
                of
            };
            let names = fields(parameter, "name");
            types.extend(std::iter::repeat_n(of, names.len().max(1)));
            bound.extend(names.into_iter().map(|name| (self.text(name), value)));
        }
        // Only now, so that `url *url.URL` does not hide the package from the next type.
        bound
            .into_iter()
            .for_each(|(name, value)| _ = self.b.bind(name, BindingKind::Declared, value));
        types
    }

    /// One line of `var` or `const`. `implied` is what a constant without a value repeats.
    pub(super) fn variables(&mut self, node: Node, implied: &mut ExprId) {
        let (names, is_global) = (fields(node, "name"), self.b.block == BlockId::FILE);
        let symbols: Vec<_> = names
            .iter()
            .map(|&name| {
                (is_global && self.text(name) != "_")
                    .then(|| self.symbol(SymbolKind::Variable, name, node, None))
            })
            .collect();
        let outer = self.b.enter_symbol(symbols.first().copied().flatten());
        let (declared, given) = (self.instance_of(field(node, "type")), field(node, "value"));
        let values = self.assigned(given, names.len());
        self.b.within = outer;
        for ((name, symbol), value) in names.into_iter().zip(symbols).zip(values) {
            if declared != ExprId::UNKNOWN || given.is_some() {
                *implied = self.b.or(declared, value);
            }
            let kind = if is_global { BindingKind::Hoisted } else { BindingKind::Declared };
            self.b.bind(self.text(name), kind, *implied).symbol = symbol;
        }
    }
}

/// The name that a package most likely has: `yaml` for `gopkg.in/yaml.v3` or `x/go-yaml/v2`.
fn usual_name(path: &str) -> &str {
    let is_version =
        |step: &&str| step.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|step| !is_version(step)).unwrap_or(path);
    let last = last.trim_start_matches("go-").trim_end_matches("-go");
    last.split('.').next().unwrap_or(last)
}
