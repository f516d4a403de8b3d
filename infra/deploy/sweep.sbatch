#!/bin/bash
# A study on several SLURM nodes. With the Python environment active, and a folder that all share:
#   sbatch --mem=16G infra/deploy/sweep.sbatch STUDY --out /shared/runs/STUDY
# The arguments are those of `parsesweep run`, but for --fresh, which a requeued job would obey
# again. Ask for 2 GB of memory per CPU, with --mem or --mem-per-cpu: SLURM refuses the one beside
# the other, so neither is set here. If a node other than the first fails, the rest go on.
# Flags before the file's name, such as --nodes=4, --gpus-per-node=1 or --gpus=4, replace these:
#SBATCH --job-name=parsesweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --no-kill
#SBATCH --open-mode=append
set -euo pipefail
most_requeues=20
restarts=${SLURM_RESTART_COUNT:-0}

# Ray reports to nobody, and lets in only who has this job's token.
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL="" RAY_AUTH_MODE=token
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=0 PYTHONUNBUFFERED=1

address_of() {
    local name
    name=$(sinfo --noheader --Node --nodes="$1" --Format=nodeaddr:255 | awk 'NR == 1 { print $1 }')
    getent ahostsv4 "$name" | awk 'NR == 1 { print $1 }'
}

# Runs on each node, with further flags for `ray start`, until the step is ended.
ray_node() {
    local memory
    memory=$(python -c 'from parsesweep.infra.cluster import machine; print(machine.memory_for_trials())')
    PYTHONUSERBASE=$(python -c 'import site; print(site.getuserbase())')
    export PYTHONUSERBASE PARSESWEEP_REAL_HOME=$HOME RAY_worker_niceness=0
    # With this file in HOME, Ray does not ask the cloud's metadata address who hosts it.
    [[ -O $folder ]] || mkdir -m 700 "$folder" || exit
    echo '{}' > "$folder/ray_bootstrap_config.yaml"
    trap 'rm -rf "$folder"' EXIT
    trap : TERM  # Ray gets it too, and ends first
    # `ray start`, with longer waits: Python starts slowly from a shared file system.
    HOME=$folder python -m parsesweep.infra.cluster.patience start --block --disable-usage-stats "$@" \
        --node-ip-address="$(address_of "$SLURMD_NODENAME")" \
        --num-cpus="$SLURM_CPUS_ON_NODE" --num-gpus="${SLURM_GPUS_ON_NODE:-0}" \
        --memory="$memory" --object-store-memory=268435456 \
        --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0 \
        --include-log-monitor=false
}

# Two ports in a row that are free now. Other jobs may share the node.
free_ports() {
    python -c '
import random, socket
while True:
    port = random.randrange(20000, 30000, 2)
    try:
        with socket.create_server(("", port)), socket.create_server(("", port + 1)):
            break
    except OSError:
        pass
print(port)'
}

# Starts Ray on this many nodes, with these flags for srun and for Ray, and waits until it is up.
# Leaves the process of srun in `step`, and its output in the file `log`.
start_ray() {
    local count=$1 where=$2 gpus=$3
    shift 3
    log=$(mktemp -p "$logs")
    srun --nodes="$count" --ntasks="$count" "$where" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
        ${gpus:+"--gpus=$gpus"} --export=ALL --no-kill --kill-on-bad-exit=0 --wait=0 \
        bash -c 'ray_node "$@"' ray "$@" >> "$log" 2>&1 &
    step=$!
    for _ in {1..600}; do
        (($(grep -c 'Ray runtime started' "$log") < count)) || return 0
        kill -0 "$step" 2> /dev/null || break
        sleep 1 & wait $! || true
    done
    echo "Ray did not start on $count node(s):"
    cat "$log"
    return 1
}

stop_sweep() {
    if [[ -n ${sweep:-} ]]; then
        kill -TERM "$sweep" 2> /dev/null || true
        wait "$sweep" || true
    fi
}

stop_ray() {
    # This reaches the steps but not this script. Where SLURM is ending the job, it would hang.
    [[ -n ${ending:-} ]] || timeout 30 scancel --quiet --signal=TERM "$SLURM_JOB_ID" || true
    wait
    rm -rf "$folder" "$logs"
}

requeue() {
    stop_sweep
    if ((restarts < most_requeues)); then
        echo "$1 The job is requeued, and goes on from its checkpoints."
        trap - EXIT
        stop_ray
        scontrol requeue "$SLURM_JOB_ID"
    fi
    exit 1
}

folder=$(mktemp -d /tmp/rayXXXXXX)  # short, as Ray's sockets lie deep in it
logs=$(mktemp -d)
export folder
export -f address_of ray_node
trap stop_ray EXIT
trap 'ending=1; stop_sweep; exit 143' TERM  # pre-empted, or cancelled
trap 'requeue "The time limit is near."' USR1

# Under --gpus=N each step would ask for all N, so the head takes its node's and the others the rest.
head_gpus="" other_gpus=""
if [[ -n ${SLURM_GPUS:-} ]]; then
    head_gpus=${SLURM_GPUS_ON_NODE:-0}
    other_gpus=$(($(sed -E 's/[^,]*://g; s/,/+/g' <<< "$SLURM_GPUS") - head_gpus))
fi

for try in 1 2 3; do  # a port can be taken between our look and Ray's start
    port=$(free_ports)
    head=$(address_of "$SLURMD_NODENAME"):$port
    start_ray 1 --nodelist="$SLURMD_NODENAME" "$head_gpus" --head --port="$port" \
        --temp-dir="$folder" --include-dashboard=false --ray-client-server-port=$((port + 1)) \
        --no-monitor && break
    ((try < 3)) || exit 1
    timeout 30 scancel --quiet --signal=TERM "$SLURM_JOB_ID" || true
    wait "$step" || true
done
head_step=$step head_log=$log
if ((SLURM_JOB_NUM_NODES > 1)); then
    others=$((SLURM_JOB_NUM_NODES - 1))
    start_ray "$others" --exclude="$SLURMD_NODENAME" "$other_gpus" --address="$head"
fi

python -m parsesweep run --address "$head" "$@" &
sweep=$!
while kill -0 "$sweep" 2> /dev/null; do
    if ! kill -0 "$head_step" 2> /dev/null; then
        sleep 10 & wait $! || true  # if SLURM is ending the job, its signal comes meanwhile
        tail -n 40 "$head_log"
        kill -KILL "$sweep" || true  # it would wait for the head, deaf to other signals
        requeue "Ray's head has ended."
    fi
    sleep 1 & wait $! || true
done
wait "$sweep"
