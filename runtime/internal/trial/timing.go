package trial

const (
	// sampledCycles is about how much of a candidate's work, in the host core's cycles, a trial gives the fabric.
	sampledCycles = 4_000_000
	// burstCycles is the length of a burst: consecutive calls that are picked together, so
	// that the sample shows how the candidate's own configurations alternate.
	burstCycles = sampledCycles / 32
)

// Timing counts a candidate's calls on the host core, and picks those that a [Sample] will give
// the fabric. They are spread over the run, since its first calls are often unlike the rest.
type Timing struct {
	Calls, Cycles uint64

	picked        []pickedCall
	tooLongCycles uint64 // of the calls that are longer than a whole sample
	// Each cycle of a call adds rate to credit, and each cycle of a picked call takes 1 away.
	// A burst begins when credit reaches burstCycles, and ends when it is used up.
	rate, credit float64
	inBurst      bool
}

type pickedCall struct{ number, cycles uint64 }

// NewTiming takes a rough idea of the cycles that all calls will take.
func NewTiming(expectedCycles float64) *Timing {
	rate := min(1, sampledCycles/expectedCycles)
	// This head start puts the first burst in the middle of the stretch of calls that it represents.
	return &Timing{rate: rate, credit: burstCycles * (1 + rate) / 2}
}

func (t *Timing) add(cycles uint64, returned bool) {
	t.inBurst = t.credit >= burstCycles || t.inBurst && t.credit > 0
	if !returned || cycles > sampledCycles {
		t.tooLongCycles += cycles
	} else {
		t.credit += t.rate * float64(cycles)
		if t.inBurst {
			t.picked, t.credit = append(t.picked, pickedCall{t.Calls, cycles}), t.credit-float64(cycles)
		}
	}
	t.Calls, t.Cycles = t.Calls+1, t.Cycles+cycles
}

// HasShortCalls reports whether most of the cycles are in calls that a sample can run whole.
func (t *Timing) HasShortCalls() bool { return len(t.picked) > 0 && t.tooLongCycles <= t.Cycles/2 }
