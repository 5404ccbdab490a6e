// The integer operations. `from` is the type of the operands and `to` that of a
// conversion's result.
//
// The pragmas have Verilator compile each function once, and not once for each PE.
package weft_integer;
  function automatic weft::word_t compute(input logic [7:0] op, input logic [6:0] from, to,
                                          input weft::word_t a, b, c);
    /* verilator no_inline_task */
    logic signed [63:0] signed_a, signed_b;
    logic [6:0] width, spare, turn;
    weft::word_t word, count;
    signed_a = weft::signed_value(from, a);
    signed_b = weft::signed_value(from, b);
    width = weft::bits_of(from);
    spare = 7'd64 - width;
    turn = '0;
    word = '0;
    count = b;
    if (op == weft::OP_SHL_X86 || op == weft::OP_LSHR_X86 || op == weft::OP_ASHR_X86)
      count = b & (width > 7'd32 ? 64'd63 : 64'd31);
    case (op)
      weft::OP_SELECT: word = a != '0 ? b : c;
      weft::OP_ADD: word = a + b;
      weft::OP_SUB: word = a - b;
      weft::OP_AND: word = a & b;
      weft::OP_OR: word = a | b;
      weft::OP_XOR: word = a ^ b;
      weft::OP_SHL, weft::OP_SHL_X86: word = count < 64 ? a << count[5:0] : '0;
      weft::OP_LSHR, weft::OP_LSHR_X86: word = count < 64 ? a >> count[5:0] : '0;
      weft::OP_ASHR, weft::OP_ASHR_X86: word = signed_a >>> (count < 64 ? count[5:0] : 6'd63);
      weft::OP_SMIN: word = signed_a < signed_b ? signed_a : signed_b;
      weft::OP_SMAX: word = signed_a < signed_b ? signed_b : signed_a;
      weft::OP_UMIN: word = a < b ? a : b;
      weft::OP_UMAX: word = a < b ? b : a;
      weft::OP_ABS: word = signed_a[63] ? -signed_a : signed_a;
      weft::OP_CTPOP: word = 64'(ones(a));
      weft::OP_CTLZ: word = 64'(trailing_zeros(reversed(a))) - 64'(spare);
      weft::OP_CTTZ: word = 64'(trailing_zeros(a | ~weft::mask_of(from)));
      weft::OP_BSWAP: word = {a[7:0], a[15:8], a[23:16], a[31:24], a[39:32], a[47:40], a[55:48], a[63:56]} >> spare;
      weft::OP_BITREVERSE: word = reversed(a) >> spare;
      weft::OP_FSHL, weft::OP_FSHR: begin
        turn = modulo(c, width);
        if (op == weft::OP_FSHR) turn = width - turn;
        word = a << turn | b >> (width - turn);
      end
      weft::OP_INDEX: word = a + b * c;
      weft::OP_EQ: word[0] = a == b;
      weft::OP_NE: word[0] = a != b;
      weft::OP_ULT: word[0] = a < b;
      weft::OP_ULE: word[0] = a <= b;
      weft::OP_UGT: word[0] = a > b;
      weft::OP_UGE: word[0] = a >= b;
      weft::OP_SLT: word[0] = signed_a < signed_b;
      weft::OP_SLE: word[0] = signed_a <= signed_b;
      weft::OP_SGT: word[0] = signed_a > signed_b;
      weft::OP_SGE: word[0] = signed_a >= signed_b;
      weft::OP_SEXT: word = signed_a;
      default: word = a;  // copy, trunc, zext and bitcast
    endcase
    compute = word & weft::mask_of(to != '0 ? to : from);
  endfunction

  function automatic weft::word_t multiply(input logic [7:0] op, input logic [6:0] from,
                                           input weft::word_t a, b, c);
    /* verilator no_inline_task */
    weft::word_t factor;
    logic [127:0] product;
    factor = op == weft::OP_UMULHIGH ? a << (7'd64 - from) : a;
    product = 128'(factor) * 128'(b);
    case (op)
      weft::OP_UMULHIGH: multiply = product[127:64];
      weft::OP_MULADD: multiply = product[63:0] + c;
      default: multiply = product[63:0];
    endcase
    multiply &= weft::mask_of(from);
  endfunction

  function automatic weft::word_t divide(input logic [7:0] op, input logic [6:0] from, input weft::word_t a, b);
    /* verilator no_inline_task */
    logic is_signed, negative_a, negative_b;
    weft::word_t dividend, divisor, quotient, remainder;
    is_signed = op == weft::OP_SDIV || op == weft::OP_SREM;
    dividend = is_signed ? weft::signed_value(from, a) : a;
    divisor = is_signed ? weft::signed_value(from, b) : b;
    negative_a = is_signed && dividend[63];
    negative_b = is_signed && divisor[63];
    if (negative_a) dividend = -dividend;
    if (negative_b) divisor = -divisor;
    quotient = dividend / divisor;
    remainder = dividend % divisor;
    case (op)
      weft::OP_UDIV: divide = quotient;
      weft::OP_UREM: divide = remainder;
      weft::OP_SDIV: divide = (negative_a != negative_b ? -quotient : quotient) & weft::mask_of(from);
      default: divide = (negative_a ? -remainder : remainder) & weft::mask_of(from);
    endcase
  endfunction

  function automatic logic [2:0] division_fault(input logic [7:0] op, input logic [6:0] from,
                                                input weft::word_t a, b);
    /* verilator no_inline_task */
    weft::word_t mask;
    mask = weft::mask_of(from);
    division_fault = weft::FAULT_NONE;
    if ((b & mask) == '0) division_fault = weft::FAULT_DIVIDE_BY_ZERO;
    else if ((op == weft::OP_SDIV || op == weft::OP_SREM) && a == (mask ^ mask >> 1) && b == mask)
      division_fault = weft::FAULT_DIVIDE_OVERFLOW;
  endfunction

  // What an integer read-modify-write stores.
  function automatic weft::word_t update(input logic [5:0] kind, input logic [6:0] access,
                                         input weft::word_t old, operand);
    /* verilator no_inline_task */
    logic signed [63:0] signed_old, signed_operand;
    weft::word_t mask;
    signed_old = weft::signed_value(access, old);
    signed_operand = weft::signed_value(access, operand);
    mask = weft::mask_of(access);
    case (kind)
      weft::UPDATE_ADD: update = (old + operand) & mask;
      weft::UPDATE_SUB: update = (old - operand) & mask;
      weft::UPDATE_AND: update = old & operand;
      weft::UPDATE_NAND: update = ~(old & operand) & mask;
      weft::UPDATE_OR: update = (old | operand) & mask;
      weft::UPDATE_XOR: update = (old ^ operand) & mask;
      weft::UPDATE_MAX: update = (signed_old < signed_operand ? operand : old) & mask;
      weft::UPDATE_MIN: update = (signed_old < signed_operand ? old : operand) & mask;
      weft::UPDATE_UMAX: update = (old < operand ? operand : old) & mask;
      weft::UPDATE_UMIN: update = old < operand ? old : operand;
      weft::UPDATE_UINC_WRAP: update = old >= operand ? '0 : old + 64'd1;
      weft::UPDATE_UDEC_WRAP: update = old == '0 || old > operand ? operand : old - 64'd1;
      weft::UPDATE_USUB_COND: update = old < operand ? old : old - operand;
      weft::UPDATE_USUB_SAT: update = old < operand ? '0 : old - operand;
      default: update = operand;  // xchg
    endcase
  endfunction

  // The operator would make a whole 64-bit divider.
  function automatic logic [6:0] modulo(input weft::word_t word, input logic [6:0] width);
    modulo = '0;
    for (int i = 63; i >= 0; i--) begin
      modulo = {modulo[5:0], word[i]};
      modulo = modulo >= width ? modulo - width : modulo;
    end
  endfunction

  function automatic logic [6:0] ones(input weft::word_t word);
    ones = '0;
    for (int i = 0; i < 64; i++) ones += 7'(word[i]);
  endfunction

  function automatic logic [6:0] trailing_zeros(input weft::word_t word);
    trailing_zeros = ones(~word & (word - 64'd1));
  endfunction

  function automatic weft::word_t reversed(input weft::word_t word);
    for (int i = 0; i < 64; i++) reversed[i] = word[63-i];
  endfunction
endpackage
