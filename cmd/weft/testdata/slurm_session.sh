# Runs sweeps on the cluster of slurm.sh, from a folder that holds fir.ll.
# Each leaves what it said in a .log file.

# Two at once, of more points than an array may have tasks. The variables would hide their job.
sweep() { SQUEUE_STATES=F SQUEUE_PARTITION=none weft sweep fir.ll --no-cache --set memory.banks=1,2,3,8 --slurm; }
sweep 2>second.log &
sweep 2>first.log
wait $!

# A design submits an array for each round.
weft design fir.ll --area 500 --only-set --set rows=2,3 --slurm -o on-slurm >design.log 2>&1

# Interrupts a sweep whose job waits in the queue, and lists the queue afterwards.
interrupt() {
    weft sweep fir.ll --set rows=2,3 -o "$1.csv" --slurm --slurm-option=--hold 2>"$1.log" &
    until grep -q submitted "$1.log"; do sleep 0.05; done
    kill -TERM $!
    wait $! || echo "status $?" >>"$1.log"
    squeue --noheader --format='left: %F' >>"$1.log"
}
mkdir slow broken
printf '#!/bin/sh\nsleep 1; exec %s "$@"\n' "$(command -v scancel)" >slow/scancel
printf '#!/bin/sh\necho no contact >&2; exit 1\n' >broken/scancel
chmod +x slow/scancel broken/scancel
(export PATH="$PWD/slow:$PATH" SCANCEL_STATE=RUNNING && interrupt cancelled)
(export PATH="$PWD/broken:$PATH" && interrupt uncancelled)
