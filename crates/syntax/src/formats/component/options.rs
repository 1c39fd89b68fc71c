//! Vue's options: `export default { methods: { … } }`.

use crate::builder::Builder;
use crate::{Binding, BlockId, BlockKind, Expr, Space, SymbolId};

/// Each function is bound once for each group.
const MAX_GROUPS: usize = 4;

/// Lets the template, whose block is open, and `this` in any option see the component's functions.
pub(super) fn bind(b: &mut Builder, component: SymbolId) {
    let facts = &b.facts;
    let is_member =
        |it: &&Binding| matches!(facts.blocks[it.block.index()].kind, BlockKind::Members(_));
    let group = |it: &Binding| {
        let Expr::Instance(class, _) = facts.expr(it.value) else { return None };
        let Expr::Type(id) = facts.expr(class) else { return None };
        let name = facts.name(it.name);
        let members = facts.types[id.index()].members;
        matches!(name, "methods" | "computed" | "watch").then_some((name, it.block, members))
    };
    let groups = facts.bindings.iter().filter(is_member).filter_map(group);
    let groups: Vec<(&str, BlockId, BlockId)> = groups.take(MAX_GROUPS).collect();
    let mut viewers: Vec<_> = groups.iter().flat_map(|&(_, outer, own)| [outer, own]).collect();
    viewers.push(b.block);
    viewers.sort();
    viewers.dedup();

    let mut shared = Vec::new();
    for binding in &facts.bindings {
        let Some(outer) = binding.symbol.and_then(|id| facts.symbol(id).parent) else { continue };
        let is_option = outer == component
            && groups.iter().any(|&(name, _, own)| own == binding.block && name != "watch");
        let is_in_setup = facts.symbol(outer).parent == Some(component)
            && facts.name(facts.symbol(outer).name) == "setup";
        if is_option || is_in_setup {
            shared.push((facts.name(binding.name).to_owned(), binding.clone()));
        }
    }
    for (name, binding) in shared {
        for &viewer in viewers.iter().filter(|&&viewer| viewer != binding.block) {
            b.define(viewer, &name, Space::Value, binding.value, binding.symbol);
        }
    }
}
