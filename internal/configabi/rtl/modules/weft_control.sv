// Counts a launch's cycles and firings, and sees its end.
module weft_control #(
    parameter int NODES = 1
) (
    input logic clock,
    input logic reset,
    input logic start,

    input logic [NODES*weft::STATUS_BITS-1:0] statuses,
    input logic [NODES-1:0]                   switches_busy,
    input logic [NODES*64-1:0]                readouts,

    output weft::word_t   readout,
    output logic          running,
    output weft::report_t report
);
  always_comb begin
    readout = '0;
    for (int n = 0; n < NODES; n++) readout |= readouts[n*64+:64];
  end

  logic busy, catches_up;
  logic [weft::NODE_BITS:0] retiring;
  logic [2:0] fault;
  logic [weft::NODE_BITS-1:0] culprit;
  logic [weft::TAG_BITS-1:0] culprit_slot;
  weft::status_t status;

  // The first node with a fault is to blame or, without one, the first with work left.
  logic has_fault;
  always_comb begin
    busy = switches_busy != '0;
    {retiring, catches_up, has_fault, culprit, culprit_slot} = '0;
    fault = weft::FAULT_NONE;
    for (int n = NODES - 1; n >= 0; n--) begin
      status = statuses[n*weft::STATUS_BITS+:weft::STATUS_BITS];
      busy |= status.busy;
      catches_up |= status.catches_up;
      retiring += (weft::NODE_BITS + 1)'(status.retires);
      if (status.fault != weft::FAULT_NONE || status.unfinished && !has_fault) begin
        has_fault = status.fault != weft::FAULT_NONE;
        fault = has_fault ? status.fault : weft::FAULT_UNFINISHED;
        culprit = weft::NODE_BITS'(n);
        culprit_slot = status.slot;
      end
    end
  end

  weft::word_t now;
  always_ff @(posedge clock)
    if (reset || start) begin
      running <= !reset;
      now <= '0;
      report <= '0;
    end else if (running) begin
      now <= now + 64'd1;
      report.firings <= report.firings + 64'(retiring);
      if (retiring != '0 || catches_up || has_fault) report.cycles <= now;
      if (has_fault || !busy) begin
        running <= 1'b0;
        report.fault <= fault;
        report.node <= culprit;
        report.slot <= culprit_slot;
      end
    end
endmodule
