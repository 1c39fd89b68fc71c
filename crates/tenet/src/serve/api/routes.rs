//! The operations that the API offers. A command that is not here changes the machine or its files.

use std::sync::LazyLock;

use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;
use tenet_ops::commands::export::Export;
use tenet_ops::commands::*;
use tenet_ops::{Access, Context, Error, Operation};

const LINES: &str = "application/jsonl";
const TEXT: &str = "text/plain; charset=utf-8";

type Run = fn(&Context, &ArgMatches) -> Result<Answer, Error>;

pub(super) struct Route {
    pub(super) path: &'static str,
    pub(super) access: Access,
    pub(super) command: Command,
    pub(super) run: Run,
    /// Absent where the answer is not one JSON value of a known form.
    pub(super) schema: Option<fn(&mut SchemaGenerator) -> Schema>,
    /// The list in its answer that comes in pages.
    pub(super) list: Option<&'static str>,
    /// The argument that is a file's path on the command line, and its content here.
    pub(super) upload: Option<&'static str>,
    /// The names that it takes in place of the command's.
    pub(super) renamed: &'static [(&'static str, &'static str)],
    pub(super) hidden: &'static [&'static str],
    /// Options that are always given.
    pub(super) fixed: &'static [&'static str],
    /// Whether only the launch token may call it.
    pub(super) is_own: bool,
    /// Whether it writes no event, and yet changes what the clone keeps.
    is_local_write: bool,
}

pub(super) enum Answer {
    Json(Value),
    Bytes(&'static str, Vec<u8>),
}

pub(super) static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    vec![
        Route { renamed: &[("query", "task"), ("target", "at")], ..of::<brief::Brief>("context") },
        of::<structure::Structure>("structure").list("parts"),
        of::<watermark::Ask>("position"),
        of::<signal::List>("signals").list("signals"),
        // The code
        of::<brief::Brief>("brief"),
        of::<find::Find>("find"),
        of::<show::Show>("show"),
        of::<grep::Grep>("grep"),
        of::<outline::Outline>("outline"),
        of::<map::Map>("map"),
        of::<impact::Impact>("impact"),
        of::<trace::Trace>("trace"),
        of::<history::History>("history"),
        of::<predict::Predict>("predict"),
        of::<analyze::Layers>("analyze/layers").hiding(&["propose"]),
        of::<analyze::Conformance>("analyze/conformance"),
        of::<analyze::Hotspots>("analyze/hotspots"),
        of::<analyze::Risk>("analyze/risk"),
        of::<analyze::Twins>("analyze/twins"),
        of::<analyze::Unused>("analyze/unused"),
        of::<analyze::Taint>("analyze/taint"),
        of::<analyze::Flow>("analyze/flow"),
        of::<analyze::Without>("analyze/without"),
        of::<analyze::Split>("analyze/split"),
        of::<analyze::Runtime>("analyze/runtime").hiding(&["revision", "forget"]),
        of::<explore::Explore>("explore").local_write(),
        of::<route::Route>("route"),
        of::<check::Check>("check").hiding(&["sarif", "update_baseline"]),
        of::<embeddings::Search>("embeddings/search"),
        export("export/calls", |context, it| {
            exported(context, LINES, FromArgMatches::from_arg_matches(it).map(Export::Calls))
        }),
        export("export/json", |context, it| {
            exported(
                context,
                "application/json",
                FromArgMatches::from_arg_matches(it).map(Export::Json),
            )
        }),
        export("export/dot", |context, it| {
            exported(context, TEXT, FromArgMatches::from_arg_matches(it).map(Export::Dot))
        }),
        export("export/mermaid", |context, it| {
            exported(context, TEXT, FromArgMatches::from_arg_matches(it).map(Export::Mermaid))
        }),
        // Knowledge
        of::<remember::Remember>("remember"),
        of::<knowledge::List>("knowledge/list").list("entries"),
        of::<knowledge::Show>("knowledge/show"),
        of::<knowledge::Search>("knowledge/search"),
        of::<knowledge::Stale>("knowledge/stale").list("entries").hiding(&["list"]),
        of::<knowledge::Usage>("knowledge/usage").list("entries"),
        of::<knowledge::Reaffirm>("knowledge/reaffirm"),
        of::<knowledge::Amend>("knowledge/amend"),
        of::<knowledge::Retire>("knowledge/retire"),
        of::<knowledge::Bind>("knowledge/bind"),
        of::<knowledge::Unbind>("knowledge/unbind"),
        of::<knowledge::Link>("knowledge/link"),
        of::<knowledge::Unlink>("knowledge/unlink"),
        of::<knowledge::Import>("knowledge/import"),
        of::<signal::RaiseConcern>("concern/raise"),
        of::<signal::RaisePressure>("pressure/raise"),
        of::<learn::Learn>("learn").local_write(),
        of::<inbox::List>("inbox/list").list("groups"),
        of::<inbox::Show>("inbox/show"),
        of::<inbox::Leave>("inbox/leave"),
        of::<inbox::Reply>("inbox/reply"),
        of::<inbox::Close>("inbox/close"),
        of::<inbox::IntoTask>("inbox/task"),
        of::<inbox::IntoConcern>("inbox/concern"),
        // Reviews
        of::<board::Board>("board"),
        of::<review::List>("review/list").list("reviews"),
        of::<review::Show>("review/show"),
        of::<review::Approve>("review/approve"),
        of::<review::Reject>("review/reject"),
        of::<review::Revise>("review/revise"),
        of::<review::Edit>("review/edit"),
        of::<change::List>("change/list").list("reviews"),
        of::<change::Refresh>("change/refresh").hiding(&["confine"]),
        of::<change::Land>("change/land"),
        of::<change::Drop>("change/drop"),
        of::<change::Fault>("change/fault"),
        // Work
        of::<task::Create>("task/create"),
        of::<task::List>("task/list").list("tasks"),
        of::<task::Show>("task/show"),
        of::<task::Cancel>("task/cancel"),
        of::<task::Note>("task/note"),
        of::<task::Plan>("task/plan"),
        of::<task::Answer>("task/answer"),
        of::<work::Next>("work/next"),
        of::<work::Source>("work/source"),
        of::<work::Renew>("work/renew"),
        of::<work::Release>("work/release"),
        of::<work::Friction>("work/friction"),
        of::<work::Submit>("work/submit").upload("patch").hiding(&["confine"]),
        of::<workflow::List>("workflow/list").list("executions"),
        of::<workflow::Show>("workflow/show"),
        of::<workflow::Run>("workflow/run"),
        of::<workflow::Cancel>("workflow/cancel"),
        of::<job::List>("job/list").list("tasks"),
        of::<job::Done>("job/done").upload("evidence_file"),
        of::<job::Fail>("job/fail"),
        of::<job::Reassign>("job/reassign"),
        of::<job::Except>("job/except"),
        of::<job::Report>("job/report").upload("evidence_file"),
        of::<job::Practice>("job/practice"),
        of::<effect::List>("effect/list").list("tasks"),
        of::<effect::Resolve>("effect/resolve"),
        of::<schedule::List>("schedule/list").list("schedules"),
        of::<schedule::Declare>("schedule/declare"),
        of::<schedule::Pause>("schedule/pause"),
        of::<schedule::Resume>("schedule/resume"),
        of::<schedule::Withdraw>("schedule/withdraw"),
        of::<tick::Tick>("tick"),
        Route { fixed: &["--peek"], ..of::<report::Report>("report").hiding(&["peek"]) },
        // Spend
        of::<usage::Usage>("usage").list("calls"),
        of::<budget::Show>("budget/show"),
        of::<budget::Set>("budget/set"),
        of::<budget::Lift>("budget/lift"),
        of::<budget::Release>("budget/release"),
        of::<spend::List>("spend/list").list("payments"),
        of::<spend::Reserve>("spend/reserve"),
        of::<spend::Settle>("spend/settle"),
        of::<spend::Compensate>("spend/compensate"),
        of::<spend::Grant>("spend/grant"),
        of::<spend::Revoke>("spend/revoke"),
        // The organization
        of::<org::Show>("org/show"),
        of::<org::Processes>("org/processes"),
        of::<org::Suggest>("org/suggest"),
        of::<org::Apply>("org/apply").upload("file"),
        of::<org::Open>("org/open"),
        of::<org::Grant>("org/grant"),
        of::<org::Revoke>("org/revoke"),
        of::<org::Seat>("org/seat"),
        of::<org::Vacate>("org/vacate"),
        of::<org::Retire>("org/retire"),
        of::<org::Link>("org/link"),
        of::<org::Unlink>("org/unlink"),
        of::<org::AddEmail>("org/add-email"),
        of::<org::RemoveEmail>("org/remove-email"),
        of::<org::packs::List>("org/pack/list"),
        of::<org::packs::Apply>("org/pack/apply"),
        of::<org::packs::Upgrade>("org/pack/upgrade"),
        of::<org::packs::Retire>("org/pack/retire"),
        of::<org::packs::Trust>("org/pack/trust"),
        of::<trust::Show>("trust/show"),
        of::<trust::Revoke>("trust/revoke"),
        of::<trust::RequireSignatures>("trust/require-signatures"),
        of::<trust::AllowUnsigned>("trust/allow-unsigned"),
        of::<token::List>("token/list").list("tokens"),
        of::<token::Create>("token/create"),
        of::<token::Revoke>("token/revoke"),
        // The record
        of::<status::Status>("status"),
        of::<log::Log>("log"),
        of::<verify::Verify>("verify"),
        of::<dismiss::Dismiss>("dismiss"),
        of::<sync::Sync>("sync").hiding(&["join", "restore", "follow"]),
        of::<import::Import>("import").upload("path"),
        export("export/record", |context, _| exported(context, LINES, Ok(Export::Record))),
        export("export/proposals", |context, _| exported(context, LINES, Ok(Export::Proposals))),
        of::<receipt::File>("receipt/file").upload("path"),
        of::<receipt::List>("receipt/list").list("receipts"),
        of::<receipt::Show>("receipt/show").hiding(&["raw"]),
        of::<receipt::Open>("receipt/open").hiding(&["raw"]),
        of::<receipt::Hold>("receipt/hold"),
        of::<receipt::Release>("receipt/release"),
        of::<receipt::Redact>("receipt/redact"),
        of::<forge::Show>("forge/show"),
        of::<forge::Sync>("forge/sync"),
        // Past one machine
        of::<ledger::Status>("ledger/status"),
        of::<ledger::Rows>("ledger/rows"),
        of::<projection::Status>("projection/status"),
        of::<projection::Update>("projection/update"),
        of::<receipt::ListDisclosures>("disclosure/list").list("disclosures"),
        of::<receipt::Disclose>("disclosure/give"),
        of::<receipt::EndDisclosure>("disclosure/end"),
        of::<app::List>("app/list").list("applications"),
        of::<app::Attach>("app/attach"),
        of::<app::Detach>("app/detach"),
        of::<reading::List>("reading/list"),
        of::<reading::Record>("reading/record").upload("path"),
        of::<owner::List>("owner/list"),
        of::<owner::Add>("owner/add"),
        of::<owner::Remove>("owner/remove"),
        of::<owner::Accept>("owner/accept"),
        of::<owner::Decline>("owner/decline"),
        of::<handoff::Connect>("connect"),
        of::<handoff::Disconnect>("disconnect"),
        of::<handoff::List>("handoff/list").list("handoffs"),
        of::<handoff::Send>("handoff/send"),
        of::<handoff::Sync>("handoff/sync"),
        of::<handoff::Accept>("handoff/accept"),
        of::<handoff::Decline>("handoff/decline"),
        // What runs
        of::<fleet::Show>("fleet/show"),
        of::<fleet::History>("fleet/history"),
        of::<fleet::Check>("fleet/check"),
        of::<reflex::List>("reflex/list"),
        of::<reflex::Propose>("reflex/propose"),
        of::<server::Status>("server/status"),
        // The clone's own
        of::<init::Init>("init").own(),
        of::<index::Index>("index").own(),
        of::<cockpit::Cockpit>("cockpit").own(),
        of::<presence::List>("presence/list").own(),
        of::<calibrate::Calibrate>("calibrate").own().local_write(),
        of::<doctor::Doctor>("doctor").own(),
        of::<models::List>("models/list").own(),
        of::<work::Clean>("work/clean").own(),
        of::<note::List>("note/list").own().list("notes"),
        of::<note::Forget>("note/forget").own().local_write(),
        of::<note::Propose>("note/propose").own(),
        of::<personal::Promote>("note/promote").own().local_write(),
        of::<personal::List>("personal/list").own().list("personal"),
        of::<personal::Forget>("personal/forget").own().local_write(),
    ]
});

fn of<O: Operation + Args>(path: &'static str) -> Route {
    Route {
        schema: Some(SchemaGenerator::subschema_for::<O::Answer>),
        ..Route::new(path, O::ACCESS, O::augment_args(Command::new(path)), |context, matches| {
            let answer = context.perform(O::from_arg_matches(matches).map_err(Error::internal)?)?;
            serde_json::to_value(answer).map(Answer::Json).map_err(Error::internal)
        })
    }
}

fn export(path: &'static str, run: Run) -> Route {
    let all = Export::augment_subcommands(Command::new(path));
    let own = all.find_subcommand(path.trim_start_matches("export/")).cloned();
    Route::new(path, Access::Read, own.unwrap_or(all), run)
}

fn exported(
    context: &Context,
    media: &'static str,
    export: Result<Export, clap::Error>,
) -> Result<Answer, Error> {
    context.check_access(Access::Read)?;
    let mut bytes = Vec::new();
    export
        .map_err(Error::internal)?
        .prepare(context)?
        .write_to(&mut bytes)
        .map_err(Error::internal)?;
    Ok(Answer::Bytes(media, bytes))
}

impl Route {
    fn new(path: &'static str, access: Access, command: Command, run: Run) -> Self {
        let (schema, list, upload, renamed, hidden, fixed, is_own, is_local_write) =
            Default::default();
        Self {
            path,
            access,
            command,
            run,
            schema,
            list,
            upload,
            renamed,
            hidden,
            fixed,
            is_own,
            is_local_write,
        }
    }

    fn list(self, field: &'static str) -> Self {
        Self { list: Some(field), ..self }
    }

    fn upload(self, argument: &'static str) -> Self {
        Self { upload: Some(argument), ..self }
    }

    fn hiding(self, hidden: &'static [&'static str]) -> Self {
        Self { hidden, ..self }
    }

    fn own(self) -> Self {
        Self { is_own: true, ..self }
    }

    fn local_write(self) -> Self {
        Self { is_local_write: true, ..self }
    }

    /// Whether a GET may call it.
    pub(super) fn is_safe(&self) -> bool {
        self.access == Access::Read && !self.is_local_write
    }
}
