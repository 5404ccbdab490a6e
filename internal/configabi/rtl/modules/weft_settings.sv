// Settings that are read all at once, with a copy for each context. Each of COUNT frames
// gives FIELDS fields of WIDTH bits. Those of a frame that was not loaded are zero.
module weft_settings #(
    parameter int COUNT  = 1,
    parameter int FIELDS = 1,
    parameter int WIDTH  = 1
) (
    input logic            clock,
    input weft::contexts_t contexts,

    input logic                    writes,
    input logic [31:0]             index,
    input logic [FIELDS*WIDTH-1:0] fields,

    output logic [FIELDS*COUNT*WIDTH-1:0] rows  // of the active context, one for each field
);
  function automatic logic [FIELDS*COUNT*WIDTH-1:0] as_first_frame(input logic [FIELDS*WIDTH-1:0] bits);
    as_first_frame = '0;
    for (int f = 0; f < FIELDS; f++) as_first_frame[f*COUNT*WIDTH+:WIDTH] = bits[f*WIDTH+:WIDTH];
  endfunction

  logic [FIELDS*COUNT*WIDTH-1:0] copies[weft::CONTEXTS];
  assign rows = copies[contexts.active];

  // A stream holds a frame at most once.
  always_ff @(posedge clock)
    if (contexts.clears) copies[contexts.target] <= '0;
    else if (writes) copies[contexts.target] <= copies[contexts.target] | as_first_frame(fields) << index * WIDTH;
endmodule
