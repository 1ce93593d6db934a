//! `cellarium view`, and `cellarium` alone.

use std::process::ExitCode;

use clap::Parser;

use super::console::say;
use super::flags::{EngineFlags, SizedWorldFlags};
use super::run;
use crate::engine::Backend;
use crate::error::refuse;
use crate::{Error, Result};

#[cfg(not(feature = "viewer"))]
pub const NOT_BUILT: &str = "this program was built without the feature `viewer`";

#[derive(Parser)]
pub struct Args {
    /// Ticks a second, from 0.5, or `max` for flat out [default: suits the model]
    #[arg(long, value_name = "N", value_parser = speed)]
    speed: Option<f64>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// What colour shows. `cellarium models` lists the modes
    #[arg(long, value_name = "MODE", alias = "colour")]
    color: Option<String>,
    #[command(flatten)]
    world: SizedWorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

fn speed(given: &str) -> Result<f64> {
    match given.trim().parse() {
        Ok(speed @ 0.5..) => Ok(speed),
        _ if given.trim().eq_ignore_ascii_case("max") => Ok(f64::INFINITY),
        _ => refuse!("it must be a number from 0.5, or max"),
    }
}

/// The status once the window has closed, or why there can be no window.
#[cfg(feature = "viewer")]
fn open(args: &Args) -> Result<Result<ExitCode, String>> {
    let source = args.world.source()?;
    let color_mode = source.scenario.model.about().color_mode(args.color.as_deref())?;
    let options = args.engine.options(Backend::Auto);
    let launch =
        crate::viewer::Launch { source, options, color_mode, speed: args.speed, paused: args.paused, duel: None };
    crate::viewer::open(launch)
}

#[cfg(not(feature = "viewer"))]
fn open(_: &Args) -> Result<Result<ExitCode, String>> {
    Ok(Err(NOT_BUILT.to_owned()))
}

pub fn main(args: &Args) -> Result<ExitCode> {
    open(args)?.map_err(no_window)
}

pub fn no_window(why: String) -> Error {
    Error::Device(format!("cannot open a window: {why}. `cellarium run` needs none"))
}

pub fn or_else_run() -> Result<ExitCode> {
    open(&Args::parse_from(["view"]))?.or_else(|why| {
        say!("Cannot open a window: {why}. Doing `cellarium run` instead.");
        run::main(run::Args::parse_from(["run"]))
    })
}
