#!/bin/sh
#SBATCH --nodes=2 --ntasks-per-node=16 --mem=48G --time=1-0
srun ./fold
