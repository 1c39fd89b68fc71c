//! GitHub, as its published OpenAPI description has it. Each request must fit that, and is answered
//! with the description's own example.

use serde_json::{Value, json};
use tenet_forge::{Draft, Kind, Opinion, Outcome, Status};
use tenet_http::testing::{Reply, Request, Server};

use crate::connect;

struct Description(Value);

impl Description {
    fn follow<'a>(&'a self, value: &'a Value) -> &'a Value {
        value["$ref"].as_str().map_or(value, |it| self.follow(self.0.pointer(&it[1..]).unwrap()))
    }

    fn operation(&self, method: &str, path: &str) -> Option<&Value> {
        let fits = |template: &str| {
            let steps = || template.split('/');
            steps().count() == path.split('/').count()
                && steps().zip(path.split('/')).all(|(a, b)| a == b || a.starts_with('{'))
        };
        let paths = self.0["paths"].as_object()?.iter().filter(|(template, _)| fits(template));
        paths.min_by_key(|(template, _)| template.matches('{').count())?.1.get(method)
    }

    fn check(&self, schema: &Value, value: &Value) -> Result<(), String> {
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.set_default_draft(boon::Draft::V4);
        compiler.add_resource("urn:schema", self.follow(schema).clone()).unwrap();
        let index = compiler.compile("urn:schema", &mut schemas).map_err(|it| it.to_string())?;
        schemas.validate(value, index).map_err(|it| format!("{it:#}"))
    }

    fn answer(&self, request: &Request) -> Result<Reply, String> {
        let [method, target, ..] = request.head.split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let target = target.strip_prefix("/api/v3").unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let operation = self.operation(&method.to_lowercase(), path).ok_or("no such operation")?;
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let mut all =
                operation["parameters"].as_array().unwrap().iter().map(|it| self.follow(it));
            let parameter = all.find(|it| it["name"] == name).ok_or(format!("no `{name}`"))?;
            self.check(&parameter["schema"], &serde_json::from_str(value).unwrap_or(json!(value)))?;
        }
        if let Some(body) = operation.get("requestBody") {
            let schema = &body["content"]["application/json"]["schema"];
            let sent: Value = serde_json::from_slice(&request.body).unwrap();
            let mut names = sent.as_object().unwrap().keys();
            let unknown = names.find(|name| schema["properties"].get(name).is_none());
            unknown.map_or_else(|| self.check(schema, &sent), |it| Err(format!("no `{it}`")))?;
        }
        let (status, response) = operation["responses"].as_object().unwrap().iter().next().unwrap();
        let examples = &self.follow(response)["content"]["application/json"]["examples"];
        let example = self.follow(examples.as_object().unwrap().values().next().unwrap());
        Ok(Reply::Whole(status.parse().unwrap(), "", example["value"].to_string().into()))
    }
}

#[test]
#[ignore = "needs GitHub's description; `cargo xtask test-services` runs it"]
fn services_every_request_fits_githubs_description_and_every_example_is_read() {
    let modules = std::env::var("TENET_TEST_NODE_MODULES").expect("test-services sets it");
    let text = std::fs::read(format!("{modules}/@octokit/openapi/generated/api.github.com.json"));
    let description = Description(serde_json::from_slice(&text.unwrap()).unwrap());
    let server = Server::start(move |request: &Request, _| {
        description.answer(request).unwrap_or_else(|why| Reply::Whole(400, "", why.into()))
    });
    let forge = connect(Kind::GitHub, &server);
    let draft = Draft { title: "A title".into(), body: "A body".into() };

    forge.probe().unwrap();
    assert_eq!(forge.user("octocat").unwrap().login, "octocat");
    let pull = forge.open_pull(["new-topic", "master"], &draft).unwrap();
    assert!(pull.is_open() && pull.merge().is_none() && pull.base_branch() == "master");
    assert_eq!(forge.pull(pull.number).unwrap().head_commit(), pull.head_commit());
    assert_eq!(forge.pull_from("new-topic").unwrap().unwrap().url, pull.url);
    forge.edit_pull(pull.number, &draft).unwrap();
    forge.close_pull(pull.number).unwrap();

    let review = forge.reviews(pull.number).unwrap().remove(0);
    assert!(review.opinion() == Some(Opinion::Approves) && review.commit.is_some());
    assert!(!forge.line_comments(pull.number, &review).unwrap()[0].line().is_empty());
    let checks = forge.checks("ce587453ced02b1526dfb4cb910479d431683101").unwrap();
    let outcomes = Vec::from_iter(checks.iter().map(|check| check.outcome));
    assert_eq!(outcomes, [Outcome::Success, Outcome::Failure], "a status, and a neutral run");
    for state in [Outcome::Pending, Outcome::Success, Outcome::Failure] {
        let status = Status { context: "tenet/review", state, description: "So".into() };
        forge.set_status(pull.head_commit(), &status).unwrap();
    }
    assert!(
        forge.keep_comment(pull.number, "topic", "Words").unwrap().url.contains("issuecomment")
    );
}
