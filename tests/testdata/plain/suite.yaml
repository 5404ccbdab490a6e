# The plain programs, as a suite for weft sweep and weft design. Only the call of each kernel counts.
version: 1
region: call
programs:
  box_blur: box_blur.c
  conv_layer: conv_layer.c
  diffuse: diffuse.c
  edit_distance: edit_distance.c
  eliminate: eliminate.c
  escape_time: escape_time.c
  gram: gram.c
  gravity: gravity.c
  hadamard: hadamard.c
  hop_counts: hop_counts.c
  lookups: lookups.c
  matmul: matmul.c
  nearest_centre: nearest_centre.c
  power_method: power_method.c
  rank_push: rank_push.c
  relax: relax.c
  sparse_solve: sparse_solve.c
  weighted_bins: weighted_bins.c
