// Remembers which context the PEs obey, and which one the configuration port fills.
module weft_contexts (
    input logic clock,
    input logic reset,

    input logic                          clears,
    input logic                          selects,
    input logic [weft::CONTEXT_BITS-1:0] context_index,

    output weft::contexts_t contexts,
    output logic            restarts  // the PEs get another configuration, and drop their state
);
  logic [weft::CONTEXT_BITS-1:0] active, target;

  always_ff @(posedge clock)
    if (reset) {active, target} <= '0;
    else if (clears) target <= context_index;
    else if (selects) active <= context_index;

  assign contexts = {reset || clears, reset ? weft::CONTEXT_BITS'(0) : clears ? context_index : target, active};
  assign restarts = reset || selects || clears && context_index == active;
endmodule
