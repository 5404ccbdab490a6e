// The second cycle of a port's access: it answers with what the banks have read, and
// says what they write. The next cycle's reads see that write, so an update is atomic.
// Accesses take effect in one order, which satisfies every ordering and scope.
module weft_port (
    input logic clock,
    input logic reset,

    input weft::request_t request,
    input logic           granted,

    input  weft::word_t loaded,
    output logic        stores,
    output weft::word_t stored,

    output weft::response_t response,
    output weft::access_t   access
);
  weft::request_t served;
  always_ff @(posedge clock) begin
    if (granted) served <= request;
    served.valid <= granted && !reset;
  end

  logic updates;
  weft::word_t old, float_word;
  assign updates = served.valid && served.kind == weft::KIND_ATOMIC_RMW;
  assign old = loaded & weft::mask_of(served.access);

  logic [7:0] float_op;
  always_comb
    case (served.update)
      weft::UPDATE_FADD: float_op = weft::OP_FADD;
      weft::UPDATE_FSUB: float_op = weft::OP_FSUB;
      weft::UPDATE_FMAX: float_op = weft::OP_MAXNUM;
      weft::UPDATE_FMIN: float_op = weft::OP_MINNUM;
      weft::UPDATE_FMAXIMUM: float_op = weft::OP_MAXIMUM;
      weft::UPDATE_FMINIMUM: float_op = weft::OP_MINIMUM;
      default: float_op = weft::OP_COPY;
    endcase

  if (weft::HAS_FLOAT_ATOMICS) begin : with_float
    weft_float_unit float_unit (
        .enable(updates && float_op != weft::OP_COPY),
        .op    (float_op),
        .from  (served.access),
        .to    (7'd0),
        .a     (old),
        .b     (served.operand),
        .c     (64'd0),
        .word  (float_word)
    );
  end else begin : without_float
    assign float_word = '0;
  end

  logic compares, equal;
  assign compares = served.kind == weft::KIND_CMPXCHG;
  assign equal = old == served.expected;
  assign stores = served.valid && served.kind != weft::KIND_LOAD && (!compares || equal);

  always_comb
    if (!updates) stored = served.operand;
    else if (float_op != weft::OP_COPY) stored = float_word;
    else stored = weft_integer::update(served.update, served.access, old, served.operand);

  assign response.word = served.kind == weft::KIND_STORE ? '0 : old;
  assign response.compared = compares;
  assign response.equal = equal;

  // A protection unit hears of a guess only through the load that confirms it.
  assign access.reads = served.valid && served.kind != weft::KIND_STORE && served.speculation != weft::SPECULATION_GUESS;
  assign access.writes = stores;
  assign access.tag = served.tag;
  assign access.size = weft::bytes_of(served.access);
  assign access.address = served.address;
endmodule
