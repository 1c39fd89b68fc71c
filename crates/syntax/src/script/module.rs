//! Imports and exports.

use oxc_ast::ast::{
    self, Declaration as Decl, ExportDefaultDeclarationKind as Default,
    ImportDeclarationSpecifier as Specifier, ModuleDeclaration,
};
use oxc_span::GetSpan;

use super::{Reader, span};
use crate::builder::Declaration;
use crate::{BlockId, Expr, ExprId, Space, SymbolKind};

/// The export that `require` gives.
const WHOLE: &str = "module.exports";
const SPACES: [Space; 2] = [Space::Value, Space::Type];

impl Reader<'_, '_> {
    pub(super) fn module_declaration(&mut self, node: &ModuleDeclaration) {
        match node {
            ModuleDeclaration::ImportDeclaration(import) => {
                let module = self.imported(&import.source);
                for specifier in import.specifiers.iter().flatten() {
                    let (local, at) = (&specifier.local().name, specifier.span().start);
                    match specifier {
                        Specifier::ImportSpecifier(named) => {
                            self.forward(module, &named.imported.name(), self.b.block, local, at)
                        }
                        Specifier::ImportDefaultSpecifier(_) => {
                            self.forward(module, "default", self.b.block, local, at)
                        }
                        Specifier::ImportNamespaceSpecifier(_) => {
                            self.b.define(self.b.block, local, Space::Any, module, None)
                        }
                    }
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let module = self.imported(&export.source);
                for each in &export.specifiers {
                    self.forward(
                        module,
                        &each.local.name(),
                        BlockId::EXPORTS,
                        &each.exported.name(),
                        each.span.start,
                    );
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let module = self.imported(&export.source);
                match &export.exported {
                    Some(name) => {
                        self.b.define(BlockId::EXPORTS, &name.name(), Space::Any, module, None)
                    }
                    None => self.b.glob(BlockId::EXPORTS, module),
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                export
                    .specifiers
                    .iter()
                    .for_each(|each| self.export(&each.local.name(), &each.exported.name()));
            }
            ModuleDeclaration::ExportDeclaration(export) => {
                self.statement_start = Some(export.span.start);
                self.declaration(&export.declaration);
                self.statement_start = None;
                let names = match &export.declaration {
                    Decl::VariableDeclaration(all) => all
                        .declarations
                        .iter()
                        .flat_map(|each| each.id.get_binding_identifiers())
                        .collect(),
                    other => Vec::from_iter(other.id()),
                };
                names.iter().for_each(|id| self.export(&id.name, &id.name));
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => self.export_default(export),
            ModuleDeclaration::TSExportAssignment(export) => {
                let value = self.expr(&export.expression);
                self.export_whole(value);
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    fn export_default(&mut self, export: &ast::ExportDefaultDeclaration) {
        self.statement_start = Some(export.span.start);
        let unnamed = |kind| Declaration::new(kind, "default", export.span.start, span(export));
        let (id, symbol, value) = match &export.declaration {
            Default::FunctionDeclaration(function) if function.id.is_some() => {
                (self.function_declaration(function), None, ExprId::UNKNOWN)
            }
            Default::ClassDeclaration(class) if class.id.is_some() => {
                (self.class_declaration(class), None, ExprId::UNKNOWN)
            }
            Default::TSInterfaceDeclaration(interface) => {
                (Some(self.interface(interface)), None, ExprId::UNKNOWN)
            }
            Default::FunctionDeclaration(function) => {
                let symbol = self.symbol(
                    unnamed(SymbolKind::Function),
                    function.body.as_ref().map(|body| body.span.start),
                );
                (None, Some(symbol), self.function(function, Some(symbol), None))
            }
            Default::ClassDeclaration(class) => {
                let symbol = self.symbol(unnamed(SymbolKind::Class), Some(class.body.span.start));
                (None, Some(symbol), self.class(class, Some(symbol)))
            }
            other => match other.as_expression() {
                Some(ast::Expression::Identifier(name)) => {
                    (Some(name.name.to_string()), None, ExprId::UNKNOWN)
                }
                Some(value) => {
                    let (symbol, value) =
                        self.initializer(unnamed(SymbolKind::Variable), true, value);
                    (None, symbol, value)
                }
                None => return,
            },
        };
        self.statement_start = None;
        match id {
            Some(name) => self.export(&name, "default"),
            None => self.b.define(BlockId::EXPORTS, "default", Space::Any, value, symbol),
        }
    }

    fn export(&mut self, local: &str, exported: &str) {
        // A namespace's names are all read from its own block.
        if self.b.block != BlockId::FILE {
            return;
        }
        let name = self.b.name(local);
        for space in SPACES {
            let value = self.b.expr(Expr::Name(self.after_file, name, space));
            self.b.define(BlockId::EXPORTS, exported, space, value, None);
        }
    }

    /// `module.exports = value`.
    pub(super) fn export_whole(&mut self, value: ExprId) {
        self.b.define(BlockId::EXPORTS, WHOLE, Space::Any, value, None);
        self.b.define(BlockId::EXPORTS, "default", Space::Any, value, None);
        self.b.glob(BlockId::EXPORTS, value);
    }

    pub(super) fn imported(&mut self, source: &ast::StringLiteral) -> ExprId {
        let module = self.b.module(&source.value);
        self.b.import(&source.value, module, source.span.start);
        module
    }

    pub(super) fn required(&mut self, source: &ast::StringLiteral) -> ExprId {
        let module = self.imported(source);
        let whole = self.b.member(module, WHOLE, Space::Value);
        self.b.import(WHOLE, whole, source.span.start);
        whole
    }

    /// Binds `name` of `module` in a block, as a value and as a type.
    fn forward(&mut self, module: ExprId, name: &str, block: BlockId, local: &str, offset: u32) {
        for space in SPACES {
            let value = self.b.member(module, name, space);
            self.b.import(name, value, offset);
            self.b.define(block, local, space, value, None);
        }
    }
}
