package system

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// maxLatency is the furthest that an answer's cycle may be from its request's.
const maxLatency = 1 << 32

// request is what every timed request begins with.
type request struct {
	id, cycle uint64
	thread    sim.ThreadID
	tile      int
}

func (r request) String() string { return fmt.Sprintf("%d %d %d %d", r.id, r.cycle, r.thread, r.tile) }

func (r request) describeAction(action *sim.Action) string {
	unit := "host"
	if action.Site != nil && action.Site.Kernel != "" {
		unit = "fabric"
	}
	if action.Kind == ir.Fence {
		return fmt.Sprintf("fence %s %s %s", r, unit, action.Contract)
	}
	access := fmt.Sprintf("%s %s %#x %d", r, unit, action.Address, action.Type.Bytes())
	operand, expected := action.Operand&action.Type.Mask(), action.Expected&action.Type.Mask()
	switch action.Kind {
	case ir.Load:
		return fmt.Sprintf("load %s %s", access, action.Contract)
	case ir.Store:
		return fmt.Sprintf("store %s %#x %s", access, operand, action.Contract)
	case ir.AtomicRMW:
		return fmt.Sprintf("rmw %s %#x %s", access, operand, action.Contract)
	default:
		return fmt.Sprintf("cmpxchg %s %#x %#x %s", access, expected, operand, action.Contract)
	}
}

func (r request) describeRange(address memory.Address, size uint64, write bool) string {
	direction := "read"
	if write {
		direction = "write"
	}
	return fmt.Sprintf("range %s host %#x %d %s", r, address, size, direction)
}

// shape says what the answer to a request holds after its ID and cycle.
type shape struct {
	valueBytes    int // 0 if it has no value
	hasVerdict    bool
	mayNameSource bool
	mayWait       bool
}

func (s shape) String() string {
	text := "done ID CYCLE"
	if s.valueBytes > 0 {
		text += " VALUE"
	}
	if s.hasVerdict {
		text += " swapped|failed"
	}
	if s.mayNameSource {
		text += " [from ID]"
	}
	if s.mayWait {
		text += ", or wait ID CYCLE"
	}
	return text
}

type answer struct {
	waits   bool
	cycle   uint64
	value   uint64
	success bool
	source  *uint64
}

func parseAnswer(words []string, r request, expected shape) (answer, error) {
	var given answer
	s := scanner{words: words}
	if given.waits = expected.mayWait && s.accept("wait"); !given.waits {
		s.expect("done")
	}
	id := s.number()
	given.cycle = s.number()
	if !given.waits {
		given.scanResults(&s, expected)
	}
	switch {
	case s.failed || len(s.words) > 0:
		return given, fmt.Errorf("the answer is %s", expected)
	case id != r.id:
		return given, fmt.Errorf("the ID is %d", r.id)
	case given.cycle <= r.cycle:
		return given, errors.New("the cycle must be later than the request's")
	case given.cycle-r.cycle > maxLatency:
		return given, fmt.Errorf("the cycle must be at most %d after the request's", uint64(maxLatency))
	case given.value>>(8*expected.valueBytes) != 0:
		return given, fmt.Errorf("the value must fit in %d bytes", expected.valueBytes)
	}
	return given, nil
}

func (a *answer) scanResults(s *scanner, expected shape) {
	if expected.valueBytes > 0 {
		a.value = s.number()
	}
	if expected.hasVerdict {
		if a.success = s.accept("swapped"); !a.success {
			s.expect("failed")
		}
	}
	if expected.mayNameSource && s.accept("from") {
		a.source = new(s.number())
	}
}

// scanner takes words off a line, and remembers whether any was not as expected.
type scanner struct {
	words  []string
	failed bool
}

func (s *scanner) accept(word string) bool {
	if len(s.words) == 0 || s.words[0] != word {
		return false
	}
	s.words = s.words[1:]
	return true
}

func (s *scanner) expect(word string) {
	if !s.accept(word) {
		s.failed = true
	}
}

func (s *scanner) number() uint64 {
	if len(s.words) == 0 {
		s.failed = true
		return 0
	}
	digits, isHex := strings.CutPrefix(s.words[0], "0x")
	base := 10
	if isHex {
		base = 16
	}
	value, err := strconv.ParseUint(digits, base, 64)
	s.words, s.failed = s.words[1:], s.failed || err != nil
	return value
}
