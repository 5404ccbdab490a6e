package libc

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// This file is what the library does for the checker alone. See [Config.Explored].

// explorer returns the calling thread's way to the checker, or nil in a run.
func (c *call) explorer() explorer.Strand {
	if !c.config.Explored || c.failed() {
		return nil
	}
	return c.thread.Strand().(explorer.Strand)
}

// reach is what a function depends on and changes, besides its arguments and simulated memory.
type reach uint8

const (
	sharedState reach = iota // the checker must run it again each time
	ownState                 // only that of the calling thread
	noState                  // a loop that calls it may still be only waiting
)

// reaches lists the functions that keep away from shared state. Those that wait note their own effects.
func (l *Library) reaches() map[string]reach {
	table := map[string]reach{}
	add := func(r reach, families ...functions) {
		for _, family := range families {
			for name := range family {
				table[name] = r
			}
		}
	}
	add(ownState, clockFunctions(), threadFunctions(), openMPFunctions(), loopFunctions(), verifierFunctions(), exceptionFunctions(), jumpFunctions())
	add(noState, heapFunctions(), integerFunctions(), mathFunctions(), memoryFunctions(), numberFunctions(), sortFunctions(),
		stringFunctions(), attributeFunctions(), lockFunctions(), waitFunctions(), futexFunctions(), wideFunctions(),
		cxxFunctions(), castFunctions(), treeFunctions(), listFunctions(), hashFunctions(), ctypeFunctions(), exploredFunctions())
	for r, names := range map[reach][]string{
		sharedState: {"strtok", "__cxa_atexit", "__kmpc_fork_call"},
		ownState:    {"__cxa_thread_atexit", "pthread_setspecific", "exit", "_exit", "_Exit", "abort", "__assert_fail"},
		noState: {
			"sched_yield", "pthread_yield", "sleep", "usleep", "nanosleep", "clock_nanosleep", "thrd_sleep", "mtx_init",
			"pthread_self", "pthread_equal", "pthread_once", "pthread_getspecific", "__errno_location", "sprintf", "snprintf",
			"omp_get_thread_num", "omp_set_lock", "omp_unset_lock", "omp_test_lock", "__kmpc_global_thread_num", "__kmpc_flush",
			"__kmpc_critical", "__kmpc_end_critical", "__VERIFIER_assume", "__VERIFIER_atomic_begin", "__VERIFIER_atomic_end",
			"__VERIFIER_nondet_bool", "sysconf", "_ZSt18uncaught_exceptionv",
		},
	} {
		for _, name := range names {
			table[name] = r
		}
	}
	table["thrd_create"], table["thrd_join"] = ownState, ownState
	for name, twin := range c11Twins() {
		table[name] = table[twin]
	}
	return table
}

// writesOutput reports whether a function only writes to a stream, which for the standard ones the checker discards.
func writesOutput(symbol string) bool {
	_, inserts := insertionFunctions()[symbol]
	return inserts || slices.Contains([]string{"printf", "fprintf", "vprintf", "vfprintf", "puts", "fputs", "putchar",
		"putc", "fputc", "fwrite", "fflush"}, symbol)
}

func changesStreams(symbol string) bool {
	return slices.Contains([]string{"fopen", "fopen64", "fdopen", "freopen", "freopen64", "tmpfile", "fclose", "close", "dup2"}, symbol)
}

// explored makes a function tell the checker what it reaches.
func (l *Library) explored(symbol string, run function) function {
	if l.reach == nil {
		l.reach = l.reaches()
	}
	l.changesStreams = l.changesStreams || changesStreams(symbol)
	reach, writes := l.reach[symbol], writesOutput(symbol)
	return func(c *call) uint64 {
		switch {
		case reach == noState, writes && !c.changesStreams:
		case reach == ownState:
			c.explorer().NoteEffect()
		default:
			c.explorer().NoteHiddenState()
		}
		return run(c)
	}
}

// exploredFunctions replace those of a run.
func exploredFunctions() functions {
	table := functions{
		"pthread_mutex_destroy":  destroying(mutexBytes, ^uint64(0), "the mutex is locked"),
		"pthread_spin_destroy":   destroying(intSize, ^uint64(0), "the lock is held"),
		"pthread_rwlock_destroy": destroying(rwlockBytes, oneWriter-1, "the lock is held"),
		"omp_destroy_lock":       destroying(intSize, ^uint64(0), "the lock is held"),
		"sem_destroy":            destroying(intSize, 0, ""),
	}
	maps.Copy(table, headerFunctions())
	maps.Copy(table, queueFunctions())
	return table
}

// headerFunctions do the work of some that libstdc++ defines in its headers, with fewer actions.
func headerFunctions() functions {
	counting := func(kind ir.RMWKind) function {
		return procedure(func(c *call) { c.atomic32(c.arg(0)).update(kind, c.arg(1), ir.Release) })
	}
	return functions{
		"_ZNSt18__atomic_semaphore10_M_acquireEv": procedure(func(c *call) { _ = c.decrement(untimed) }),
		"_ZNSt18__atomic_semaphore10_M_releaseEl": counting(ir.RMWAdd),
		"_ZNKSt5latch4waitEv":                     procedure(func(c *call) { c.atomic32(c.arg(0)).awaitValue(0) }),
		"_ZNSt5latch10count_downEl":               counting(ir.RMWSub),
	}
}

// StandsInFor reports whether a program that is explored should leave a function of its own to the library.
func StandsInFor(symbol string) bool {
	return (strings.Contains(symbol, "semaphore") || strings.Contains(symbol, "latch")) && headerFunctions()[symbol] != nil
}

// destroying returns a function after which an object may not be used, and which fails if its first word is busy.
func destroying(size, busy uint64, objection string) function {
	return func(c *call) uint64 {
		first := min(size, wordSize)
		if c.use(c.arg(0), first); c.load(c.arg(0), int(first))&busy != 0 {
			c.failf("%s", objection)
		}
		if x := c.explorer(); x != nil {
			c.stop(x.Spoil(c.arg(0), size, c.site()))
		}
		return 0
	}
}

// use tells the checker that some bytes are about to be read, so they must have been written.
func (c *call) use(address memory.Address, size uint64) {
	if x := c.explorer(); x != nil {
		c.stop(x.Use(address, size, c.site()))
	}
}

// blank tells the checker that a new block is uninitialised, and returns base, which may be null.
func (c *call) blank(base memory.Address) memory.Address {
	if x := c.explorer(); x != nil && base != null {
		x.Blank(base)
	}
	return base
}

// copyBytes moves bytes, of which some may lack a value.
func (c *call) copyBytes(to, from memory.Address, size uint64) {
	c.write(to, c.read(from, size))
	if x := c.explorer(); x != nil {
		x.Copied(to, from, size)
	}
}

func (c *call) noteEffect() {
	if x := c.explorer(); x != nil {
		x.NoteEffect()
	}
}

func (c *call) noteIdentity() {
	if x := c.explorer(); x != nil {
		x.NoteIdentity()
	}
}

func (c *call) noteHiddenState() {
	if x := c.explorer(); x != nil {
		x.NoteHiddenState()
	}
}

// dropLocals frees the locals of a thread that ends without returning from its functions.
func (c *call) dropLocals() {
	if x := c.explorer(); x != nil {
		for _, local := range slices.Backward(x.Locals()) {
			c.check(c.thread.Free(local, memory.Stack, c.name))
		}
	}
}

// noteLateHandler lets the checker see that the exit handlers may differ between executions.
func (c *call) noteLateHandler() {
	if x := c.explorer(); x != nil && !x.Alone() {
		c.atomic64(c.lateHandlers).update(ir.RMWOr, 1, ir.Monotonic)
	}
}

func (c *call) dependOnLateHandlers() {
	if c.lateHandlers != null && c.atomic64(c.lateHandlers).load(ir.Monotonic) != 0 {
		c.noteHiddenState()
	}
}
