//! The example in `examples/three-services`.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::shop::Run;

#[test]
#[ignore = "needs Prometheus"]
fn services_the_example_keeps_rolls_back_denies_and_learns() {
    let (hundred, _claim) = super::free_ports();
    let mut command = Command::new(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/three-services/run"),
    );
    let inherited = std::env::vars_os().filter(|it| {
        ["PATH", "HOME"].iter().any(|name| it.0 == *name)
            || it.0.to_string_lossy().starts_with("RUSTUP_")
    });
    command
        .env_clear()
        .envs(inherited)
        .env("TENET", env!("CARGO_BIN_EXE_tenet"))
        .env("PORTS", hundred.to_string());
    let printed =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).run().text();
    let mut rest = &*printed;
    for part in [
        "north  gateway-1  up",
        "in production is kept.",
        "Thank you very much! Your order",
        "in production was rolled back to",
        "exited with 1: Error: \"BATCH_SIZE is not set\"",
        "Revert \"Make the batch size a setting\"",
        "Thank you very much! Your order",
        "`gateway` may not reach `worker`, and does: gateway calls worker",
        "is ratified",
        "# Knowledge that the team has ratified",
        "The change \"Make the batch size a setting\" failed in production",
        r#"{"outcome":"rolled-back"}"#,
    ] {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("`{part}` does not come next in:\n{printed}"))
            .1;
    }
}
