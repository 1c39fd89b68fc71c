use tenet_state::{Placing, Reform, Scope};

use super::chart::limits_in_words;
use crate::output::listed;

pub(super) fn in_words(reform: &Reform) -> String {
    let scopes =
        |scopes: &[Scope]| if scopes.is_empty() { "no scope".into() } else { listed(scopes) };
    let placed = |Placing { rank, parent, owner }: &Placing| {
        let owner = owner.as_ref().map(|owner| format!(" of {owner}")).unwrap_or_default();
        format!("a {rank}{owner} under `{parent}`")
    };
    match reform {
        Reform::Purpose { .. } => "state the purpose".to_owned(),
        Reform::Charter { .. } => "state the charter".to_owned(),
        Reform::Open { position, placing, scopes: own } => {
            format!("open `{position}`, {}, for {}", placed(placing), scopes(own))
        }
        Reform::Place { position, placing } => format!("make `{position}` {}", placed(placing)),
        Reform::Assign { position, scopes: own } => {
            format!("assign `{position}` to {}", scopes(own))
        }
        Reform::Close { position } => format!("close `{position}`"),
        Reform::Merge { position, into } => format!("merge `{position}` into `{into}`"),
        Reform::Split { position, into, scopes: own } => {
            format!("split `{into}` off `{position}`, for {}", scopes(own))
        }
        Reform::Expose { contract, position, scopes: own } => {
            format!("have `{position}` expose {} as contract `{contract}`", scopes(own))
        }
        Reform::Withdraw { contract } => format!("withdraw contract `{contract}`"),
        Reform::Depend { contract, position } => {
            format!("have `{position}` depend on contract `{contract}`")
        }
        Reform::Undepend { contract, position } => {
            format!("free `{position}` of contract `{contract}`")
        }
        Reform::Grant { position, limits } => {
            format!("let `{position}` decide {}", limits_in_words(limits))
        }
        Reform::Revoke { position } => format!("revoke the grant of `{position}`"),
        Reform::Fund { position, funds: None } => format!("end the money grant of `{position}`"),
        Reform::Fund { position, funds: Some(funds) } => {
            let ceilings = funds.ceilings.iter().map(|(currency, it)| {
                format!("{} {currency} a {} ({} at once)", it.window, funds.window, it.each)
            });
            let until = funds.expires.map(|last| format!(", until {last}")).unwrap_or_default();
            format!(
                "let `{position}` pay {} to {}{until}",
                listed(ceilings),
                listed(&funds.counterparties)
            )
        }
        Reform::Budget { budget: None } => "lift the budget for models".to_owned(),
        Reform::Budget { budget: Some(it) } => format!(
            "let models cost ${} a {}, and ${} an attempt",
            it.limit, it.window, it.allowance
        ),
        Reform::OwnChanges { allowed: true } => {
            "let the one seated person approve their own changes".to_owned()
        }
        Reform::OwnChanges { allowed: false } => "let nobody approve their own changes".to_owned(),
        Reform::PackSource { url, trusted: true } => format!("trust {url} as a source of packs"),
        Reform::PackSource { url, trusted: false } => format!("stop trusting {url}"),
        Reform::Pack { name, pack: Some(pack) } => {
            format!("note that version {} of pack {name} is applied", pack.version)
        }
        Reform::Pack { name, pack: None } => format!("retire pack {name}"),
    }
}
