use super::Builder;
use crate::program::*;
use crate::{Facts, SymbolKind};

impl Builder<'_> {
    pub(crate) fn finish(mut self) -> Facts {
        for place in 0..self.facts.symbols.len() {
            if self.facts.symbols[place].kind == SymbolKind::Field {
                self.facts.symbols[place].qualified =
                    self.unique(self.facts.symbols[place].qualified);
            }
        }
        let mut facts = self.facts;
        let Facts { bindings, blocks, names, .. } = &mut facts;
        bindings.sort_by(|a, b| {
            a.block.cmp(&b.block).then_with(|| names.get(a.name).cmp(names.get(b.name)))
        });
        let mut next = 0;
        for (index, block) in blocks.iter_mut().enumerate() {
            block.first_binding = next as u32;
            next += bindings[next..].iter().take_while(|b| b.block.index() == index).count();
        }
        let mut sites = std::mem::take(&mut facts.sites);
        sites.retain(|site| site.kind != SiteKind::Reference || !is_local(&facts, site.target));
        sites.sort_by_key(|site| site.line);
        facts.sites = sites;
        facts
    }
}

/// Whether `target` reads a parameter or a local variable. Most references do, and are no edge.
fn is_local(facts: &Facts, target: ExprId) -> bool {
    let Expr::Name(block, name, _) = facts.expr(target) else { return false };
    let blocks = std::iter::successors(Some(block), |block| facts.blocks[block.index()].parent);
    let nearest = blocks
        .take_while(|block| !matches!(facts.blocks[block.index()].kind, BlockKind::Module(_)))
        .map(|block| &facts.bindings[facts.bindings_named(block, facts.name(name))])
        .find(|bindings| !bindings.is_empty());
    nearest.is_some_and(|bindings| {
        bindings
            .iter()
            .take(16)
            .all(|binding| binding.symbol.is_none() && !is_imported(facts, binding.value))
    })
}

fn is_imported(facts: &Facts, value: ExprId) -> bool {
    match facts.expr(value) {
        Expr::Member(of, ..) => {
            is_imported(facts, of)
                || matches!(facts.expr(of), Expr::Name(_, _, Space::Type | Space::Any))
        }
        Expr::Module(_)
        | Expr::Namespace(_)
        | Expr::RootModule
        | Expr::ParentModule(_)
        | Expr::Block(_) => true,
        _ => false,
    }
}
