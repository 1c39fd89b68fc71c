//! How repeated pressure from one source becomes the proposal of a position.

use schemars::JsonSchema;
use serde::Serialize;
use tenet_replica::Transaction;
use tenet_state::{
    Act, Class, Label, Motion, Motions, Placing, Position, Rank, Reform, ReviewId, Scope, Signal,
    State,
};

use crate::output::counted;
use crate::text::headline;
use crate::{Code, Context, Error, policy};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Growth {
    pub position: Position,
    pub scope: String,
    pub review: ReviewId,
}

impl Growth {
    /// Absent if the source has a position of its own, or the board has been asked for this one.
    pub(super) fn propose(
        context: &Context,
        transaction: &mut Transaction,
        signal: &Signal,
        latest: &str,
    ) -> Result<Option<Self>, Error> {
        let Some((position, scope, motion)) = draw_up(transaction.state()?, &signal.source) else {
            return Ok(None);
        };
        let (motions, scope) = (vec![motion], scope.to_string());
        let digest = Motions::digest(&motions)?;
        if let Some(earlier) = transaction.earlier() {
            transaction.resume_all();
            return Ok(Some(Self { position, scope, review: ReviewId(earlier.id.0) }));
        }
        let state = transaction.state()?;
        if !transaction.wrote()
            || state.review_of_motions(digest).is_some()
            || state.org().after(&motions).is_err()
        {
            return Ok(None);
        }
        // A full queue must not lose the pressure itself.
        match policy::check_queue(context, transaction, 1) {
            Err(error) if error.code == Code::QueueFull => return Ok(None),
            room => room?,
        }
        let (count, review) = (counted(signal.count, "time"), state.terms(Class::Org));
        let because = format!(
            "{} has raised pressure {count}, at worst of severity {}. Last: {}",
            signal.source,
            signal.severity,
            headline(latest, 300)
        );
        let because = Some(transaction.file(because.as_bytes())?);
        let event = transaction.act(digest, &Act::Motions(Motions { motions, because, review }))?;
        Ok(Some(Self { position, scope, review: ReviewId(event.0) }))
    }
}

/// A reviewer for the source, under the narrowest position around it that can have one below.
fn draw_up(state: &State, source: &Scope) -> Option<(Position, Scope, Motion)> {
    let scope = match source {
        Scope::Node { .. } | Scope::Root => return None,
        Scope::Symbol { path, .. } => Scope::File { path: path.clone() },
        other => other.clone(),
    };
    let posts = &state.org().chart().posts;
    if posts.values().any(|it| it.scopes.contains(&scope)) {
        return None;
    }
    let above = posts.iter().filter(|it| it.1.placing.rank <= Rank::Reviewer);
    let around = above.flat_map(|post| {
        post.1.scopes.iter().filter(|it| it.covers(&scope)).map(move |it| (post, it.anchor().len()))
    });
    let parent = around.max_by_key(|it| it.1).map(|it| it.0);
    let placing = Placing {
        rank: Rank::Reviewer,
        parent: parent.map_or_else(Position::board, |it| it.0.clone()),
        owner: parent.and_then(|it| it.1.placing.owner.clone()),
    };
    let words = scope.to_string().to_lowercase();
    let words = Vec::from_iter(
        words.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()),
    );
    // As much of the path's end as makes a name that is free.
    let names = (1..=words.len())
        .map(|count| format!("{}/reviewer", words[words.len() - count..].join("-")));
    let skipped = usize::from(matches!(scope, Scope::File { .. }) && words.len() > 1);
    let mut names =
        names.skip(skipped).filter(|it| it.parse::<Label>().is_ok()).map(|it| Position::named(&it));
    let position = names.find(|it| !posts.contains_key(it))?;
    let open = Reform::Open { position: position.clone(), placing, scopes: vec![scope.clone()] };
    Some((position, scope, Motion::Reform(open)))
}
