//! The whole of cellarium's command line and window, for a model that it does not know.

mod model;

use std::process::ExitCode;

use cellarium::{Registry, cli};

fn main() -> cellarium::Result<ExitCode> {
    Ok(cli::main_with(Registry::of::<model::RockPaperScissors>()?))
}
