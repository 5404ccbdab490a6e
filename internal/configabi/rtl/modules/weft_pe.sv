// A processing element. In each cycle it picks its ready slot of lowest index and,
// unless memory refuses the slot's access, fires it.
module weft_pe #(
    parameter int SLOTS = 1,
    parameter int DEPTH = 1,  // of each operand's queue
    parameter int COUNTERS = 1,
    parameter int LINKS = 1,  // into the node
    parameter logic HAS_PORT = 1'b0,
    parameter logic [weft::UNITS-1:0] UNITS = '0,  // a bit for each weft::unit_e
    parameter logic [5:0] CONTROL_LATENCY = 6'd1,
    parameter logic [weft::OPS*6-1:0] LATENCIES = '0,  // by operation
    parameter int LONGEST = 1  // of all its latencies
) (
    input logic clock,
    input logic reset,  // of the slots' state

    // Configuration.
    input weft::contexts_t           contexts,
    input logic                      addressed,  // the frame is this node's
    input weft::place_t              place,
    input weft::instruction_t        instruction,
    input weft::counter_t            counter,

    // The host.
    input  logic                     start,
    input  weft::transfer_t          transfer,
    output weft::word_t              readout,  // result register transfer.index, if it is here
    output weft::status_t            status,

    // The switch.
    output weft::token_t                          result,
    input  logic [LINKS*weft::TOKEN_BITS-1:0]     arrived,
    output logic [LINKS*weft::CREDIT_WIRES-1:0]   freed,
    input  logic [weft::CREDIT_WIRES-1:0]         returned,

    // Memory.
    output weft::request_t           request,
    input  logic                     granted,
    input  weft::response_t          response,
    input  logic [31:0]              late
);
  localparam int SLOT_BITS = weft::index_bits(SLOTS);

  // ---------------------------------------------------------------- Configuration

  logic configures_slot;
  logic [SLOT_BITS-1:0] configured;
  assign configures_slot = addressed && place.kind == weft::FRAME_SLOT;
  assign configured = SLOT_BITS'(place.index);

  // These arrays hold one context after another, and the active one's slots begin at base.
  int base;
  assign base = weft::first_of(contexts.active, SLOTS);
  logic [weft::ACTION_BITS-1:0] actions[weft::CONTEXTS*SLOTS];
  logic [5:0] latencies[weft::CONTEXTS*SLOTS];
  logic [15:0] registers[weft::CONTEXTS*SLOTS];  // which result register a Result writes
  logic [SLOTS-1:0] used, drops_last, absorbs_loop, feeds_back;
  logic [SLOTS-1:0] is_start, is_stream, is_carry, is_invariant, is_mux, is_lead, is_result;

  logic [5:0] new_latency, acknowledge;
  assign acknowledge = instruction.ordering >= weft::ORDERING_RELEASE ? weft::ACKNOWLEDGE_LATENCY : '0;
  always_comb
    case (instruction.action.kind)
      weft::KIND_COMPUTE: new_latency = LATENCIES[instruction.action.op*6+:6];
      weft::KIND_LOAD: new_latency = weft::LOAD_LATENCY;
      weft::KIND_STORE, weft::KIND_FENCE: new_latency = weft::STORE_LATENCY + acknowledge;
      weft::KIND_PUT, weft::KIND_GET: new_latency = weft::STORE_LATENCY;
      weft::KIND_ATOMIC_RMW, weft::KIND_CMPXCHG: new_latency = weft::ATOMIC_LATENCY + acknowledge;
      default: new_latency = CONTROL_LATENCY;
    endcase

  logic new_feedback, new_held;
  assign new_feedback = instruction.a.feedback || instruction.b.feedback || instruction.c.feedback;
  assign new_held = instruction.a.mode == weft::MODE_HELD || instruction.b.mode == weft::MODE_HELD ||
      instruction.c.mode == weft::MODE_HELD || instruction.trigger.mode == weft::MODE_HELD;

  localparam int ENTRY_BITS = weft::index_bits(weft::CONTEXTS * SLOTS);
  logic [ENTRY_BITS-1:0] written;
  assign written = ENTRY_BITS'(weft::first_of(contexts.target, SLOTS) + 32'(configured));
  always_ff @(posedge clock)
    if (configures_slot) begin
      actions[written] <= instruction.action;
      latencies[written] <= new_latency;
      registers[written] <= instruction.result;
    end

  weft_settings #(.COUNT(SLOTS), .FIELDS(4)) flags (
      .clock, .contexts, .writes(configures_slot), .index(32'(configured)),
      .fields({1'b1, instruction.drops_last, new_feedback, new_feedback || new_held || instruction.action.strided}),
      .rows  ({used, drops_last, feeds_back, absorbs_loop})
  );
  weft_settings #(.COUNT(SLOTS), .FIELDS(7)) kinds (
      .clock, .contexts, .writes(configures_slot), .index(32'(configured)),
      .fields({
        instruction.action.kind == weft::KIND_START,
        instruction.action.kind == weft::KIND_STREAM,
        instruction.action.kind == weft::KIND_CARRY,
        instruction.action.kind == weft::KIND_INVARIANT,
        instruction.action.kind == weft::KIND_MUX,
        instruction.action.kind == weft::KIND_LEAD,
        instruction.action.kind == weft::KIND_RESULT
      }),
      .rows({is_start, is_stream, is_carry, is_invariant, is_mux, is_lead, is_result})
  );

  // ---------------------------------------------------------------- Slots' state

  logic [SLOTS-1:0] fired;  // in this launch
  logic [SLOTS-1:0] looping;  // out of its first state
  logic [SLOTS-1:0] awaiting;  // its feedback is still in the pipeline
  // A stream's next index, a strided access's iteration, a result fed back, or the
  // content of a result register.
  logic [63:0] kept[SLOTS];

  logic picked, fires;
  logic [SLOT_BITS-1:0] slot;  // the picked one

  // The slot whose feedback leaves the pipeline in this cycle can use it at once.
  logic result_feeds_back;
  logic [SLOTS-1:0] fed;
  weft::word_t previous;
  assign fed = result_feeds_back ? SLOTS'(1) << result.tag : '0;
  assign previous = fed[slot] ? result.word : kept[slot];

  // ---------------------------------------------------------------- Operands

  // Each of these has a row for each operand, in the order a, b, c, trigger, gate.
  logic [5*weft::OPERAND_BITS-1:0] settings;
  logic [5*SLOTS-1:0] wanted, missing, nonzero, occupied;
  logic [5*64-1:0] values;
  logic [4:0] holds_back;
  logic [5*weft::CREDIT_BITS-1:0] credits;

  assign settings = {instruction.gate, instruction.trigger, instruction.c, instruction.b, instruction.a};

  // Which operands each slot's next firing reads afresh.
  logic [SLOTS-1:0] a_true, gate_true, streaming, repeats, carry_takes_b;
  assign a_true = nonzero[0+:SLOTS];
  assign gate_true = nonzero[4*SLOTS+:SLOTS];
  assign streaming = is_stream & looping;
  assign repeats = is_carry | is_invariant;
  assign carry_takes_b = looping & (gate_true | drops_last);
  assign wanted = ~{
    repeats & ~looping,                                                            // gate
    streaming,                                                                     // trigger
    streaming | is_mux & ~a_true,                                                  // c
    streaming | is_mux & a_true | is_carry & ~carry_takes_b | is_lead & ~looping,  // b
    streaming | (repeats | is_lead) & looping                                      // a
  };

  logic [(LINKS+1)*weft::TOKEN_BITS-1:0] tokens;
  assign tokens = {arrived, result};

  for (genvar i = 0; i < 5; i++) begin : operands
    weft_operand #(
        .SLOTS  (SLOTS),
        .DEPTH  (DEPTH),
        .SOURCES(LINKS + 1),
        .WIDTH  (i < 3 ? 64 : 1)
    ) operand (
        .clock, .reset, .contexts, .configures_slot, .configured, .transfer, .tokens, .looping, .slot, .fires, .previous,
        .setting (settings[i*weft::OPERAND_BITS+:weft::OPERAND_BITS]),
        .wanted  (wanted[i*SLOTS+:SLOTS]),
        .missing (missing[i*SLOTS+:SLOTS]),
        .nonzero (nonzero[i*SLOTS+:SLOTS]),
        .occupied(occupied[i*SLOTS+:SLOTS]),
        .holds_back(holds_back[i]),
        .value   (values[i*64+:64]),
        .credit  (credits[i*weft::CREDIT_BITS+:weft::CREDIT_BITS])
    );
  end

  // A credit goes back on its counter's wire, by the way that its token came.
  weft::credit_t credit;
  logic [weft::CREDIT_WIRES-1:0] wire_of_counter, freed_here;
  always_comb begin
    freed = 0;
    freed_here = '0;
    for (int i = 0; i < 5; i++) begin
      credit = credits[i*weft::CREDIT_BITS+:weft::CREDIT_BITS];
      wire_of_counter = '0;
      if (credit.valid) begin
        wire_of_counter[credit.counter] = 1'b1;
        if (credit.source == weft::SELECT_PE) freed_here |= wire_of_counter;
        for (int link = 0; link < LINKS; link++)
          if (32'(credit.source) == weft::SELECT_FIRST_LINK + link)
            freed[link*weft::CREDIT_WIRES+:weft::CREDIT_WIRES] |= wire_of_counter;
      end
    end
  end

  // ---------------------------------------------------------------- Picking

  weft::token_t latest;  // of the previous cycle's firing
  logic [SLOTS-1:0] lacks_credit;

  weft_counters #(
      .SLOTS   (SLOTS),
      .COUNTERS(COUNTERS)
  ) counters (
      .clock, .reset, .contexts, .lacks_credit,
      .configures(addressed && place.kind == weft::FRAME_COUNTER),
      .configured(weft::COUNTER_BITS'(place.index)),
      .setting   (counter),
      .gave      (latest.valid),
      .giver     (latest.tag),
      .flag      (latest.flag),
      .returned  (returned | freed_here)
  );

  logic [LONGEST:0] claimed;
  logic [SLOTS-1:0] lacks_token, enabled;
  assign lacks_token = missing[0+:SLOTS] | missing[SLOTS+:SLOTS] | missing[2*SLOTS+:SLOTS] |
      missing[3*SLOTS+:SLOTS] | missing[4*SLOTS+:SLOTS];
  assign enabled = used & ~lacks_token & ~lacks_credit & ~(awaiting & ~fed) & ~(is_start & fired);

  always_comb begin
    picked = 1'b0;
    slot = '0;
    if (enabled != '0)
      for (int s = SLOTS - 1; s >= 0; s--)
        if (enabled[s] && !claimed[32'(latencies[base+s])]) begin
          picked = 1'b1;
          slot = SLOT_BITS'(s);
        end
  end

  // ---------------------------------------------------------------- Firing

  weft::token_t given;
  weft::word_t keeps;
  logic loops, asks;
  logic [2:0] fault;

  weft_execute #(
      .HAS_PORT(HAS_PORT),
      .UNITS   (UNITS)
  ) execute (
      .picked, .previous, .given, .keeps, .loops, .fault, .asks, .request,
      .tag         (weft::TAG_BITS'(slot)),
      .action      (actions[base+32'(slot)]),
      .absorbs_loop(absorbs_loop[slot]),
      .looping     (looping[slot]),
      .fired       (fired[slot]),
      .a           (values[0+:64]),
      .b           (values[64+:64]),
      .c           (values[128+:64]),
      .gate        (values[256])
  );

  assign fires = picked && (!asks || granted);

  weft_pipeline #(
      .LONGEST(LONGEST)
  ) pipeline (
      .clock, .reset, .fires, .given, .response, .late, .claimed, .latest, .result, .result_feeds_back,
      .latency    (latencies[base+32'(slot)]),
      .from_memory(asks),
      .feeds_back (feeds_back[slot] && loops)
  );

  logic [SLOTS-1:0] firing;
  logic [2:0] latest_fault;
  assign firing = fires ? SLOTS'(1) << slot : '0;

  always_ff @(posedge clock)
    if (reset) begin
      fired <= '1;  // nothing starts before the host says so
      looping <= '0;
      awaiting <= '0;
      latest_fault <= weft::FAULT_NONE;
    end else begin
      fired <= start ? '0 : fired | firing;
      looping <= loops ? looping | firing : looping & ~firing;
      awaiting <= awaiting & ~fed | (loops ? firing & feeds_back : '0);
      latest_fault <= fires ? fault : weft::FAULT_NONE;
    end

  always_ff @(posedge clock) begin
    if (fires && !feeds_back[slot]) kept[slot] <= keeps;
    if (result_feeds_back) kept[SLOT_BITS'(result.tag)] <= result.word;
  end

  // ---------------------------------------------------------------- What the host sees

  always_comb begin
    readout = '0;
    if (is_result != '0)
      for (int s = 0; s < SLOTS; s++) if (is_result[s] && 32'(registers[base+s]) == transfer.index) readout = kept[s];
  end

  logic [SLOTS-1:0] unfinished;
  assign unfinished = looping | is_result & ~fired | occupied[0+:SLOTS] | occupied[SLOTS+:SLOTS] |
      occupied[2*SLOTS+:SLOTS] | occupied[3*SLOTS+:SLOTS] | occupied[4*SLOTS+:SLOTS];

  // A late access ends when its tokens may be used.
  logic is_behind, catches_up;
  if (weft::HAS_HIERARCHY && HAS_PORT) begin : with_lateness
    weft_countdown last_access (.clock, .reset, .cycles(weft::late_of(result)), .running(is_behind), .ends(catches_up));
  end else begin : without_lateness
    assign {is_behind, catches_up} = '0;
  end

  always_comb begin
    // A credit leaves in the cycle after a firing, which is no later than its result.
    status.busy = picked || claimed != '0 || is_behind || holds_back != '0;
    status.catches_up = catches_up;
    status.retires = claimed[0];
    status.fault = latest_fault;
    status.unfinished = unfinished != '0;
    status.slot = latest.tag;
    if (unfinished != '0 && latest_fault == weft::FAULT_NONE)
      for (int s = SLOTS - 1; s >= 0; s--) if (unfinished[s]) status.slot = weft::TAG_BITS'(s);
  end

  // A trigger has no value, a gate has one bit, and only a and gate steer a slot.
  logic unused;
  assign unused = &{values[319:257], values[255:192], nonzero[SLOTS+:3*SLOTS], latest, place.index};
endmodule
