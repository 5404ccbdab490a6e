version: 2
name: dynamic8x8
topology: mesh
rows: 8
cols: 8
links: 8
hops_per_cycle: 2
config_bits_per_cycle: 512
contexts: 8
preload: true
slots: 32
queue_depth: 16
credits: 128
control_latency: 1
ops: {integer: 1, multiply: 3, float: 3, fmuladd: 4, fma: 4}
kinds:
  divider:
    at: checkerboard
    ops: {divide: 16, float_divide: 14}
  math:
    at: {rows: even, cols: even}
    ops: {divide: 16, float_divide: 14, elementary: 24}
features: {speculation: true}
ports: {edges: [left, right]}
memory: {banks: 8, interleave: 8, load_latency: 3, store_latency: 1, atomic_latency: 4}
