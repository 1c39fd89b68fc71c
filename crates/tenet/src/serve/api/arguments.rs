//! From a query or a JSON object to a request. It goes by way of the command's own parser, so the
//! two have the same names, defaults and rules.

use std::any::TypeId;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use serde_json::{Map, Value};
use tenet_ops::{Code, Error};

use super::routes::Route;

pub(super) struct Parsed {
    pub(super) matches: ArgMatches,
    pub(super) upload: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Flag,
    One,
    Many,
}

pub(in crate::serve) fn request<A: Args>(arguments: Value) -> Result<A, Error> {
    let command = A::augment_args(Command::new(""));
    let given = command
        .get_arguments()
        .filter_map(|arg| Some((arg, name(arg), arguments.get(name(arg))?.clone())));
    A::from_arg_matches(&parse(&command, given.collect(), &[])?).map_err(Error::internal)
}

fn name(arg: &Arg) -> String {
    arg.get_long().unwrap_or(arg.get_id().as_str()).replace('-', "_")
}

pub(super) fn form(arg: &Arg) -> Form {
    match arg.get_action() {
        ArgAction::SetTrue => Form::Flag,
        ArgAction::Append => Form::Many,
        _ => Form::One,
    }
}

impl Route {
    /// With their names here. No caller names a file of the server's machine.
    pub(super) fn arguments(&self) -> impl Iterator<Item = (String, &Arg)> {
        self.command.get_arguments().filter_map(|arg| {
            let (own, is_a_path) =
                (name(arg), arg.get_value_parser().type_id() == TypeId::of::<PathBuf>());
            let name = match self.renamed.iter().find(|(_, old)| *old == own) {
                _ if self.upload == Some(&own) && arg.is_positional() => "content".to_owned(),
                _ if self.upload == Some(&own) => own,
                _ if is_a_path || self.hidden.contains(&&*own) => return None,
                renamed => renamed.map_or(own, |(new, _)| (*new).to_owned()),
            };
            Some((name, arg))
        })
    }

    pub(super) fn is_upload(&self, arg: &Arg) -> bool {
        self.upload == Some(&name(arg))
    }

    pub(super) fn takes(&self, name: &str) -> bool {
        self.arguments().any(|(own, _)| own == name)
    }

    /// A name can be repeated. An empty value is a flag that is set, and otherwise as if left out.
    pub(super) fn of_query(
        &self,
        pairs: Vec<(String, String)>,
    ) -> Result<Map<String, Value>, Error> {
        let mut object = Map::new();
        for (name, value) in pairs {
            let arg = self.arguments().find(|(own, _)| *own == name).map(|(_, arg)| arg);
            let value = match (arg.map(form), value.as_str()) {
                (Some(Form::Flag), "" | "true" | "1") => true.into(),
                (Some(Form::Flag), "false" | "0") => false.into(),
                (_, "") if arg.is_some_and(may_be_bare) => true.into(),
                (_, "") => continue,
                _ => Value::from(value),
            };
            match object.get_mut(&name) {
                None => drop(object.insert(name, value)),
                Some(Value::Array(all)) => all.push(value),
                Some(first) => *first = vec![first.take(), value].into(),
            }
        }
        Ok(object)
    }

    pub(super) fn parse(&self, mut object: Map<String, Value>) -> Result<Parsed, Error> {
        let (mut given, mut upload) = (Vec::new(), None);
        for (name, arg) in self.arguments() {
            let mut value = object.remove(&name).filter(|it| !it.is_null());
            if self.is_upload(arg) {
                upload = content(&name, value, object.remove(&format!("{name}_base64")))?;
                value = upload.as_ref().map(|_| "-".into());
            }
            match value {
                None if arg.is_required_set() => {
                    return Err(self.usage(format!("`{name}` must be given")));
                }
                value => given.extend(value.map(|value| (arg, name, value))),
            }
        }
        if let Some(unknown) = object.keys().next() {
            return Err(self
                .usage(format!("it takes no `{}`", String::from_iter(unknown.chars().take(70)))));
        }
        let matches =
            parse(&self.command, given, self.fixed).map_err(|error| self.usage(error.message))?;
        Ok(Parsed { matches, upload })
    }

    fn usage(&self, message: String) -> Error {
        let names = Vec::from_iter(self.arguments().map(|(name, _)| name)).join(", ");
        let hint = if names.is_empty() {
            "It takes no arguments.".into()
        } else {
            format!("It takes {names}.")
        };
        Error::new(Code::Usage, message, hint)
    }
}

/// As `--diff`, which has a meaning with no value.
pub(super) fn may_be_bare(arg: &Arg) -> bool {
    form(arg) == Form::One && arg.get_num_args().is_some_and(|count| count.min_values() == 0)
}

fn content(
    name: &str,
    text: Option<Value>,
    encoded: Option<Value>,
) -> Result<Option<Vec<u8>>, Error> {
    let bad = || {
        Error::new(
            Code::Usage,
            format!("`{name}` is a text, or `{name}_base64` is base64"),
            "Give one of them.",
        )
    };
    match (text, encoded.filter(|it| !it.is_null())) {
        (None, None) => Ok(None),
        (Some(Value::String(text)), None) => Ok(Some(text.into_bytes())),
        (None, Some(Value::String(text))) => {
            BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).map(Some).map_err(|_| bad())
        }
        _ => Err(bad()),
    }
}

/// Each value is joined to its option or comes after `--`, so none can be read as an option.
fn parse(
    command: &Command,
    given: Vec<(&Arg, String, Value)>,
    fixed: &[&str],
) -> Result<ArgMatches, Error> {
    let usage = |message: String| Error::new(Code::Usage, message, "Check the arguments.");
    let (mut options, mut places) =
        (Vec::from_iter(fixed.iter().map(|it| (*it).to_owned())), Vec::new());
    let mut positionals = command.get_positionals();
    for (arg, name, value) in given {
        let values = match value {
            Value::Null => continue,
            Value::Array(values) if form(arg) == Form::Many => values,
            value => vec![value],
        };
        if let Some(skipped) = (arg.is_positional() && !values.is_empty())
            .then(|| positionals.next())
            .flatten()
            .filter(|it| it.get_id() != arg.get_id())
        {
            return Err(usage(format!("`{name}` needs `{}`", skipped.get_id())));
        }
        for value in values {
            let text = match (value, form(arg)) {
                (Value::Bool(is_set), form) if form == Form::Flag || may_be_bare(arg) => {
                    options
                        .extend(arg.get_long().filter(|_| is_set).map(|long| format!("--{long}")));
                    continue;
                }
                (_, Form::Flag) => return Err(usage(format!("`{name}` is true or false"))),
                (Value::String(text), _) => text,
                (Value::Number(number), _) => number.to_string(),
                _ => return Err(usage(format!("`{name}` is one text or number"))),
            };
            match arg.get_long() {
                Some(long) => options.push(format!("--{long}={text}")),
                None => places.push(text),
            }
        }
    }
    let words = options.into_iter().chain(["--".to_owned()]).chain(places);
    command.clone().no_binary_name(true).try_get_matches_from(words).map_err(|error| {
        let said = error.to_string();
        let first = said.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        usage(String::from_iter(
            Vec::from_iter(first.split_whitespace()).join(" ").chars().take(300),
        ))
    })
}
