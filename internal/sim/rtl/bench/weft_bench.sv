// The fabric with plain ports for bench.cpp, which also checks every access.
module weft_bench (
    input logic clock,
    input logic reset,

    output int unsigned config_bits,
    // Over 64 bits, so that C++ sees an array whatever the fabric.
    input  logic [weft::CONFIG_BITS+63:0] config_word,
    input  int unsigned                   config_length,
    output logic                          config_ready,

    input logic        clears,
    input logic        selects,
    input int unsigned chosen_context,

    input  logic        writes_parameter,
    input  int unsigned index,
    input  weft::word_t parameter_word,
    output weft::word_t readout,

    input  logic        start,
    output logic        running,
    output weft::word_t cycles,
    output weft::word_t firings,
    output int unsigned fault,
    output int unsigned node,
    output int unsigned slot
);
  import "DPI-C" function void weft_check_access(
      input int unsigned port, slot, input longint unsigned address, input int unsigned size, input bit writes);

  import "DPI-C" function int unsigned weft_lateness(input int unsigned port, slot, input longint unsigned cycle, address);

  // Only a fabric with caches or DRAM has these ports.
  weft::request_t [weft::PORTS-1:0] requests;
  logic [weft::PORTS-1:0] granted;
  logic [weft::PORTS-2:0][31:0] lateness;

  weft::report_t report;
  weft::access_t [weft::PORTS-1:0] accesses;

  logic [weft::CONTEXT_BITS-1:0] context_index;
  assign context_index = weft::CONTEXT_BITS'(chosen_context);

  // A fabric with one context has no ports for contexts, and a reset clears it.
  weft_fabric fabric (
      .*,
      .reset        (reset || weft::CONTEXTS == 1 && clears),
      .config_word  (weft::CONFIG_BITS'(config_word)),
      .config_length(weft::FILL_BITS'(config_length)),
      .transfer     ({writes_parameter, index, parameter_word}),
      .host_request ('0),
      .host_granted (),
      .host_response()
  );

  assign config_bits = weft::CONFIG_BITS;
  assign cycles = report.cycles;
  assign firings = report.firings;
  assign fault = 32'(report.fault);
  assign node = 32'(report.node);
  assign slot = 32'(report.slot);

  always_ff @(posedge clock)
    for (int p = 0; p < weft::PORTS; p++) begin
      automatic weft::access_t access = accesses[p];
      if (access.reads) weft_check_access(p, 32'(access.tag), access.address, 32'(access.size), 1'b0);
      if (access.writes) weft_check_access(p, 32'(access.tag), access.address, 32'(access.size), 1'b1);
    end

  weft::word_t now;
  always_ff @(posedge clock) begin
    now <= start ? '0 : now + 64'd1;
    if (weft::HAS_HIERARCHY) begin
      automatic logic [weft::PORTS-2:0][31:0] answers = '0;
      for (int p = 0; p < weft::PORTS - 1; p++)
        if (granted[p]) answers[p] = weft_lateness(p, 32'(requests[p].tag), now, requests[p].address);
      lateness <= answers;
    end
  end
endmodule
