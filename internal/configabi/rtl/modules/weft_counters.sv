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
  logic [weft::TAG_BITS-1:0] slots[COUNTERS];
  logic [1:0] filters[COUNTERS];
  logic [COUNTERS*BITS-1:0] counts, updated;

  logic spends;
  always_comb begin
    updated = counts;
    lacks_credit = '0;
    spends = 1'b0;
    if (used != '0)
      for (int c = 0; c < COUNTERS; c++)
        if (used[c]) begin
          spends = gave && giver == slots[c] && filters[c] != (flag ? weft::FILTER_IF_FALSE : weft::FILTER_IF_TRUE);
          updated[c*BITS+:BITS] = counts[c*BITS+:BITS] + BITS'(returned[c]) - BITS'(spends);
          if (updated[c*BITS+:BITS] == '0) lacks_credit |= SLOTS'(1) << slots[c];
        end
  end

  always_ff @(posedge clock) begin
    counts <= updated;
    if (reset) used <= '0;
    else if (configures) begin
      used[32'(configured)] <= 1'b1;
      slots[32'(configured)] <= setting.slot;
      filters[32'(configured)] <= setting.filter;
      counts[32'(configured)*BITS+:BITS] <= setting.credits;
    end
  end

  // Other PEs may have more counters.
  logic unused;
  assign unused = &returned;
endmodule
