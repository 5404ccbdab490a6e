// The second cycle of a port's access: it answers with what the banks have read, and
// says what they write. The next cycle's reads see that write, so an update is atomic.
// Accesses take effect in one order, which satisfies every ordering and scope.
module weft_port (
    input logic clock,
    input logic reset,

    input weft::request_t request,
    input logic           granted,

    input  logic [weft::PORT_BYTES*8-1:0] loaded,
    output logic [weft::PORT_BYTES-1:0]   stores,  // a bit for each byte
    output logic [weft::PORT_BYTES*8-1:0] stored,

    // The payload queues, from this one on.
    output logic [7:0]                    first_queue,
    output weft::payload_t                payload,
    input  logic [weft::PORT_BYTES*8-1:0] taken,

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
  assign old = loaded[63:0] & weft::mask_of(served.access);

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

  weft::word_t updated;
  always_comb
    if (!updates) updated = served.operand;
    else if (float_op != weft::OP_COPY) updated = float_word;
    else updated = weft_integer::update(served.update, served.access, old, served.operand);

  localparam int BYTES = weft::PORT_BYTES;
  logic is_vector, vector_equal;
  logic [BYTES-1:0] active;
  logic [BYTES*8-1:0] vector_stored;
  weft::word_t vector_word;
  assign first_queue = served.first_queue;

  if (weft::PAYLOAD_QUEUES > 0) begin : with_vectors
    assign is_vector = served.first_queue != '0;
    weft_vector lanes (
        .served, .loaded, .taken, .payload, .active,
        .stored(vector_stored),
        .word  (vector_word),
        .equal (vector_equal)
    );
  end else begin : without_vectors
    logic unused;
    assign unused = &{taken, loaded, served.masked};
    assign {is_vector, vector_equal, vector_stored, vector_word, payload} = '0;
    assign active = '1;
  end

  logic accesses, compares, equal, writes;
  assign accesses = served.valid && served.kind <= weft::KIND_CMPXCHG && active != '0;
  assign compares = served.kind == weft::KIND_CMPXCHG;
  assign equal = is_vector ? vector_equal : old == served.expected;
  assign writes = accesses && served.kind != weft::KIND_LOAD && (!compares || equal);
  assign stores = writes ? active : '0;
  assign stored = is_vector ? vector_stored : (BYTES * 8)'(updated);

  assign response.word = served.kind == weft::KIND_STORE || served.kind == weft::KIND_PUT ? '0 : is_vector ? vector_word : old;
  assign response.compared = compares;
  assign response.equal = equal;

  // A masked access reaches from its first active byte to its last.
  logic [6:0] first_byte, end_byte;
  always_comb begin
    first_byte = '0;
    end_byte = weft::size_of(served.access, served.lanes, served.lane);
    if (is_vector) begin
      for (int i = BYTES - 1; i >= 0; i--) if (active[i]) first_byte = 7'(i);
      for (int i = 0; i < BYTES; i++) if (active[i]) end_byte = 7'(i + 1);
    end
  end

  // A protection unit hears of a guess only through the load that confirms it.
  assign access.reads = accesses && served.kind != weft::KIND_STORE && served.speculation != weft::SPECULATION_GUESS;
  assign access.writes = writes;
  assign access.tag = served.tag;
  assign access.size = end_byte - first_byte;
  assign access.address = served.address + 64'(first_byte);
endmodule
