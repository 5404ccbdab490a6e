// The configuration port. It gathers words of an image's stream, and hands out one frame
// in each cycle in which it has a whole one. It trusts the bits.
module weft_loader (
    input logic clock,
    input logic reset,

    input  logic [weft::CONFIG_BITS-1:0] config_word,
    input  logic [weft::FILL_BITS-1:0]   config_length,  // the bits of config_word that count
    output logic                         config_ready,   // it takes them in this cycle

    output logic                       frame_valid,
    output logic [weft::NODE_BITS-1:0] frame_node,
    output weft::place_t               place,
    output weft::instruction_t         instruction,
    output weft::counter_t             counter,
    output weft::link_t                link
);
  localparam int BUFFER_BITS = weft::FRAME_BITS + weft::CONFIG_BITS;

  logic [BUFFER_BITS-1:0] buffer, window, gathered;
  logic [weft::FILL_BITS-1:0] fill, filled, length;

  // Until the address is whole the length is wrong, but still more than the fill.
  assign window = config_length == '0 ? buffer : buffer | BUFFER_BITS'(config_word) << fill;
  weft_frames frames (
      .length, .place, .instruction, .counter, .link,
      .bits(window[weft::FRAME_BITS-1:0]),
      .node(frame_node)
  );

  assign config_ready = fill < length;
  assign gathered = config_ready ? window : buffer;
  assign filled = config_ready ? fill + config_length : fill;
  assign frame_valid = filled >= length;

  always_ff @(posedge clock)
    if (reset) begin
      buffer <= 0;
      fill <= '0;
    end else if (frame_valid) begin
      buffer <= gathered >> length;
      fill <= filled - length;
    end else begin
      buffer <= gathered;
      fill <= filled;
    end
endmodule
