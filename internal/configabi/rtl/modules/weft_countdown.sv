// Counts down the longest of the waits that it has been given.
module weft_countdown (
    input logic clock,
    input logic reset,

    input  weft::word_t cycles,   // a new wait, or 0
    output logic        running,  // a wait ends in a later cycle
    output logic        ends      // the longest ends in this one
);
  weft::word_t left, longest;
  logic was_running;
  assign longest = cycles > left ? cycles : left;
  assign running = longest != '0;
  assign ends = was_running && !running;

  always_ff @(posedge clock) begin
    left <= reset || !running ? '0 : longest - 64'd1;
    was_running <= !reset && running;
  end
endmodule
