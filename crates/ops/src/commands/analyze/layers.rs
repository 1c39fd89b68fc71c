use std::cmp::Reverse;
use std::collections::BTreeMap;

use tenet_analysis::Network;
use tenet_analysis::layers::{Clustering, Layering, round};
use tenet_analysis::parts::{self, Dependencies, Part};
use tenet_graph::{Edge, FileId, Place, folder_of};
use tenet_state::MAX_CHECKS;

use super::study::Study;
use super::{Analysis, Detail, Extent, Finding, Name};
use crate::commands::remember::{Remember, Remembered};
use crate::limit::Limit;
use crate::output::{counted, listed, some};
use crate::{Access, Code, Context, Error, Operation};

const DEPTH: Limit = Limit { noun: "depth", default: 1, range: 1..=16 };
const MAX_PROPOSALS: usize = 40;

const GROUP: &str = "layers";

/// Find the layers, clusters, cycles and bridges
///
/// The parts are what lies in the scope's folder. One that holds most of the code is opened.
#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  tenet analyze layers\n  tenet analyze layers src --depth 2\n  tenet analyze layers --propose"
)]
pub struct Layers {
    /// Keep to these folders, files or globs
    #[arg(value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// Make parts of the folders so many levels down
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,
    /// Propose for each part that it keeps out of the layers above it, as far as it does today
    #[arg(long)]
    pub propose: bool,
    #[command(flatten)]
    pub extent: Extent,
}

impl Operation for Layers {
    type Answer = Analysis;
    const ACCESS: Access = Access::Read;

    fn run(self, context: &Context) -> Result<Analysis, Error> {
        let depth = self.depth.map(|it| DEPTH.check(Some(it))).transpose()?;
        self.extent.study(context, Name::Layers, &self.scopes, |study| {
            let (network, parts) = (study.network(), parts::of(study.index, &study.files, depth));
            let edges = Vec::from_iter(network.stated().filter(|it| study.with_tests || !study.is_test(it.from)).copied());
            let dependencies = parts::dependencies(&parts, edges.iter());
            let layering = Layering::of(&parts, &dependencies);
            if self.propose {
                return propose(context, study, &parts, &layering);
            }
            add_layers(study, &parts, &dependencies, &layering);
            let clusters = add_clusters(study, &network, &edges);
            if !layering.is_settled {
                study.gaps.push("The search for the best order inside a cycle did not converge. Fewer uses may do to break it.".into());
            }
            study.gaps.push("Only sure uses count. An import by a computed name, or a call through a callback, is not seen.".into());
            let layers = counted(layering.levels.iter().copied().max().unwrap_or(0), "layer");
            let [parts, cycles, clusters] = [(parts.len(), "part"), (layering.cycles.len(), "cycle"), (clusters, "cluster")].map(|it| counted(it.0, it.1));
            Ok(format!("{parts} in {layers}, with {cycles}. The files form {clusters}."))
        })
    }
}

fn add_layers(
    study: &mut Study,
    parts: &[Part],
    dependencies: &Dependencies,
    Layering { levels, cycles, .. }: &Layering,
) {
    let names = |members: &[usize]| {
        let mut members = members.to_vec();
        members.sort_by_key(|&it| (Reverse(parts[it].files.len()), it));
        Vec::from_iter(members.into_iter().map(|it| parts[it].scope.clone()))
    };
    let mut layers = BTreeMap::<_, (Vec<_>, Option<_>)>::new();
    levels
        .iter()
        .enumerate()
        .for_each(|(part, &level)| layers.entry(level).or_default().0.push(part));
    for (&(from, _), used) in dependencies.iter().filter(|it| levels[it.0.0] == levels[it.0.1] + 1)
    {
        let heaviest = &mut layers.entry(levels[from]).or_default().1;
        *heaviest = (*heaviest).max(Some((used.lines, used.witness)));
    }
    for (level, (members, heaviest)) in layers.into_iter().rev() {
        let (parts, name) =
            (names(&members), if level == 0 { "Apart".to_owned() } else { level.to_string() });
        let message = format!("{name}: {}", some(&parts, 8));
        study.add(
            Detail::Layer { level, parts },
            None,
            message,
            study.way(heaviest.iter().map(|it| &it.1)),
        );
    }
    for cycle in cycles {
        let (parts, lines) =
            (names(&cycle.parts), cycle.against.iter().map(|it| dependencies[it].lines).sum());
        let message = format!(
            "{}: {}. Without the uses on {} there would be no cycle",
            counted(parts.len(), "part"),
            some(&parts, 6),
            counted(lines, "line")
        );
        let witness = cycle.against.first().map(|&it| round(dependencies, it)).unwrap_or_default();
        study.add(Detail::Cycle { parts }, None, message, study.way(&witness));
    }
    let back =
        |&(from, to): &(usize, usize)| dependencies.get(&(to, from)).map_or(0, |it| it.lines);
    let mut against = Vec::from_iter(cycles.iter().flat_map(|it| &it.against));
    // The few lines against a strong current are the likeliest slips.
    against.sort_by_key(|it| Reverse(back(it) * 1000 / dependencies[it].lines));
    for ends in against {
        let ([from, to], lines, lines_back) = (
            [ends.0, ends.1].map(|it| parts[it].scope.clone()),
            dependencies[ends].lines,
            back(ends),
        );
        let message = format!(
            "{from} uses {to} on {}, and is used by it on {lines_back}",
            counted(lines, "line")
        );
        study.add(
            Detail::Upward { from, to, lines, lines_back },
            None,
            message,
            study.way(&dependencies[ends].uses),
        );
    }
}

/// Gives their count.
fn add_clusters(study: &mut Study, network: &Network, edges: &[Edge]) -> usize {
    let (index, Clustering { clusters, bridges, is_settled }) =
        (study.index, Clustering::of(network, edges));
    let folders = |files: &[FileId]| {
        let mut counts = BTreeMap::<_, usize>::new();
        files.iter().for_each(|&it| *counts.entry(folder_of(index.path(it))).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|it| Reverse(it.1));
        some(
            counts.into_iter().map(|(name, count)| {
                format!("{} ({count})", if name.is_empty() { "." } else { name })
            }),
            3,
        )
    };
    for cluster in &clusters {
        let (files, heart) = (
            Vec::from_iter(cluster.files.iter().map(|&it| index.path(it).to_owned())),
            Place { file: cluster.files[0], symbol: None },
        );
        let (inner_links, outer_links) = (cluster.inner_links, cluster.outer_links);
        let message = format!(
            "the heart of {} in {}, with {inner_links} links inside and {outer_links} outside",
            counted(files.len(), "file"),
            folders(&cluster.files)
        );
        study.add(
            Detail::Cluster { files, inner_links, outer_links },
            study.spot(heart),
            message,
            Vec::new(),
        );
    }
    for bridge in bridges {
        let ([own, other], links, all_links) = (
            bridge.clusters.map(|it| index.path(clusters[it].files[0])),
            bridge.links.len(),
            bridge.all_links,
        );
        let message = format!(
            "carries {links} of the {} between the clusters around {own} and {other}",
            counted(all_links, "link")
        );
        study.add(
            Detail::Bridge { links, all_links },
            study.spot(Place { file: bridge.file, symbol: None }),
            message,
            study.way(&bridge.links[..1]),
        );
    }
    study.gaps.extend((!is_settled).then(|| {
        "The search for clusters did not converge, so they are only roughly right.".to_owned()
    }));
    clusters.len()
}

fn propose(
    context: &Context,
    study: &mut Study,
    parts: &[Part],
    layering: &Layering,
) -> Result<String, Error> {
    context.check_access(Access::Write)?;
    let (index, levels, context) =
        (study.index, &layering.levels, &context.at(context.checkout().root())?);
    // A check also judges the tests inside its scope, so what those use must stay allowed.
    let whole = |part: &Part| {
        let files = crate::bounds::Bounds::new(context, index, std::slice::from_ref(&part.scope))?
            .files(index);
        Ok(Part { files, ..part.clone() })
    };
    let placed = Vec::from_iter((0..parts.len()).filter(|&it| levels[it] > 0));
    if placed.len() > MAX_PROPOSALS {
        let message = format!(
            "{} parts are in layers, and at most {MAX_PROPOSALS} are proposed at once",
            placed.len()
        );
        return Err(Error::new(
            Code::TooLarge,
            message,
            "Give a smaller scope, or a lower `--depth`.",
        ));
    }
    let wholes = parts.iter().map(whole).collect::<Result<Vec<_>, Error>>()?;
    let network = study.network_of(|file| {
        index.language(file).is_code()
            && wholes.iter().any(|it| it.files.binary_search(&file).is_ok())
    });
    let today = parts::dependencies(&wholes, network.stated());
    for &part in &placed {
        let mut above = Vec::from_iter(
            placed
                .iter()
                .copied()
                .filter(|&it| levels[it] > levels[part] && !today.contains_key(&(part, it))),
        );
        above.sort_by_key(|&it| Reverse(today.get(&(it, part)).map_or(0, |it| it.lines)));
        for above in above.chunks(MAX_CHECKS) {
            let (part, mut forbids) = (
                parts[part].scope.clone(),
                Vec::from_iter(above.iter().map(|&it| parts[it].scope.clone())),
            );
            forbids.sort();
            let text = format!(
                "{part} lies in a lower layer than {}, and uses none of it.",
                listed(&forbids)
            );
            let because = Some("`tenet analyze layers` found that this holds today.".to_owned());
            let request = Remember {
                text,
                scope: part.clone(),
                because,
                group: Some(GROUP.into()),
                forbid_import: forbids.clone(),
                ..Remember::default()
            };
            let Remembered::Entry(proposed) = context.perform(request)? else { continue };
            let message = format!(
                "{part} keeps out of {} (entry {}, {})",
                some(&forbids, 4),
                proposed.id.short(),
                proposed.status
            );
            let detail =
                Detail::Proposal { part, entry: proposed.id, review: proposed.review, forbids };
            study.findings.push(Finding { detail, spot: None, message, witness: Vec::new() });
        }
    }
    Ok(match study.findings.len() {
        0 => "No part keeps out of a layer above it, so there is nothing to propose.".to_owned(),
        count => format!(
            "{} of checks. They bind once a person approves: tenet review approve {GROUP}",
            counted(count, "entry")
        ),
    })
}
