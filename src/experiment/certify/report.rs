//! What certify found, as JSON and as Markdown.

use serde_json::{Map, Value, json};

use super::{Benchmark, Check, Manner, Outcome, TimeBox};
use crate::model::Trial;
use crate::text;

pub struct Report {
    pub(super) checks: Vec<Check>,
    pub(super) benchmarks: Vec<Benchmark>,
    pub(super) was_stopped: bool,
    pub(super) time: TimeBox,
    pub(super) seconds: f64,
}

impl Report {
    pub fn has_difference(&self) -> bool {
        self.checks.iter().any(|check| check.difference.is_some())
    }

    pub fn to_json(&self, device: &Value, system: &str) -> Value {
        json!({
            "passed": !self.has_difference() && !self.was_stopped,
            "stopped": self.was_stopped,
            "quick": self.time == TimeBox::QUICK,
            "seconds": self.seconds,
            "version": env!("CARGO_PKG_VERSION"),
            "system": system,
            "device": device,
            "checks": self.checks.iter().map(check_as_json).collect::<Value>(),
            "benchmarks": self.benchmarks.iter().map(benchmark_as_json).collect::<Value>(),
        })
    }

    pub fn to_markdown(&self, device: &Value, system: &str) -> String {
        [heading(self, device, system), checks(self), benchmarks(self)].join("\n\n")
    }
}

fn check_as_json(check: &Check) -> Value {
    json!({
        "model": check.model,
        "trial": check.trial,
        "width": check.size.width(),
        "height": check.size.height(),
        "ticks": Trial::TICKS,
        "manner": check.manner.name(),
        "bands": check.bands,
        "known_digest": check.known.map(|digest| digest.to_string()),
        "passed": check.difference.is_none(),
        "difference": check.difference,
    })
}

fn benchmark_as_json(benchmark: &Benchmark) -> Value {
    let (result, is_met) = benchmark.result().unzip();
    let measurement = benchmark.figures().map(|figures| &figures.measurement);
    json!({
        "arguments": benchmark.arguments(),
        "target": benchmark.aim_in_words(),
        "result": result,
        "met": is_met,
        "skipped": if let Outcome::Skipped(why) = &benchmark.outcome { Some(why) } else { None },
        "sites_per_second": measurement.map(|it| it.median() * benchmark.sites()),
        "ticks_per_second": measurement.map(|it| it.median()),
        "spread": measurement.map(|it| it.spread()),
        "bands": measurement.map(|it| it.bands),
        "pass_seconds": measurement.map(|it| {
            it.passes.iter().map(|(name, seconds)| ((*name).to_owned(), (*seconds).into())).collect::<Map<_, _>>()
        }),
        "copy_bytes_per_second": measurement.map(|it| it.copy_bandwidth),
        "share_of_limit": measurement.map(|it| it.share_of_limit()),
        "peak_host_bytes": benchmark.figures().and_then(|figures| figures.peak_host_bytes),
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
    let verdict = match (report.has_difference(), report.was_stopped) {
        (true, _) => "FAILED",
        (_, true) => "stopped before the end",
        _ => "passed",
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
    let row = |checks: &[Check]| {
        let largest = |is_of_kind: fn(&Check) -> bool| {
            let last = checks.iter().rfind(|check| check.difference.is_none() && is_of_kind(check));
            last.map_or("-".to_owned(), |check| check.size.to_string())
        };
        vec![
            checks[0].model.to_owned(),
            checks[0].trial.to_owned(),
            largest(|check| check.manner.is_plain() && check.bands == Some(1)),
            largest(|check| check.manner.is_plain() && check.bands > Some(1)),
            largest(|check| check.manner == Manner::Resumed),
            largest(|check| check.manner == Manner::Batched),
            if checks.iter().all(|check| check.difference.is_none()) { "exact" } else { "**wrong**" }.to_owned(),
        ]
    };
    let rows = report.checks.chunk_by(|a, b| (a.model, a.trial) == (b.model, b.trial)).map(row);
    let findings: String =
        report.checks.iter().filter_map(|it| Some(format!("\n- {}, {}", it.model, plain(&it.finding()?)))).collect();
    format!(
        "### Exactness\n\n{} runs of {} ticks, against known digests and the CPU's cells, statistics and picture. \
         The largest that agree:\n\n{}\n{findings}",
        report.checks.len(),
        Trial::TICKS,
        table(&["Model", "Trial", "One band", "Several bands", "Saved and resumed", "In a batch", "Result"], rows),
    )
    .trim_end()
    .to_owned()
}

fn benchmarks(report: &Report) -> String {
    let row = |benchmark: &Benchmark| {
        let result = match (&benchmark.outcome, benchmark.result()) {
            (Outcome::Skipped(why), _) => format!("not run: {why}"),
            (_, result) => {
                result.map_or_else(String::new, |(it, is_met)| if is_met { it + ", met" } else { it + ", missed" })
            }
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
        vec![format!("`{}`", benchmark.arguments()), benchmark.aim_in_words(), result, share, passes]
    };
    let columns =
        ["`cellarium bench`", "Target for an H100", "Measured", "Share of the bandwidth limit", "Passes, µs a tick"];
    format!(
        "### Speed\n\nTicks 500 to 600. A missed target is no failure.\n\n{}",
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
