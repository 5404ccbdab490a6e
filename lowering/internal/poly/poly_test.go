package poly

import (
	"math/rand/v2"
	"testing"
)

const testVars = 3

func randomPoly(r *rand.Rand, degree int) Poly {
	var p Poly
	for range 1 + r.IntN(4) {
		term := Const(int64(r.IntN(13) - 6))
		for range r.IntN(degree + 1) {
			term = term.Times(Variable(Var(1 + r.IntN(testVars))))
		}
		p = p.Plus(term)
	}
	return p
}

// eachPoint visits every point of a small box around the origin.
func eachPoint(visit func(at func(Poly) float64)) {
	const side = 7
	for n := range side * side * side {
		point := [testVars + 1]int{0, n%side - side/2, n/side%side - side/2, n/side/side - side/2}
		visit(func(p Poly) float64 { return p.Evaluate(func(v Var) float64 { return float64(point[v]) }) })
	}
}

func TestArithmeticAgreesWithNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		p, q := randomPoly(r, 2), randomPoly(r, 2)
		if q.IsZero() {
			continue
		}
		quotient, rest := p.Divide(q)
		coefficient, others := p.Split(2)
		if !quotient.Times(q).Plus(rest).Equal(p) || !coefficient.Times(Variable(2)).Plus(others).Equal(p) {
			t.Fatalf("the parts of %v by %v do not add up", p, q)
		}
		eachPoint(func(at func(Poly) float64) {
			if at(p.Times(q)) != at(p)*at(q) || at(p.Minus(q)) != at(p)-at(q) || (at(p.Tighten()) >= 0) != (at(p) >= 0) {
				t.Fatalf("wrong for %v and %v", p, q)
			}
		})
	}
}

func TestOverflowIsUnknown(t *testing.T) {
	square := Variable(1).Times(Variable(1))
	for _, p := range []Poly{Const(1 << 40).Scale(1 << 40), square.Times(square).Times(square).Scale(0)} {
		if _, constant := p.Constant(); p.Known() || constant || p.Equal(Unknown()) || Contradict([]Poly{p.Add(-1)}, nil) {
			t.Errorf("%v says too much", p)
		}
	}
}

func TestContradictionsHaveNoSolution(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	found, impossible := 0, 0
	for range 1000 {
		var rows, box []Poly
		for range 2 + r.IntN(3) {
			rows = append(rows, randomPoly(r, 1))
		}
		for v := range Var(testVars) {
			box = append(box, Variable(v+1).Add(3), Const(3).Minus(Variable(v+1)))
		}
		solvable := false
		eachPoint(func(at func(Poly) float64) {
			holds := true
			for _, row := range rows {
				holds = holds && at(row) >= 0
			}
			solvable = solvable || holds
		})
		switch refuted := Contradict(rows, box); {
		case refuted && solvable:
			t.Fatalf("%v has a solution", rows)
		case refuted:
			found++
			fallthrough
		case !solvable:
			impossible++
		}
	}
	if found < impossible*9/10 {
		t.Errorf("only %d of %d contradictions were found", found, impossible)
	}
}
