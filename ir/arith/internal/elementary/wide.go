// Package elementary computes the functions of C's libm with the same result on
// every machine, which package math does not promise.
//
// Each function works to about 68 bits and rounds once, so it is nearly always
// correctly rounded. The method is the usual one: a table brings the argument
// close to zero, where a short Taylor series is enough. The tables are built at
// start-up by summing long series.
//
// Go may fuse a product into a later sum, on some machines only. Every product
// that feeds a sum is therefore either in math.FMA or converted with float64.
//
// Which NaN a function returns is left to the caller.
package elementary

import "math"

// wide is the number hi + lo, where hi is that sum rounded (Dekker, "A
// floating-point technique for extending the available precision", 1971).
type wide struct{ hi, lo float64 }

const (
	piHi   = 0x1.921fb54442d18p1
	ln2Hi  = 0x1.62e42fefa39efp-1
	ln10Hi = 0x1.26bb1bbb55516p1

	// Below tiny, x² is lost beside 1. Above huge, 1 is lost beside x².
	tiny = 0x1p-30
	huge = 0x1p40
)

var (
	one    = wide{1, 0}
	pi     = wide{piHi, math.Pi - piHi}
	halfPi = pi.scale(0.5)
	ln2    = wide{ln2Hi, math.Ln2 - ln2Hi}
	ln10   = wide{ln10Hi, math.Ln10 - ln10Hi}
)

func widen(x float64) wide { return wide{x, 0} }

// sum is exact.
func sum(a, b float64) wide {
	hi := a + b
	fromB := hi - a
	return wide{hi, (a - (hi - fromB)) + (b - fromB)}
}

// orderedSum is exact if a is zero or no smaller than b.
func orderedSum(a, b float64) wide {
	hi := a + b
	return wide{hi, b - (hi - a)}
}

// product is exact.
func product(a, b float64) wide {
	hi := float64(a * b)
	return wide{hi, math.FMA(a, b, -hi)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

// scale multiplies by a power of two.
func (a wide) scale(factor float64) wide {
	return wide{float64(a.hi * factor), float64(a.lo * factor)}
}

func (a wide) add(b wide) wide {
	high := sum(a.hi, b.hi)
	return orderedSum(high.hi, high.lo+(a.lo+b.lo))
}

func (a wide) sub(b wide) wide { return a.add(b.neg()) }

func (a wide) plus(b float64) wide {
	high := sum(a.hi, b)
	return orderedSum(high.hi, high.lo+a.lo)
}

func (a wide) mul(b wide) wide {
	high := product(a.hi, b.hi)
	return orderedSum(high.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, high.lo)))
}

func (a wide) times(b float64) wide {
	high := product(a.hi, b)
	return orderedSum(high.hi, math.FMA(a.lo, b, high.lo))
}

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	remainder := math.FMA(-quotient, b.lo, math.FMA(-quotient, b.hi, a.hi)+a.lo)
	return orderedSum(quotient, remainder/b.hi)
}

func (a wide) over(b float64) wide { return a.div(widen(b)) }

func (a wide) sqrt() wide {
	if a.hi == 0 {
		return a
	}
	root := math.Sqrt(a.hi)
	return orderedSum(root, (math.FMA(-root, root, a.hi)+a.lo)/(root+root))
}

// powerOfTwo needs an exponent from -1022 to 1023.
func powerOfTwo(exponent int) float64 { return math.Float64frombits(uint64(exponent+1023) << 52) }

// roundScaled rounds a × 2^exponent once, even if it is subnormal.
func (a wide) roundScaled(exponent int) float64 {
	if exponent > -1000 && exponent < 1000 {
		return a.hi * powerOfTwo(exponent)
	}
	rounded := math.Ldexp(a.hi, exponent)
	lost := a.hi - math.Ldexp(rounded, -exponent)
	wasTie := lost != 0 && math.Abs(lost) == math.Ldexp(1, -1075-exponent)
	if wasTie && a.lo != 0 && (lost > 0) == (a.lo > 0) {
		return math.Nextafter(rounded, math.Copysign(math.Inf(1), lost))
	}
	return rounded
}

// nearestInteger needs |x| < 2^51.
func nearestInteger(x float64) float64 {
	const noFraction = 0x1.8p52
	return float64(x) + noFraction - noFraction
}

// polynomial takes its coefficients from the constant term up.
func polynomial(x float64, coefficients ...float64) float64 {
	last := len(coefficients) - 1
	result := coefficients[last]
	for i := last - 1; i >= 0; i-- {
		result = math.FMA(result, x, coefficients[i])
	}
	return result
}

// oddSeries returns x + c₀x³ + c₁x⁵ + … for a small x.
func oddSeries(x wide, coefficients ...float64) wide {
	square := x.hi * x.hi
	tail := polynomial(square, coefficients...) * square
	return orderedSum(x.hi, math.FMA(tail, math.FMA(3, x.lo, x.hi), x.lo))
}

// sumSeries adds terms until they vanish. ratio gives term n over term n-1.
func sumSeries(first wide, ratio func(n float64) wide) wide {
	total, term := first, first
	for n := 1.0; math.Abs(term.hi) > 0x1p-100*math.Abs(total.hi); n++ {
		term = term.mul(ratio(n))
		total = total.add(term)
	}
	return total
}

func tabulate(size int, entry func(i float64) wide) []wide {
	table := make([]wide, size)
	for i := range table {
		table[i] = entry(float64(i))
	}
	return table
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Table returns one of the package's tables, with the high half of each number first.
func Table(name string) []float64 {
	tables := map[string][]wide{
		"exp_table": expTable, "log_table": logTable, "sine_table": sineTable, "constants": {pi, ln2, rootPi, halfLogTwoPi},
	}
	var halves []float64
	for _, entry := range tables[name] {
		halves = append(halves, entry.hi, entry.lo)
	}
	return halves
}
