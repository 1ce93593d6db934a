//! `--distribute`, by which the ranks of an MPI job share one world.

use std::process::ExitCode;

use super::console::Console;
use super::launcher;
use crate::Result;
use crate::error::refuse;
use crate::exec::Options;
use crate::experiment::Source;
use crate::experiment::Watcher;
use crate::model::Registry;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine (never changes a result)")]
pub struct DistributeFlag {
    /// Under mpirun, share the world among all ranks. Each holds some rows, on a GPU or on cores of its own
    #[arg(long)]
    pub distribute: bool,
}

/// What this process's own command line says.
pub struct Asked<'a> {
    #[cfg_attr(not(feature = "mpi"), expect(dead_code, reason = "only ranks read one another's scenarios"))]
    pub registry: &'a Registry,
    pub source: Result<Source>,
    pub options: Options,
}

impl DistributeFlag {
    /// Runs `command`, or on any rank but the first, helps with it.
    pub fn run(
        &self,
        asked: Asked<'_>,
        console: &mut Console,
        command: impl FnOnce(Source, Options, &mut Console) -> Result<ExitCode>,
    ) -> Result<ExitCode> {
        if self.distribute {
            return on_ranks(asked, console, command);
        }
        // A script may have given each copy a world of its own, so this is no refusal.
        if let Some(copies) = launcher::copies_under_mpirun() {
            console
                .warn(&format!("each of {copies} ranks runs a whole world by itself. To share one, add --distribute"));
        }
        command(asked.source?, asked.options, console)
    }
}

#[cfg(feature = "mpi")]
fn on_ranks(
    Asked { registry, source, options }: Asked<'_>,
    console: &mut Console,
    command: impl FnOnce(Source, Options, &mut Console) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let rank = crate::experiment::ranks::Rank::join()?;
    if rank.count == 1 {
        let counts = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];
        if let Some(copies @ 2..) = counts.into_iter().find_map(launcher::number_in) {
            refuse!(
                "{copies} copies were started, but MPI sees no other rank. Use this MPI's mpirun, or srun --mpi=pmix"
            );
        }
        return command(source?, options, console);
    }
    if !rank.is_leader() {
        console.listen();
        rank.serve(registry, source, &options, &console.stop_signal);
        return Ok(ExitCode::SUCCESS);
    }
    launcher::note_binding(&options, console);
    let (source, options) = rank.lead(registry, source, &options, console.stop_signal.clone(), console)?;
    command(source, options, console)
}

#[cfg(not(feature = "mpi"))]
fn on_ranks(
    _: Asked<'_>,
    _: &mut Console,
    _: impl FnOnce(Source, Options, &mut Console) -> Result<ExitCode>,
) -> Result<ExitCode> {
    refuse!(
        "this program was built without MPI, which --distribute needs. Build it with `--features mpi`. The GPUs of one \
         machine need neither: use `--device all`"
    )
}
