//! Money grants.

use crate::shop::{Done, Run, Shop, assert_has, column, field};
use crate::team::Team;

/// Bob holds `ops` and `web` below it, and may pay 100 euros at once and 150 a week through either.
fn fund(shop: &Shop) {
    let open = |name, more| {
        format!(
            "[[step]]\ndo = \"open\"\nposition = \"{name}\"\nrank = \"supervisor\"\nscopes = [\"db\"]\nholders = [\"bob@example.com\"]\n{more}\n"
        )
    };
    shop.organize(&(open("ops", "") + &open("web", "parent = \"ops\"")));
    shop.carry(&["spend", "grant", "ops", "--limit", "eur=100/150", "--to", "acme"]);
    shop.carry(&[
        "spend", "grant", "web", "--limit", "EUR=500", "--limit", "USD=5", "--to", "acme", "--to",
        "other",
    ]);
}

fn reserve<'a>(
    amount: &'a str,
    currency: &'a str,
    position: &'a str,
    to: &'a str,
) -> [&'a str; 10] {
    ["spend", "reserve", amount, currency, "--as", position, "--to", to, "--because", "A server"]
}

#[test]
fn a_payment_must_fit_its_own_grant_and_each_above_it() {
    let shop = Shop::new();
    fund(&shop);
    shop.fails(&reserve("1", "EUR", "ops", "acme"), 1, "not_board");
    shop.by("bob", &reserve("90", "eur", "web", "Acme")).json();
    for (args, said) in [
        (reserve("1", "USD", "web", "acme"), "`ops` may not spend USD"),
        (reserve("1", "EUR", "web", "other"), "`ops` may not pay `other`"),
        (reserve("100.01", "EUR", "web", "acme"), "at most 100.00 EUR at once"),
        (reserve("60.01", "EUR", "ops", "acme"), "has 60.00 EUR left this week"),
    ] {
        assert_has(&shop.by("bob", &args).error(1, "beyond_grant"), said);
    }
    shop.carry(&["spend", "revoke", "ops"]);
    assert_has(
        &shop.by("bob", &reserve("1", "EUR", "web", "acme")).error(1, "beyond_grant"),
        "`ops` has no money grant",
    );
}

#[test]
fn a_payment_is_settled_once_and_comes_back_only_by_someone_above() {
    let shop = Shop::new();
    fund(&shop);
    let left = || column(&shop.json(&["spend"])["grants"], "left_micros").remove(0);
    let args = [&reserve("100", "EUR", "ops", "acme")[..], &["--request", "r1"]].concat();
    let [id, again] = [(); 2].map(|()| field(&shop.by("bob", &args).json(), "id"));
    assert_eq!((&id, left()), (&again, "50000000".into()));
    shop.fails(&["spend", "compensate", &id, "1", "--because", "Early"], 1, "refused");
    shop.by("bob", &["spend", "settle", &id, "80"]).json();
    shop.by("bob", &["spend", "settle", &id, "70"]).error(1, "refused");
    shop.by("bob", &["spend", "compensate", &id, "30", "--because", "Refund"])
        .error(1, "not_board");
    shop.fails(&["spend", "compensate", &id, "80.01", "--because", "Refund"], 1, "refused");
    shop.json(&["spend", "compensate", &id, "30", "--because", "Refund"]);
    assert_eq!(left(), "100000000");
}

#[test]
fn two_spenders_never_share_one_remainder() {
    let team = Team::new();
    fund(&team.alice);
    team.alice.sync();
    let clones = [team.member("bob"), team.member("bob")];
    let tries = [0, 1, 0, 1].map(|n| {
        clones[n].tenet(&reserve("80", "EUR", ["ops", "web"][n], "acme")).spawn().unwrap()
    });
    let mut exits = tries.map(|child| Done::from(child.wait_with_output().unwrap()).exit.unwrap());
    exits.sort();
    assert_eq!(exits, [0, 1, 1, 1]);
    clones[0].git(&["remote", "set-url", "origin", "../nowhere.git"]);
    assert_eq!(clones[0].tenet(&reserve("1", "EUR", "ops", "acme")).run().exit, Some(3));
}
