use serde_json::{Value, json};
use tenet_embed::testing::{Server, meanings};

use super::Yard;
use crate::embeddings::use_endpoint;
use crate::shop::{Run, Shop, assert_has, column, field};
use crate::team::{Team, text_of};

const POST: &str = "Never deliver a post twice";
const MONEY: &str = "An invoice counts in cents";

/// What any store of knowledge must do. `settle` lets it follow the record.
fn conforms(shop: &Shop, store: &str, settle: &dyn Fn()) {
    let search = |query: &str, at: &str| {
        shop.json(&["knowledge", "search", query, "--at", at, "--store", store])["entries"].clone()
    };
    let texts = |query, at| column(&search(query, at), "text");
    let money = shop.ratify(MONEY, "src", &[]);
    let post = shop.ratify(POST, "src", &[]);
    let inner = shop.ratify("Total the money once", "src/billing", &[]);
    shop.propose("Send money by post", "src", &[]);
    settle();
    assert_eq!(texts("send", "src/mail/send.py"), [POST, MONEY], "meaning ranks");
    assert_eq!(texts("money", "src/mail/send.py"), [MONEY, POST], "and only inside the bound");
    assert_eq!(texts("money", "src/billing")[0], "Total the money once");
    assert_eq!(search("send", "db"), json!([]));
    let cosines = column(&search("send", "src/mail/send.py"), "cosine");
    assert_eq!(
        Vec::from_iter(cosines.iter().map(|it| format!("{:.3}", it.parse::<f32>().unwrap()))),
        ["1.000", "0.016"]
    );

    shop.carry(&["knowledge", "bind", &inner, "db"]);
    shop.carry(&["knowledge", "retire", &post]);
    shop.json(&["receipt", "redact", &text_of(shop, &money), "--why", "Wrong"]);
    settle();
    assert_eq!(texts("send", "src/mail/send.py"), [""; 0]);
    assert_eq!(texts("money", "db"), ["Total the money once"]);
}

fn embedding(shop: &Shop) -> Server {
    let server = Server::start(|request, _| meanings(request));
    use_endpoint(shop, &server);
    shop.json(&["embeddings", "index"]);
    server
}

#[test]
fn the_embedded_store_conforms() {
    let shop = Shop::new();
    let _model = embedding(&shop);
    conforms(&shop, "embedded", &|| drop(shop.json(&["embeddings", "index"])));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_projection_conforms() {
    let yard = Yard::around(Team::new());
    let alice = &yard.team.alice;
    let _model = embedding(alice);
    conforms(alice, "projection", &|| drop((alice.sync(), alice.json(&["projection", "update"]))));
    assert_eq!(yard.sql("SELECT count(*) FROM @s.entries WHERE text LIKE '%cents%'"), "0");
    assert_eq!(yard.sql("SELECT count(*) FROM @s.vectors"), "2");
}

fn dump(yard: &Yard) -> String {
    let tables = ["entries", "bindings", "structure", "signals", "positions", "people"];
    yard.sql(&tables.map(|it| format!("SELECT * FROM @s.{it} ORDER BY key;")).concat())
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_projection_has_only_what_is_shared_and_converges() {
    let yard = Yard::around(Team::new());
    let (alice, writer) = (&yard.team.alice, yard.member("bob", "writer"));
    alice.carry(&["org", "open", "ops"]);
    alice.json(&["concern", "raise", "src/mail/send.py", "It is slow"]);
    alice.sync();
    let servers = Vec::from_iter((0..4).map(|round| {
        writer.sync();
        writer.propose(&format!("Rule {round}"), "src", &[]);
        writer.sync();
        yard.member(&format!("hub{round}"), "server")
    }));
    let behind = writer.json(&["knowledge", "search", "x", "--store", "projection"]);
    assert_has(&behind["gaps"].to_string(), "behind by 5 events");
    assert_eq!(writer.json(&["projection"])["behind"], true);

    servers[3].propose("Not shared", "src", &[]);
    servers[3].write("src/unshared.py", "def local(): pass\n");
    servers[3].commit("Local");
    let racing = Vec::from_iter(
        servers.iter().map(|it| it.tenet(&["projection", "update"]).spawn().unwrap()),
    );
    racing.into_iter().for_each(|it| assert!(it.wait_with_output().unwrap().status.success()));
    servers[0].json(&["projection", "update"]);
    let status = writer.json(&["projection"]);
    assert_eq!(
        (&status["behind"], &status["rows"]["entries"], &status["gaps"]),
        (&Value::from(false), &json!(4), &json!([]))
    );
    let whole = dump(&yard);
    ["Rule 3", "src/mail/send.py::Mailer.send", "ops", "concern"]
        .iter()
        .for_each(|it| assert_has(&whole, it));
    assert!(!whole.contains("Not shared") && !whole.contains("unshared.py"));

    yard.sql("UPDATE @s.entries SET text = 'Altered'; TRUNCATE @s.structure");
    assert_eq!(
        field(&servers[3].json(&["projection", "rebuild"]), "commit"),
        yard.team.git(&["rev-parse", "HEAD"]).trim()
    );
    assert_eq!(dump(&yard), whole);
    writer.tenet(&["doctor"]).run().text();
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn services_projection_lends_a_brief_the_vectors_that_its_clone_lacks() {
    let yard = Yard::around(Team::new());
    let (alice, bob) = (&yard.team.alice, yard.member("bob", "reader"));
    let model = embedding(alice);
    use_endpoint(&bob, &model);
    bob.json(&["embeddings", "index"]);
    alice.ratify(MONEY, "src", &[]);
    alice.ratify(POST, "src", &[]);
    (0..8).for_each(|number| drop(alice.ratify(&format!("Rule {number} of money"), "src", &[])));
    alice.sync();
    alice.json(&["projection", "update"]);
    bob.sync();
    let before = model.requests().len();
    assert_eq!(bob.briefed(&["send", "--at", "src/mail/send.py"])[0], POST);
    assert_eq!(model.requests().len(), before + 1, "only the task is embedded");
}
