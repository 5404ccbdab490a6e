// BEHAVIOURAL. Synthesis sees a black box, for a floating-point library to fill.
module weft_float_unit (
    input  logic        enable,
    input  logic [7:0]  op,
    input  logic [6:0]  from, to,
    input  weft::word_t a, b, c,
    output weft::word_t word
);
`ifndef SYNTHESIS
  always_comb begin
    word = '0;
    if (enable) word = weft_float::compute(op, from, to, a, b, c);
  end
`endif
endmodule
