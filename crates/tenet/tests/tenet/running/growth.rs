use crate::shop::{Shop, assert_has, column, field};

fn press(shop: &Shop, source: &str, request: &str) -> serde_json::Value {
    shop.json(&[
        "pressure",
        "raise",
        source,
        "Its tests take ten minutes",
        "--request",
        &format!("{source}-{request}").replace(['/', ':'], "-"),
    ])["growth"]
        .clone()
}

#[test]
fn the_third_pressure_proposes_a_position_once_and_the_board_decides() {
    let shop = Shop::new();
    shop.carry(&["org", "open", "core", "--rank", "supervisor", "--at", "src"]);
    for source in ["src/mail", "src/billing/invoice.py::total"] {
        assert!(["1", "2"].iter().all(|it| press(&shop, source, it).is_null()));
    }
    let (mail, billing) =
        (press(&shop, "src/mail", "3"), press(&shop, "src/billing/invoice.py::total", "3"));
    assert_eq!(press(&shop, "src/mail", "3"), mail);
    assert_eq!(
        [&mail, &billing].map(|it| field(it, "position")),
        ["mail/reviewer", "invoice-py/reviewer"]
    );
    assert_has(
        &shop.text(&["review", "show", &field(&mail, "review")]),
        "src/mail has raised pressure 3 times",
    );
    assert_eq!(column(&shop.json(&["org"])["positions"], "name").len(), 2);

    shop.json(&["review", "approve", &field(&mail, "review")]);
    shop.json(&["review", "reject", &field(&billing, "review")]);
    assert!(
        press(&shop, "src/mail", "4").is_null()
            && press(&shop, "src/billing/invoice.py::total", "4").is_null()
    );
    let positions = shop.json(&["org"])["positions"].clone();
    let grown =
        positions.as_array().unwrap().iter().find(|it| it["name"] == "mail/reviewer").unwrap();
    assert_eq!((&grown["parent"], &grown["scopes"][0]), (&"core".into(), &"src/mail".into()));
}
