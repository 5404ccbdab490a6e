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

  // ---------------------------------------------------------------- Arbitration

  logic [BANKS-1:0] taken, touched;
  logic [BANKS*64-1:0] addresses;
  logic [BANKS*4-1:0] sizes;
  logic [BANKS*PORT_BITS-1:0] winners;
  weft::request_t request;
  logic [3:0] size;

  always_comb begin
    {granted, taken, addresses, sizes, winners} = '0;
    for (int p = 0; p < PORTS; p++) begin
      request = requests[p*weft::REQUEST_BITS+:weft::REQUEST_BITS];
      size = weft::bytes_of(request.access);
      touched = weft::bank_of(request.address) | weft::bank_of(request.address + 64'(size) - 64'd1);
      if (request.speculation == weft::SPECULATION_CONFIRM) touched = '0;
      if (request.valid && (touched & taken) == '0) begin
        granted[p] = 1'b1;
        taken |= touched;
        for (int b = 0; b < BANKS; b++)
          if (touched[b]) begin
            addresses[b*64+:64] = request.address;
            sizes[b*4+:4] = size;
            winners[b*PORT_BITS+:PORT_BITS] = PORT_BITS'(p);
          end
      end
    end
  end

  logic [BANKS*PORT_BITS-1:0] owners;  // the previous cycle's winners
  always_ff @(posedge clock) owners <= winners;

  // ---------------------------------------------------------------- Data

  logic [BANKS*64-1:0] pieces;
  logic [PORTS*64-1:0] loaded, stored;
  logic [PORTS-1:0] stores;

  always_comb begin
    loaded = 0;
    for (int b = 0; b < BANKS; b++)
      for (int p = 0; p < PORTS; p++)
        if (owners[b*PORT_BITS+:PORT_BITS] == PORT_BITS'(p)) loaded[p*64+:64] |= pieces[b*64+:64];
  end

  for (genvar b = 0; b < BANKS; b++) begin : banks
    weft_bank #(
        .ROW_BITS(ROW_BITS)
    ) bank (
        .clock,
        .identity(BANKS'(64'd1 << b)),
        .address (addresses[b*64+:64]),
        .size    (sizes[b*4+:4]),
        .loaded  (pieces[b*64+:64]),
        .stores  (stores[owners[b*PORT_BITS+:PORT_BITS]]),
        .stored  (stored[32'(owners[b*PORT_BITS+:PORT_BITS])*64+:64])
    );
  end

  for (genvar p = 0; p < PORTS; p++) begin : ports
    weft_port port (
        .clock, .reset,
        .request (requests[p*weft::REQUEST_BITS+:weft::REQUEST_BITS]),
        .granted (granted[p]),
        .loaded  (loaded[p*64+:64]),
        .stores  (stores[p]),
        .stored  (stored[p*64+:64]),
        .response(responses[p*weft::RESPONSE_BITS+:weft::RESPONSE_BITS]),
        .access  (accesses[p*weft::ACCESS_BITS+:weft::ACCESS_BITS])
    );
  end

  logic unused;
  assign unused = &request;
endmodule
