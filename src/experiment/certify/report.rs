//! What certify found, as JSON and as Markdown.

use serde_json::{Map, Value, json};

use super::{Benchmark, Check, Outcome, RunMode, TimeBox, TrialChecks};
use crate::model::Trial;
use crate::text;

pub struct Report {
    pub(super) trials: Vec<TrialChecks>,
    pub(super) benchmarks: Vec<Benchmark>,
    pub(super) was_stopped: bool,
    pub(super) time: TimeBox,
    pub(super) seconds: f64,
}

impl Report {
    fn checks(&self) -> impl Iterator<Item = &Check> {
        self.trials.iter().flat_map(|checks| &checks.checks)
    }

    /// The trials that there was no time for, even at their smallest.
    fn unchecked(&self) -> impl Iterator<Item = &TrialChecks> {
        self.trials.iter().filter(|checks| checks.checks.is_empty())
    }

    pub fn has_difference(&self) -> bool {
        self.checks().any(|check| check.difference.is_some())
    }

    pub fn to_json(&self, device: &Value, system: &str) -> Value {
        json!({
            "passed": !self.has_difference() && !self.was_stopped && self.checks().next().is_some(),
            "stopped": self.was_stopped,
            "quick": self.time == TimeBox::QUICK,
            "seconds": self.seconds,
            "version": env!("CARGO_PKG_VERSION"),
            "system": system,
            "device": device,
            "checks": self.checks().map(check_as_json).collect::<Value>(),
            "unchecked": self.unchecked().map(trial_as_json).collect::<Value>(),
            "benchmarks": self.benchmarks.iter().map(benchmark_as_json).collect::<Value>(),
        })
    }

    pub fn to_markdown(&self, device: &Value, system: &str) -> String {
        [heading(self, device, system), checks(self), benchmarks(self)].join("\n\n")
    }
}

fn trial_as_json(checks: &TrialChecks) -> Value {
    json!({ "model": checks.model.about().name, "trial": checks.trial.name })
}

fn check_as_json(check: &Check) -> Value {
    json!({
        "model": check.model,
        "trial": check.trial,
        "width": check.size.width(),
        "height": check.size.height(),
        "ticks": Trial::TICKS,
        "manner": check.mode.name(),
        "bands": check.bands,
        "known_digest": check.known.map(|digest| digest.to_string()),
        "passed": check.difference.is_none(),
        "difference": check.difference,
    })
}

fn benchmark_as_json(benchmark: &Benchmark) -> Value {
    let (result, is_met) = benchmark.result().unzip();
    let figures = benchmark.figures();
    let measurement = figures.map(|figures| &figures.measurement);
    json!({
        "arguments": benchmark.arguments(),
        "target": benchmark.goal_in_words(),
        "result": result,
        "measured_arguments": figures.map(|it| it.extent.arguments(benchmark.model, benchmark.target)),
        "met": is_met.flatten(),
        "skipped": if let Outcome::Skipped(why) = &benchmark.outcome { Some(why) } else { None },
        "sites_per_second": figures.map(|it| it.measurement.median() * it.extent.sites()),
        "ticks_per_second": measurement.map(|it| it.median()),
        "spread": measurement.map(|it| it.spread()),
        "bands": measurement.map(|it| it.bands),
        "pass_seconds": measurement.map(|it| {
            it.passes.iter().map(|(name, seconds)| ((*name).to_owned(), (*seconds).into())).collect::<Map<_, _>>()
        }),
        "copy_bytes_per_second": measurement.map(|it| it.copy_bandwidth),
        "share_of_limit": measurement.map(|it| it.share_of_limit()),
        "peak_host_bytes": figures.and_then(|figures| figures.peak_host_bytes),
    })
}

/// A driver's words, on one line, where none of them is markup.
fn plain(words: &str) -> String {
    let escaped = |letter: char| match letter {
        '\\' | '`' | '*' | '_' | '|' | '<' | '[' | '&' | '~' => format!("\\{letter}"),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    words.chars().map(escaped).collect()
}

fn table(columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let head = format!("| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len()));
    rows.into_iter().fold(head, |table, row| format!("{table}\n| {} |", row.join(" | ")))
}

fn heading(report: &Report, device: &Value, system: &str) -> String {
    let (command, seconds) =
        (if report.time == TimeBox::QUICK { "certify --quick" } else { "certify" }, report.seconds);
    let verdict = match report.unchecked().count() {
        _ if report.has_difference() => "FAILED".to_owned(),
        _ if report.was_stopped => "stopped before the end".to_owned(),
        0 => "passed".to_owned(),
        all if all == report.trials.len() => "no time for any check".to_owned(),
        some => format!("passed, with no time for {some} of the {} trials", report.trials.len()),
    };
    let [name, kind, api, driver] =
        ["name", "kind", "api", "driver"].map(|key| plain(device[key].as_str().unwrap_or("")));
    let driver = if driver.is_empty() { "unnamed".to_owned() } else { driver };
    let binding = text::bytes(device["max_binding_bytes"].as_u64().unwrap_or(0));
    format!(
        "## {name}: {verdict}\n\n\
         - `cellarium {command}`, version {}, in {seconds:.0} s\n\
         - Device: {kind}, {api}, driver {driver}; one binding holds {binding}\n\
         - System: {}",
        env!("CARGO_PKG_VERSION"),
        plain(system),
    )
}

/// A row for each trial, with the largest world that was right in each way, and then every difference.
fn checks(report: &Report) -> String {
    let row = |TrialChecks { model, trial, checks, .. }: &TrialChecks| {
        let largest = |is_of_kind: fn(&Check) -> bool| {
            let last = checks.iter().rfind(|check| check.difference.is_none() && is_of_kind(check));
            last.map_or("-".to_owned(), |check| check.size.to_string())
        };
        let is_exact = checks.iter().all(|check| check.difference.is_none());
        let result = if checks.is_empty() {
            "no time"
        } else if is_exact {
            "exact"
        } else {
            "**wrong**"
        };
        vec![
            model.about().name.to_owned(),
            trial.name.to_owned(),
            largest(|check| check.mode.is_plain() && check.bands == Some(1)),
            largest(|check| check.mode.is_plain() && check.bands > Some(1)),
            largest(|check| check.mode == RunMode::Resumed),
            largest(|check| check.mode == RunMode::Batched),
            result.to_owned(),
        ]
    };
    let rows = report.trials.iter().map(row);
    let findings: String =
        report.checks().filter_map(|it| Some(format!("\n- {}, {}", it.model, plain(&it.finding()?)))).collect();
    format!(
        "### Exactness\n\n{} runs of {} ticks, against known digests and the CPU's cells, statistics and picture. \
         The largest that agree:\n\n{}\n{findings}",
        report.checks().count(),
        Trial::TICKS,
        table(&["Model", "Trial", "One band", "Several bands", "Saved and resumed", "In a batch", "Result"], rows),
    )
    .trim_end()
    .to_owned()
}

fn benchmarks(report: &Report) -> String {
    let row = |benchmark: &Benchmark| {
        let result = match (&benchmark.outcome, benchmark.result()) {
            (Outcome::Skipped(why), _) => format!("not run: {}", plain(why)),
            (_, Some((result, Some(is_met)))) => result + if is_met { ", met" } else { ", missed" },
            (_, result) => result.map(|(result, _)| result).unwrap_or_default(),
        };
        let [share, passes] = benchmark.figures().map_or_else(Default::default, |figures| {
            let measured = &figures.measurement;
            let passes =
                measured.passes.iter().map(|(name, seconds)| format!("{} {}", plain(name), text::rate(seconds * 1e6)));
            [
                format!(
                    "{:.0}% of {} GB/s",
                    100.0 * measured.share_of_limit(),
                    text::rate(measured.copy_bandwidth / 1e9)
                ),
                passes.collect::<Vec<_>>().join("; "),
            ]
        });
        vec![format!("`{}`", benchmark.arguments()), benchmark.goal_in_words(), result, share, passes]
    };
    let columns =
        ["`cellarium bench`", "Target for an H100", "Measured", "Share of this device's limit", "Passes, µs a tick"];
    format!(
        "### Speed\n\nTicks 500 to 600, in the largest world that memory and time allow, up to the target's. \
         A missed target is no failure.\n\n{}",
        table(&columns, report.benchmarks.iter().map(row))
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_drivers_words_cannot_break_a_table_or_become_markup() {
        assert_eq!(super::plain("a|b\n<img> `c`"), r"a\|b \<img> \`c\`");
    }
}
