// A PE's functional units. They are combinational; weft_pipeline has the registers
// that retiming can move into them.
module weft_alu #(
    parameter logic [weft::UNITS-1:0] UNITS = '0  // the integer unit is always there
) (
    input  logic        enable,
    input  logic [7:0]  op,
    input  logic [6:0]  from, to,
    input  weft::word_t a, b, c,
    output weft::word_t word,
    output logic [2:0]  failure
);
  localparam logic MULTIPLIES = UNITS[32'(weft::UNIT_MULTIPLY)];
  localparam logic DIVIDES = UNITS[32'(weft::UNIT_DIVIDE)];
  localparam logic HAS_FLOAT = UNITS >> weft::UNIT_FLOAT != '0;

  logic [2:0] unit;
  assign unit = weft::unit_of(op);

  weft::word_t float_word;
  if (HAS_FLOAT) begin : with_float
    weft_float_unit float_unit (
        .op, .from, .to, .a, .b, .c,
        .enable(enable && unit >= weft::UNIT_FLOAT),
        .word  (float_word)
    );
  end else begin : without_float
    assign float_word = '0;
  end

  always_comb begin
    word = '0;
    failure = weft::FAULT_NONE;
    if (enable)
      case (unit)
        weft::UNIT_INTEGER: word = weft_integer::compute(op, from, to, a, b, c);
        weft::UNIT_MULTIPLY: if (MULTIPLIES) word = weft_integer::multiply(op, from, a, b, c);
        weft::UNIT_DIVIDE:
          if (DIVIDES) begin
            word = weft_integer::divide(op, from, a, b);
            failure = weft_integer::division_fault(op, from, a, b);
          end
        default: word = float_word;
      endcase
  end
endmodule
