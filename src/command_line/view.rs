//! `cellarium view`, and `cellarium` alone.

use std::process::ExitCode;

use clap::Parser;

use super::Front;
use super::flags::{EngineFlags, SizedWorldFlags};
use crate::error::refuse;
use crate::exec::Backend;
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
fn open(args: &Args, front: &Front) -> Result<Result<ExitCode, String>> {
    let source = args.world.source(&front.registry)?;
    let color_mode = source.scenario.model.about().color_mode(args.color.as_deref())?;
    let options = args.engine.options(Backend::Auto);
    let launch = crate::viewer::Launch {
        source,
        options,
        color_mode,
        speed: args.speed,
        paused: args.paused,
        game: None,
        catalogue: front.catalogue(),
    };
    crate::viewer::open(launch)
}

#[cfg(not(window))]
fn open(_: &Args, _: &Front) -> Result<Result<ExitCode, String>> {
    Ok(Err(NOT_BUILT.to_owned()))
}

pub fn main(args: &Args, front: &Front) -> Result<ExitCode> {
    open(args, front)?.map_err(no_window)
}

pub fn no_window(why: String) -> Error {
    Error::Device(format!("cannot open a window: {why}. `cellarium run` needs none"))
}

/// As [`open`].
pub fn with_defaults(front: &Front) -> Result<Result<ExitCode, String>> {
    open(&Args::parse_from(["view"]), front)
}
