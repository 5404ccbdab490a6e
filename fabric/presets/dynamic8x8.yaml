version: 2
name: dynamic8x8
topology: mesh
rows: 8
cols: 8
links: 8
hops_per_cycle: 2
config_bits_per_cycle: 512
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
costs:
  source: "Rough 45 nm figures. Energy of 32-bit integer, multiply and float operations and of an 8 kB memory: Horowitz's, as tabled in PMC8934428. All others, and every area: weft's own guesses"
  picojoules:
    integer: 0.1
    multiply: 3.1
    divide: 20
    float: 3.7
    float_divide: 26
    elementary: 50
    control: 0.1
    memory: 10
    token: 0.4
    route_register: 0.5
    configuration_bit: 0.05
    host_instruction: 20
    leakage: 2
  square_micrometres:
    integer: 1500
    multiply: 12000
    divide: 10000
    float: 25000
    float_divide: 15000
    elementary: 40000
    slot: 400
    queue_entry: 60
    credit: 40
    link: 500
    port: 3000
    bank: 20000
