// Package poly is arithmetic on polynomials with integer coefficients, and a test
// of whether a system of inequalities among them can hold.
package poly

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// Var numbers a variable, from 1.
type Var uint16

// Monomial is a product of up to four variables, the greatest in the highest bits in
// use. As numbers, monomials therefore compare by degree first. Zero is the empty product.
type Monomial uint64

const (
	varBits   = 16
	maxDegree = 64 / varBits
	maxTerms  = 32
	// maxCoefficient leaves room to add two coefficients.
	maxCoefficient = 1 << 61
)

// Term is Coefficient × Monomial.
type Term struct {
	Monomial    Monomial
	Coefficient int64
}

// Poly is a sum of terms that never changes. The zero value is 0.
//
// A result that is too large to hold is unknown, and so is all that is computed from it.
type Poly struct {
	terms   []Term // by falling monomial, and none zero
	unknown bool
}

// Unknown returns a polynomial of which nothing can be said.
func Unknown() Poly { return Poly{unknown: true} }

// Const returns a number.
func Const(c int64) Poly { return Of(Term{Coefficient: c}) }

// Variable returns v alone.
func Variable(v Var) Poly { return Of(Term{Monomial(v), 1}) }

// Of returns one term.
func Of(term Term) Poly {
	switch {
	case term.Coefficient == 0:
		return Poly{}
	case !fits(term.Coefficient):
		return Unknown()
	default:
		return Poly{terms: []Term{term}}
	}
}

func fits(c int64) bool { return c > -maxCoefficient && c < maxCoefficient }

func multiply(a, b int64) (int64, bool) {
	return a * b, math.Abs(float64(a)*float64(b)) < maxCoefficient/2
}

// Degree counts m's factors.
func (m Monomial) Degree() int { return (bits.Len64(uint64(m)) + varBits - 1) / varBits }

// Vars gives m's factors, the least first.
func (m Monomial) Vars() iter.Seq[Var] {
	return func(yield func(Var) bool) {
		for rest := m; rest != 0 && yield(Var(rest)); {
			rest >>= varBits
		}
	}
}

// with returns m×v. m's degree must be below the greatest.
func (m Monomial) with(v Var) Monomial {
	if m == 0 || v <= Var(m) {
		return m<<varBits | Monomial(v)
	}
	return (m>>varBits).with(v)<<varBits | Monomial(Var(m))
}

// without returns m/v, if v is a factor.
func (m Monomial) without(v Var) (Monomial, bool) {
	switch {
	case m == 0:
		return 0, false
	case Var(m) == v:
		return m >> varBits, true
	default:
		rest, found := (m >> varBits).without(v)
		return rest<<varBits | Monomial(Var(m)), found
	}
}

func (m Monomial) over(divisor Monomial) (Monomial, bool) {
	for v := range divisor.Vars() {
		var found bool
		if m, found = m.without(v); !found {
			return 0, false
		}
	}
	return m, true
}

// Known reports whether p is not unknown.
func (p Poly) Known() bool { return !p.unknown }

// Terms returns p's terms, the leading one first. The caller must not change them.
func (p Poly) Terms() []Term { return p.terms }

// Offset returns the term without variables.
func (p Poly) Offset() int64 {
	if n := len(p.terms); n > 0 && p.terms[n-1].Monomial == 0 {
		return p.terms[n-1].Coefficient
	}
	return 0
}

// Constant returns p's value if it has no variables.
func (p Poly) Constant() (int64, bool) {
	return p.Offset(), !p.unknown && (len(p.terms) == 0 || p.terms[0].Monomial == 0)
}

// IsZero reports whether p is 0.
func (p Poly) IsZero() bool { return !p.unknown && len(p.terms) == 0 }

// Equal reports whether both are known, and the same.
func (p Poly) Equal(q Poly) bool { return !p.unknown && !q.unknown && slices.Equal(p.terms, q.terms) }

// Key returns a string that only equal polynomials share.
func (p Poly) Key() string {
	key := make([]byte, 0, 16*len(p.terms)+1)
	for _, term := range p.terms {
		key = binary.LittleEndian.AppendUint64(key, uint64(term.Monomial))
		key = binary.LittleEndian.AppendUint64(key, uint64(term.Coefficient))
	}
	if p.unknown {
		key = append(key, 0)
	}
	return string(key)
}

// Vars returns p's variables in rising order.
func (p Poly) Vars() []Var {
	var vars []Var
	for _, term := range p.terms {
		for v := range term.Monomial.Vars() {
			vars = append(vars, v)
		}
	}
	slices.Sort(vars)
	return slices.Compact(vars)
}

// Any reports whether one of p's variables passes test.
func (p Poly) Any(test func(Var) bool) bool {
	for _, term := range p.terms {
		for v := range term.Monomial.Vars() {
			if test(v) {
				return true
			}
		}
	}
	return false
}

// Plus returns p + q.
func (p Poly) Plus(q Poly) Poly { return combine(p, 1, q, 1) }

// Minus returns p − q.
func (p Poly) Minus(q Poly) Poly { return combine(p, 1, q, -1) }

// Add returns p + c.
func (p Poly) Add(c int64) Poly { return p.Plus(Const(c)) }

// Scale returns c×p.
func (p Poly) Scale(c int64) Poly { return combine(p, c, Poly{}, 0) }

// combine returns a×p + b×q.
func combine(p Poly, a int64, q Poly, b int64) Poly {
	if p.unknown || q.unknown {
		return Unknown()
	}
	left, right := p.terms, q.terms
	terms := make([]Term, 0, len(left)+len(right))
	for len(left)+len(right) > 0 {
		var x, y Term
		takeLeft := len(right) == 0 || (len(left) > 0 && left[0].Monomial >= right[0].Monomial)
		takeRight := len(left) == 0 || (len(right) > 0 && right[0].Monomial >= left[0].Monomial)
		if takeLeft {
			x, left = left[0], left[1:]
		}
		if takeRight {
			y, right = right[0], right[1:]
		}
		first, firstFits := multiply(x.Coefficient, a)
		second, secondFits := multiply(y.Coefficient, b)
		if !firstFits || !secondFits {
			return Unknown()
		}
		if first+second != 0 {
			terms = append(terms, Term{max(x.Monomial, y.Monomial), first + second})
		}
	}
	if len(terms) > maxTerms {
		return Unknown()
	}
	return Poly{terms: terms}
}

// Times returns p×q.
func (p Poly) Times(q Poly) Poly {
	product := Poly{unknown: p.unknown || q.unknown}
	for _, factor := range q.terms {
		shifted := Poly{terms: slices.Clone(p.terms)}
		for i := range shifted.terms {
			if shifted.terms[i].Monomial.Degree()+factor.Monomial.Degree() > maxDegree {
				return Unknown()
			}
			for v := range factor.Monomial.Vars() {
				shifted.terms[i].Monomial = shifted.terms[i].Monomial.with(v)
			}
		}
		product = combine(product, 1, shifted, factor.Coefficient)
	}
	return product
}

// Split returns p as coefficient×v + rest, with no v in rest.
func (p Poly) Split(v Var) (coefficient, rest Poly) {
	coefficient.unknown, rest.unknown = p.unknown, p.unknown
	for _, term := range p.terms {
		if others, found := term.Monomial.without(v); found {
			coefficient.terms = append(coefficient.terms, Term{others, term.Coefficient})
		} else {
			rest.terms = append(rest.terms, term)
		}
	}
	return coefficient, rest
}

// Rename replaces each variable. No two may get the same name.
func (p Poly) Rename(name func(Var) Var) Poly {
	terms := make([]Term, len(p.terms))
	for i, term := range p.terms {
		terms[i].Coefficient = term.Coefficient
		for v := range term.Monomial.Vars() {
			terms[i].Monomial = terms[i].Monomial.with(name(v))
		}
	}
	slices.SortFunc(terms, func(a, b Term) int { return cmp.Compare(b.Monomial, a.Monomial) })
	return Poly{terms: terms, unknown: p.unknown}
}

// Divide returns p as quotient×divisor + rest, where the quotient's coefficients are
// rounded to the nearest. The divisor must not be zero.
func (p Poly) Divide(divisor Poly) (quotient, rest Poly) {
	if divisor.unknown {
		return divisor, divisor
	}
	lead := divisor.terms[0]
	for p.Known() && len(p.terms) > 0 {
		if monomial, divides := p.terms[0].Monomial.over(lead.Monomial); divides {
			times := int64(math.Round(float64(p.terms[0].Coefficient) / float64(lead.Coefficient)))
			part, top := Of(Term{monomial, times}), p.terms[0].Monomial
			quotient, p = quotient.Plus(part), p.Minus(part.Times(divisor))
			if len(p.terms) == 0 || p.terms[0].Monomial != top {
				continue
			}
		}
		rest, p = rest.Plus(Of(p.terms[0])), Poly{terms: p.terms[1:]}
	}
	return quotient, rest.Plus(p)
}

// Content returns the greatest number that divides the coefficient of every term
// with a variable, or 0 if there is none.
func (p Poly) Content() int64 {
	var divisor int64
	for _, term := range p.terms {
		if term.Monomial != 0 {
			divisor = gcd(divisor, term.Coefficient)
		}
	}
	return divisor
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// Tighten returns a polynomial with the least coefficients that is non-negative for
// the same integers as p.
func (p Poly) Tighten() Poly {
	divisor := p.Content()
	if divisor <= 1 {
		return p
	}
	terms := make([]Term, 0, len(p.terms))
	for _, term := range p.terms {
		quotient := term.Coefficient / divisor
		if term.Coefficient%divisor < 0 {
			quotient--
		}
		if quotient != 0 {
			terms = append(terms, Term{term.Monomial, quotient})
		}
	}
	return Poly{terms: terms}
}

// Evaluate returns about p's value for these values of its variables.
func (p Poly) Evaluate(value func(Var) float64) float64 {
	return p.sum(func(c float64) float64 { return c }, value)
}

// Magnitude returns a bound on |p|, given one on each variable.
func (p Poly) Magnitude(bound func(Var) float64) float64 { return p.sum(math.Abs, bound) }

func (p Poly) sum(coefficient func(float64) float64, value func(Var) float64) float64 {
	if p.unknown {
		return math.NaN()
	}
	total := 0.0
	for _, term := range p.terms {
		product := coefficient(float64(term.Coefficient))
		for v := range term.Monomial.Vars() {
			product *= value(v)
		}
		// The conversion forbids a fused multiply-add, which only some platforms would use.
		total += float64(product)
	}
	return total
}
