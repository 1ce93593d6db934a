//! What mpirun or srun says of the job that it has started.

#[cfg(feature = "mpi")]
use crate::exec::{Backend, Options};
#[cfg(feature = "mpi")]
use crate::experiment::Watcher;

pub fn number_in(variable: &str) -> Option<u64> {
    std::env::var(variable).ok()?.parse().ok()
}

/// How many copies of the program mpirun, or MPICH's mpiexec, has started. `None` for one copy, and for copies from
/// srun, which need no MPI.
pub fn copies_under_mpirun() -> Option<u64> {
    let is_slurms_own = number_in("SLURM_PROCID").is_some() && number_in("MPI_LOCALNRANKS").is_none();
    number_in("OMPI_COMM_WORLD_SIZE").or(number_in("PMI_SIZE").filter(|_| !is_slurms_own)).filter(|copies| *copies > 1)
}

/// By default Open MPI binds each of one or two ranks to a single core, which leaves the rest of the machine idle.
#[cfg(feature = "mpi")]
pub fn note_binding(options: &Options, watcher: &mut dyn Watcher) {
    let is_open_mpi = number_in("OMPI_COMM_WORLD_SIZE").is_some();
    if is_open_mpi && options.backend != Backend::Gpu && crate::machine::threads::is_bound_to_one_core() {
        watcher.note("This rank is bound to one core. To use more on the backend cpu, give mpirun `--bind-to none`.");
    }
}
