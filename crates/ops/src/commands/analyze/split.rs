use tenet_analysis::split::{MAX_UNITS, Module};
use tenet_state::Scope;

use super::{Analysis, Detail, Extent, Name};
use crate::limit::Limit;
use crate::output::{counted, some};
use crate::{Access, Code, Context, Error, Operation, Spot};

const GROUPS: Limit = Limit { noun: "count of groups", default: 2, range: 2..=16 };

/// Divide a folder, a file or a type so that the fewest uses are cut
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze split src/mail/send.py\n  tenet analyze split Mailer --into 3"
)]
pub struct Split {
    /// A folder, a file or a type
    pub scope: String,
    /// How many groups to make [default: 2]
    #[arg(long, value_name = "N")]
    pub into: Option<usize>,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Split {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let count = GROUPS.check(self.into)?;
        self.extent.study(context, Name::Split, std::slice::from_ref(&self.scope), |study| {
            let (index, network) = (study.index, study.network());
            let module = match (&study.bounds.scopes[..], &study.files[..]) {
                ([Scope::Symbol { name, .. }], &[file]) => {
                    if index.symbol_in(file, name).is_some_and(|it| index.symbol(it).kind.is_function()) {
                        return Err(Error::new(Code::BadScope, format!("`{name}` is a function"), "Give a folder, a file or a type."));
                    }
                    Module::of_symbols(&network, file, Some(name))
                }
                (_, &[file]) => Module::of_symbols(&network, file, None),
                _ => Module::of_files(&network),
            };
            if module.units.len() > MAX_UNITS {
                let message = format!("it has {} members, and the limit is {MAX_UNITS}", module.units.len());
                return Err(Error::new(Code::TooLarge, message, "Give a part of it, such as a glob."));
            }
            let (groups, is_settled) = module.divide(count);
            if groups.len() < 2 {
                return Ok("It has too few members to divide.".into());
            }
            let mut homes = vec![0; module.units.len()];
            for (number, group) in (1..).zip(&groups) {
                let mut units = Vec::from_iter(group.iter().inspect(|&&it| homes[it] = number).map(|&it| &module.units[it]));
                units.sort_by_key(|it| std::cmp::Reverse(it.lines));
                let (members, lines) = (Vec::from_iter(units.iter().map(|it| it.name.clone())), units.iter().map(|it| it.lines).sum());
                let message = format!("{number}, of {}: {}", counted(lines as usize, "line"), some(&members, 24));
                let witness = units.first().map(|it| study.witness(it.place, it.line, format!("is in {}, its largest member", it.name)));
                study.add(Detail::Group { members, lines }, None, message, Vec::from_iter(witness));
            }
            let cut = Vec::from_iter(module.links.iter().filter(|((from, to), _)| homes[*from] != homes[*to]));
            for &(&(from, to), &(place, line)) in &cut {
                let message = format!("in group {}, uses {} in group {}", homes[from], module.units[to].name, homes[to]);
                let [from, to] = [from, to].map(|it| module.units[it].name.clone());
                study.add(Detail::Cut { from, to }, Some(Spot::new(index, place, line)), message, Vec::new());
            }
            let goes = |from: usize, to: usize| cut.iter().any(|it| (homes[it.0.0], homes[it.0.1]) == (from, to));
            let is_circular = cut.iter().any(|it| goes(homes[it.0.1], homes[it.0.0]));
            study.gaps.extend((!is_settled).then(|| "The search did not converge, so a better cut is likely.".to_owned()));
            study.gaps.push("It is the best cut that a local search found, among those with groups of like size. Only sure uses count, and not what the code means.".into());
            let subject = module.owner.as_ref().map_or_else(|| "It".to_owned(), |it| format!("The members of {it}, less its constructor,"));
            let circular = if is_circular { " Some groups would use each other both ways." } else { "" };
            Ok(format!("{subject} can go into {} groups with {} of {} cut.{circular}", groups.len(), cut.len(), counted(module.links.len(), "use")))
        })
    }
}
