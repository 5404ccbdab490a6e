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
