//! `cellarium verify`.

use std::process::ExitCode;

use serde_json::json;

use super::console::{self, Console, print, say};
use super::flags::{EngineFlags, LengthFlags, SizedWorldFlags};
use crate::exec::Backend;
use crate::experiment::{Watcher, verify};
use crate::model::{Registry, Scenario};
use crate::{Result, text};

#[derive(clap::Args)]
pub struct Args {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: SizedWorldFlags,
    #[command(flatten)]
    length: LengthFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn main(args: &Args, registry: &Registry) -> Result<ExitCode> {
    let mut source = args.world.source(registry)?;
    let options = args.engine.options(if source.scenario.is_endless() { Backend::Cpu } else { Backend::Gpu });
    source.scenario.seed.get_or_insert_with(Scenario::random_seed);
    let end = args.length.length(100).end(source.tick())?;
    let mut console = Console::new(options.backend);
    let mut tested = source.start(&options, &mut console)?;
    let mut reference = source.start(&Backend::Reference.into(), &mut console)?;
    if console.wants_to_stop() {
        return Ok(console.finish());
    }
    let difference = verify::run(&mut tested, &mut reference, end, &mut console, |_, _| {})?;
    let status = console.finish();

    match &difference {
        Some(difference) => say!("error: backend {} does not match the reference: {difference}", tested.backend()),
        None => say!(
            "Backend {} matches the reference at every tick up to {}, with digest {}.",
            tested.backend(),
            text::grouped(tested.tick()),
            tested.digest()?
        ),
    }
    if args.json {
        let mut report = console::describe(&mut tested)?;
        report["bands"] = tested.usage().bands.into();
        report["matches"] = difference.is_none().into();
        report["difference"] = json!(difference.as_ref().map(|it| json!({
            "tick": it.tick,
            "x": it.site.map(|site| it.world.coordinates(site)[0]),
            "y": it.site.map(|site| it.world.coordinates(site)[1]),
            "what": it.what,
            "found": it.found,
            "expected": it.expected,
        })));
        print(report)?;
    }
    Ok(if difference.is_some() { ExitCode::FAILURE } else { status })
}
