// Delays a PE's results by their latencies. A firing claims the cycle of its result,
// so at most one comes out in each.
module weft_pipeline #(
    parameter int LONGEST = 1
) (
    input logic clock,
    input logic reset,

    input logic         fires,
    input logic [5:0]   latency,
    input weft::token_t given,
    input logic         from_memory,
    input logic         feeds_back,

    input weft::response_t response,  // to the previous cycle's request
    input logic [31:0]     late,      // likewise

    output logic [LONGEST:0] claimed,  // bit n: a firing ends n cycles from now
    output weft::token_t     latest,   // what the previous cycle's firing gives
    output weft::token_t     result,   // what ends in this cycle
    output logic             result_feeds_back
);
  localparam int TURN_BITS = weft::index_bits(LONGEST);

  weft::token_t issued;
  logic [5:0] issued_latency;
  logic issued_fires, issued_from_memory, issued_feeds_back;

  always_ff @(posedge clock) begin
    issued_fires <= fires && !reset;
    if (fires) begin
      issued <= given;
      issued_latency <= latency;
      issued_from_memory <= from_memory;
      issued_feeds_back <= feeds_back;
    end
    claimed <= reset ? '0 : (claimed | (LONGEST + 1)'(fires) << latency) >> 1;
  end

  always_comb begin
    latest = issued;
    latest.valid = issued.valid && issued_fires;
    if (issued_from_memory) begin
      latest.word = response.word;
      if (response.compared) latest.flag = response.equal;
      latest |= weft::TOKEN_BITS'(late) << weft::PROMPT_BITS;
    end
  end

  // Slower results wait in a ring that turns once a cycle.
  logic [weft::TOKEN_BITS:0] ring[1<<TURN_BITS];
  logic [TURN_BITS-1:0] turn, due;
  assign due = turn + TURN_BITS'(issued_latency - 6'd1);

  always_ff @(posedge clock) begin
    turn <= reset ? '0 : turn + 1'b1;
    if (issued_fires) ring[due] <= {issued_feeds_back, latest};
  end

  always_comb
    if (!claimed[0]) {result_feeds_back, result} = '0;
    else if (issued_fires && issued_latency == 6'd1) {result_feeds_back, result} = {issued_feeds_back, latest};
    else {result_feeds_back, result} = ring[turn];
endmodule
