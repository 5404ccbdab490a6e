package libc

import (
	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
)

// A mutex starts with a word that is 1 while it is held. Its kind lies where
// glibc's static initialisers put it.
const (
	mutexKindField = 16
	mutexBytes     = 20
)

type mutexKind uint64

const (
	normalMutex mutexKind = iota
	recursiveMutex
	errorCheckingMutex
	adaptiveMutex // behaves as a normal one
)

func lockFunctions() functions {
	table := functions{
		"pthread_mutex_init":    (*call).pthreadMutexInit,
		"pthread_mutex_unlock":  func(c *call) uint64 { return uint64(c.unlockMutex(c.arg(0))) },
		"pthread_mutex_destroy": (*call).destroyMutex,

		"pthread_spin_init":    clearing(intSize),
		"pthread_spin_lock":    func(c *call) uint64 { return uint64(c.lock(c.arg(0), normalMutex, untimed)) },
		"pthread_spin_trylock": func(c *call) uint64 { return uint64(c.lock(c.arg(0), normalMutex, once)) },
		"pthread_spin_unlock":  func(c *call) uint64 { return uint64(c.unlock(c.arg(0), normalMutex)) },
		"pthread_spin_destroy": returning(0),

		"flockfile":    func(c *call) uint64 { return uint64(c.lock(c.streamLock(), recursiveMutex, untimed)) },
		"ftrylockfile": func(c *call) uint64 { return uint64(c.lock(c.streamLock(), recursiveMutex, once)) },
		"funlockfile":  func(c *call) uint64 { return uint64(c.unlock(c.streamLock(), recursiveMutex)) },

		"pthread_rwlock_init":    clearing(rwlockBytes),
		"pthread_rwlock_unlock":  (*call).unlockRWLock,
		"pthread_rwlock_destroy": returning(0),
	}
	table.addWaiting("pthread_mutex_", "lock", func(c *call, until patience) errno { return c.lockMutex(c.arg(0), until) })
	table.addWaiting("pthread_rwlock_", "rdlock", (*call).lockToRead)
	table.addWaiting("pthread_rwlock_", "wrlock", (*call).lockToWrite)
	return table
}

// streamLock excludes only the other callers of flockfile, as each call of a stream
// function is indivisible anyway.
func (c *call) streamLock() memory.Address { return c.streamArg(0).address + fileStructSize - intSize }

func (c *call) pthreadMutexInit() uint64 {
	kind := normalMutex
	if c.arg(1) != null {
		kind = mutexKind(c.load(c.arg(1), intSize))
	}
	c.initMutex(c.arg(0), kind)
	return 0
}

func (c *call) initMutex(mutex memory.Address, kind mutexKind) {
	if c.config.Explored && c.self().held[mutex] > 0 {
		c.failf("the mutex is locked")
	}
	c.fill(mutex, 0, mutexBytes)
	c.store(mutex+mutexKindField, intSize, uint64(kind))
	delete(c.self().held, mutex)
}

// destroyMutex can tell only the caller's own hold without a further action.
func (c *call) destroyMutex() uint64 {
	if c.self().held[c.arg(0)] > 0 {
		return uint64(eBusy)
	}
	return 0
}

func (c *call) kindOf(mutex memory.Address) mutexKind {
	return mutexKind(c.setting(mutex + mutexKindField))
}

func (c *call) lockMutex(mutex memory.Address, until patience) errno {
	return c.lock(mutex, c.kindOf(mutex), until)
}

func (c *call) unlockMutex(mutex memory.Address) errno { return c.unlock(mutex, c.kindOf(mutex)) }

func (c *call) lock(word memory.Address, kind mutexKind, until patience) errno {
	held := c.self().held
	switch {
	case held[word] > 0 && kind == recursiveMutex:
		held[word]++
		c.noteEffect()
		return 0
	case held[word] > 0 && kind == errorCheckingMutex && until != once:
		return eDeadlock
	}
	if !c.atomic32(word).takeLock(until) {
		return eBusy
	}
	held[word] = 1
	return 0
}

func (c *call) unlock(word memory.Address, kind mutexKind) errno {
	if (kind == recursiveMutex || kind == errorCheckingMutex) && c.self().held[word] == 0 {
		return eNotPermitted
	}
	if state := c.atomic32(word); c.letGo(word) == 0 {
		state.giveBack(state.releasing(0))
	}
	return 0
}

// letGo returns how often the thread still holds a lock.
func (c *call) letGo(lock memory.Address) uint64 {
	held := c.self().held
	switch held[lock] {
	case 0:
		c.failf("the thread does not hold the lock")
	case 1:
		delete(held, lock)
	default:
		held[lock]--
	}
	return held[lock]
}

// A read-write lock's first word counts its readers, or is odd while a writer has it,
// and above that counts the writers so far. Readers acquire a second word that only
// writers release: through the first they would also follow each other, which would
// hide the races of readers that write.
const (
	writerBit      = 1
	oneReader      = 2
	oneWriter      = 1 << 32
	publishedField = 8
	rwlockBytes    = 16

	// heldToWrite stands for a writer among the counts of held locks.
	heldToWrite = noLimit
)

// enter adds amount to a read-write lock's first word once none of the busy bits is set.
func (c *call) enter(busy, amount uint64, ordering ir.Ordering, until patience) (writers uint64, status errno) {
	if c.self().held[c.arg(0)] == heldToWrite && until != once {
		return 0, eDeadlock
	}
	role := explorer.Locks
	if amount == oneReader {
		role = explorer.LocksShared
	}
	old, entered := c.atomic64(c.arg(0)).addWhen(func(old uint64) bool { return old&busy == 0 }, amount, ordering, role, until)
	if !entered {
		return 0, eBusy
	}
	return old / oneWriter, 0
}

func (c *call) lockToRead(until patience) errno {
	writers, status := c.enter(writerBit, oneReader, ir.Monotonic, until)
	if status == 0 {
		c.atomic32(c.arg(0) + publishedField).awaitValue(writers)
		c.self().held[c.arg(0)]++
	}
	return status
}

func (c *call) lockToWrite(until patience) errno {
	_, status := c.enter(oneWriter-1, writerBit, ir.Acquire, until)
	if status == 0 {
		c.self().held[c.arg(0)] = heldToWrite
	}
	return status
}

func (c *call) unlockRWLock() uint64 {
	lock, state := c.arg(0), c.atomic64(c.arg(0))
	if c.self().held[lock] != heldToWrite {
		c.letGo(lock)
		state.giveBack(state.updating(ir.RMWSub, oneReader, ir.Release))
		return 0
	}
	delete(c.self().held, lock)
	c.atomic32(lock+publishedField).update(ir.RMWAdd, 1, ir.Release)
	state.giveBack(state.updating(ir.RMWAdd, oneWriter-writerBit, ir.Release))
	return 0
}
