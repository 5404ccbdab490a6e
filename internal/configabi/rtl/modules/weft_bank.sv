// A bank is eight byte-wide SRAMs with addresses of their own, so an access need not be
// aligned. It serves those bytes of an access that lie in it.
module weft_bank #(
    parameter int ROW_BITS = 10
) (
    input logic                   clock,
    input logic [weft::BANKS-1:0] identity,  // as bank_of gives it

    input weft::word_t address,
    input logic [3:0]  size,  // 0 in an idle cycle

    // A cycle later. Each byte is at its place in the access.
    output weft::word_t loaded,
    input  logic        stores,
    input  weft::word_t stored
);
  logic [8*64-1:0] placed;

  for (genvar lane = 0; lane < 8; lane++) begin : lanes
    logic [2:0] place, served_place;
    logic [63:0] byte_address, served_address;
    logic serves, served;
    logic [7:0] read_byte;

    assign place = 3'(lane) - address[2:0];
    assign byte_address = address + 64'(place);
    assign serves = 4'(place) < size && weft::bank_of(byte_address) == identity;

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
        .writes       (served && stores),
        .write_address(served_address),
        .write_byte   (stored[served_place*8+:8])
    );

    assign placed[lane*64+:64] = served ? 64'(read_byte) << served_place * 8 : '0;
  end

  always_comb begin
    loaded = '0;
    for (int lane = 0; lane < 8; lane++) loaded |= placed[lane*64+:64];
  end
endmodule
