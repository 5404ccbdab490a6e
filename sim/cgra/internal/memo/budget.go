package memo

import "github.com/weft/weft/sim/cgra/internal/wheel"

// Policy limits what the memo may spend. It cannot change any result.
type Policy struct {
	MaxBytes int
	// MaxVersions bounds the versions of a state in which tokens share registers.
	MaxVersions int
	// WarmUp is how many firings the other engines make before the memo starts.
	WarmUp uint64
	// Grant is the opening balance, in the time that the wheel takes for a firing.
	Grant int64
	// Rest is how many firings the other engines get once the balance is spent, unless the launch
	// ends first. Recording pays best at the start of a launch, as every launch reaches that code.
	Rest uint64
}

// PolicyFor gives less to an engine with a port. Each thread has its own, and many threads are short.
func PolicyFor(ported bool) Policy {
	if ported {
		return Policy{MaxBytes: 16 << 20, MaxVersions: 16, WarmUp: 1 << 15, Grant: 1 << 15, Rest: 1 << 16}
	}
	return Policy{MaxBytes: 64 << 20, MaxVersions: 16, Grant: 1 << 17, Rest: 1 << 18}
}

// Recording is charged to a balance, and the time that replay saves is added to it. All amounts
// are estimates from counts, never from a clock, so that a run does the same work every time.
const (
	leastShare, mostShare = 0.02, 0.15
	// recentCost is how much recording it takes to forget how well earlier recording has paid.
	recentCost = 1 << 19
	// What replay costs, for a firing and for a word that a link moves. The saving goes to the balance.
	replayCost, moveCost = 0.1, 0.05
	// Recording starts only when the balance covers this many snapshots.
	snapshotsToStart = 8
	// What recording adds to a cycle, besides a snapshot, and to a firing. Each byte that the cache
	// is charged stands for allocating, collecting and compiling.
	cycleCost, firingCost, byteCost = 60, 2, 0.12
)

// budget is the memo's account.
type budget struct {
	balance      float64
	restUntil    uint64  // a count of this launch's firings
	rested       uint64  // firings on the other engines, over all launches
	spent, saved float64 // recently
	// rivalSpeed is how many times faster than the wheel the engine is that would run instead.
	rivalSpeed float64
}

// StartLaunch ends any rest.
func (m *Memo) StartLaunch() { m.restUntil = 0 }

// RestsUntil returns the count of firings up to which other engines should run instead of
// the memo. Close to the cycle limit that is [wheel.Never], as replay could overshoot.
func (m *Memo) RestsUntil(limit uint64) uint64 {
	w := m.wheel
	switch {
	case w.Now+overshoot >= limit:
		return wheel.Never
	case m.rested < m.policy.WarmUp:
		return w.Firings + m.policy.WarmUp - m.rested
	case w.Firings >= m.restUntil && m.balance < snapshotsToStart*m.snapshotCost():
		m.restUntil = w.Firings + 1 + uint64(float64(m.policy.Rest)*m.rivalSpeed)
	}
	return m.restUntil
}

// Rested credits the memo for firings that another engine has made, at speed times the wheel's rate.
func (m *Memo) Rested(firings uint64, speed float64) {
	m.rested, m.rivalSpeed = m.rested+firings, speed
	m.balance += m.share() * float64(firings) / speed
}

// share returns the part of the other engines' time that the memo gets. It is small while nothing
// repeats, which bounds the loss, and grows as replay pays back more of what recording costs.
func (m *Memo) share() float64 { return min(leastShare+3*m.saved/(m.spent+1), mostShare) }

func (m *Memo) earnByReplay(firings, moved uint64) {
	saved := float64(firings)*(1/m.rivalSpeed-replayCost) - float64(moved)*moveCost - 1
	m.balance, m.saved = m.balance+saved, max(m.saved+saved, 0)
}

func (m *Memo) payForRecording(firings uint64, bytes int) {
	cost := cycleCost + firingCost*float64(firings) + byteCost*float64(bytes)
	kept := max(1-cost/recentCost, 0)
	m.balance, m.spent, m.saved = m.balance-cost, kept*m.spent+cost, kept*m.saved
}

// snapshotCost estimates one pass over the part of the wheel that is not at rest.
func (m *Memo) snapshotCost() float64 {
	const fixed = 8
	return fixed + float64(m.snapshot.Work+len(m.snapshot.Live)/2)
}

func (m *Memo) canRecord() bool {
	w := m.wheel
	return w.Running() && w.Now < m.pause && m.balance > 0 && m.bytes < m.policy.MaxBytes
}

// Size describes what the memo holds.
type Size struct {
	Versions, Bytes int
	Balance         int64
}

// Size returns what the memo holds now.
func (m *Memo) Size() Size { return Size{len(m.versions), m.bytes, int64(m.balance)} }
