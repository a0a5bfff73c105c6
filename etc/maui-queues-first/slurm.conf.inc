# Include this in slurm.conf, after the nodes, and put fairway.conf beside slurm.conf.
PriorityType=priority/fairway
PriorityParameters=policy=maui

# Priority decides who starts next, and ends no running job. To keep some nodes free for the
# three queues, leave them out of defaultqueue's Nodes.
PartitionName=queue1 Nodes=ALL
PartitionName=queue2 Nodes=ALL
PartitionName=queue3 Nodes=ALL
PartitionName=defaultqueue Nodes=ALL Default=YES
