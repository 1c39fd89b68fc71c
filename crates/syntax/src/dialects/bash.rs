use std::sync::OnceLock;

use tree_sitter::Node;

use crate::ExprId;
use crate::tree::{field, start};
use crate::walker::Role::*;
use crate::walker::{Dialect, Role, Walker};

static ROLES: OnceLock<Vec<Role>> = OnceLock::new();

pub(crate) static DIALECT: Dialect = Dialect {
    comment: "#",
    ..Dialect::new(|| tree_sitter_bash::LANGUAGE.into(), KINDS, &ROLES, own)
};

const KINDS: &[(Role, &str)] = &[(Own, "command"), (Function, "function_definition")];

fn own(walker: &mut Walker, node: Node) -> Option<ExprId> {
    let name = field(node, "name")?;
    match walker.text(name) {
        "source" | "." => {
            let written = walker.text(field(node, "argument")?).replace(['"', '\''], "");
            // What follows the last expansion in `$(dirname "$0")/lib/$kind/log.sh` is all that is known.
            let known = match written.rfind(['$', ')', '}']) {
                Some(expansion) => written[expansion..].split_once('/').map(|(_, rest)| rest),
                None => Some(&*written),
            };
            known.and_then(|path| walker.include(path, node));
        }
        command if !command.contains(['$', '/', '"']) => walker.bare_call(command, start(name)),
        _ => {}
    }
    walker.all(node);
    None
}
