// A host for Yosys's simulator. It loads an image, stores a word through its own port,
// launches the kernel on that word, and checks the result, the cycles and memory.
module host #(
    parameter int STREAM_BITS = 1,
    parameter logic [STREAM_BITS-1:0] STREAM = 0,
    parameter logic [63:0] ADDRESS = 0, BEFORE = 0, AFTER = 0, RESULT = 0, CYCLES = 0
) (
    input  logic clock,
    output logic passed
);
  localparam int RESET = 0, LOAD = 1, STORE = 2, DECOY = 3, START = 4, WAIT = 5, FETCH = 6, CHECK = 7, DONE = 8;

  logic [3:0] step = RESET;
  logic [31:0] sent = 0, length;
  assign length = step != LOAD ? 0 : STREAM_BITS - sent < weft::CONFIG_BITS ? STREAM_BITS - sent : weft::CONFIG_BITS;

  weft::transfer_t transfer;
  weft::request_t request;
  always_comb begin
    {transfer, request} = 0;
    transfer.writes = step == STORE;
    transfer.word = ADDRESS;
    request.valid = step == STORE || step == DECOY || step == FETCH;
    request.kind = step == FETCH ? weft::KIND_LOAD : weft::KIND_STORE;
    request.access = 64;
    // The decoy lies in the same banks, a row further.
    request.address = step == DECOY ? ADDRESS + weft::BANKS * weft::INTERLEAVE : ADDRESS;
    request.operand = step == DECOY ? ~BEFORE : BEFORE;
  end

  logic ready, running;
  weft::word_t readout;
  weft::report_t report;
  weft::response_t response;
  weft_fabric #(.ROW_BITS(2)) fabric (
      .clock, .transfer, .readout, .running, .report,
      .reset(step == RESET), .start(step == START),
      .config_word(weft::CONFIG_BITS'(STREAM >> sent)), .config_length(weft::FILL_BITS'(length)), .config_ready(ready),
      .host_request(request), .host_response(response)
  );

  logic waits;
  assign waits = step == LOAD && (length != 0 || !ready) || step == WAIT && running || step == DONE;

  always_ff @(posedge clock) begin
    if (!waits) step <= step + 1;
    if (ready) sent <= sent + length;
    if (step == CHECK)
      passed <= report.fault == weft::FAULT_NONE && report.cycles == CYCLES && readout == RESULT && response.word == AFTER;
  end
endmodule
