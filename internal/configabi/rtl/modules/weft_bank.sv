// A bank is a row of byte-wide SRAMs with addresses of their own, so an access need not be
// aligned. It serves those bytes of an access that lie in it.
module weft_bank #(
    parameter int ROW_BITS = 10
) (
    input logic                   clock,
    input logic [weft::BANKS-1:0] identity,  // as bank_of gives it

    input weft::word_t address,
    input logic [6:0]  size,  // 0 in an idle cycle

    // A cycle later. Each byte is at its place in the access.
    output logic [weft::PORT_BYTES*8-1:0] loaded,
    input  logic [weft::PORT_BYTES-1:0]   stores,
    input  logic [weft::PORT_BYTES*8-1:0] stored
);
  localparam int LANES = weft::BANK_BYTES;
  localparam int LANE_BITS = $clog2(LANES);
  localparam int PLACE_BITS = $clog2(weft::PORT_BYTES);
  localparam int BITS = 8 * weft::PORT_BYTES;

  logic [LANES*BITS-1:0] placed;

  for (genvar lane = 0; lane < LANES; lane++) begin : lanes
    logic [LANE_BITS-1:0] nearest;
    logic [PLACE_BITS-1:0] candidate, place, served_place;
    logic [63:0] byte_address, served_address;
    logic serves, served;
    logic [7:0] read_byte;

    // An access has a byte for this lane in each stretch of a row's length. At most one is this bank's.
    assign nearest = LANE_BITS'(lane) - address[LANE_BITS-1:0];
    always_comb begin
      place = PLACE_BITS'(nearest);
      candidate = place;
      for (int offset = LANES; offset < weft::PORT_BYTES; offset += LANES) begin
        candidate += PLACE_BITS'(LANES);
        if (weft::bank_of(address + 64'(candidate)) == identity) place = candidate;
      end
    end

    assign byte_address = address + 64'(place);
    assign serves = 7'(place) < size && weft::bank_of(byte_address) == identity;

    always_ff @(posedge clock) begin
      served <= serves;
      served_place <= place;
      served_address <= byte_address;
    end

    weft_sram #(
        .ROW_BITS(ROW_BITS)
    ) sram (
        .clock, .read_byte,
        .reads        (serves),
        .read_address (byte_address),
        .writes       (served && stores[served_place]),
        .write_address(served_address),
        .write_byte   (stored[served_place*8+:8])
    );

    assign placed[lane*BITS+:BITS] = served ? BITS'(read_byte) << served_place * 8 : '0;
  end

  always_comb begin
    loaded = '0;
    for (int lane = 0; lane < LANES; lane++) loaded |= placed[lane*BITS+:BITS];
  end
endmodule
