#!/usr/bin/env bash
# One world on eight GPUs of two nodes, with a program that was built with `--features mpi`:
#
#   sbatch world.sbatch --size 32768 --seed 1 --until 1000000
#
# Half an hour before its time is up, every rank is asked to save and stop. Submit it again to carry on, on any number
# of ranks. All nodes should see the folder that it is submitted from.
#SBATCH --job-name=cellarium
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=12:00:00
#SBATCH --signal=USR1@1800
#SBATCH --requeue
set -euo pipefail

exec srun --mpi=pmix cellarium run "$@" --distribute \
  --stats world.csv --every 1000 --save world.cells --save-every 500000 --resume
