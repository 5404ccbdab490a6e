// One operand, such as b, of every slot of a PE: its setting, its queue and the value
// that it holds. A token can be used in the cycle of its arrival.
module weft_operand #(
    parameter int SLOTS = 1,
    parameter int DEPTH = 1,
    parameter int SOURCES = 2,  // the PE itself, then the links into the node
    parameter int WIDTH = 64,  // 1 keeps only whether a token is zero
    parameter int SLOT_BITS = weft::index_bits(SLOTS)
) (
    input logic clock,
    input logic reset,

    input weft::contexts_t      contexts,
    input logic                 configures_slot,
    input logic [SLOT_BITS-1:0] configured,
    input weft::operand_t       setting,
    input weft::transfer_t      transfer,

    input logic [SOURCES*weft::TOKEN_BITS-1:0] tokens,

    // A bit for each slot.
    input  logic [SLOTS-1:0] looping,
    input  logic [SLOTS-1:0] wanted,    // the next firing reads this operand afresh
    output logic [SLOTS-1:0] missing,   // it needs a token, and there is none
    output logic [SLOTS-1:0] nonzero,   // there is a token, and it is not zero after the cast
    output logic [SLOTS-1:0] occupied,  // a token is queued
    output logic             holds_back,  // a late token is here, which cannot be used yet

    // The picked slot.
    input  logic [SLOT_BITS-1:0] slot,
    input  logic                 fires,
    input  weft::word_t          previous,
    output weft::word_t          value,
    output weft::credit_t        credit  // for the token taken in the previous cycle
);
  localparam int HEAD_BITS = weft::index_bits(DEPTH);
  localparam int COUNT_BITS = weft::index_bits(DEPTH + 1);

  // ---------------------------------------------------------------- Configuration

  logic [SLOTS-1:0] is_queue, is_held, is_parameter, reads_flag, feedback;
  weft_settings #(.COUNT(SLOTS), .FIELDS(5)) flags (
      .clock, .contexts, .writes(configures_slot), .index(32'(configured)),
      .fields({
        setting.mode == weft::MODE_QUEUE,
        setting.mode == weft::MODE_HELD,
        setting.mode == weft::MODE_PARAMETER,
        setting.reads_flag,
        setting.feedback
      }),
      .rows({is_queue, is_held, is_parameter, reads_flag, feedback})
  );

  // These arrays hold one context after another.
  localparam int ENTRIES = weft::CONTEXTS * SLOTS;
  localparam int ENTRY_BITS = weft::index_bits(ENTRIES);
  logic [weft::SELECT_BITS-1:0] sources[ENTRIES];
  logic [weft::TAG_BITS-1:0] tags[ENTRIES];
  logic [weft::COUNTER_BITS-1:0] counters[ENTRIES];
  logic [1:0] filters[ENTRIES];
  logic [63:0] constants[ENTRIES];  // an immediate, a parameter's number, or zero
  logic [6:0] casts_from[ENTRIES];
  logic [6:0] casts_to[ENTRIES];

  // The entries of the active context's first slot, of the picked slot, and of the frame.
  int base;
  logic [ENTRY_BITS-1:0] picked, written;
  assign base = weft::first_of(contexts.active, SLOTS);
  assign picked = ENTRY_BITS'(base + 32'(slot));
  assign written = ENTRY_BITS'(weft::first_of(contexts.target, SLOTS) + 32'(configured));

  always_ff @(posedge clock)
    if (configures_slot) begin
      sources[written] <= setting.source;
      tags[written] <= setting.tag;
      counters[written] <= setting.counter;
      filters[written] <= setting.filter;
      constants[written] <= setting.value;
      // No cast is one from 64 bits to 64.
      casts_from[written] <= setting.cast_from == '0 ? 7'd64 : setting.cast_from;
      casts_to[written] <= setting.cast_to == '0 ? 7'd64 : setting.cast_to;
    end

  // ---------------------------------------------------------------- Queues

  // A ring for each slot. A parameter lies in the first entry of its idle ring.
  logic [WIDTH-1:0] rings[SLOTS*DEPTH];
  logic [SLOTS*HEAD_BITS-1:0] heads;
  logic [SLOTS*COUNT_BITS-1:0] counts;

  function automatic int tail_of(input int s);
    tail_of = s * DEPTH + (32'(heads[s*HEAD_BITS+:HEAD_BITS]) + 32'(counts[s*COUNT_BITS+:COUNT_BITS])) % DEPTH;
  endfunction

  logic [SLOTS-1:0] has_edge, arrives;
  logic [SLOTS*WIDTH-1:0] incoming;
  logic [SLOTS*64-1:0] incoming_late;
  weft::token_t token;
  weft::word_t word;
  assign has_edge = is_queue | is_held;

  always_comb begin
    {arrives, occupied, nonzero, token, word} = '0;
    incoming = '0;
    incoming_late = '0;
    if (has_edge != '0)
      for (int s = 0; s < SLOTS; s++)
        if (has_edge[s]) begin
          // A narrow index lets synthesis make a selector, and not a shifter.
          token = tokens[32'(weft::SELECT_BITS'(sources[base+s]-1'b1))*weft::TOKEN_BITS+:weft::TOKEN_BITS];
          arrives[s] = token.valid && token.tag == tags[base+s] &&
              filters[base+s] != (token.flag ? weft::FILTER_IF_FALSE : weft::FILTER_IF_TRUE);
          word = reads_flag[s] ? 64'(token.flag) : token.word;
          if (WIDTH == 1) word = 64'(word != '0);
          incoming[s*WIDTH+:WIDTH] = word[WIDTH-1:0];
          incoming_late[s*64+:64] = weft::late_of(token);

          occupied[s] = counts[s*COUNT_BITS+:COUNT_BITS] != '0;
          if (occupied[s]) word = 64'(rings[s*DEPTH+32'(heads[s*HEAD_BITS+:HEAD_BITS])]);
          nonzero[s] = (word << (7'd64 - casts_from[base+s])) != '0 && (word << (7'd64 - casts_to[base+s])) != '0;
        end
  end

  // The first token of a slot may be late. It then waits in the ring for its cycle.
  logic [SLOTS-1:0] too_early;
  if (weft::HAS_HIERARCHY) begin : with_lateness
    weft::word_t now, all_due, latest;
    weft::word_t dues[SLOTS*DEPTH];

    always_comb begin
      too_early = '0;
      holds_back = all_due > now;
      if ((arrives | occupied) != '0)
        for (int s = 0; s < SLOTS; s++) begin
          if (arrives[s] && incoming_late[s*64+:64] != '0) {too_early[s], holds_back} = '1;
          if (occupied[s]) too_early[s] = dues[s*DEPTH+32'(heads[s*HEAD_BITS+:HEAD_BITS])] > now;
        end
    end

    // verilator lint_off BLKSEQ
    always_ff @(posedge clock) begin
      latest = all_due;
      if (arrives != '0)
        for (int s = 0; s < SLOTS; s++)
          if (arrives[s]) begin
            dues[tail_of(s)] = now + incoming_late[s*64+:64];
            if (now + incoming_late[s*64+:64] > latest) latest = now + incoming_late[s*64+:64];
          end
      all_due <= reset ? '0 : latest;
      now <= reset ? '0 : now + 64'd1;
    end
    // verilator lint_on BLKSEQ
  end else begin : without_lateness
    logic unused;
    assign unused = &incoming_late;
    assign {too_early, holds_back} = '0;
  end

  logic [SLOTS-1:0] takes, leaves;
  assign takes = wanted & (is_queue | is_held & ~looping);
  assign missing = takes & (~occupied & ~arrives | too_early);
  assign leaves = fires ? takes & SLOTS'(1) << slot : '0;

  // Within a loop, Verilator cannot delay a write to an array. These writes need no
  // delay: nothing uses an entry in the cycle that writes it.
  // verilator lint_off BLKSEQ
  always_ff @(posedge clock)
    if (arrives != '0 || transfer.writes)
      for (int s = 0; s < SLOTS; s++)
        if (arrives[s]) rings[tail_of(s)] = incoming[s*WIDTH+:WIDTH];
        else if (transfer.writes && is_parameter[s] && constants[base+s] == 64'(transfer.index))
          rings[s*DEPTH] = transfer.word[WIDTH-1:0];
  // verilator lint_on BLKSEQ

  always_ff @(posedge clock)
    if (reset) counts <= '0;
    else if (arrives != leaves)
      for (int s = 0; s < SLOTS; s++)
        if (arrives[s] != leaves[s])
          counts[s*COUNT_BITS+:COUNT_BITS] <= counts[s*COUNT_BITS+:COUNT_BITS] + (arrives[s] ? COUNT_BITS'(1) : '1);

  logic [HEAD_BITS-1:0] head;  // of the picked slot
  assign head = heads[32'(slot)*HEAD_BITS+:HEAD_BITS];

  always_ff @(posedge clock)
    if (reset) heads <= '0;
    else if (leaves != '0) heads[32'(slot)*HEAD_BITS+:HEAD_BITS] <= HEAD_BITS'((32'(head) + 1) % DEPTH);

  // ---------------------------------------------------------------- The picked slot's value

  logic [WIDTH-1:0] taken[SLOTS];  // the last token
  logic [WIDTH-1:0] front;
  weft::word_t uncast, extended;

  assign front = occupied[slot] || is_parameter[slot] ?
      rings[32'(slot)*DEPTH+32'(head)] : incoming[32'(slot)*WIDTH+:WIDTH];

  always_comb
    if (feedback[slot] && looping[slot]) uncast = previous;
    else if (takes[slot] || is_parameter[slot]) uncast = 64'(front);
    else if (has_edge[slot]) uncast = 64'(taken[slot]);
    else uncast = constants[picked];

  assign extended = $signed(uncast << (7'd64 - casts_from[picked])) >>> (7'd64 - casts_from[picked]);
  assign value = extended & ~64'd0 >> (7'd64 - casts_to[picked]);

  always_ff @(posedge clock) begin
    if (leaves != '0) taken[slot] <= front;
    credit.valid <= !reset && leaves != '0;
    credit.source <= sources[picked];
    credit.counter <= counters[picked];
  end

  logic unused;
  assign unused = &transfer.word;
endmodule
