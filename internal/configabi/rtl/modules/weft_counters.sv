// A PE's credit counters, one for each edge that leaves it.
//
// A firing's credits are taken off in the cycle after it, when even a compare-exchange
// knows its flag. That cycle already goes by the new counts.
module weft_counters #(
    parameter int SLOTS = 1,
    parameter int COUNTERS = 1
) (
    input logic clock,
    input logic reset,

    input weft::contexts_t               contexts,
    input logic                          configures,
    input logic [weft::COUNTER_BITS-1:0] configured,
    input weft::counter_t                setting,

    // The previous cycle's firing.
    input logic                      gave,
    input logic [weft::TAG_BITS-1:0] giver,
    input logic                      flag,

    input  logic [weft::CREDIT_WIRES-1:0] returned,
    output logic [SLOTS-1:0]              lacks_credit
);
  localparam int BITS = weft::DEPTH_BITS;

  logic [COUNTERS-1:0] used;
  weft_settings #(.COUNT(COUNTERS)) flags (
      .clock, .contexts, .writes(configures), .index(32'(configured)), .fields(1'b1), .rows(used)
  );

  // These arrays hold one context after another, and the active one's counters begin at base.
  localparam int ENTRIES = weft::CONTEXTS * COUNTERS;
  localparam int ENTRY_BITS = weft::index_bits(ENTRIES);
  logic [weft::TAG_BITS-1:0] slots[ENTRIES];
  logic [1:0] filters[ENTRIES];
  logic [BITS-1:0] credits[ENTRIES];

  int base;
  logic [ENTRY_BITS-1:0] written;
  assign base = weft::first_of(contexts.active, COUNTERS);
  assign written = ENTRY_BITS'(weft::first_of(contexts.target, COUNTERS) + 32'(configured));

  always_ff @(posedge clock)
    if (configures) begin
      slots[written] <= setting.slot;
      filters[written] <= setting.filter;
      credits[written] <= setting.credits;
    end

  // Counting the credits that are out lets every context start from zero.
  logic [COUNTERS*BITS-1:0] spent, updated;
  logic spends;
  always_comb begin
    updated = spent;
    lacks_credit = '0;
    spends = 1'b0;
    if (used != '0)
      for (int c = 0; c < COUNTERS; c++)
        if (used[c]) begin
          spends = gave && giver == slots[base+c] &&
              filters[base+c] != (flag ? weft::FILTER_IF_FALSE : weft::FILTER_IF_TRUE);
          updated[c*BITS+:BITS] = spent[c*BITS+:BITS] + BITS'(spends) - BITS'(returned[c]);
          if (updated[c*BITS+:BITS] == credits[base+c]) lacks_credit |= SLOTS'(1) << slots[base+c];
        end
  end

  always_ff @(posedge clock) spent <= reset ? '0 : updated;

  // Other PEs may have more counters.
  logic unused;
  assign unused = &returned;
endmodule
