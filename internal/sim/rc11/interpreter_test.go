package rc11_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// litmus is a test with one statement a line, and what herd7 says of it.
type litmus struct {
	name    string
	initial [][]string // each a match of initialValue
	threads [][]statement
	race    bool
	states  []string
}

// statement is "target = function(arguments)", where any part may be missing.
type statement struct {
	target, function string
	arguments        []string
	jump             int // where an if that fails, or an else, goes on
}

var (
	initialValue  = regexp.MustCompile(`\[(\w+)\] = (-?\d+)`)
	statementForm = regexp.MustCompile(`^(?:(?:int )?(\*?\w+) = )?(?:(?:atomic_)?(\w+?)(?:_explicit)? ?\((.*)\)|(.*?))(?:;| \{)$`)
	observedName  = regexp.MustCompile(`(?:(\d+):(\w+)|\[(\w+)\])=-?\d+`)
)

func readLitmus(t *testing.T) []litmus {
	archive, err := txtar.ParseFile("testdata/litmus.txtar")
	if err != nil {
		t.Fatal(err)
	}
	var tests []litmus
	for _, file := range archive.Files {
		test := litmus{name: file.Name}
		lines := strings.Split(string(file.Data), "\n")
		for i, line := range lines {
			switch {
			case strings.HasPrefix(line, "{"):
				test.initial = initialValue.FindAllStringSubmatch(line, -1)
			case strings.HasPrefix(line, "P"):
				test.threads = append(test.threads, parseThread(lines[i+1:i+slices.Index(lines[i:], "}")]))
			case line == "race: true":
				test.race = true
			case strings.HasPrefix(line, "state: "):
				test.states = append(test.states, strings.TrimPrefix(line, "state: "))
			}
		}
		tests = append(tests, test)
	}
	return tests
}

func parseThread(lines []string) []statement {
	var body []statement
	var open []int
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "}") {
			opener := open[len(open)-1]
			open = open[:len(open)-1]
			if line != "}" {
				open = append(open, len(body))
				body = append(body, statement{function: "else"})
			}
			body[opener].jump = len(body)
			continue
		}
		parts := statementForm.FindStringSubmatch(line)
		if parts[2] == "if" {
			open = append(open, len(body))
		}
		body = append(body, statement{target: parts[1], function: parts[2], arguments: strings.Split(parts[3]+parts[4], ", ")})
	}
	return body
}

// litmusRun is one execution of a litmus test.
type litmusRun struct {
	locations map[string]memory.Address
	perform   func(sim.ThreadID, *sim.Action) sim.Outcome
}

type litmusThread struct {
	*litmusRun
	id        sim.ThreadID
	body      []statement
	next      int
	registers map[string]int32
}

// run interleaves the threads at random, and returns the final state in herd7's form.
func (test litmus) run(m *machine, seed int, perform func(sim.ThreadID, *sim.Action) sim.Outcome) string {
	run := &litmusRun{locations: map[string]memory.Address{}, perform: perform}
	for _, match := range test.initial {
		run.locations[match[1]] = m.global(match[1], 4)
		value, _ := strconv.Atoi(match[2])
		m.do(0, store(run.locations[match[1]], uint64(value), plain))
	}
	var threads []*litmusThread
	for _, body := range test.threads {
		threads = append(threads, &litmusThread{litmusRun: run, id: m.spawn(0), body: body, registers: map[string]int32{}})
	}
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	for running := slices.Clone(threads); len(running) > 0; {
		turn := random.IntN(len(running))
		if thread := running[turn]; thread.next < len(thread.body) {
			thread.step()
		} else {
			m.finishAndJoin(0, thread.id)
			running = slices.Delete(running, turn, turn+1)
		}
	}
	var state []string
	for _, name := range observedName.FindAllStringSubmatch(test.states[0], -1) {
		if thread, err := strconv.Atoi(name[1]); err == nil {
			state = append(state, fmt.Sprintf("%d:%s=%d;", thread, name[2], threads[thread].registers[name[2]]))
		} else {
			state = append(state, fmt.Sprintf("[%s]=%d;", name[3], int32(m.do(0, load(run.locations[name[3]], plain)).Value)))
		}
	}
	return strings.Join(state, " ")
}

func (t *litmusThread) step() {
	s := t.body[t.next]
	t.next++
	var result int32
	switch s.function {
	case "if", "else":
		if s.function == "else" || t.evaluate(s.arguments[0]) == 0 {
			t.next = s.jump
		}
	case "":
		result = t.evaluate(s.arguments[0])
	default:
		result = t.call(s.function, s.arguments)
	}
	if location, ok := strings.CutPrefix(s.target, "*"); ok {
		t.act(store(t.locations[location], uint64(result), plain))
	} else {
		t.registers[s.target] = result
	}
}

func (t *litmusThread) act(action *sim.Action) int32 { return int32(t.perform(t.id, action).Value) }

func parseOrder(name string) ir.Ordering {
	ordering, _ := ir.ParseOrdering(strings.Replace(strings.TrimPrefix(name, "memory_order_"), "relaxed", "monotonic", 1))
	return ordering
}

func (t *litmusThread) call(function string, arguments []string) int32 {
	address, ordering := t.locations[arguments[0]], parseOrder(arguments[len(arguments)-1])
	operand := func(i int) uint64 { return uint64(uint32(t.evaluate(arguments[i]))) }
	switch function {
	case "thread_fence":
		return t.act(fence(ordering))
	case "load":
		return t.act(load(address, ordering))
	case "store":
		return t.act(store(address, operand(1), ordering))
	case "compare_exchange_strong":
		contract, expected := ir.CompareExchange{Success: parseOrder(arguments[3]), Failure: ordering}, t.locations[arguments[1]]
		outcome := t.perform(t.id, exchange(contract, address, uint64(t.act(load(expected, plain))), operand(2)))
		if !outcome.Success {
			t.act(store(expected, outcome.Value, plain))
		}
		return truth(outcome.Success)
	default:
		kind, _ := ir.ParseRMWKind(strings.NewReplacer("fetch_", "", "exchange", "xchg").Replace(function))
		return t.act(update(kind, address, operand(1), ordering))
	}
}

func (t *litmusThread) evaluate(expression string) int32 {
	if words := strings.Fields(expression); len(words) == 3 {
		a, b := t.evaluate(words[0]), t.evaluate(words[2])
		return map[string]int32{
			"+": a + b, "|": a | b, "^": a ^ b,
			"==": truth(a == b), "!=": truth(a != b), "<": truth(a < b), ">": truth(a > b),
		}[words[1]]
	}
	if location, ok := strings.CutPrefix(expression, "*"); ok {
		return t.act(load(t.locations[location], plain))
	}
	if number, err := strconv.Atoi(expression); err == nil {
		return int32(number)
	}
	return t.registers[expression]
}

func truth(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}
