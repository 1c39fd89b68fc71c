use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{
    self, ElseBranch, Expr as Rs, HasArgList, HasGenericArgs, HasLoopBody, Stmt,
};

use super::Reader;
use crate::{BlockKind, Expr, ExprId, Space};

impl Reader<'_, '_> {
    pub(super) fn block(&mut self, node: Option<ast::BlockExpr>) -> ExprId {
        let Some(list) = node.and_then(|block| block.stmt_list()) else { return ExprId::UNKNOWN };
        if list.statements().all(|statement| matches!(statement, Stmt::ExprStmt(_))) {
            return self.statements(&list);
        }
        self.inside(BlockKind::Local, None, |reader| reader.statements(&list))
    }

    pub(super) fn statements(&mut self, list: &ast::StmtList) -> ExprId {
        for statement in list.statements() {
            match statement {
                Stmt::Item(item) => self.item(&item),
                Stmt::ExprStmt(statement) => _ = self.expr(statement.expr()),
                Stmt::LetStmt(statement) => {
                    let (declared, value) =
                        (self.instance_of(statement.ty()), self.expr(statement.initializer()));
                    self.block(statement.let_else().and_then(|otherwise| otherwise.block_expr()));
                    self.b.expect(value, declared);
                    let value = self.b.or(declared, value);
                    self.pattern(statement.pat(), value);
                }
            }
        }
        list.tail_expr().map_or(ExprId::NOTHING, |tail| self.expr(Some(tail)))
    }

    pub(super) fn expr(&mut self, node: Option<Rs>) -> ExprId {
        let Some(node) = node else { return ExprId::UNKNOWN };
        match node {
            Rs::PathExpr(_) => {
                let (target, offset) = self.callee(Some(node));
                self.b.reference(target, offset)
            }
            Rs::CallExpr(call) => {
                let (callee, offset) = self.callee(call.expr());
                self.call(callee, call.arg_list(), offset)
            }
            Rs::MethodCallExpr(call) => {
                let receiver = self.expr(call.receiver());
                let Some(name) = call.name_ref() else { return ExprId::UNKNOWN };
                let method =
                    self.b.member(receiver, name.text().trim_start_matches("r#"), Space::Value);
                let method = self.applied(method, call.generic_arg_list());
                self.call(method, call.arg_list(), self.start(&name))
            }
            Rs::FieldExpr(field) => {
                let of = self.expr(field.expr());
                let Some(name) = field.name_ref() else { return ExprId::UNKNOWN };
                let member = self.b.member(of, name.text().trim_start_matches("r#"), Space::Field);
                self.b.reference(member, self.start(&name))
            }
            Rs::Literal(literal) if matches!(literal.kind(), ast::LiteralKind::String(_)) => {
                self.b.builtin("str", &[])
            }
            Rs::RecordExpr(record) => self.record(&record),
            Rs::MacroExpr(call) => {
                call.macro_call().and_then(|call| self.macro_call(&call, false)).unwrap_or_default()
            }
            Rs::ClosureExpr(closure) => self.closure(&closure),
            Rs::BlockExpr(block) => self.block(Some(block)),
            Rs::ParenExpr(inner) => self.expr(inner.expr()),
            Rs::RefExpr(inner) => self.expr(inner.expr()),
            Rs::PrefixExpr(inner) => self.expr(inner.expr()),
            Rs::AwaitExpr(inner) => {
                let (future, method) = (self.expr(inner.expr()), self.b.name("output"));
                self.b.expr(Expr::Unwrap(future, method))
            }
            Rs::TryExpr(inner) => {
                let result = self.expr(inner.expr());
                self.b.send(result, "unwrap")
            }
            Rs::CastExpr(cast) => {
                self.expr(cast.expr());
                self.instance_of(cast.ty())
            }
            Rs::IndexExpr(index) => {
                let of = self.expr(index.base());
                self.expr(index.index());
                if matches!(index.index(), Some(Rs::RangeExpr(_))) {
                    of
                } else {
                    self.b.send(of, "index")
                }
            }
            Rs::TupleExpr(tuple) => {
                let items: Vec<_> = tuple.fields().map(|item| self.expr(Some(item))).collect();
                self.b.tuple(&items)
            }
            Rs::ArrayExpr(array) => {
                let items: Vec<_> = array.exprs().map(|item| self.expr(Some(item))).collect();
                self.b.builtin("Slice", &items[..items.len().min(1)])
            }
            Rs::LetExpr(test) => {
                let value = self.expr(test.expr());
                self.pattern(test.pat(), value);
                ExprId::FOREIGN
            }
            Rs::IfExpr(choice) => {
                let first = self.guarded(choice.condition(), choice.then_branch());
                let second = match choice.else_branch() {
                    Some(ElseBranch::Block(block)) => self.block(Some(block)),
                    Some(ElseBranch::IfExpr(next)) => self.expr(Some(next.into())),
                    None => ExprId::NOTHING,
                };
                self.b.or(first, second)
            }
            Rs::WhileExpr(repeat) => self.guarded(repeat.condition(), repeat.loop_body()),
            Rs::ForExpr(repeat) => {
                let iterable = self.expr(repeat.iterable());
                let item = ["into_iter", "next", "unwrap"]
                    .into_iter()
                    .fold(iterable, |to, step| self.b.send(to, step));
                self.inside(BlockKind::Local, None, |reader| {
                    reader.pattern(repeat.pat(), item);
                    reader.block(repeat.loop_body())
                })
            }
            Rs::MatchExpr(choice) => self.choice(&choice),
            Rs::ReturnExpr(result) => {
                let value = self.expr(result.expr());
                self.b.returned.push(value);
                ExprId::NOTHING
            }
            other => {
                let first = other
                    .syntax()
                    .children()
                    .map(|inner| self.expr(Rs::cast(inner)))
                    .collect::<Vec<_>>();
                match other {
                    Rs::BreakExpr(_) | Rs::ContinueExpr(_) => ExprId::NOTHING,
                    Rs::LoopExpr(_) => ExprId::UNKNOWN,
                    Rs::RangeExpr(_) => self.b.builtin("Iterator", &[ExprId::FOREIGN]),
                    // Arithmetic mostly gives the type of its left side.
                    Rs::BinExpr(both)
                        if matches!(both.op_kind(), Some(ast::BinaryOp::ArithOp(_))) =>
                    {
                        first.first().copied().unwrap_or_default()
                    }
                    _ => ExprId::FOREIGN,
                }
            }
        }
    }

    /// An expression that is not yet a reference, and where its last name stands.
    fn callee(&mut self, node: Option<Rs>) -> (ExprId, u32) {
        match node {
            Some(Rs::PathExpr(named)) if let Some(path) = named.path() => {
                let (target, offset) = self.path(&path, Space::Value);
                (
                    self.applied(
                        target,
                        path.segment().and_then(|segment| segment.generic_arg_list()),
                    ),
                    offset,
                )
            }
            Some(Rs::PathExpr(_)) | None => (ExprId::UNKNOWN, 0),
            Some(other) => (self.expr(Some(other.clone())), self.start(&other)),
        }
    }

    fn call(&mut self, callee: ExprId, arguments: Option<ast::ArgList>, offset: u32) -> ExprId {
        let arguments: Vec<_> = arguments
            .iter()
            .flat_map(ast::ArgList::args)
            .map(|each| self.expr(Some(each)))
            .collect();
        self.b.call(callee, &arguments, offset)
    }

    fn record(&mut self, record: &ast::RecordExpr) -> ExprId {
        let instance =
            record.path().map_or(ExprId::UNKNOWN, |path| self.path_instance(&path, Vec::new()));
        let Some(list) = record.record_expr_field_list() else { return instance };
        for field in list.fields() {
            self.expr(field.expr());
            if let Some(name) = field.field_name() {
                let member = self.b.member(instance, name.text(), Space::Field);
                self.b.reference(member, self.start(&name));
            }
        }
        self.expr(list.spread());
        instance
    }

    fn guarded(&mut self, condition: Option<Rs>, body: Option<ast::BlockExpr>) -> ExprId {
        self.inside(BlockKind::Local, None, |reader| {
            reader.expr(condition);
            reader.block(body)
        })
    }

    /// All arms have one type, so the first that is known gives it.
    fn choice(&mut self, choice: &ast::MatchExpr) -> ExprId {
        let subject = self.expr(choice.expr());
        let mut result = ExprId::UNKNOWN;
        for arm in choice.match_arm_list().iter().flat_map(ast::MatchArmList::arms) {
            let value = self.inside(BlockKind::Local, None, |reader| {
                reader.pattern(arm.pat(), subject);
                reader.expr(arm.guard().and_then(|guard| guard.condition()));
                reader.expr(arm.expr())
            });
            result = self.b.or(result, value);
        }
        result
    }

    fn closure(&mut self, closure: &ast::ClosureExpr) -> ExprId {
        let id = self.b.new_function(None);
        let outer = std::mem::take(&mut self.b.returned);
        self.inside(BlockKind::Local, None, |reader| {
            reader.parameters(id, closure.param_list());
            let declared = reader.instance_of(closure.ret_type().and_then(|returns| returns.ty()));
            let result = reader.expr(closure.body());
            let returned = std::mem::replace(&mut reader.b.returned, outer);
            reader.b.function(id).returns = [result]
                .into_iter()
                .chain(returned)
                .fold(declared, |known, next| reader.b.or(known, next));
        });
        self.b.expr(Expr::Function(id))
    }
}
