# Small, to build quickly, and uneven: a lone switch, a one-way link, PEs of different
# sizes, and numbers that are no powers of two.
version: 2
topology: explicit
links: 3
hops_per_cycle: 2
config_bits_per_cycle: 100
contexts: 3
preload: true
slots: 24
queue_depth: 5
credits: 96
ops: {integer: 1, shl: 2, multiply: 3, float: 4, divide: 7, float_divide: 5, elementary: 9}
features: {speculation: true}
nodes:
  left: {port: true}
  hub: switch
  right: {port: true}
  alu: {slots: 13, queue_depth: 2, credits: 50, control_latency: 2, ops: {all: 0, integer: 1}}
connections:
  - {between: [left, hub]}
  - {between: [right, hub]}
  - {between: [alu, hub], links: 2}
  - {from: alu, to: left}
  - {from: alu, to: right}
memory: {banks: 2, interleave: 16, load_latency: 2, store_latency: 1, atomic_latency: 1}
