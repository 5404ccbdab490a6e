# Published cycle counts rest on these figures: they never change.
version: 1
name: unit8x8
topology: mesh
rows: 8
cols: 8
links: 4
hops_per_cycle: 3
config_bits_per_cycle: 512
slots: 16
queue_depth: 8
credits: 80
control_latency: 1
ops: {all: 1}
ports: {edges: [left, right]}
memory: {banks: 8, interleave: 8, load_latency: 2, store_latency: 1, atomic_latency: 2}
