#!/bin/bash
#SBATCH -J "a name" -N2-4 --ntasks-per-node 4 -c2 # a comment
#SBATCH --mem-per-cpu=2G --time=1-00:30 --array=0-15:4,20%2
#SBATCH --gres=gpu:a100:2,scratch:10G --gpus-per-task=1 --tres-per-task=cpu=2
#SBATCH -p cpu,gpu -w n[1-2] --exclusive=user --hint=nomultithread -L matlab:2
srun ./model
