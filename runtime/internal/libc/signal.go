package libc

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/ir/arith"
)

const (
	killSignal = 9
	stopSignal = 19
	lastSignal = 64

	threadSignals = 3 << 31 // the set of 32 and 33, which glibc keeps for itself

	signalSetBytes    = 128
	signalActionBytes = 152
)

// The flags of a struct sigaction.
const (
	restartsCalls  = 1 << 28
	staysUnblocked = 1 << 30
	resetsHandler  = 1 << 31
)

// signalAction is a struct sigaction, which holds the handler, the blocked set and the flags.
// nil is the default action.
type signalAction []byte

// signalFunctions only keep the handlers, since no signal ever arrives.
func signalFunctions() functions {
	return functions{
		"signal":        func(c *call) uint64 { return c.swapHandler(signalBit(c.intArg(0)), restartsCalls) },
		"__sysv_signal": func(c *call) uint64 { return c.swapHandler(0, staysUnblocked|resetsHandler) },
		"sigaction":     (*call).sigaction,
		"sigemptyset":   clearing(signalSetBytes),
		"sigfillset":    (*call).sigfillset,
		"sigaddset":     changingSignalSet(func(set, bit uint64) uint64 { return set | bit }),
		"sigdelset":     changingSignalSet(func(set, bit uint64) uint64 { return set &^ bit }),
		"sigismember":   (*call).sigismember,
	}
}

// signalBit returns 0 for a number that is no signal.
func signalBit(number int) uint64 {
	if number < 1 || number > lastSignal {
		return 0
	}
	return 1 << (number - 1)
}

func isUsableSignal(number int) bool { return signalBit(number)&^threadSignals != 0 }

// swapAction gives the signal in the first argument a new action, unless that is nil.
func (c *call) swapAction(action signalAction) (old signalAction, err error) {
	number := c.intArg(0)
	if !isUsableSignal(number) || action != nil && (number == killSignal || number == stopSignal) {
		return nil, eInvalid
	}
	old = make(signalAction, signalActionBytes)
	copy(old, c.signalActions[number])
	if action != nil {
		c.signalActions[number] = action
	}
	return old, nil
}

func (c *call) swapHandler(blocked, flags uint64) uint64 {
	if c.arg(1) == minusOne { // SIG_ERR
		return c.orMinusOne(0, eInvalid)
	}
	restOfSet := make([]byte, signalSetBytes-wordSize)
	old, err := c.swapAction(slices.Concat(words(c.arg(1), blocked), restOfSet, words(flags)))
	if err != nil {
		return c.orMinusOne(0, err)
	}
	return binary.LittleEndian.Uint64(old)
}

func (c *call) sigaction() uint64 {
	var action signalAction
	if c.arg(1) != null {
		action = append(action, c.read(c.arg(1), signalActionBytes)...)
	}
	old, err := c.swapAction(action)
	if err == nil && c.arg(2) != null {
		c.write(c.arg(2), old)
	}
	return c.orMinusOne(0, err)
}

func (c *call) sigfillset() uint64 {
	c.fill(c.arg(0), 0xff, signalSetBytes)
	c.store(c.arg(0), wordSize, minusOne&^threadSignals)
	return 0
}

func changingSignalSet(change func(set, bit uint64) uint64) function {
	return func(c *call) uint64 {
		number := c.intArg(1)
		if !isUsableSignal(number) {
			return c.orMinusOne(0, eInvalid)
		}
		c.store(c.arg(0), wordSize, change(c.load(c.arg(0), wordSize), signalBit(number)))
		return 0
	}
}

func (c *call) sigismember() uint64 {
	bit := signalBit(c.intArg(1))
	if bit == 0 {
		return c.orMinusOne(0, eInvalid)
	}
	return arith.Bool(c.load(c.arg(0), wordSize)&bit != 0)
}
