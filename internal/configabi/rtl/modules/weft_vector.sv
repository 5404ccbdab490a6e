// What a wide port makes of a put, a get or a vector access. The words that follow the first
// pass through payload queues: the operand's, the expected value's, the mask and the result's.
module weft_vector (
    input weft::request_t served,

    input  logic [weft::PORT_BYTES*8-1:0] loaded,
    input  logic [weft::PORT_BYTES*8-1:0] taken,
    output weft::payload_t                payload,

    output logic [weft::PORT_BYTES-1:0]   active,  // the bytes of the active lanes
    output logic [weft::PORT_BYTES*8-1:0] stored,
    output weft::word_t                   word,
    output logic                          equal
);
  localparam int BYTES = weft::PORT_BYTES;
  localparam int BITS = 8 * BYTES;

  logic [6:0] size;
  logic [3:0] rest;  // the words after the first
  logic [1:0] lane_shift;
  assign size = weft::size_of(served.access, served.lanes, served.lane);
  assign rest = 4'((size - 7'd1) >> 3);

  always_comb
    case (weft::bytes_of(served.lane))
      4'd1: lane_shift = 2'd0;
      4'd2: lane_shift = 2'd1;
      4'd4: lane_shift = 2'd2;
      default: lane_shift = 2'd3;
    endcase

  weft::word_t mask;
  logic [BITS-1:0] old;
  assign mask = !served.masked ? '1 : served.kind == weft::KIND_STORE ? 64'(taken >> 32'(rest) * 64) : taken[63:0];

  for (genvar i = 0; i < BYTES; i++) begin : bytes
    assign active[i] = 7'(i) < size && mask[6'(i)>>lane_shift];
    assign old[i*8+:8] = active[i] ? loaded[i*8+:8] : '0;
  end

  // An atomic vector is one integer of two words.
  logic [BITS-1:0] operand;
  logic [127:0] pair, other, updated;
  assign operand = {taken[BITS-65:0], served.operand};
  assign {pair, other} = {old[127:0], operand[127:0]};
  assign equal = pair == {taken[127:64], served.expected};

  always_comb
    case (served.update)
      weft::UPDATE_ADD: updated = pair + other;
      weft::UPDATE_SUB: updated = pair - other;
      weft::UPDATE_AND: updated = pair & other;
      weft::UPDATE_NAND: updated = ~(pair & other);
      weft::UPDATE_OR: updated = pair | other;
      weft::UPDATE_XOR: updated = pair ^ other;
      default: updated = other;
    endcase

  assign stored = served.kind == weft::KIND_ATOMIC_RMW ? BITS'(updated) : operand;
  assign word = served.kind == weft::KIND_GET ? taken[63:0] : old[63:0];

  logic [3:0] takes, gives;
  always_comb begin
    case (served.kind)
      weft::KIND_LOAD: {takes, gives} = {4'(served.masked), rest};
      weft::KIND_STORE: {takes, gives} = {rest + 4'(served.masked), 4'd0};
      weft::KIND_ATOMIC_RMW: {takes, gives} = {rest, rest};
      weft::KIND_CMPXCHG: {takes, gives} = {rest + rest, rest};
      weft::KIND_PUT: {takes, gives} = {4'd0, 4'd1};
      default: {takes, gives} = {4'd1, 4'd0};
    endcase
    if (!served.valid || served.first_queue == '0) {takes, gives} = '0;
  end

  assign payload = {takes, gives, served.kind == weft::KIND_PUT ? BITS'(served.operand) : old >> 64};

  logic unused;
  assign unused = &served;
endmodule
