//! `cellarium certify`.

use serde_json::Value;

use crate::support::Folder;

#[test]
#[ignore = "slow, so `scripts/test full` runs it"]
fn a_sound_device_passes_with_word_of_each_step_and_every_documented_target_is_listed() {
    let folder = Folder::new();
    let outcome = folder.run("certify --quick --json").succeeded();
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(report["passed"] == true && report["device"]["name"].is_string() && folder.names().is_empty());
    assert!(outcome.stderr.contains("Checking competition, conquest victory, at 97x70"), "{}", outcome.stderr);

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
