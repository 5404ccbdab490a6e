// The payload queues, which hold the words of vector accesses that no token carries. One slot
// fills each and one empties it, and credits keep it from running over or empty.
module weft_payloads #(
    parameter int PORTS = 1
) (
    input logic clock,
    input logic reset,

    input  logic [PORTS*8-1:0]                   firsts,  // each port's first queue
    input  logic [PORTS*weft::PAYLOAD_BITS-1:0]  payloads,
    output logic [PORTS*weft::PORT_WORDS*64-1:0] taken  // the oldest words, from that queue on
);
  localparam int WORDS = weft::PORT_WORDS;
  localparam int QUEUES = weft::PAYLOAD_QUEUES;
  localparam int PLACE_BITS = weft::index_bits(weft::PAYLOAD_DEPTH);

  logic [QUEUES*64-1:0] oldest;

  for (genvar q = 0; q < QUEUES; q++) begin : queues
    weft::payload_t payload;
    logic [7:0] rank;  // among the queues of a port
    logic pops, pushes;
    weft::word_t pushed;

    always_comb begin
      {pops, pushes, pushed} = '0;
      for (int p = 0; p < PORTS; p++) begin
        payload = payloads[p*weft::PAYLOAD_BITS+:weft::PAYLOAD_BITS];
        rank = 8'(q + 1) - firsts[p*8+:8];
        if (rank < 8'(payload.takes)) pops = 1'b1;
        for (int i = 0; i < WORDS; i++)
          if (4'(i) < payload.gives && rank == 8'(payload.takes) + 8'(i)) {pushes, pushed} = {1'b1, 64'(payload.given >> i * 64)};
      end
    end

    logic [63:0] words[1<<PLACE_BITS];
    logic [PLACE_BITS-1:0] head, tail;
    assign oldest[q*64+:64] = words[head];

    always_ff @(posedge clock) begin
      if (pushes) words[tail] <= pushed;
      head <= reset ? '0 : head + PLACE_BITS'(pops);
      tail <= reset ? '0 : tail + PLACE_BITS'(pushes);
    end
  end

  for (genvar p = 0; p < PORTS; p++) begin : ports
    logic [7:0] first;
    assign first = firsts[p*8+:8] - 8'd1;
    assign taken[p*WORDS*64+:WORDS*64] = (WORDS * 64)'(oldest >> 32'(first) * 64);
  end
endmodule
