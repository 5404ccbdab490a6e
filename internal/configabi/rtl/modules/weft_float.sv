// BEHAVIOURAL, and not for synthesis: IEEE 754 arithmetic on the simulator's reals.
//
// Single precision is computed in double and rounded again, which is exact for the
// basic operations.
`ifndef SYNTHESIS
package weft_float;
  localparam weft::word_t SIGN = 64'h8000_0000_0000_0000;
  localparam weft::word_t INFINITY = 64'h7ff0_0000_0000_0000;
  localparam weft::word_t INVALID = 64'hfff8_0000_0000_0000;  // the NaN that x86-64 makes

  // A fixed-point magnitude that holds any product of two doubles exactly.
  localparam int DOUBLE_POINT = 1074;  // the least double is 2 ** -1074
  localparam int POINT = 2 * DOUBLE_POINT;
  typedef logic [POINT+2049:0] fixed_t;

  function automatic weft::word_t compute(input logic [7:0] op, input logic [6:0] from, to,
                                          input weft::word_t a, b, c);
    /* verilator no_inline_task */
    real x, y, z, result;
    logic unordered;
    weft::word_t sign, product;
    x = value_of(from, a);
    y = value_of(from, b);
    z = value_of(from, c);
    unordered = is_nan(x) || is_nan(y);
    sign = 64'd1 << (weft::bits_of(from) - 7'd1);
    case (op)
      weft::OP_FOEQ: return 64'(x == y);
      weft::OP_FONE: return 64'(!unordered && x != y);
      weft::OP_FOLT: return 64'(x < y);
      weft::OP_FOLE: return 64'(x <= y);
      weft::OP_FOGT: return 64'(x > y);
      weft::OP_FOGE: return 64'(x >= y);
      weft::OP_FORD: return 64'(!unordered);
      weft::OP_FUEQ: return 64'(unordered || x == y);
      weft::OP_FUNE: return 64'(unordered || x != y);
      weft::OP_FULT: return 64'(unordered || x < y);
      weft::OP_FULE: return 64'(unordered || x <= y);
      weft::OP_FUGT: return 64'(unordered || x > y);
      weft::OP_FUGE: return 64'(unordered || x >= y);
      weft::OP_FUNO: return 64'(unordered);
      weft::OP_FPTOSI, weft::OP_FPTOUI: return to_integer(to, x, op == weft::OP_FPTOSI);
      weft::OP_FPTOSI_X86, weft::OP_FPTOUI_X86: return to_integer_x86(to, x, op == weft::OP_FPTOSI_X86);
      weft::OP_SITOFP: return from_integer(to, weft::signed_value(from, a), 1'b1);
      weft::OP_UITOFP: return from_integer(to, a, 1'b0);
      weft::OP_FPCONVERT: return word_of(to, x);
      weft::OP_FNEG: return a ^ sign;
      weft::OP_FABS: return a & ~sign;
      weft::OP_COPYSIGN: return a & ~sign | b & sign;
      weft::OP_MINNUM: return is_nan(x) || y < x ? b : a;
      weft::OP_MAXNUM: return is_nan(x) || y > x ? b : a;
      weft::OP_FADD: result = x + y;
      weft::OP_FSUB: result = x - y;
      weft::OP_FMUL: result = x * y;
      weft::OP_FDIV: result = x / y;
      weft::OP_FMULADD: begin
        product = word_of(from, x * y);
        result  = value_of(from, product) + z;
      end
      weft::OP_FMA:
        if (!is_finite(x) || !is_finite(y) || x == 0.0 || y == 0.0) result = x * y + z;
        else if (!is_finite(z)) result = z;
        else return fused(from, x, y, z);
      weft::OP_MINIMUM, weft::OP_MAXIMUM, weft::OP_FREM:
        if (unordered) result = is_nan(x) ? x : y;
        else if (op != weft::OP_FREM) result = extreme(op == weft::OP_MINIMUM, x, y);
        else if (is_finite(x) && y != 0.0) result = remainder(x, y);
        else return word_of_bits(from, INVALID);
      weft::OP_FLOOR, weft::OP_CEIL, weft::OP_FTRUNC, weft::OP_ROUND, weft::OP_ROUNDEVEN:
        result = is_finite(x) ? to_whole(op, x) : x;
      weft::OP_SQRT:
        if (x < 0.0) return word_of_bits(from, INVALID);
        else result = is_nan(x) ? x : $sqrt(x);
      default: result = elementary(op, x, y);
    endcase
    return word_of(from, result);
  endfunction

  function automatic real extreme(input logic least, input real x, y);
    if (x != y) return (x < y) == least ? x : y;
    // They may be zeros of either sign.
    return $bitstoreal(least ? $realtobits(x) | $realtobits(y) : $realtobits(x) & $realtobits(y));
  endfunction

  // Long division, in which every step is exact.
  function automatic real remainder(input real x, y);
    real rest = with_sign(x, 1'b0);
    real divisor = with_sign(y, 1'b0);
    real multiple = divisor;
    while (2.0 * multiple <= rest) multiple *= 2.0;
    while (rest >= divisor) begin
      if (rest >= multiple) rest -= multiple;
      multiple /= 2.0;
    end
    return with_sign(rest, is_negative(x));
  endfunction

  function automatic real to_whole(input logic [7:0] op, input real x);
    logic negative = is_negative(x);
    real magnitude = with_sign(x, 1'b0);
    real whole = $floor(magnitude);
    real fraction = magnitude - whole;
    logic grows;
    case (op)
      weft::OP_FLOOR: grows = fraction > 0.0 && negative;
      weft::OP_CEIL: grows = fraction > 0.0 && !negative;
      weft::OP_ROUND: grows = fraction >= 0.5;
      weft::OP_ROUNDEVEN: grows = fraction > 0.5 || fraction == 0.5 && $floor(whole / 2.0) != whole / 2.0;
      default: grows = 1'b0;
    endcase
    return with_sign(grows ? whole + 1.0 : whole, negative);
  endfunction

  // The operands are finite, and the product is not zero.
  function automatic weft::word_t fused(input logic [6:0] type_code, input real x, y, z);
    logic negative = is_negative(x) != is_negative(y);
    fixed_t addend = fixed_of(z);
    logic [127:0] product = 128'(significand_of(x)) * 128'(significand_of(y));
    fixed_t sum = fixed_t'(product) << (exponent_of(x) + exponent_of(y));
    if (negative == is_negative(z)) sum += addend;
    else if (sum > addend) sum -= addend;
    else begin
      negative = sum != addend && !negative;
      sum = addend - sum;
    end
    return rounded(type_code, negative, sum);
  endfunction

  // Libraries differ in the last bit of these, so a test bench can supply its own.
`ifdef WEFT_BENCH_ELEMENTARY
  import "DPI-C" pure weft_elementary = function real elementary(input byte unsigned op, input real x, y);
`else
  function automatic real elementary(input logic [7:0] op, input real x, y);
    case (op)
      weft::OP_SIN: return $sin(x);
      weft::OP_COS: return $cos(x);
      weft::OP_TAN: return $tan(x);
      weft::OP_ASIN: return $asin(x);
      weft::OP_ACOS: return $acos(x);
      weft::OP_ATAN: return $atan(x);
      weft::OP_SINH: return $sinh(x);
      weft::OP_COSH: return $cosh(x);
      weft::OP_TANH: return $tanh(x);
      weft::OP_EXP: return $exp(x);
      weft::OP_EXP2: return $pow(2.0, x);
      weft::OP_LOG: return $ln(x);
      weft::OP_LOG2: return $ln(x) / $ln(2.0);
      weft::OP_LOG10: return $log10(x);
      weft::OP_POW: return $pow(x, y);
      default: return $atan2(x, y);
    endcase
  endfunction
`endif

  // ---------------------------------------------------------------- The parts of a double

  function automatic logic is_nan(input real x);
    return ($realtobits(x) & ~SIGN) > INFINITY;
  endfunction

  function automatic logic is_finite(input real x);
    return ($realtobits(x) & ~SIGN) < INFINITY;
  endfunction

  function automatic logic is_negative(input real x);
    return $realtobits(x) >= SIGN;
  endfunction

  function automatic real with_sign(input real x, input logic negative);
    return $bitstoreal(negative ? $realtobits(x) | SIGN : $realtobits(x) & ~SIGN);
  endfunction

  // A finite magnitude is its significand times 2 ** (its exponent - DOUBLE_POINT).
  function automatic int exponent_of(input real x);
    int field = int'(($realtobits(x) & ~SIGN) >> 52);
    return field == 0 ? 0 : field - 1;
  endfunction

  function automatic weft::word_t significand_of(input real x);
    return ($realtobits(x) & ~SIGN) - (64'(exponent_of(x)) << 52);
  endfunction

  function automatic fixed_t fixed_of(input real x);
    return fixed_t'(significand_of(x)) << (exponent_of(x) + POINT - DOUBLE_POINT);
  endfunction

  // ---------------------------------------------------------------- Conversions

  // To nearest, ties to even.
  function automatic weft::word_t rounded(input logic [6:0] type_code, input logic negative, input fixed_t magnitude);
    logic single = type_code == weft::TYPE_F32;
    int fraction_bits = single ? 23 : 52;
    int least = POINT - (single ? 149 : DOUBLE_POINT);
    weft::word_t infinity = single ? 64'h7f80_0000 : INFINITY;
    int excess = $clog2(magnitude + 1) - 1 - fraction_bits;
    int exponent = excess > least ? excess - least : 0;
    int dropped = least + exponent;
    fixed_t almost_half = (fixed_t'(1) << (dropped - 1)) - fixed_t'(!magnitude[dropped]);
    weft::word_t word = (64'(exponent) << fraction_bits) + 64'((magnitude + almost_half) >> dropped);
    return (word < infinity ? word : infinity) | 64'(negative) << (single ? 31 : 63);
  endfunction

  function automatic real value_of(input logic [6:0] type_code, input weft::word_t word);
    weft::word_t magnitude;
    if (type_code != weft::TYPE_F32) return $bitstoreal(word);
    case (word[30:23])
      8'h00: magnitude = $realtobits(real'(word[22:0]) * 2.0 ** -149);
      8'hff: magnitude = INFINITY | 64'({word[22:0] != '0, word[21:0], 29'd0});
      default: magnitude = 64'({11'(word[30:23]) + 11'd896, word[22:0], 29'd0});
    endcase
    return $bitstoreal(word[31] ? magnitude | SIGN : magnitude);
  endfunction

  function automatic weft::word_t word_of(input logic [6:0] type_code, input real x);
    if (type_code == weft::TYPE_F32 && is_finite(x)) return rounded(type_code, is_negative(x), fixed_of(x));
    return word_of_bits(type_code, $realtobits(x));
  endfunction

  // For single precision, the bits must be those of an infinity or a NaN.
  function automatic weft::word_t word_of_bits(input logic [6:0] type_code, input weft::word_t bits);
    return type_code == weft::TYPE_F32 ? 64'({bits[63], 8'hff, bits[51:0] != '0, bits[50:29]}) : bits;
  endfunction

  function automatic weft::word_t from_integer(input logic [6:0] to, input weft::word_t word, input logic is_signed);
    logic negative = is_signed && word[63];
    weft::word_t magnitude = negative ? -word : word;
    return rounded(to, negative, fixed_t'(magnitude) << POINT);
  endfunction

  // It saturates, and a NaN gives zero.
  function automatic weft::word_t to_integer(input logic [6:0] to, input real x, input logic is_signed);
    fixed_t whole = fixed_of(x) >> POINT;
    weft::word_t bound = weft::mask_of(to) >> is_signed;
    weft::word_t magnitude;
    if (is_nan(x)) return '0;
    if (x < 0.0) bound = is_signed ? bound + 64'd1 : '0;
    magnitude = whole < fixed_t'(bound) ? 64'(whole) : bound;
    return (x < 0.0 ? -magnitude : magnitude) & weft::mask_of(to);
  endfunction

  // Converts in a register of 32 or 64 bits. What does not fit there gives the register's top bit alone.
  function automatic weft::word_t to_integer_x86(input logic [6:0] to, input real x, input logic is_signed);
    fixed_t whole = fixed_of(x) >> POINT;
    weft::word_t top = to + 7'(!is_signed) > 7'd32 ? 64'd1 << 63 : 64'd1 << 31;
    logic fits_unsigned = !is_signed && to == 7'd64 && x > 0.0 && whole >> 64 == '0;
    if (is_nan(x) || whole >= fixed_t'(top) && !fits_unsigned) return top & weft::mask_of(to);
    return (x < 0.0 ? -64'(whole) : 64'(whole)) & weft::mask_of(to);
  endfunction
endpackage
`endif
