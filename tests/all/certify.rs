//! `cellarium certify`.

use serde_json::Value;

use crate::support::{Folder, model_names};

#[test]
fn every_model_is_certified_in_every_manner_and_every_documented_target_is_listed() {
    let folder = Folder::new();
    let report = folder.json("certify --quick");
    assert!(report["passed"] == true && report["device"]["name"].is_string() && folder.names().is_empty());
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.iter().all(|check| check["passed"] == true));
    for model in model_names() {
        let has = |is_of_kind: fn(&Value) -> bool| checks.iter().any(|it| it["model"] == *model && is_of_kind(it));
        assert!(has(|it| it["bands"] == 1) && has(|it| it["bands"] == 4) && has(|it| it["manner"] == "resumed"));
        assert!(has(|it| it["manner"] == "batched"));
    }
    for victory in ["standard", "costly", "conquest"] {
        assert!(checks.iter().any(|check| check["trial"] == format!("{victory} victory")));
    }

    let page = include_str!("../../docs/performance.md").split("## Targets for a GPU").nth(1).unwrap();
    let documented: Vec<&str> =
        page.lines().filter(|line| line.starts_with("| `") && line.contains("--size")).collect();
    let benchmarks = report["benchmarks"].as_array().unwrap();
    let row = |it: &Value| format!("| `{}` | {} |", it["arguments"].as_str().unwrap(), it["target"].as_str().unwrap());
    assert_eq!(benchmarks.iter().map(row).collect::<Vec<_>>(), documented);
    for benchmark in benchmarks {
        assert_ne!(benchmark["skipped"].is_string(), benchmark["share_of_limit"].is_number(), "{benchmark}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_faulty_card_fails_with_the_first_difference_and_is_not_used_afterwards() {
    use crate::cards::{FAULT, Machine};
    let (machine, run) = (Machine::with_cards(&[1]), "run --size 20 --ticks 2 --backend gpu");
    machine.run(run, &[]).succeeded();
    let outcome = machine.run("certify", &[FAULT]);
    assert_eq!(outcome.status, Some(1), "{}", outcome.stderr);
    for words in
        ["## Pretend card 1: FAILED", "**wrong**", "conquest victory at 97x70, whole: ", " at site (", "not run"]
    {
        assert!(outcome.stdout.contains(words), "{words} is not in {}", outcome.stdout);
    }
    machine.run(run, &[]).failed_with(1, &["failed its check"]);
}
