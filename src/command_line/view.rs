//! `cellarium view`, and `cellarium` alone.

use std::process::ExitCode;

use clap::Parser;

use super::flags::{EngineFlags, SizedWorldFlags, count};
use crate::error::refuse;
use crate::exec::Backend;
use crate::model::Registry;
use crate::{Error, Result};

#[cfg(not(window))]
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
    /// The most memory for undo and rewind, in MiB [default: 2048, or a quarter of what is free]
    #[arg(long, value_name = "MIB", value_parser = count)]
    rewind_memory: Option<u64>,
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
#[cfg(window)]
fn open(args: &Args, registry: &Registry) -> Result<Result<ExitCode, String>> {
    let mut source = args.world.source(registry)?;
    if args.world.is_empty() {
        source = registry.welcome()?.into();
    }
    let color_mode = args.color.as_deref().map(|name| source.scenario.about().color_mode(Some(name))).transpose()?;
    let launch = crate::viewer::Launch {
        options: args.engine.options(Backend::Auto),
        color_mode,
        speed: args.speed,
        paused: args.paused,
        rewind_bytes: args.rewind_memory.map(|mebibytes| mebibytes.saturating_mul(1 << 20)),
        welcomes: args.world.is_empty(),
        ..crate::viewer::Launch::new(registry.clone(), source)
    };
    crate::viewer::open(launch)
}

#[cfg(not(window))]
fn open(_: &Args, _: &Registry) -> Result<Result<ExitCode, String>> {
    Ok(Err(NOT_BUILT.to_owned()))
}

pub fn main(args: &Args, registry: &Registry) -> Result<ExitCode> {
    open(args, registry)?.map_err(no_window)
}

pub fn no_window(why: String) -> Error {
    Error::Device(format!("cannot open a window: {why}. `cellarium run` needs none"))
}

/// Opens the default window. The outcome is as that of [`open`].
pub fn with_defaults(registry: &Registry) -> Result<Result<ExitCode, String>> {
    open(&Args::parse_from(["view"]), registry)
}
