package machine

import (
	"regexp/syntax"

	"github.com/weft/weft/engine/internal/program"
)

// What a state of an automaton does, as the runtime's patterns.h numbers it.
const (
	patternFail = iota
	patternAccept
	patternByte
	patternSplit
	patternAssert
)

// compilePattern returns the length of a pattern's automaton and then that. A faulty one has no states.
func compilePattern(pattern string) message {
	compiled, err := program.CompilePattern(pattern)
	if err != nil {
		compiled = &syntax.Prog{}
	}
	automaton := message{}.with(uint64(len(compiled.Inst)), uint64(compiled.Start))
	for _, state := range compiled.Inst {
		op, other, bytes := uint64(patternByte), uint64(state.Arg), [4]uint64{}
		switch state.Op {
		case syntax.InstFail:
			op = patternFail
		case syntax.InstMatch:
			op = patternAccept
		case syntax.InstAlt, syntax.InstAltMatch:
			op = patternSplit
		case syntax.InstEmptyWidth:
			op = patternAssert
		case syntax.InstCapture, syntax.InstNop:
			op, other = patternAssert, 0
		default:
			for b := range rune(256) {
				if state.MatchRune(b) {
					bytes[b/64] |= 1 << (b % 64)
				}
			}
		}
		automaton = automaton.with(op, uint64(state.Out), other).with(bytes[:]...)
	}
	return append(message{}.with(uint64(len(automaton))), automaton...)
}
