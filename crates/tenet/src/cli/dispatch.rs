//! From each command to its operation.

use std::io::Write;

use tenet_ops::commands::{
    budget, change, effect, forge, hosts, job, knowledge, models, note, org, personal, review,
    schedule, secret, spend, task, token, trust, workflow,
};
use tenet_ops::{Context, Error};

use super::args::{Arguments, Command};
use super::running::{Fleet, Reflex, Server};
use super::scaling::{App, Disclosure, Handoff, Ledger, Owner, Projection, Reading};
use super::verbs::{
    Budget, Change, Concern, Effect, Embeddings, Forge, Hosts, Job, Knowledge, Models, Note, Org,
    Pack, Personal, Pressure, Receipt, Review, Schedule, Scip, Secret, Spend, Task, Token, Trust,
    Work, Workflow,
};
use super::working::{Inbox, Presence, Trail};
use super::{Cli, stale, walk};

/// Outside a repository there is nothing to show but the help.
fn cockpit(cli: &Cli) -> Result<(), Error> {
    cli.answer(tenet_ops::commands::cockpit::Cockpit {}).map_err(|error| match error.code {
        tenet_ops::Code::NoRepository => Error {
            hint: format!("{}\n`tenet --help` has the commands to start with.", error.hint),
            ..error
        },
        _ => error,
    })
}

pub(super) fn dispatch(arguments: Arguments, cli: &Cli) -> Result<(), Error> {
    let terminal = cli.terminal;
    let Some(command) = arguments.command else { return cockpit(cli) };
    match command {
        Command::Analyze { command } => command.run(cli),
        Command::Explore(request) => cli.answer(request),
        Command::Trail { command } => Trail::run(command, cli),
        Command::Edit { command } => command.run(cli),
        Command::Presence { command } => Presence::run(command, cli),
        Command::Inbox { command } => Inbox::run(command, cli),
        Command::Watch(watch) => watch.begin("watch", terminal)?.run(
            Context::open(cli.settings.clone(), terminal)?,
            &|news| {
                terminal.end_progress();
                terminal.print(news)
            },
        ),
        Command::Brief(request) => cli.answer(request),
        Command::Find(request) => cli.answer(request),
        Command::Show(request) => cli.answer(request),
        Command::Grep(request) => cli.answer(request),
        Command::Outline(request) => cli.answer(request),
        Command::Map(request) => cli.answer(request),
        Command::Impact(request) => cli.answer(request),
        Command::Trace(request) => cli.answer(request),
        Command::History(request) => cli.answer(request),
        Command::Predict(request) => cli.answer(request),
        Command::Learn(request) => cli.answer(request),
        Command::Calibrate(request) => cli.answer(request),
        Command::Export { format } => cli.export(&format),
        Command::Index(request) => cli.answer(request),
        Command::Init(request) => cli.answer(request),
        Command::Remember(request) => cli.answer(request),
        Command::Review { command } => match command {
            None if cli.can_ask() => walk::through_queue(cli),
            None => cli.answer(review::List::default()),
            Some(Review::List(request)) => cli.answer(request),
            Some(Review::Show(request)) => cli.answer(request),
            Some(Review::Approve(request)) => cli.answer(request),
            Some(Review::Reject(request)) => cli.answer(request),
            Some(Review::Revise(request)) => cli.answer(request),
            Some(Review::Edit(request)) => cli.answer(request),
        },
        Command::Knowledge { command } => match command {
            None => cli.answer(knowledge::List::default()),
            Some(Knowledge::List(request)) => cli.answer(request),
            Some(Knowledge::Show(request)) => cli.answer(request),
            Some(Knowledge::Stale(request)) if cli.can_ask() && !request.list => {
                stale::walk(cli, request)
            }
            Some(Knowledge::Stale(request)) => cli.answer(request),
            Some(Knowledge::Search(request)) => cli.answer(request),
            Some(Knowledge::Reaffirm(request)) => cli.answer(request),
            Some(Knowledge::Amend(request)) => cli.answer(request),
            Some(Knowledge::Retire(request)) => cli.answer(request),
            Some(Knowledge::Bind(request)) => cli.answer(request),
            Some(Knowledge::Unbind(request)) => cli.answer(request),
            Some(Knowledge::Link(request)) => cli.answer(request),
            Some(Knowledge::Unlink(request)) => cli.answer(request),
            Some(Knowledge::Usage(request)) => cli.answer(request),
            Some(Knowledge::Import(request)) => cli.answer(request),
            Some(Knowledge::Export(request)) => cli.answer(request),
        },
        Command::Check(request) if request.sarif => cli.sarif(request),
        Command::Check(request) => cli.answer(request),
        Command::Hosts { command } => match command.unwrap_or(Hosts::List(hosts::List {})) {
            Hosts::List(request) => cli.answer(request),
            Hosts::Install(request) => cli.answer(request),
            Hosts::Uninstall(request) => cli.answer(request),
        },
        Command::Hook(hook) => {
            hook.run(cli.settings.clone(), terminal);
            Ok(())
        }
        Command::Doctor(request) => cli.answer(request),
        Command::Note { command } => match command.unwrap_or(Note::List(note::List {})) {
            Note::List(request) => cli.answer(request),
            Note::Forget(request) => cli.answer(request),
            Note::Propose(request) => cli.answer(request),
            Note::Promote(request) => cli.answer(request),
        },
        Command::Personal { command } => match command.unwrap_or(Personal::List(personal::List {}))
        {
            Personal::List(request) => cli.answer(request),
            Personal::Forget(request) => cli.answer(request),
        },
        Command::Concern { command: Concern::Raise(request) } => cli.answer(request),
        Command::Pressure { command: Pressure::Raise(request) } => cli.answer(request),
        Command::Signals(request) => cli.answer(request),
        Command::Task { command } => match command.unwrap_or(Task::List(task::List::default())) {
            Task::Create(request) => cli.answer(request),
            Task::List(request) => cli.answer(request),
            Task::Show(request) => cli.answer(request),
            Task::Cancel(request) => cli.answer(request),
            Task::Note(request) => cli.answer(request),
            Task::Plan(request) => cli.answer(request),
            Task::Answer(request) => cli.answer(request),
        },
        Command::Work { command } => match command {
            Work::Next(request) => cli.answer(request),
            Work::Submit(request) => cli.answer(request),
            Work::Renew(request) => cli.answer(request),
            Work::Release(request) => cli.answer(request),
            Work::Friction(request) => cli.answer(request),
            Work::Run(request) => cli.answer(request),
            Work::Loop(request) => cli.answer(request.begin("worker", terminal)?),
            Work::Clean(request) => cli.answer(request),
        },
        Command::Change { command } => {
            match command.unwrap_or(Change::List(change::List::default())) {
                Change::List(request) => cli.answer(request),
                Change::Refresh(request) => cli.answer(request),
                Change::Land(request) => cli.answer(request),
                Change::Drop(request) => cli.answer(request),
                Change::Fault(request) => cli.answer(request),
            }
        }
        Command::Workflow { command } => {
            match command.unwrap_or(Workflow::List(workflow::List::default())) {
                Workflow::List(request) => cli.answer(request),
                Workflow::Show(request) => cli.answer(request),
                Workflow::Run(request) => cli.answer(request),
                Workflow::Cancel(request) => cli.answer(request),
            }
        }
        Command::Job { command } => match command.unwrap_or(Job::List(job::List::default())) {
            Job::List(request) => cli.answer(request),
            Job::Done(request) => cli.answer(request),
            Job::Fail(request) => cli.answer(request),
            Job::Reassign(request) => cli.answer(request),
            Job::Except(request) => cli.answer(request),
            Job::Report(request) => cli.answer(request),
            Job::Practice(request) => cli.answer(request),
        },
        Command::Effect { command } => match command.unwrap_or(Effect::List(effect::List {})) {
            Effect::List(request) => cli.answer(request),
            Effect::Resolve(request) => cli.answer(request),
        },
        Command::Schedule { command } => match command.unwrap_or(Schedule::List(schedule::List {}))
        {
            Schedule::List(request) => cli.answer(request),
            Schedule::Declare(request) => cli.answer(*request),
            Schedule::Pause(request) => cli.answer(request),
            Schedule::Resume(request) => cli.answer(request),
            Schedule::Withdraw(request) => cli.answer(request),
        },
        Command::Models { command } => {
            match command.unwrap_or(Models::Probe(models::Probe::default())) {
                Models::Probe(request) => cli.answer(request),
                Models::List(request) => cli.answer(request),
                Models::Set(request) => cli.answer(request),
                Models::Unset(request) => cli.answer(request),
            }
        }
        Command::Budget { command } => match command.unwrap_or(Budget::Show(budget::Show {})) {
            Budget::Show(request) => cli.answer(request),
            Budget::Set(request) => cli.answer(request),
            Budget::Lift(request) => cli.answer(request),
            Budget::Release(request) => cli.answer(request),
        },
        Command::Spend { command } => {
            match command.unwrap_or(Spend::List(spend::List::default())) {
                Spend::List(request) => cli.answer(request),
                Spend::Reserve(request) => cli.answer(request),
                Spend::Settle(request) => cli.answer(request),
                Spend::Compensate(request) => cli.answer(request),
                Spend::Grant(request) => cli.answer(request),
                Spend::Revoke(request) => cli.answer(request),
            }
        }
        Command::Secret { command } => match command.unwrap_or(Secret::List(secret::List {})) {
            Secret::List(request) => terminal.print(&request.run()?),
            Secret::Set(request) => terminal.print(&request.run(&cli.settings, terminal)?),
            Secret::Rotate(request) => terminal.print(&request.run(&cli.settings, terminal)?),
            Secret::Remove(request) => terminal.print(&request.run(&cli.settings.caller)?),
        },
        Command::Tick(request) => cli.answer(request),
        Command::Usage(request) => cli.answer(request),
        Command::Route(request) => cli.answer(request),
        Command::Board(request) => cli.answer(request),
        Command::Report(request) => cli.answer(request),
        Command::Sync(request) => cli.answer(request),
        Command::Import(request) => cli.answer(request),
        Command::Org { command } => match command.unwrap_or(Org::Show(org::Show {})) {
            Org::Show(request) => cli.answer(request),
            Org::Processes(request) => cli.answer(request),
            Org::Suggest(request) => cli.answer(request),
            Org::Apply(request) => cli.answer(request),
            Org::Open(request) => cli.answer(request),
            Org::Grant(request) => cli.answer(request),
            Org::Revoke(request) => cli.answer(request),
            Org::Pack { command } => match command.unwrap_or(Pack::List(org::packs::List {})) {
                Pack::List(request) => cli.answer(request),
                Pack::Apply(request) => cli.answer(request),
                Pack::Upgrade(request) => cli.answer(request),
                Pack::Retire(request) => cli.answer(request),
                Pack::Trust(request) => cli.answer(request),
            },
            Org::Seat(request) => cli.answer(request),
            Org::Vacate(request) => cli.answer(request),
            Org::Retire(request) => cli.answer(request),
            Org::Link(request) => cli.answer(request),
            Org::Unlink(request) => cli.answer(request),
            Org::AddEmail(request) => cli.answer(request),
            Org::RemoveEmail(request) => cli.answer(request),
        },
        Command::Trust { command } => match command.unwrap_or(Trust::Show(trust::Show {})) {
            Trust::Show(request) => cli.answer(request),
            Trust::Enrol(request) => cli.answer(request),
            Trust::Rotate(request) => cli.answer(request),
            Trust::Revoke(request) => cli.answer(request),
            Trust::Recover(request) => cli.answer(request),
            Trust::RequireSignatures(request) => cli.answer(request),
            Trust::AllowUnsigned(request) => cli.answer(request),
        },
        Command::Receipt { command } => match command {
            Receipt::File(request) => cli.answer(request),
            Receipt::List(request) => cli.answer(request),
            Receipt::Show(request) if request.raw && !terminal.json => {
                let shown = cli.perform(request)?;
                terminal.stream(|output| output.write_all(&shown.body))
            }
            Receipt::Show(request) => cli.answer(request),
            Receipt::Open(request) if request.raw && !terminal.json => {
                let opened = cli.perform(request)?;
                terminal.stream(|output| output.write_all(&opened.body))
            }
            Receipt::Open(request) => cli.answer(request),
            Receipt::Hold(request) => cli.answer(request),
            Receipt::Release(request) => cli.answer(request),
            Receipt::Redact(request) => cli.answer(request),
        },
        Command::Verify(request) => cli.answer(request),
        Command::Dismiss(request) => cli.answer(request),
        Command::Scip { command } => match command {
            Scip::Import(request) => cli.answer(request),
            Scip::Status(request) => cli.answer(request),
            Scip::Forget(request) => cli.answer(request),
        },
        Command::Embeddings { command } => match command {
            Embeddings::Fetch(request) => {
                let fetched = request.run(terminal);
                terminal.end_progress();
                terminal.print(&fetched?)
            }
            Embeddings::Index(request) => cli.answer(request),
            Embeddings::Search(request) => cli.answer(request),
            Embeddings::Status(request) => cli.answer(request),
            Embeddings::Forget(request) => cli.answer(request),
        },
        Command::Status(request) => cli.answer(request),
        Command::Log(request) => cli.answer(request),
        Command::Serve(server) => {
            server
                .begin("server", terminal)?
                .serve(cli.settings.clone(), terminal, &|started| terminal.print(started))
        }
        Command::Server { command } => Server::run(command, cli),
        Command::Deploy(request) => cli.answer(request),
        Command::Rollback(request) => cli.answer(request),
        Command::Fleet { command } => Fleet::run(command, cli),
        Command::Node(node) => {
            node.begin("node", terminal)?.run(&Context::open(cli.settings.clone(), terminal)?)
        }
        Command::Reflex { command } => Reflex::run(command, cli),
        Command::Token { command } => match command.unwrap_or(Token::List(token::List {})) {
            Token::List(request) => cli.answer(request),
            Token::Create(request) => cli.answer(request),
            Token::Revoke(request) => cli.answer(request),
        },
        Command::Forge { command } => match command.unwrap_or(Forge::Show(forge::Show {})) {
            Forge::Show(request) => cli.answer(request),
            Forge::Set(request) => cli.answer(request),
            Forge::Unset(request) => cli.answer(request),
            Forge::Sync(request) => cli.answer(request),
            Forge::Comment(request) => cli.answer(request),
        },
        Command::Ledger { command } => Ledger::run(command, cli),
        Command::Projection { command } => Projection::run(command, cli),
        Command::Disclosure { command } => Disclosure::run(command, cli),
        Command::App { command } => App::run(command, cli),
        Command::Reading { command } => Reading::run(command, cli),
        Command::Owner { command } => Owner::run(command, cli),
        Command::Handoff { command } => Handoff::run(command, cli),
        Command::Bus { command } => command.run(cli),
        Command::Connect(request) => cli.answer(request),
        Command::Disconnect(request) => cli.answer(request),
        Command::Dev(dev) => {
            let context = Context::open(cli.settings.clone(), terminal)?;
            dev.begin("dev", terminal)?.run(&context, &|running| terminal.print(running))
        }
        Command::Mcp(server) => server.begin("mcp", terminal)?.serve(arguments.folder),
        Command::Commands(request) => terminal.print(&request.list()),
        Command::Man(request) => terminal.print(&request.write(&cli.settings.folder)?),
        Command::Completions(request) => request.print(terminal),
    }
}
