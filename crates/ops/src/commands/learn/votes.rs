//! What a verdict on a brief says for and against each file and symbol.

use tenet_graph::Index;
use tenet_search::{Trial, Vote};
use tenet_state::Scope;

use super::Verdict;
use crate::bounds::Bounds;
use crate::local::briefs::Given;
use crate::{Code, Error};

const MAX_VOTES: usize = 20;

pub(super) struct Judgment {
    pub(super) votes: Vec<Vote>,
    pub(super) trial: Option<Trial>,
    pub(super) gaps: Vec<String>,
}

fn weight(verdict: Verdict) -> f32 {
    match verdict {
        Verdict::Correct => 1.0,
        Verdict::Partial => 0.4,
        Verdict::Wrong => -1.0,
    }
}

pub(super) fn on_brief(given: &Given, verdict: Verdict) -> Result<Judgment, Error> {
    let Some((path, _)) = given.code.first() else {
        let hint = "Name the code that it should have had: `correct`, and then its scope.";
        return Err(Error::new(Code::Usage, "that brief had no code to judge", hint));
    };
    let is_right = verdict != Verdict::Wrong;
    Ok(Judgment {
        votes: vec![Vote { path: path.clone(), symbol: None, weight: weight(verdict) }],
        trial: given.confidence.map(|confidence| Trial {
            confidence,
            is_right,
            is_useful: is_right,
        }),
        gaps: Vec::new(),
    })
}

pub(super) fn on_scopes(
    index: &Index,
    given: &Given,
    verdict: Verdict,
    bounds: &Bounds,
) -> Result<Judgment, Error> {
    let was_given = |path: &str| given.code.iter().any(|(own, _)| own == path);
    let vote = |path: &str, symbol| Vote { path: path.to_owned(), symbol, weight: weight(verdict) };
    let (mut votes, mut gaps) = (Vec::new(), Vec::new());
    let files = bounds.files(index);
    for scope in &bounds.scopes {
        let covers = scope.coverage();
        let mut paths: Vec<_> = files.iter().map(|&it| index.path(it)).collect();
        paths.retain(|&path| covers(&crate::scopes::place(Scope::File { path: path.to_owned() })));
        match scope {
            Scope::Symbol { path, name } => votes.push(vote(path, Some(name.clone()))),
            // A folder stands for what the brief had of it, if it had any.
            _ if paths.iter().any(|path| was_given(path)) => {
                votes.extend(paths.iter().filter(|it| was_given(it)).map(|it| vote(it, None)));
            }
            _ => votes.extend(paths.iter().map(|path| vote(path, None))),
        }
    }
    votes.sort_by(|a, b| (&a.path, &a.symbol).cmp(&(&b.path, &b.symbol)));
    votes.dedup();
    if !(1..=MAX_VOTES).contains(&votes.len()) {
        let message =
            format!("these scopes hold {} files and symbols that can be ranked", votes.len());
        return Err(Error::new(Code::BadScope, message, format!("Name from 1 to {MAX_VOTES}.")));
    }
    let is_useful = votes.iter().any(|vote| was_given(&vote.path));
    if verdict == Verdict::Wrong && !is_useful {
        gaps.push(
            "The brief had none of this. If it is the right code, give `correct` instead."
                .to_owned(),
        );
    }
    let first = given.code.first().map(|(path, _)| path);
    let on_first = votes.iter().find(|vote| Some(&vote.path) == first);
    let is_right = match verdict {
        Verdict::Correct => Some(on_first.is_some()),
        Verdict::Partial => on_first.map(|_| true),
        Verdict::Wrong => on_first.filter(|vote| vote.symbol.is_none()).map(|_| false),
    };
    let is_useful = is_useful && verdict != Verdict::Wrong;
    let trial = given.confidence.zip(is_right);
    Ok(Judgment {
        votes,
        trial: trial.map(|(confidence, is_right)| Trial { confidence, is_right, is_useful }),
        gaps,
    })
}
