package rc11

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

// Options configures an [Engine]. The zero value is the strong model, unobserved.
type Options struct {
	Model consistency.Model
	Seed  uint64 // of the weak model's choices
	// LocalScopes lists the target scopes that hold only the acting thread, as
	// singlethread does. A target scope that is neither here nor in Groups holds every thread.
	LocalScopes []ir.ScopeKey
	Groups      ir.Groups              // the target scopes that hold groups of tiles
	Devices     *bus.Bus               // takes the accesses that are bound to MMIO; may be nil
	Provider    Provider               // needs a delegated space; may be nil
	Observer    sim.Observer           // may be nil
	OnRace      func(consistency.Race) // is told of each race as it is found; may be nil
}

// Engine is the consistency state of one run. It starts with thread 0, and is not safe
// for concurrent use.
//
// The space always holds the value that is last in each object's modification order.
// So a thread that is ordered with all others, such as main before its first Spawn,
// may make plain accesses to the space without telling the engine.
type Engine struct {
	options       Options
	space         *memory.Space
	random        *rand.Rand
	observesPlain bool
	keptVersions  int // of each object

	threads   []*thread // by ID
	slots     []slot
	shadow    shadow
	relations *relations

	// now counts writes and seq_cst fences, and so names versions and dates fences.
	now uint64
	// fenced is all that happened before any seq_cst fence.
	fenced view

	seqCstTails map[seqCstOrder]sim.Occurrence // only for the observer
	event       sim.Linearization              // reused, as it escapes

	registers map[register]*object // the atomic objects of devices

	races    []consistency.Race
	reported map[sitePair]bool
}

// New returns an engine whose actions read and write space.
func New(space *memory.Space, options Options) *Engine {
	if options.Devices == nil {
		options.Devices = bus.New(space)
	}
	e := &Engine{
		options:       options,
		space:         space,
		random:        rand.New(rand.NewPCG(options.Seed, randomStream)),
		observesPlain: options.Observer != nil && options.Observer.WantsPlain(),
		keptVersions:  options.keptVersions(),
		slots:         make([]slot, 1),
		shadow:        shadow{space: space, sparse: map[uint64]*window{}},
		relations:     allRelations(),
		seqCstTails:   map[seqCstOrder]sim.Occurrence{},
		registers:     map[register]*object{},
		reported:      map[sitePair]bool{},
	}
	e.start(&thread{}, 0)
	return e
}

// Perform linearizes an action. A fault of the program is an *ir.Error at the action's
// site, which wraps a *memory.Fault if the address is to blame.
func (e *Engine) Perform(id sim.ThreadID, cycle uint64, action *sim.Action) (sim.Outcome, error) {
	t := e.threads[id]
	contract, isPlain := action.Contract.(ir.Plain)
	if !isPlain {
		return e.ordered(t, cycle, action)
	}
	if action.Payload != nil {
		return e.plainVector(t, cycle, action, contract.Volatile)
	}
	if e.options.Provider != nil {
		return e.providedPlain(t, cycle, action, contract.Volatile)
	}
	if action.MMIO {
		return e.accessDevice(t, cycle, action)
	}
	var value uint64
	var err error
	size, kind := action.Type.Bytes(), plainRead
	if action.Kind == ir.Store {
		kind = plainWrite
		err = e.store(action.Address, size, action.Operand)
	} else {
		value, err = e.load(action.Address, size)
		value &= action.Type.Mask()
	}
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	e.accessPlain(t, action.Address, uint64(size), kind, action.Site)
	if e.observesPlain || contract.Volatile && e.options.Observer != nil {
		e.observePlain(t, cycle, action, value)
	}
	return sim.Outcome{Value: value}, nil
}

// load is the space's Load, but reads a common size exactly. A wider read would miss the fast
// path of a small allocation, and stall behind a store that has just been made.
func (e *Engine) load(address memory.Address, size int) (uint64, error) {
	bytes := e.space.Readable(address)
	if bytes == nil {
		bytes = e.space.Bytes(address) // a thread's own allocations have no fast path
	}
	switch {
	case size == 4 && len(bytes) >= 4:
		return uint64(binary.LittleEndian.Uint32(bytes)), nil
	case size == 8 && len(bytes) >= 8:
		return binary.LittleEndian.Uint64(bytes), nil
	default:
		return e.space.Load(address, size)
	}
}

// accessDevice takes no part in races: a device puts its accesses in order itself.
func (e *Engine) accessDevice(t *thread, cycle uint64, action *sim.Action) (sim.Outcome, error) {
	outcome, err := e.options.Devices.Perform(t.Thread, cycle, action)
	if err != nil {
		return sim.Outcome{}, faultAt(action.Site, err)
	}
	if e.options.Observer != nil {
		e.observePlain(t, cycle, action, outcome.Value)
	}
	return outcome, nil
}

// store is the space's Store, but spares most words a call of copy.
func (e *Engine) store(address memory.Address, size int, value uint64) error {
	switch bytes := e.space.Writable(address); {
	case size == 4 && len(bytes) >= 4:
		binary.LittleEndian.PutUint32(bytes, uint32(value))
	case size == 8 && len(bytes) >= 8:
		binary.LittleEndian.PutUint64(bytes, value)
	default:
		return e.space.Store(address, size, value)
	}
	return nil
}

// Touch reports a plain access to bytes that the caller moves itself. Bytes outside a live
// allocation are left for the caller to fault on, so report a free before making it.
func (e *Engine) Touch(id sim.ThreadID, cycle uint64, address memory.Address, size uint64, write bool, site *sim.Site) {
	allocation, base, live := e.space.Find(address)
	if !live || size == 0 || address-base >= allocation.Size {
		return
	}
	size = min(size, allocation.Size-(address-base))
	kind := plainRead
	if write {
		kind = plainWrite
	}
	e.access(e.threads[id], address, size, kind, site)
	if write && e.options.Provider != nil {
		e.shadow.overwrite(address, size, nil)
	}
	if e.observesPlain {
		e.options.Observer.Touched(id, cycle, e.rangeAt(address, size), write, site)
	}
}

// Redate checks and records again a plain access that overtook one of its thread's releases.
func (e *Engine) Redate(id sim.ThreadID, address memory.Address, size uint64, write bool, site *sim.Site) {
	kind := plainRead
	if write {
		kind = plainWrite
	}
	if e.space.Remaining(address) >= size {
		e.access(e.threads[id], address, size, kind, site)
	}
}

// Forget drops what is known about a freed allocation, whose addresses may be used again.
func (e *Engine) Forget(address memory.Address, size uint64) {
	e.shadow.forget(address)
	if e.observesPlain {
		e.options.Observer.Forgot(address, size)
	}
}

func faultAt(site *sim.Site, cause error) *ir.Error {
	fault := &ir.Error{Cause: cause}
	if site != nil {
		fault.Pos = site.Pos
	}
	return fault
}
