//! The terminal: results on standard output, messages and progress on standard error, and signals.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use crate::exec::{Backend, shared_adapters};
use crate::experiment::Watcher;
use crate::machine::signals::{self, SIGINT, StopSignal};
use crate::sim::Simulation;
use crate::{Error, Result};

/// `eprintln!` that does not panic when nobody is listening.
macro_rules! say {
    ($($message:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($message)*)));
    }};
}
pub(crate) use say;

/// Writes a result. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("standard output"))(cause))
        }
        _ => Ok(()),
    }
}

pub fn say_written(paths: &[PathBuf]) {
    if !paths.is_empty() {
        say!("Wrote {}.", paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", "));
    }
}

/// Lines whose columns are aligned.
pub fn columns(rows: &[Vec<String>]) -> String {
    let line =
        |row: &Vec<String>| Vec::from_iter(row.iter().map(|cell| cell.replace(char::is_control, " "))).join("\t");
    let mut aligned = tabwriter::TabWriter::new(Vec::new()).minwidth(0).padding(2);
    // Writing to memory cannot fail.
    let _ = aligned.write_all(Vec::from_iter(rows.iter().map(line)).join("\n").as_bytes());
    String::from_utf8_lossy(&aligned.into_inner().unwrap_or_default()).into_owned()
}

/// What every command's JSON says of a world.
pub fn describe(world: &mut Simulation) -> Result<Value> {
    let (statistics, digest, extent, scenario) =
        (world.statistics()?, world.digest()?, world.extent(), world.scenario());
    Ok(json!({
        "model": scenario.model(),
        "width": extent.width,
        "height": extent.height,
        "corner": scenario.size().coordinates(extent.corner()),
        "edges": scenario.edges().to_string(),
        "seed": world.seed(),
        "parameters": scenario.parameters.to_json(),
        "tick": world.tick(),
        "population": statistics.population(),
        "digest": digest.to_string(),
        "backend": world.backend().to_string(),
        "device": world.device(),
        "statistics": statistics.0.iter().map(|(name, value)| ((*name).to_owned(), (*value).into())).collect::<Map<_, _>>(),
    }))
}

/// Shows progress on a terminal, and stops a job at a signal.
pub struct Console {
    bar: ProgressBar,
    first_tick: u64,
    /// Whether the user left the choice of backend to us, and so should hear why.
    chose_backend: bool,
    announced: Option<String>,
    /// For threads that cannot ask the console.
    pub stop_signal: StopSignal,
    listening: bool,
}

impl Console {
    pub fn new(backend: Backend) -> Self {
        let chose_backend = backend == Backend::Auto;
        Self {
            bar: ProgressBar::hidden(),
            first_tick: 0,
            chose_backend,
            announced: None,
            stop_signal: StopSignal::default(),
            listening: false,
        }
    }

    /// From now on a signal asks the job to stop. Until now there was nothing to save or tidy.
    pub fn listen(&mut self) {
        if std::mem::replace(&mut self.listening, true) {
            return;
        }
        // A second Ctrl-C ends the process at once. No other does: schedulers and wrappers often send two.
        let interrupted = Arc::new(AtomicBool::new(false));
        let _ = signal_hook::flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, Arc::clone(&interrupted));
        let _ = signal_hook::flag::register(SIGINT, interrupted);
        self.stop_signal.listen();
    }

    /// Removes the progress bar, and gives the status of a job that had no error.
    pub fn finish(&self) -> ExitCode {
        self.bar.finish_and_clear();
        self.stop_signal.signal().map_or(ExitCode::SUCCESS, signals::exit_status)
    }

    /// Replaces the progress bar with one that counts to `length`.
    fn start_bar(&mut self, what: &str, length: u64, unit: &str) {
        self.bar.finish_and_clear();
        let template = format!("{what} {{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
        let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar = ProgressBar::new(length).with_style(style);
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl Watcher for Console {
    fn begin(&mut self, what: &str, world: &Simulation, end: u64) {
        self.listen();
        let scenario = world.scenario();
        // A card that failed its check has had a warning of its own.
        let had_a_choice = self.chose_backend && !scenario.is_endless();
        let why = if had_a_choice && world.backend() == Backend::Cpu && !shared_adapters().has_hardware() {
            format!(", as {}", shared_adapters().hiding().as_deref().unwrap_or("there is no hardware GPU"))
        } else {
            world.why_this_backend.clone().unwrap_or_default()
        };
        let (model, size, edges, seed) = (scenario.model(), scenario.size(), scenario.edges(), world.seed());
        let line =
            format!("{model}, {size} {edges}, seed {seed}, on backend {} ({}){why}", world.backend(), world.device());
        if self.announced.as_ref() != Some(&line) {
            self.note(&line);
            self.announced = Some(line);
        }
        self.first_tick = world.tick();
        self.start_bar(what, end.saturating_sub(world.tick()), "ticks");
    }

    fn carry_on(&mut self, world: &Simulation) -> bool {
        self.bar.set_position(world.tick().saturating_sub(self.first_tick));
        !self.wants_to_stop()
    }

    fn runs_done(&mut self, done: u64, all: u64) -> bool {
        if self.bar.length() != Some(all) {
            self.listen();
            self.start_bar("Running", all, "runs");
        }
        self.bar.set_position(done);
        !self.wants_to_stop()
    }

    fn wants_to_stop(&self) -> bool {
        self.stop_signal.stopping.load(Ordering::Relaxed)
    }

    fn note(&mut self, message: &str) {
        self.bar.suspend(|| say!("{message}"));
    }
}
