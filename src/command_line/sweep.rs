//! `cellarium sweep`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;
use serde_json::json;

use super::console::{Console, print, say};
use super::flags::EngineFlags;
use crate::exec::{Backend, Options};
use crate::experiment::sweep::{self, Account, Folder, Plan, Shard};
use crate::model::Registry;
use crate::{Result, text};

#[derive(clap::Args)]
pub struct Args {
    /// A scenario with ticks, every, replicates and a table of settings to vary
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The folder for the results. A sweep that was interrupted there carries on
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: PathBuf,
    /// Do only part I of N, with I from 0. The same command without it finishes what is missing, and merges
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineFlags,
}

/// Whether a launcher such as mpirun started several copies of the program.
fn is_under_mpi() -> bool {
    let ranks =
        ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().find_map(|name| std::env::var(name).ok()?.parse::<u32>().ok());
    ranks > Some(1)
}

pub fn main(args: &Args, registry: &Registry) -> Result<ExitCode> {
    let (options, shard) = (args.engine.options(Backend::Auto), args.shard.unwrap_or(Shard::WHOLE));
    let mut console = Console::new(options.backend);
    // Without MPI, copies that were each given a shard can still share the work.
    if is_under_mpi() && (cfg!(feature = "mpi") || args.shard.is_none()) {
        return under_mpi(args, registry, &options, &mut console);
    }
    let plan = Plan::read(registry, &args.file)?;
    plan.largest.check_fits(&options.processor()?, options.band_rows)?;
    let folder = Folder::claim(&args.out, &plan)?;
    let progress = sweep::run(&plan, &folder, shard, &options, &mut console)?;
    conclude(args, &plan, &folder, &progress, &console)
}

#[cfg(feature = "mpi")]
fn under_mpi(args: &Args, registry: &Registry, options: &Options, console: &mut Console) -> Result<ExitCode> {
    let (cluster, plan) = (sweep::cluster::Cluster::join()?, Plan::read(registry, &args.file));
    if !cluster.is_leader() {
        cluster.work(&plan, options, console);
        return Ok(ExitCode::SUCCESS);
    }
    let led = plan.and_then(|plan| {
        let folder = Folder::claim(&args.out, &plan)?;
        let progress = cluster.lead(&plan, &folder, args.shard.unwrap_or(Shard::WHOLE), console);
        Ok((plan, folder, progress))
    });
    cluster.dismiss();
    led.and_then(|(plan, folder, progress)| conclude(args, &plan, &folder, &progress, console))
}

#[cfg(not(feature = "mpi"))]
fn under_mpi(_: &Args, _: &Registry, _: &Options, _: &mut Console) -> Result<ExitCode> {
    crate::error::refuse!(
        "this program was built without MPI, so every rank would do the same runs. Build it with `--features mpi`, \
         or give each copy its own --shard"
    )
}

fn conclude(args: &Args, plan: &Plan, folder: &Folder, progress: &Account, console: &Console) -> Result<ExitCode> {
    let status = console.finish();
    let [now, before, failed, all] =
        [progress.done_now, progress.done_before, progress.failed, plan.runs()].map(text::grouped);
    say!("Of {all} runs, {now} were done now and {before} before, and {failed} failed.");
    let merged = (args.shard.is_none() && !progress.was_stopped).then(|| folder.merge(plan)).transpose()?;
    match &merged {
        Some([results, manifest, plot]) => {
            say!("Wrote {}, {}, {}.", results.display(), manifest.display(), plot.display())
        }
        None if progress.was_stopped => say!("Stopped. The same command carries on."),
        None => say!("The same command without --shard finishes what is missing, and merges."),
    }
    if progress.failed > 0 {
        say!("error: the results lack the runs that failed. The same command tries them again");
    }
    if args.json {
        print(json!({
            "runs": plan.runs(),
            "done_now": progress.done_now,
            "done_before": progress.done_before,
            "failed": progress.failed,
            "merged": merged.is_some(),
            "peak_host_bytes": crate::machine::memory::peak(),
        }))?;
    }
    Ok(if progress.failed > 0 { ExitCode::FAILURE } else { status })
}
