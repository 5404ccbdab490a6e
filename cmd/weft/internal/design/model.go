package design

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// estimate is a normal distribution.
type estimate struct {
	mean, deviation float64
}

// observation is what is known of one fabric. Its deviation is 0 if all programs have run there.
type observation struct {
	features []float64
	estimate
}

// model is a Gaussian process that predicts a figure from a fabric's features. Its covariance is the sum of a linear
// term, a Matérn 3/2 term with a weight for each feature, and independent noise (luck) for the mapper's randomness.
type model struct {
	signal, luck float64 // deviations
	weights      []float64

	seen    []observation
	tunedAt int // the number of observations at the last tuning
	centre  []float64
	offset  float64
	factor  mat.Cholesky
	solved  mat.VecDense // the covariance's inverse, times the observed means
}

// The prior values of the parameters.
const (
	usualSignal, usualLuck, usualWeight = 0.3, 0.03, 0.7
	slopeVariance, offsetVariance       = 0.2, 1
	leastVariance                       = 1e-6
)

func (m *model) covariance(a, b []float64) float64 {
	var squared, plane float64
	for i, weight := range m.weights {
		step := (a[i] - b[i]) * weight
		squared += step * step
		plane += (a[i] - m.centre[i]) * (b[i] - m.centre[i])
	}
	distance := math.Sqrt(3 * squared)
	covariance := offsetVariance + slopeVariance*plane + m.signal*m.signal*(1+distance)*math.Exp(-distance)
	if squared == 0 {
		covariance += m.luck * m.luck
	}
	return covariance
}

// learn replaces the observations, of which there must be one.
func (m *model) learn(seen []observation) {
	// Tuning takes dozens of fits, so it waits for this much new evidence.
	const growth = 1.25
	features := len(seen[0].features)
	if m.weights == nil {
		m.signal, m.luck, m.weights = usualSignal, usualLuck, slices.Repeat([]float64{usualWeight}, features)
	}
	m.seen, m.centre = seen, make([]float64, features)
	var means []float64
	for _, o := range seen {
		floats.AddScaled(m.centre, 1/float64(len(seen)), o.features)
		means = append(means, o.mean)
	}
	m.offset = stat.Mean(means, nil)
	if float64(len(seen)) >= growth*float64(m.tunedAt) {
		m.tune()
		m.tunedAt = len(seen)
	}
	m.fit()
}

// fit solves for the observations, and returns the logarithm of their likelihood, less a constant.
func (m *model) fit() float64 {
	covariances, means := mat.NewSymDense(len(m.seen), nil), mat.NewVecDense(len(m.seen), nil)
	for i, o := range m.seen {
		means.SetVec(i, o.mean-m.offset)
		for j, earlier := range m.seen[:i] {
			covariances.SetSym(j, i, m.covariance(o.features, earlier.features))
		}
		covariances.SetSym(i, i, m.covariance(o.features, o.features)+o.deviation*o.deviation+leastVariance)
	}
	m.solved.Reset()
	if !m.factor.Factorize(covariances) || m.factor.SolveVecTo(&m.solved, means) != nil {
		return math.Inf(-1)
	}
	return -(mat.Dot(means, &m.solved) + m.factor.LogDet()) / 2
}

// tune scales one parameter at a time, and keeps what makes the observations more likely.
func (m *model) tune() {
	const step, passes = 1.6, 2
	parameters, usual := []*float64{&m.signal, &m.luck}, []float64{usualSignal, usualLuck}
	for i := range m.weights {
		parameters, usual = append(parameters, &m.weights[i]), append(usual, usualWeight)
	}
	score := func() float64 {
		likelihood := m.fit()
		for i, parameter := range parameters {
			// Each is log-normal about its usual value.
			off := math.Log(*parameter / usual[i])
			likelihood -= off * off / 2
		}
		return likelihood
	}
	best := score()
	for _, parameter := range slices.Repeat(parameters, passes) {
		kept := *parameter
		for _, tried := range []float64{kept * step, kept / step} {
			*parameter = tried
			if scored := score(); scored > best {
				best, kept = scored, tried
				break
			}
		}
		*parameter = kept
	}
}

func (m *model) predict(features []float64) estimate {
	shared := mat.NewVecDense(len(m.seen), nil)
	for i, o := range m.seen {
		shared.SetVec(i, m.covariance(features, o.features))
	}
	mean := m.offset + mat.Dot(shared, &m.solved)
	explained := shared.RawVector()
	blas64.Trsv(blas.Trans, m.factor.RawU().(mat.RawTriangular).RawTriangular(), explained)
	variance := m.covariance(features, features) - floats.Dot(explained.Data, explained.Data)
	return estimate{mean, math.Sqrt(max(variance, 0))}
}
