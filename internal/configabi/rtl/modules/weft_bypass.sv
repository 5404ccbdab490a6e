// One step along the unregistered links of a switch. Tokens go from the inputs' wires of
// one distance to the outputs' wires of the next, and credits go the other way.
module weft_bypass #(
    parameter int INPUTS  = 1,
    parameter int OUTPUTS = 1
) (
    input logic [OUTPUTS-1:0]                   bypassed,  // fed by a link, without a register
    input logic [OUTPUTS*weft::SELECT_BITS-1:0] feeds,     // by which input

    input  logic [INPUTS*weft::TOKEN_BITS-1:0]  tokens_in,
    output logic [OUTPUTS*weft::TOKEN_BITS-1:0] tokens_out,

    input  logic [OUTPUTS*weft::CREDIT_WIRES-1:0] credits_in,
    input  logic [INPUTS*weft::CREDIT_WIRES-1:0]  credits_joining,  // from this node
    output logic [INPUTS*weft::CREDIT_WIRES-1:0]  credits_out
);
  localparam int T = weft::TOKEN_BITS;
  localparam int C = weft::CREDIT_WIRES;
  localparam int S = weft::SELECT_BITS;

  always_comb begin
    tokens_out = 0;
    if (bypassed != 0)
      for (int o = 0; o < OUTPUTS; o++) if (bypassed[o]) tokens_out[o*T+:T] = tokens_in[32'(feeds[o*S+:S])*T+:T];
  end

  always_comb begin
    credits_out = credits_joining;
    if (bypassed != 0)
      for (int o = 0; o < OUTPUTS; o++)
        if (bypassed[o])
          for (int i = 0; i < INPUTS; i++) if (32'(feeds[o*S+:S]) == i) credits_out[i*C+:C] |= credits_in[o*C+:C];
  end
endmodule
