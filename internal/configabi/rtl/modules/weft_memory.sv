// Banked memory. A request is granted if no port before it has been granted one of its
// banks in this cycle. The banks are read in that cycle, and written in the next.
module weft_memory #(
    parameter int PORTS = 1,
    parameter int ROW_BITS = 10
) (
    input logic clock,
    input logic reset,

    input  logic [PORTS*weft::REQUEST_BITS-1:0]  requests,
    output logic [PORTS-1:0]                     granted,
    output logic [PORTS*weft::RESPONSE_BITS-1:0] responses,  // a cycle after the grant
    output logic [PORTS*weft::ACCESS_BITS-1:0]   accesses    // likewise
);
  localparam int BANKS = weft::BANKS;
  localparam int PORT_BITS = weft::index_bits(PORTS);
  localparam int BYTES = weft::PORT_BYTES;
  localparam int BITS = 8 * BYTES;

  // ---------------------------------------------------------------- Arbitration

  logic [BANKS-1:0] taken, touched;
  logic [BANKS*64-1:0] addresses;
  logic [BANKS*7-1:0] sizes;
  logic [BANKS*PORT_BITS-1:0] winners;
  weft::request_t request;
  logic [6:0] size;

  always_comb begin
    {granted, taken, addresses, sizes, winners} = '0;
    for (int p = 0; p < PORTS; p++) begin
      request = requests[p*weft::REQUEST_BITS+:weft::REQUEST_BITS];
      size = weft::size_of(request.access, request.lanes, request.lane);
      touched = weft::bank_of(request.address) | weft::bank_of(request.address + 64'(size) - 64'd1);
      for (int offset = 8; offset < BYTES; offset += 8)
        if (7'(offset) < size) touched |= weft::bank_of(request.address + 64'(offset));
      if (request.speculation == weft::SPECULATION_CONFIRM || request.kind > weft::KIND_CMPXCHG) touched = '0;
      if (request.valid && (touched & taken) == '0) begin
        granted[p] = 1'b1;
        taken |= touched;
        for (int b = 0; b < BANKS; b++)
          if (touched[b]) begin
            addresses[b*64+:64] = request.address;
            sizes[b*7+:7] = size;
            winners[b*PORT_BITS+:PORT_BITS] = PORT_BITS'(p);
          end
      end
    end
  end

  logic [BANKS*PORT_BITS-1:0] owners;  // the previous cycle's winners
  always_ff @(posedge clock) owners <= winners;

  // ---------------------------------------------------------------- Data

  logic [BANKS*BITS-1:0] pieces;
  logic [PORTS*BITS-1:0] loaded, stored, payload_words;
  logic [PORTS*BYTES-1:0] stores;
  logic [PORTS*weft::PAYLOAD_BITS-1:0] payloads;
  logic [PORTS*8-1:0] firsts;

  always_comb begin
    loaded = 0;
    for (int b = 0; b < BANKS; b++)
      for (int p = 0; p < PORTS; p++)
        if (owners[b*PORT_BITS+:PORT_BITS] == PORT_BITS'(p)) loaded[p*BITS+:BITS] |= pieces[b*BITS+:BITS];
  end

  for (genvar b = 0; b < BANKS; b++) begin : banks
    weft_bank #(
        .ROW_BITS(ROW_BITS)
    ) bank (
        .clock,
        .identity(BANKS'(64'd1 << b)),
        .address (addresses[b*64+:64]),
        .size    (sizes[b*7+:7]),
        .loaded  (pieces[b*BITS+:BITS]),
        .stores  (stores[32'(owners[b*PORT_BITS+:PORT_BITS])*BYTES+:BYTES]),
        .stored  (stored[32'(owners[b*PORT_BITS+:PORT_BITS])*BITS+:BITS])
    );
  end

  for (genvar p = 0; p < PORTS; p++) begin : ports
    weft_port port (
        .clock, .reset,
        .request (requests[p*weft::REQUEST_BITS+:weft::REQUEST_BITS]),
        .granted (granted[p]),
        .loaded  (loaded[p*BITS+:BITS]),
        .stores  (stores[p*BYTES+:BYTES]),
        .first_queue(firsts[p*8+:8]),
        .payload (payloads[p*weft::PAYLOAD_BITS+:weft::PAYLOAD_BITS]),
        .taken   (payload_words[p*BITS+:BITS]),
        .stored  (stored[p*BITS+:BITS]),
        .response(responses[p*weft::RESPONSE_BITS+:weft::RESPONSE_BITS]),
        .access  (accesses[p*weft::ACCESS_BITS+:weft::ACCESS_BITS])
    );
  end

  if (weft::PAYLOAD_QUEUES > 0) begin : with_payloads
    weft_payloads #(.PORTS(PORTS)) queues (.clock, .reset, .firsts, .payloads, .taken(payload_words));
  end else begin : without_payloads
    assign payload_words = '0;
  end

  logic unused;
  assign unused = &{request, firsts, payloads};
endmodule
