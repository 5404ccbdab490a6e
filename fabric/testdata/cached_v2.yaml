version: 2
topology: mesh
rows: 2
cols: 2
memory:
  l1: {size: 1K, ways: 2, line: 32, replacement: fifo, write: through, misses: 2, prefetch: 1}
  l2: {size: 12 KiB, ways: 3, replacement: random, latency: 7, bytes_per_cycle: 8}
  l3: {size: 1M, line: 128}
  dram: {latency: 2000, row_miss: 9, bytes_per_cycle: 3, banks: 2, row: 1K}
  scratchpad: {size: 4096, automatic: true, dma_latency: 5, dma_bytes_per_cycle: 4}
  cold: true
costs:
  source: None
  picojoules: {l1: 1, l2: 2, l3: 3, scratchpad: 4, dram_byte: 5, dram_row: 6}
  square_micrometres: {l1_kib: 1000, l2_kib: 100, l3_kib: 10, scratchpad_kib: 1}
