#!/usr/bin/env bash
# A sweep as a Slurm job array, and a job that merges it once the array has ended:
#
#   array=$(sbatch --parsable --array=0-15 sweep.sbatch study.toml results 16)
#   sbatch --dependency=afterany:$array sweep.sbatch study.toml results
#
# A task that is requeued, or submitted again, carries on where it stopped. Without GPUs, drop --gpus and ask for
# more CPUs.
#SBATCH --job-name=cellarium
#SBATCH --gpus=1
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail

file=$1
out=$2
if [ -n "${SLURM_ARRAY_TASK_ID:-}" ]; then
  exec cellarium sweep "$file" --out "$out" --shard "$SLURM_ARRAY_TASK_ID/$3"
fi
exec cellarium sweep "$file" --out "$out"
