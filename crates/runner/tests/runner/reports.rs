//! What each harness prints, cut down to the fields that matter.

use tenet_runner::{Harness, Report};

const CLAUDE_CODE: &str = r#"{"type":"system","subtype":"init","model":"big"}
{"type":"assistant","message":{"content":[{"type":"text","text":"Looking."}]},"parent_tool_use_id":null}
{"type":"result","subtype":"success","is_error":false,"result":"Done.","total_cost_usd":0.0125,"usage":{"input_tokens":1},"modelUsage":{"big":{"inputTokens":100,"cacheReadInputTokens":70,"cacheCreationInputTokens":10,"outputTokens":15},"small":{"inputTokens":20,"outputTokens":5}}}"#;
const CODEX: &str = r#"{"type":"item.completed","item":{"type":"error","message":"Model metadata not found."}}
{"type":"item.completed","item":{"type":"agent_message","text":"Looking."}}
{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":200,"cached_input_tokens":80,"output_tokens":20}}"#;
const GEMINI_CLI: &str = r#"{"type":"init","model":"auto"}
{"type":"message","role":"assistant","content":"Looking.","delta":true}
{"type":"tool_use","tool_name":"run_shell_command"}
{"type":"message","role":"user","content":"Go on."}
{"type":"message","role":"assistant","content":"Do","delta":true}
{"type":"message","role":"assistant","content":"ne.","delta":true}
{"type":"result","status":"success","stats":{"total_tokens":220,"input_tokens":200,"output_tokens":15,"cached":80,"models":{"big":{"total_tokens":210},"small":{"total_tokens":10}}}}"#;
const OPENCODE: &str = r#"{"type":"text","part":{"text":"Looking."}}
{"type":"step_finish","part":{"reason":"tool-calls","tokens":{"input":60,"output":5,"reasoning":5,"cache":{"write":40,"read":0}},"cost":0.01}}
{"type":"text","part":{"text":"Done."}}
{"type":"step_finish","part":{"reason":"stop","tokens":{"input":60,"output":10,"reasoning":0,"cache":{"write":0,"read":40}},"cost":0.0025}}"#;

pub(crate) fn success(harness: Harness) -> (&'static str, Report) {
    let (output, model, cost_micros) = match harness {
        Harness::ClaudeCode => (CLAUDE_CODE, Some("big".into()), Some(12_500)),
        Harness::Codex => (CODEX, None, None),
        Harness::GeminiCli => (GEMINI_CLI, Some("big".into()), None),
        Harness::OpenCode => (OPENCODE, None, Some(12_500)),
    };
    let tokens = Some((200, 20));
    (output, Report { answer: "Done.".into(), failure: None, model, tokens, cost_micros })
}

#[test]
fn a_harness_is_known_by_its_name() {
    for harness in Harness::ALL {
        assert_eq!(harness.to_string().parse::<Harness>().unwrap(), harness);
    }
    assert!("claude".parse::<Harness>().is_err());
}

#[test]
fn a_success_gives_the_last_message_and_all_that_was_used() {
    for harness in Harness::ALL {
        let (output, report) = success(harness);
        assert_eq!(harness.read(output), report, "{harness}");
    }
}

#[test]
fn noise_and_huge_lines_are_passed_over() {
    let huge = format!(r#"{{"type":"user","text":"{}"}}"#, "é".repeat(3 << 20));
    let noise = "\nWarning!\n\n[1]\nnull\n{\"type\":7}\n{\"type\":\"new\"}\n{\"type\":\n";
    for harness in Harness::ALL {
        let (output, report) = success(harness);
        let output = format!("{huge}\n{}", output.replace('\n', noise));
        assert_eq!(harness.read(&output), report, "{harness}");
    }
}

#[test]
fn output_that_is_cut_off_is_no_result() {
    for harness in Harness::ALL {
        let (output, _) = success(harness);
        for output in ["", &output[..output.len() - 9]] {
            assert_eq!(harness.read(output).failure.unwrap(), "gave no result", "{harness}");
        }
    }
}

#[test]
fn an_error_becomes_one_line() {
    let outputs = [
        r#"{"type":"result","subtype":"success","is_error":true,"result":"bad\n key"}"#,
        r#"{"type":"turn.failed","error":{"message":"bad\n key"}}"#,
        r#"{"type":"result","status":"error","error":{"type":"Error","message":"bad\n key"}}"#,
        r#"{"type":"error","error":{"name":"APIError","data":{"message":"bad\n key"}}}"#,
    ];
    for (harness, output) in Harness::ALL.into_iter().zip(outputs) {
        assert_eq!(harness.read(output).failure.unwrap(), "failed: bad key", "{harness}");
        let long = harness.read(&output.replace("bad", &"é".repeat(9000)));
        assert!(long.failure.unwrap().chars().count() < 300);
    }
}

#[test]
fn a_spent_allowance_is_a_failure_with_a_cost() {
    let report = Harness::ClaudeCode.read(
        r#"{"type":"result","subtype":"error_max_budget_usd","is_error":true,"errors":["Reached maximum budget ($1)"],"total_cost_usd":1.5}"#,
    );
    assert_eq!(report.failure.unwrap(), "failed: Reached maximum budget ($1)");
    assert_eq!(report.cost_micros, Some(1_500_000));
}

#[test]
fn a_retry_that_works_is_no_failure() {
    let output = format!("{}\n{CODEX}", r#"{"type":"error","message":"Reconnecting... 1/5"}"#);
    assert_eq!(Harness::Codex.read(&output).failure, None);
}
