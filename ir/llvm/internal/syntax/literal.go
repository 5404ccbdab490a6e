package syntax

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

func (p *parser) parseNumber(t *Type) Operand {
	var operand Operand
	ok := false
	switch {
	case len(p.text) > maxIntegerBits:
	case t.Kind == IntegerType:
		operand, ok = integerLiteral(t, p.text)
	case t.Kind == FloatType:
		operand, ok = floatLiteral(t, p.text)
	}
	if !ok {
		p.failExpecting("a value of type " + t.String())
	}
	p.next()
	return operand
}

func integerLiteral(t *Type, text string) (Operand, bool) {
	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		if t.Bits <= 64 {
			return Operand{Type: t, Kind: Word, Bits: uint64(small) & (math.MaxUint64 >> (64 - t.Bits))}, true
		}
		return lowBits(t, big.NewInt(small)), true
	}
	if digits, ok := strings.CutPrefix(text, "u0x"); ok {
		return bitsLiteral(t, digits, 16)
	}
	if digits, ok := strings.CutPrefix(text, "s0x"); ok {
		number, ok := new(big.Int).SetString(digits, 16)
		if !ok {
			return Operand{}, false
		}
		if number.Sign() > 0 {
			// The sign is the highest bit that is set, however many zeros lead it.
			number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(number.BitLen())))
		}
		return lowBits(t, number), true
	}
	return bitsLiteral(t, text, 10)
}

// bitsLiteral reads the low bits of a number of any size.
func bitsLiteral(t *Type, digits string, base int) (Operand, bool) {
	number, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return Operand{}, false
	}
	return lowBits(t, number), true
}

func lowBits(t *Type, number *big.Int) Operand {
	number.Mod(number, new(big.Int).Lsh(big.NewInt(1), uint(t.Bits)))
	if t.Bits <= 64 {
		return Operand{Type: t, Kind: Word, Bits: number.Uint64()}
	}
	bytes := number.FillBytes(make([]byte, (t.Bits+7)/8))
	slices.Reverse(bytes)
	return Operand{Type: t, Kind: Bytes, Detail: &OperandDetail{Bytes: string(bytes)}}
}

var floatPrefixes = map[string]string{
	"half": "0xH", "bfloat": "0xR", "x86_fp80": "0xK", "fp128": "0xL", "ppc_fp128": "0xM",
}

// fractionBits lists the narrower formats whose constants may be written as doubles.
var fractionBits = map[string]int{"half": 10, "bfloat": 7, "float": 23}

const doubleFraction = 52

func floatLiteral(t *Type, text string) (Operand, bool) {
	if digits, ok := strings.CutPrefix(text, floatPrefixes[t.Name]); ok && !t.Computable() {
		if t.Bits > 64 && len(digits) != t.Bits/4 {
			return Operand{}, false
		}
		if t.Bits == 128 {
			// LLVM writes the low word of these first.
			digits = digits[16:] + digits[:16]
		}
		return bitsLiteral(t, digits, 16)
	}
	bits, err := doubleBits(text)
	if err != nil || t.Bits > 64 {
		return Operand{}, false
	}
	if t.Bits == 64 {
		return Operand{Type: t, Kind: Word, Bits: bits}, true
	}
	if value := math.Float64frombits(bits); t.Bits == 32 && !math.IsNaN(value) {
		// llir prints a float with only the digits that tell it from its neighbours.
		bits = math.Float64bits(float64(float32(value)))
	}
	bits, exact := narrowDouble(bits, t.Bits, fractionBits[t.Name])
	return Operand{Type: t, Kind: Word, Bits: bits}, exact
}

func doubleBits(text string) (uint64, error) {
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		return strconv.ParseUint(digits, 16, 64)
	}
	value, err := strconv.ParseFloat(text, 64)
	return math.Float64bits(value), err
}

// narrowDouble returns a double in a narrower format, and whether that holds it exactly.
func narrowDouble(bits uint64, width, fraction int) (uint64, bool) {
	sign, magnitude := bits>>63<<(width-1), math.Abs(math.Float64frombits(bits))
	infinity := uint64(1)<<(width-1) - 1<<fraction
	if math.IsNaN(magnitude) || math.IsInf(magnitude, 1) {
		// Moving the bits keeps a signalling NaN, which a conversion would make quiet.
		payload, dropped := bits&(1<<doubleFraction-1), doubleFraction-fraction
		return sign | infinity | payload>>dropped, payload>>dropped<<dropped == payload
	}
	// Subnormal numbers share the least exponent, and lack the leading one.
	least := 2 - 1<<(width-fraction-2)
	exponent := max(math.Ilogb(magnitude), least)
	significand := math.Ldexp(magnitude, fraction-exponent)
	narrow := uint64(exponent-least)<<fraction + uint64(significand)
	return sign | narrow, significand == math.Trunc(significand) && narrow < infinity
}
