version: 2
name: cached8x8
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
ports: {edges: [left, right]}
memory:
  banks: 8
  interleave: 8
  load_latency: 3
  store_latency: 1
  atomic_latency: 4
  l1: {size: 32K, ways: 8, line: 64, replacement: lru, write: back, misses: 32, prefetch: 4}
  l2: {size: 1M, ways: 16, line: 64, replacement: lru, write: back, misses: 64, prefetch: 16, latency: 12, bytes_per_cycle: 64}
  dram: {latency: 80, row_miss: 30, bytes_per_cycle: 16, banks: 16, row: 2K}
  scratchpad: {size: 64K, automatic: true, dma_latency: 20, dma_bytes_per_cycle: 64}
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
    l1: 10
    l2: 100
    scratchpad: 5
    dram_byte: 160
    dram_row: 2000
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
    l1_kib: 6000
    l2_kib: 4000
    scratchpad_kib: 4500
