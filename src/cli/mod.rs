//! The command line. Public only so that the binary can call it; not part of the library's interface.

mod bench;
mod certify;
mod console;
mod devices;
mod duel;
mod flags;
mod models;
mod run;
mod sweep;
mod tournament;
mod verify;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::console::{print, say};
use crate::Error;

/// A GPU simulator of evolving cellular worlds
///
/// With no command, opens a window on the default world.
#[derive(Parser)]
#[command(name = "cellarium", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Watch, inspect and change a world in a window
    View(view::Args),
    /// Run a world with no window, and write tables, pictures, video and snapshots
    Run(Box<run::Args>),
    /// Run a backend beside the reference, and name the first tick and site that differ
    Verify(verify::Args),
    /// Measure throughput, and where the time goes
    Bench(bench::Args),
    /// Prove that a GPU is exact, time it against the targets, and print a report
    Certify(certify::Args),
    /// Run every combination of some settings many times, and gather the results
    Sweep(sweep::Args),
    /// Play genomes against each other, pair by pair
    Tournament(tournament::Args),
    /// Play the two-player game of Life, against a person or the computer
    Duel(duel::Args),
    /// List the GPU adapters, and say which would be used
    Devices(devices::Args),
    /// List the models with their parameters, and the presets
    Models(models::Args),
    /// Print a script that lets a shell complete commands and flags
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

/// Runs the program with its arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    crate::gpu::drivers::quieten_panics();
    match crate::gpu::drivers::surviving_panics(|| dispatch(cli.command)) {
        Ok(status) => status,
        Err(error) => {
            say!("error: {error}");
            ExitCode::from(if matches!(error, Error::Input(_) | Error::TooLarge(_)) { 2 } else { 1 })
        }
    }
}

fn dispatch(command: Option<Command>) -> crate::Result<ExitCode> {
    match command {
        None => view::or_else_run(),
        Some(Command::View(args)) => view::main(&args),
        Some(Command::Run(args)) => run::main(*args),
        Some(Command::Verify(args)) => verify::main(&args),
        Some(Command::Bench(args)) => bench::main(&args),
        Some(Command::Certify(args)) => certify::main(&args),
        Some(Command::Sweep(args)) => sweep::main(&args),
        Some(Command::Tournament(args)) => tournament::main(&args),
        Some(Command::Duel(args)) => duel::main(&args),
        Some(Command::Devices(args)) => devices::main(&args),
        Some(Command::Models(args)) => models::main(&args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cellarium", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
