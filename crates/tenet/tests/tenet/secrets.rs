//! Secrets, in files. The tests have no session bus, and so no keyring.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use tenet_model::testing::Answer;

use crate::modelling::edit;
use crate::shop::{Run, Shop, assert_has, column};
use crate::team::keeps;

const KEY: &str = "plain words of a key";
const FIRST: &str = "first-of-two-keys";

fn set(shop: &Shop, name: &str, value: &str) {
    shop.tenet(&["--json", "secret", "set", name, "--store", "file"]).feed(value.as_bytes()).json();
}

#[test]
fn a_secret_comes_from_standard_input_into_a_private_file_and_is_never_shown() {
    let shop = Shop::without_record();
    set(&shop, "Maker", &format!("\u{feff}{KEY}\r\n"));
    let file = shop.scratch().join(".local/share/tenet/secrets/maker.json");
    assert_eq!(
        [&file, file.parent().unwrap()]
            .map(|it| fs::metadata(it).unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );
    assert_has(&fs::read_to_string(&file).unwrap(), &format!("\"{KEY}\""));

    shop.secret("set", "maker", KEY).error(1, "name_taken");
    shop.secret("rotate", "other", KEY).error(2, "unknown_id");
    shop.secret("rotate", "maker", "\n").error(2, "bad_text");
    assert!(!shop.fails(&["secret", "set", "other", KEY], 2, "usage").contains(KEY));
    assert_eq!(shop.secret("rotate", "maker", FIRST).json()["version"], 2);
    let listed = shop.json(&["secret", "list"]);
    assert!(column(&listed["secrets"], "name") == ["maker"] && !listed.to_string().contains(FIRST));
    assert_eq!(shop.json(&["secret", "remove", "maker"])["secrets"], json!([]));
}

#[test]
fn a_secret_reaches_its_model_and_no_record_log_tape_or_gate() {
    let shop =
        Shop::with_settings("[[gate]]\nname = \"nosy\"\nrun = 'test -z \"$MINE$OPENAI_API_KEY\"'");
    let (key, tape) = ("second-of-two-keys", shop.scratch().join("tape"));
    set(&shop, "maker", FIRST);
    let mock = shop.model(
        "standard",
        vec![edit().remove(0), Answer::text(&format!("My key is {key}"))],
        &["--secret", "maker"],
    );
    shop.secret("rotate", "maker", key).json();
    let task = shop.task("Count", &[]);
    shop.fails(&["task", "note", &task, &format!("Use {key}"), "--allow-secret"], 1, "secret");

    let mut command =
        shop.tenet(&["work", "loop", "--until-idle", "--record", tape.to_str().unwrap()]);
    let done = command.env("MINE", key).env("OPENAI_API_KEY", "other").run();
    assert_eq!(
        (shop.state(&task), mock.received()[0].key.as_deref()),
        ("review".into(), Some(key))
    );
    let tape =
        fs::read_dir(tape).unwrap().map(|it| fs::read_to_string(it.unwrap().path()).unwrap());
    let config = fs::read_to_string(shop.root().join(".git/config")).unwrap();
    assert!(
        tape.chain([done.stdout, done.stderr, config]).all(|text| !text.contains(key))
            && !keeps(&shop, ".", key)
    );
}
