//! `cellarium check`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::console::{print, say};
use super::list_models;
use crate::exec::Backend;
use crate::model::{Scenario, file};
use crate::sim::Simulation;
use crate::world::{Size, View};
use crate::{Error, Result};

/// A trial runs so many ticks, on the file's own world if its sides are no longer than this.
const TICKS: u64 = 4;
const LONGEST_SIDE: u32 = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The model file
    #[arg(value_name = "FILE.wgsl", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Print what it found as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let scenario = Scenario::of(file::open(&args.file)?)?.with_seed(0);
    let about = scenario.about();
    match args.json {
        true => print(list_models::as_json(&scenario)?)?,
        false => print(list_models::as_text(&scenario))?,
    }
    scenario.find_warnings().iter().for_each(|warning| say!("warning: {warning}"));
    let [width, height] = [about.size.width(), about.size.height()].map(|side| side.min(LONGEST_SIDE));
    let size = Size::new(width, height)?.rounded_up_to(about.multiple);
    // The file has loaded, and may well be meant for other settings, so a fault here is no refusal.
    match trial(&scenario.with_size(size)) {
        Ok(()) => say!("{} is sound, and ran {TICKS} ticks of a {size} world.", args.file.display()),
        Err(fault) => say!("warning: {} loads, but on a {size} world with seed 0: {fault}", args.file.display()),
    }
    Ok(ExitCode::SUCCESS)
}

/// Calls each of the file's functions.
fn trial(scenario: &Scenario) -> Result<()> {
    let mut world = Simulation::new(scenario, &Backend::Cpu.into())?;
    world.advance(TICKS)?;
    world.statistics()?;
    for mode in 0..scenario.about().colors.len() {
        world.texels(View::covering(scenario.size().rect(), 1, 1), mode)?;
    }
    world.color_faults.pop().map_or(Ok(()), |fault| Err(Error::input(fault)))
}
