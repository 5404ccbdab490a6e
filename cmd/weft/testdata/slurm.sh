# usage: slurm.sh FOLDER COMMAND...
# Starts a cluster of one node, with its state in FOLDER, and runs COMMAND on it.
# It needs new network, UTS and process namespaces.
set -eu
cluster=$1
shift

hostname localhost
ip link set lo up
# Slurm resolves no name while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF="$cluster/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$cluster/jobs
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=3
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
END

mkdir "$cluster/state" "$cluster/spool"
mungekey --create --keyfile="$cluster/munge.key"
munged --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" --pid-file="$cluster/munge.pid" \
    --seed-file="$cluster/munge.seed" --log-file="$cluster/munge.log"
slurmctld -D &
slurmd -D &

tries=0
until [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; do
    tries=$((tries + 1))
    [ $tries -lt 300 ]
    sleep 0.2
done
timeout 120 "$@"
