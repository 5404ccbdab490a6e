// Stands in for the design's SRAM, with the program's whole address space behind it.
module weft_sram #(
    parameter int ROW_BITS = 10
) (
    input logic clock,

    input  logic        reads,
    input  weft::word_t read_address,
    output logic [7:0]  read_byte,

    input logic        writes,
    input weft::word_t write_address,
    input logic [7:0]  write_byte
);
  import "DPI-C" function byte unsigned weft_read_byte(input longint unsigned address);
  import "DPI-C" function void weft_write_byte(input longint unsigned address, input byte unsigned value);

  always_ff @(posedge clock) begin
    if (writes) weft_write_byte(write_address, write_byte);
    if (reads) read_byte <= weft_read_byte(read_address);
  end
endmodule
