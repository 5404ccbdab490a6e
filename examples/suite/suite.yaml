# Two programs for weft sweep and weft design.
version: 1
flags: -O2
programs:
  smooth:
    files: smooth.c
    args: 20
  products: products.c
