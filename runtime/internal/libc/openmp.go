package libc

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

const (
	defaultTeamSize  = 4
	teamSizeVariable = "OMP_NUM_THREADS"
)

// teamSize returns the size that the program has asked for, unless that is 0.
func (l *Library) teamSize(asked int) int {
	if asked == 0 && l.config.TeamSize == 0 {
		l.noteUnset(teamSizeVariable)
	}
	return cmp.Or(asked, l.config.TeamSize, defaultTeamSize)
}

// openMPFunctions are the entry points that clang's -fopenmp calls, and those of
// omp.h. The former take a source location and a thread number first.
func openMPFunctions() functions {
	table := functions{
		"__kmpc_global_thread_num":       func(c *call) uint64 { return uint64(c.thread.ID()) },
		"__kmpc_fork_call":               (*call).forkCall,
		"__kmpc_push_num_threads":        procedure(func(c *call) { c.self().nextTeamSize = max(c.intArg(2), 0) }),
		"__kmpc_push_proc_bind":          returning(0),
		"__kmpc_serialized_parallel":     procedure((*call).enterAlone),
		"__kmpc_end_serialized_parallel": procedure((*call).leaveTeam),

		"__kmpc_barrier":      procedure((*call).teamBarrier),
		"__kmpc_flush":        procedure((*call).flushMemory),
		"__kmpc_master":       func(c *call) uint64 { return arith.Bool(c.member().number == 0) },
		"__kmpc_masked":       func(c *call) uint64 { return arith.Bool(c.member().number == uint64(c.intArg(2))) },
		"__kmpc_single":       (*call).single,
		"__kmpc_copyprivate":  procedure((*call).copyPrivate),
		"__kmpc_end_master":   returning(0),
		"__kmpc_end_masked":   returning(0),
		"__kmpc_end_single":   returning(0),
		"__kmpc_critical":     func(c *call) uint64 { return uint64(c.lock(c.arg(2), normalMutex, untimed)) },
		"__kmpc_end_critical": func(c *call) uint64 { return uint64(c.unlock(c.arg(2), normalMutex)) },

		"__kmpc_reduce":            (*call).beginReduction,
		"__kmpc_reduce_nowait":     (*call).beginReduction,
		"__kmpc_end_reduce":        procedure(func(c *call) { c.endReduction(); c.teamBarrier() }),
		"__kmpc_end_reduce_nowait": procedure((*call).endReduction),

		"omp_get_thread_num":   func(c *call) uint64 { return c.member().number },
		"omp_get_num_threads":  func(c *call) uint64 { return c.member().size },
		"omp_get_max_threads":  func(c *call) uint64 { return uint64(c.teamSize(c.member().teamSize)) },
		"omp_set_num_threads":  procedure(func(c *call) { c.member().teamSize = max(c.intArg(0), 1) }),
		"omp_get_num_procs":    (*call).processors,
		"omp_in_parallel":      func(c *call) uint64 { return arith.Bool(c.member().active) },
		"omp_get_active_level": func(c *call) uint64 { return arith.Bool(c.member().active) },
		"omp_get_level":        func(c *call) uint64 { return c.member().level },
		"omp_get_wtime":        func(c *call) uint64 { return c.seconds(c.thread.Cycles()) },
		"omp_get_wtick":        func(c *call) uint64 { return c.seconds(1) },
		// Teams never shrink and never nest, which an implementation may insist on.
		"omp_set_dynamic":           returning(0),
		"omp_get_dynamic":           returning(0),
		"omp_set_nested":            returning(0),
		"omp_get_nested":            returning(0),
		"omp_set_max_active_levels": returning(0),
		"omp_get_max_active_levels": returning(1),
	}
	table["__kmpc_critical_with_hint"] = table["__kmpc_critical"]
	for name, kind := range map[string]mutexKind{"lock": normalMutex, "nest_lock": recursiveMutex} {
		table["omp_init_"+name] = clearing(intSize)
		table["omp_destroy_"+name] = returning(0)
		table["omp_set_"+name] = func(c *call) uint64 { return uint64(c.lock(c.arg(0), kind, untimed)) }
		table["omp_unset_"+name] = func(c *call) uint64 { return uint64(c.unlock(c.arg(0), kind)) }
		table["omp_test_"+name] = func(c *call) uint64 {
			return arith.Bool(c.lock(c.arg(0), kind, once) == 0) * c.self().held[c.arg(0)]
		}
	}
	return table
}

func (c *call) seconds(cycles uint64) uint64 {
	return math.Float64bits(float64(cycles) / float64(c.config.ClockHz))
}

// openMP is a thread's part in parallel regions.
type openMP struct {
	innermost    *member
	nextTeamSize int // from a num_threads clause
	workers      []*worker
}

// A team's block of memory is a barrier, followed by these words.
const (
	workField      = barrierBytes + iota*wordSize // the iterations that have been taken
	reductionField                                // the members that have added their part
	orderedField                                  // the iterations of ordered loops that are over
	copyField                                     // the variables of a copyprivate clause
	teamBytes
)

// member is a thread in one team. All members meet the same constructs in the same
// order, so each knows where a construct begins on the team's counters.
type member struct {
	outer        *member
	level        uint64
	active       bool // this team or an outer one has several threads
	teamSize     int  // that omp_set_num_threads asked for, or 0
	number, size uint64
	block        memory.Address // null in a team of one

	work, workSeen uint64 // where the next construct begins, and the last value read
	reductions     uint64
	loop           dispatchedLoop
}

func (c *call) member() *member {
	self := c.self()
	if self.innermost == nil {
		self.innermost = &member{size: 1}
	}
	return self.innermost
}

// inner returns the first member of a team that m starts.
func (m *member) inner(size uint64, block memory.Address) member {
	return member{outer: m, level: m.level + 1, active: m.active || size > 1, teamSize: m.teamSize, size: size, block: block}
}

func (c *call) enterAlone() {
	alone := c.member().inner(1, null)
	c.self().innermost, c.self().nextTeamSize = &alone, 0
}

func (c *call) leaveTeam() { c.self().innermost = c.member().outer }

// region is a parallel region as one member runs it.
type region struct {
	body     memory.Address // null dismisses a worker
	captured []uint64
	member   member
}

// worker is a thread that serves one parallel region after another. Its mailbox
// counts up: to an odd number for each region, and to an even one when it is done.
type worker struct {
	id      sim.ThreadID
	mailbox memory.Address
	posted  uint64
	region  region // changes only while the mailbox is even
}

func (c *call) forkCall() uint64 {
	self, outer := c.self(), c.member()
	size := c.teamSize(cmp.Or(self.nextTeamSize, outer.teamSize))
	self.nextTeamSize = 0
	r := region{body: c.arg(2), member: outer.inner(1, null)}
	arguments := c.variadic(3)
	for i := 0; i < c.intArg(1) && !c.failed(); i++ {
		r.captured = append(r.captured, arguments.next())
	}
	if size == 1 || outer.active {
		c.runRegion(r)
		return 0
	}
	r.member = outer.inner(uint64(size), c.scratch("OpenMP team", teamBytes))
	for i := 1; i < size && !c.failed(); i++ {
		theirs := r
		theirs.member.number, theirs.member.outer = uint64(i), nil
		c.assign(i-1, theirs)
	}
	c.runRegion(r)
	for i := 1; i < size && !c.failed(); i++ {
		w := self.workers[i-1]
		w.posted++
		c.atomic64(w.mailbox).awaitValue(w.posted)
	}
	c.release(r.member.block)
	return 0
}

func (c *call) runRegion(r region) {
	self := c.self()
	self.innermost = &r.member
	c.noteHiddenState() // the region is not in memory
	numbers := c.scratch("OpenMP thread number", 2*intSize)
	c.store(numbers, intSize, uint64(c.thread.ID()))
	c.store(numbers+intSize, intSize, r.member.number)
	c.callBack(r.body, append([]uint64{numbers, numbers + intSize}, r.captured...)...)
	c.release(numbers)
	if !c.failed() {
		c.leaveTeam()
	}
}

// assign gives a region to a worker, which it starts if need be.
func (c *call) assign(index int, r region) {
	self := c.self()
	if index < len(self.workers) {
		w := self.workers[index]
		w.region = r
		w.posted++
		c.atomic64(w.mailbox).release(w.posted)
		return
	}
	w := &worker{mailbox: c.scratch("OpenMP worker", wordSize), posted: 1, region: r}
	w.id = c.spawn(w.serve)
	self.workers = append(self.workers, w)
}

func (w *worker) serve(c *call) uint64 {
	mailbox := c.atomic64(w.mailbox)
	for done := uint64(2); !c.failed() && w.region.body != null; done += 2 {
		c.runRegion(w.region)
		mailbox.release(done)
		mailbox.awaitValue(done + 1)
		c.noteHiddenState()
	}
	return 0
}

// dismissWorkers ends the thread's idle workers, which would otherwise wait for ever.
func (c *call) dismissWorkers() {
	if c.failed() || c.member().active {
		return
	}
	self := c.self()
	for index, w := range self.workers {
		c.assign(index, region{})
		c.awaitEnd(w.id)
		c.release(w.mailbox)
	}
	self.workers = nil
}

func (c *call) teamBarrier() {
	if m := c.member(); m.size > 1 {
		if x := c.explorer(); x != nil {
			x.IgnoreValue()
		}
		c.meet(m.block, m.size)
	}
}

func (c *call) flushMemory() {
	c.perform(sim.Action{Kind: ir.Fence, Contract: ir.FenceContract{Ordering: ir.SeqCst}})
}

func (c *call) single() uint64 {
	m := c.member()
	m.work++
	_, taken := c.takeWork(m, func(uint64) uint64 { return 1 })
	return taken
}

// takeWork takes as many of the remaining iterations before m.work as amount says.
func (c *call) takeWork(m *member, amount func(remaining uint64) uint64) (first, count uint64) {
	for m.workSeen < m.work && !c.failed() {
		first, count = m.workSeen, min(amount(m.work-m.workSeen), m.work-m.workSeen)
		outcome := sim.Outcome{Success: true}
		if m.size > 1 {
			outcome = c.atomic64(m.block+workField).compareExchange(first, first+count, ir.Monotonic, ir.Monotonic)
		}
		if outcome.Success {
			m.workSeen += count
			return first, count
		}
		m.workSeen = outcome.Value
	}
	return 0, 0
}

// copyPrivate spreads the variables of the member that ran a single construct.
func (c *call) copyPrivate() {
	m, variables, copier, ranIt := c.member(), c.arg(3), c.arg(4), c.intArg(5) != 0
	if m.size == 1 {
		return
	}
	if ranIt {
		c.store(m.block+copyField, wordSize, variables)
	}
	c.teamBarrier()
	if !ranIt {
		c.callBack(copier, variables, c.load(m.block+copyField, wordSize))
	}
	c.teamBarrier()
}

// beginReduction lets the members add their parts in the order of their numbers, so
// that a floating-point sum does not depend on timing.
func (c *call) beginReduction() uint64 {
	const addYourOwnPart = 1
	if m := c.member(); m.size > 1 {
		c.atomic64(m.block + reductionField).awaitValue(m.reductionTurn())
	}
	return addYourOwnPart
}

func (m *member) reductionTurn() uint64 { return m.reductions*m.size + m.number }

func (c *call) endReduction() {
	if m := c.member(); m.size > 1 {
		c.atomic64(m.block + reductionField).release(m.reductionTurn() + 1)
		m.reductions++
	}
}
