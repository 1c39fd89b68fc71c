//! Fills a definition in, for one execution.

use std::collections::{BTreeMap, BTreeSet};

use tenet_record::{Digest, Email};
use tenet_replica::Transaction;
use tenet_state::{
    Asks, CommitId, DataClass, Duty, Label, Member, Position, Refusal, Scope, Start, State, Work,
    Workflow,
};

use super::{Catalog, Definition, Part};
use crate::commands::org::email;
use crate::filing::Filer;
use crate::output::listed;
use crate::{Code, Context, Error, Writing, text};

/// All that one execution is asked with. What a member says for itself goes before this.
#[derive(Clone)]
pub(crate) struct Order {
    pub(crate) inputs: BTreeMap<Label, String>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) branch: String,
    pub(crate) to: Option<Position>,
    /// By default, whoever writes.
    pub(crate) assignee: Option<Email>,
    pub(crate) obligation: Option<Label>,
    pub(crate) priority: i16,
    pub(crate) data: DataClass,
}

pub(crate) fn check_inputs(definition: &Definition, given: &BTreeSet<Label>) -> Result<(), Error> {
    let (name, takes) = (&definition.name, &definition.takes);
    let message = match (takes.difference(given).next(), given.difference(takes).next()) {
        (Some(lacking), _) => format!("`{name}` needs the input `{lacking}`"),
        (_, Some(extra)) => format!("`{name}` takes no input `{extra}`"),
        _ => return Ok(()),
    };
    let takes = if takes.is_empty() { "nothing".to_owned() } else { listed(takes) };
    let hint =
        format!("It takes {takes}. A bare text is `ask`, and `--input NAME=VALUE` gives any.");
    Err(Error::new(Code::Usage, message, hint))
}

/// Warns of an obligation that no practice speaks of, since a typo there turns its demands off.
fn warn_if_unbound(context: &Context, state: &State, obligation: &Label) {
    if state.acceptance(obligation).is_none() {
        context.host.warn(&format!(
            "no practice says when `{obligation}` is done, so a job that is handed out now closes on its assignee's word"
        ));
    }
}

impl Order {
    pub(crate) fn plain(scopes: Vec<Scope>, branch: String) -> Self {
        let (inputs, to, assignee, obligation, priority, data) = Default::default();
        Self { inputs, scopes, branch, to, assignee, obligation, priority, data }
    }

    /// `commit` has the definitions.
    pub(crate) fn bind(
        &self,
        (context, writing): (&Context, &Writing),
        transaction: &mut Transaction,
        name: &str,
        commit: &CommitId,
    ) -> Result<Start, Error> {
        let (catalog, filer) =
            (Catalog::at(context.checkout(), commit)?, writing.about(context, self.data));
        let definition = catalog.root(name)?;
        check_inputs(definition, &self.inputs.keys().cloned().collect())?;
        Ok(Start {
            workflow: self.expand(&catalog, definition, &filer, transaction)?,
            commit: commit.clone(),
            inputs: self.file_inputs(&filer, transaction)?,
            priority: self.priority,
            data: self.data,
        })
    }

    pub(crate) fn file_inputs(
        &self,
        filer: &Filer,
        transaction: &mut Transaction,
    ) -> Result<BTreeMap<Label, Digest>, Error> {
        let file = |(name, value): (&Label, &String)| {
            Ok((name.clone(), filer.file(transaction, "an input", value)?))
        };
        self.inputs.iter().map(file).collect()
    }

    pub(crate) fn duty(&self, context: &Context, transaction: &Transaction) -> Result<Duty, Error> {
        let (state, own) = (transaction.state()?, || transaction.request().email.clone());
        self.obligation.iter().for_each(|it| warn_if_unbound(context, state, it));
        let is_known =
            |it: &&Email| state.org().person_id(it).and_then(|id| state.org().person(id)).is_some();
        for stranger in self.assignee.iter().filter(|it| !is_known(it)) {
            context.host.warn(&format!(
                "{stranger} has not used Tenet here yet. `tenet job reassign` mends a typo."
            ));
        }
        Ok(Duty {
            assignee: self.assignee.clone().unwrap_or_else(own),
            obligation: self.obligation.clone(),
        })
    }

    fn expand(
        &self,
        catalog: &Catalog,
        definition: &Definition,
        filer: &Filer,
        transaction: &mut Transaction,
    ) -> Result<Workflow, Error> {
        let mut steps = Vec::new();
        for step in &definition.steps {
            let mut members = BTreeMap::new();
            for (key, member) in step.get_ref() {
                let (member, fill) = (member.get_ref(), |text: &str| self.fill(definition, text));
                let own = Self {
                    scopes: if member.at.is_empty() { &self.scopes } else { &member.at }.clone(),
                    to: member.to.as_deref().map(Position::named).or(self.to.clone()),
                    assignee: member
                        .assignee
                        .as_deref()
                        .map(|it| email(&fill(it)))
                        .transpose()?
                        .or(self.assignee.clone()),
                    obligation: member.obligation.clone().or(self.obligation.clone()),
                    ..self.clone()
                };
                if let Some(to) = own
                    .to
                    .as_ref()
                    .filter(|to| transaction.view.state().org().chart().rank(to).is_none())
                {
                    let message = format!(
                        "`{key}` of `{}` is for `{to}`, and there is no such position",
                        definition.name
                    );
                    return Err(Error { message, ..Refusal::UnknownPosition(to.clone()).into() });
                }
                let bound = match member.part() {
                    Part::Workflow(name) => Member::Workflow(own.expand(
                        catalog,
                        catalog.find(name)?,
                        filer,
                        transaction,
                    )?),
                    Part::Work(asks, words) => Member::Work(Work {
                        text: match asks {
                            // It is in a tracked file, so it is no secret of this execution.
                            Asks::Command => transaction.file(words.as_bytes())?,
                            _ => filer.file(
                                transaction,
                                "the text",
                                &cleaned(asks, &fill(words))?,
                            )?,
                        },
                        asks,
                        duty: (asks == Asks::Job)
                            .then(|| own.duty(filer.context, transaction))
                            .transpose()?,
                        scopes: own.scopes,
                        branch: own.branch,
                        to: own.to.filter(|_| asks != Asks::Job),
                        needs: member.needs.clone(),
                        attempts: member.attempts(),
                        effect: member.effect(),
                        timeout_seconds: member.timeout_seconds(),
                    }),
                };
                if let Member::Work(Work { asks: Asks::Concern, scopes, .. }) = &bound
                    && let Some(source) = scopes.first().filter(|it| it.parent().is_none())
                {
                    let message = format!("`{source}` has no parent for a concern to go to");
                    return Err(Error::new(
                        Code::BadScope,
                        message,
                        "Say where it comes from, with `--at`.",
                    ));
                }
                members.insert(key.clone(), bound);
            }
            steps.push(members);
        }
        Ok(Workflow { name: definition.name.clone(), version: definition.version, steps })
    }

    /// In one pass, so that braces in a value stay as they are.
    fn fill(&self, definition: &Definition, text: &str) -> String {
        let mut pieces = text.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let value = piece.split_once('}').and_then(|(name, rest)| {
                let input = definition.takes.iter().find(|it| it.as_str() == name)?;
                Some([self.inputs.get(input)?.as_str(), rest])
            });
            filled.extend(value.unwrap_or(["{", piece]));
            if filled.len() > text::WORK.bytes {
                break;
            }
        }
        filled
    }
}

fn cleaned(asks: Asks, words: &str) -> Result<String, Error> {
    let limit =
        if matches!(asks, Asks::Ratification | Asks::Concern) { text::ENTRY } else { text::WORK };
    let empty =
        || Error::new(Code::BadText, format!("the text of a {asks} is empty"), "Give its input.");
    limit.cleaned(words)?.ok_or_else(empty)
}
