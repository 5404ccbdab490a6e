// One byte lane of a bank: a synchronous SRAM with a read and a write port, in which a
// read sees the same cycle's write. Addresses past its end wrap around.
//
// Replace this module to use a technology's macro, or other storage.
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
  localparam weft::word_t INTERLEAVE = 64'(weft::INTERLEAVE);
  localparam weft::word_t ROW_BYTES = 64'(weft::BANK_BYTES);

  // An address without the bits that choose the bank and the lane.
  function automatic logic [ROW_BITS-1:0] row_of(input weft::word_t flat);
    if (ROW_BYTES > INTERLEAVE) row_of = ROW_BITS'(flat / ROW_BYTES);
    else row_of = ROW_BITS'((flat / (INTERLEAVE * 64'(weft::BANKS)) * INTERLEAVE + flat % INTERLEAVE) / ROW_BYTES);
  endfunction

  logic [7:0] rows[1<<ROW_BITS];
  logic [ROW_BITS-1:0] read_row, write_row;
  assign read_row  = row_of(read_address);
  assign write_row = row_of(write_address);

  always_ff @(posedge clock) begin
    if (writes) rows[write_row] <= write_byte;
    if (reads) read_byte <= writes && write_row == read_row ? write_byte : rows[read_row];
  end
endmodule
