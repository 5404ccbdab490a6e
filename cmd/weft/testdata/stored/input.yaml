version: 1
memory:
  keys: {type: i32, values: [3, 1, 3, 0, 3, -1]}
  counts: {type: i32, count: 4}
  copy: {type: i32, values: [1, 2, 3, 4], count: 8}
arguments: {keys: keys, counts: counts, copy: copy}
