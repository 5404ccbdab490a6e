# Every preset ends with these costs. docs/reference/fabrics.md says where they come from.
costs:
  source: "Rough 45 nm figures. Areas: Yosys's gate counts for weft's RTL; dividers and floating point are guesses. Energy of 32-bit integer, multiply and float operations and an 8 kB memory: Horowitz's, as tabled in PMC8934428; the rest are guesses"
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
    context_switch: 3
    host_instruction: 20
    leakage: 2
    # Guesses. An access to a bank costs "memory", and one of these on top
    l1: 10
    l2: 100
    l3: 300
    scratchpad: 5
    dram_byte: 160
    dram_row: 2000
  square_micrometres:
    # From go run ./internal/configabi/rtl/areas
    bank: 5280
    context_slot: 5230
    credit: 328
    credit_crosspoint: 5.87
    credit_wire: 24.5
    crosspoint: 165
    integer: 55400
    link: 1060
    multiply: 42700
    port: 53200
    port_bank: 749
    queue_entry: 464
    slot: 18300
    slot_input: 1390
    # Guesses, in proportion to the multiplier
    divide: 60000
    float: 70000
    float_divide: 70000
    elementary: 150000
    # Guesses, from 0.4 for a bit of SRAM, with its tags and drivers
    l1_kib: 6000
    l2_kib: 4500
    l3_kib: 4500
    scratchpad_kib: 4500
