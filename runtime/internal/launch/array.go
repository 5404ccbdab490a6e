package launch

import (
	"math"
	"slices"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
)

// Array is the PEs of one tile, with the configurations that their contexts hold. It follows
// the rules for loading in docs/reference/timing.md. The zero value is empty.
type Array struct {
	contexts []*history // nil where a context is empty
	active   int
	// The configuration port is loading contexts[filling] until the cycle filled.
	filling int
	filled  uint64

	histories map[*Configuration]*history
	latest    *history // of the latest launch
	switches  uint64   // counts the launches that differed from the one before
	forecasts uint64   // counts the calls to forecast
}

// history is what an array remembers of a configuration.
type history struct {
	*Configuration
	next       *history // the other configuration that followed it last
	lastUsed   uint64   // in Array.switches
	lastCycles uint64   // of its latest launch
	// distance is how many other configurations are expected before it. It is valid if forecast equals Array.forecasts.
	distance int
	forecast uint64
}

// loader is an engine whose hardware must really be given each configuration.
type loader interface {
	// Load starts to fill a context, at the latest when the next launch begins.
	Load(context int, netlist *configabi.Netlist)
}

// Loading counts the work of the configuration port.
type Loading struct {
	Loads uint64
	// Preloads is those of the Loads that began during an earlier launch.
	Preloads uint64
	// PortCycles is for how long the port was busy, whether or not a thread waited for it.
	PortCycles uint64
	// Switches is how often the configuration's context was made the active one.
	Switches uint64
}

// request is a launch that is about to begin.
type request struct {
	*Configuration
	now    uint64
	loader loader // may be nil
}

// configure prepares a launch, and returns how long it must wait for that.
func (a *Array) configure(r request) (cycles uint64) {
	if a.latest == nil || a.latest.Configuration != r.Configuration {
		cycles = a.activate(r)
	}
	r.now += cycles
	a.preload(r)
	return cycles
}

// activate makes another configuration the active one, and returns the cycles that this takes.
func (a *Array) activate(r request) (cycles uint64) {
	if a.contexts == nil {
		a.contexts, a.histories = make([]*history, r.contexts.Count()), map[*Configuration]*history{}
	}
	wanted := a.historyOf(r.Configuration)
	if a.latest != nil {
		a.latest.next = wanted
	}
	a.switches++
	a.latest, wanted.lastUsed = wanted, a.switches

	context := slices.Index(a.contexts, wanted)
	if context < 0 {
		context = a.makeRoom(r.now)
		a.load(context, wanted, r)
	}
	if context == a.filling && a.filled > r.now {
		cycles = a.filled - r.now
	}
	if context != a.active {
		a.active = context
		r.Loading.Switches++
		cycles += fabric.SwitchCycles
	}
	return cycles
}

func (a *Array) historyOf(c *Configuration) *history {
	h := a.histories[c]
	if h == nil {
		h = &history{Configuration: c}
		a.histories[c] = h
	}
	return h
}

// makeRoom returns the context for a configuration that is needed now. It gives up a preload that is under way.
func (a *Array) makeRoom(now uint64) int {
	if len(a.contexts) == 1 {
		return 0
	}
	if a.filled > now {
		a.contexts[a.filling].Loading.PortCycles -= min(a.filled-now, a.contexts[a.filling].loadCycles)
		return a.filling
	}
	a.forecast()
	return a.leastNeeded()
}

func (a *Array) load(context int, h *history, r request) {
	a.contexts[context] = h
	a.filling, a.filled = context, r.now+h.loadCycles
	h.Loading.Loads++
	h.Loading.PortCycles += h.loadCycles
	if r.loader != nil {
		r.loader.Load(context, h.Netlist)
	}
}

// preload gives an idle port the first configuration that is expected and not resident.
func (a *Array) preload(r request) {
	if !r.contexts.Preload || len(a.contexts) == 1 || a.filled > r.now {
		return
	}
	ahead := a.forecast()
	if ahead.firstMissing == nil {
		return
	}
	context := a.leastNeeded()
	if displaced := a.contexts[context]; displaced != nil && a.isExpected(displaced) && !ahead.isWorthDisplacing(displaced) {
		return
	}
	ahead.firstMissing.Loading.Preloads++
	a.load(context, ahead.firstMissing, r)
}

// outlook describes the configurations that are expected, up to the first that repeats.
type outlook struct {
	firstMissing *history // the first that is not resident, or nil
	cycles       uint64   // of all their launches
}

// isWorthDisplacing reports whether the first missing configuration should take the place of one that
// is also expected. Giving up contexts early costs up to two more loads in each round of the
// configurations. In return, the loads of that round overlap with its launches.
func (o outlook) isWorthDisplacing(h *history) bool {
	const extraLoads = 2
	return h.distance > o.firstMissing.distance && o.cycles > extraLoads*h.loadCycles
}

// forecast gives a distance to each configuration that is expected to follow the latest one.
func (a *Array) forecast() (ahead outlook) {
	a.forecasts++
	for h, distance := a.latest, 0; h != nil && !a.isExpected(h); h, distance = a.successor(h), distance+1 {
		h.forecast, h.distance = a.forecasts, distance
		ahead.cycles += h.lastCycles
		if ahead.firstMissing == nil && !slices.Contains(a.contexts, h) {
			ahead.firstMissing = h
		}
	}
	return ahead
}

func (a *Array) isExpected(h *history) bool { return h.forecast == a.forecasts }

// successor guesses that history repeats itself or, where there is none, goes by the host code.
func (a *Array) successor(h *history) *history {
	if h.next == nil && h.follower != nil {
		h.next = a.historyOf(h.follower)
	}
	return h.next
}

// leastNeeded returns an empty context, or else that of the longest unused configuration that is
// not expected, or else that of the one which is expected last.
func (a *Array) leastNeeded() int {
	need := func(h *history) uint64 {
		switch {
		case h == nil:
			return 0
		case a.isExpected(h):
			return math.MaxUint64 - uint64(h.distance)
		default:
			return 1 + h.lastUsed
		}
	}
	least := 0
	for context, h := range a.contexts {
		if need(h) < need(a.contexts[least]) {
			least = context
		}
	}
	return least
}
