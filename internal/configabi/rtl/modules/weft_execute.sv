// What a firing of the picked slot does. It has no state.
module weft_execute #(
    parameter logic HAS_PORT = 1'b0,
    parameter logic [weft::UNITS-1:0] UNITS = '0
) (
    input logic                      picked,
    input logic [weft::TAG_BITS-1:0] tag,
    input weft::action_t             action,
    input logic                      absorbs_loop,

    input logic        looping,
    input logic        fired,
    input weft::word_t previous,
    input weft::word_t a, b, c,
    input logic        gate,

    output weft::token_t   given,  // memory fills in an access's word later
    output logic           loops,  // the slot's next state
    output weft::word_t    keeps,
    output logic [2:0]     fault,
    output logic           asks,   // it fires only if the request is granted
    output weft::request_t request
);
  logic is_stream;
  weft::word_t index, computed;
  logic [2:0] failure;
  assign is_stream = action.kind == weft::KIND_STREAM;
  assign index = is_stream && looping ? previous : a;

  weft_alu #(
      .UNITS(UNITS)
  ) alu (
      .b, .c, .failure,
      .enable(picked && (is_stream || action.kind == weft::KIND_COMPUTE)),
      .op    (action.op),
      .from  (action.from),
      .to    (action.to),
      .a     (index),
      .word  (computed)
  );

  weft::word_t iteration;
  assign iteration = looping ? previous : '0;

  always_comb begin
    given = '0;
    given.valid = 1'b1;
    given.tag = tag;
    given.flag = gate;
    loops = absorbs_loop && gate;
    keeps = iteration + 64'd1;
    fault = weft::FAULT_NONE;
    asks = 1'b0;
    case (action.kind)
      weft::KIND_COMPUTE: begin
        given.word = computed;
        fault = failure;
      end
      weft::KIND_STREAM: begin
        given.word = index;
        given.flag = computed[0];
        loops = computed[0];
        keeps = (index + c) & weft::mask_of(action.from);
      end
      weft::KIND_CARRY, weft::KIND_INVARIANT: begin
        loops = !looping || gate;
        given.valid = loops;
        given.flag = 1'b0;
        given.word = looping && action.kind == weft::KIND_CARRY ? b : a;
      end
      weft::KIND_LEAD: begin
        loops = looping ? b != '0 : a == '0;
        given.word = 64'(loops || !looping);
      end
      weft::KIND_MUX: given.word = a == '0 ? b : c;
      weft::KIND_LOAD, weft::KIND_STORE, weft::KIND_ATOMIC_RMW, weft::KIND_CMPXCHG:
        if (action.mmio) fault = weft::FAULT_DEVICE;
        else asks = HAS_PORT && picked;
      weft::KIND_PUT, weft::KIND_GET: asks = HAS_PORT && picked;
      weft::KIND_TRAP: begin
        given.valid = 1'b0;
        fault = weft::FAULT_TRAP;
      end
      weft::KIND_RESULT: begin
        given.valid = 1'b0;
        keeps = a;
        if (fired) fault = weft::FAULT_RESULT_TWICE;
      end
      default: ;  // Start and Fence give zero
    endcase
  end

  weft::word_t scale, offset, steps;
  assign scale = {{32{action.scale[31]}}, action.scale};
  assign offset = {{32{action.offset[31]}}, action.offset};
  assign steps = action.strided ? iteration * b : b;

  always_comb begin
    request = '0;
    if (HAS_PORT) begin
      request.valid = asks;
      request.tag = tag;
      request.kind = action.kind;
      request.speculation = action.speculation;
      request.access = action.access;
      request.update = action.update;
      request.lanes = action.lanes;
      request.lane = action.lane;
      request.masked = action.masked;
      request.first_queue = action.first_queue;
      request.address = a + steps * scale + offset;
      request.expected = b;
      request.operand = c;
    end
  end
endmodule
