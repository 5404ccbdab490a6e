version: 1
topology: mesh
rows: 1
cols: 2
hops_per_cycle: 2
config_bits_per_cycle: 256
slots: 2
queue_depth: 2
credits: 4
ops: {integer: 1}
ports: {cols: [0]}
memory:
  banks: 2
  atomic_latency: 2
  atomics: {kinds: [xchg, add, sub, and, or, xor]}
