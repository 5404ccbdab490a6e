package audit_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/trace"
)

func validate(tb testing.TB, text string) error {
	execution, err := audit.Load(tb.Context(), "t", strings.NewReader(text))
	if err != nil {
		return err
	}
	return execution.Validate(tb.Context())
}

func TestCorruptionIsCaught(t *testing.T) {
	sample, err := os.ReadFile("../../../sim/trace/testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	if err := validate(t, string(sample)); err != nil {
		t.Fatal(err)
	}
	const store2 = `{"thread":1,"kernel":"kernel","actor":"store_2","occurrence":1}`
	for _, c := range []struct {
		line           int
		old, new, want string
	}{
		{9, `"reads_from"`, `"other"`, "t:9: fields: this load [atomic acquire align 4] lacks reads_from"},
		{8, `"modification_predecessor"`, `"other"`, "lacks modification_predecessor"},
		{10, `"issued"`, `"reads_from":"initial","issued"`, "must not have reads_from"},
		{13, `"issued"`, `"modification_predecessor":"initial","issued"`, "must not have modification_predecessor"},
		{16, `"issued"`, `"sequentially_consistent_predecessor":` + store2 + `,"issued"`, "must not have sequentially"},
		{11, `"issued"`, `"sequentially_consistent_predecessor":` + store2 + `,"issued"`, "the first seq_cst action"},
		{12, `"sequentially_consistent_predecessor"`, `"other"`, "must be T2:kernel/fence_5#1"},
		{3, `"file"`, `"reads_from":"initial","file"`, "a ThreadSpawned event has a relation field"},
		{9, `atomic acquire`, `atomic release`, "a load cannot have the contract"},
		{9, `"size":4`, `"size":8`, "8 is not the size of i32"},
		{10, `load_4`, `load_3`, "line 9 is T2:kernel/load_3#1 too"},
		{7, `"size":4`, `"size":2`, "t:8: fields: the 4-byte object at 0x200000000 has no initial value"},
		{9, `store_2`, `atomic_rmw_6`, "no earlier action is named"},
		{9, `store_2`, `store_1`, "is not an atomic write of the same object"},
		{9, store2, `"initial"`, "under strong memory it must be the newest"},
		{9, `"read":"0x1"`, `"read":"0x2"`, "values: it reads 0x2"},
		{12, `"written":"0xffffffff"`, `"written":"0x3"`, "but sub gives 0xffffffff"},
		{13, `"expected":"0x1"`, `"expected":"0xffffffff"`, "a strong compare-exchange fails"},
		{14, `"expected":"0xffffffff"`, `"expected":"0x1"`, "it succeeds on 0xffffffff"},
		{14, `"written":"0x7"`, `"written":"0x8"`, "but desires 0x7"},
		{4, `"other_thread":2`, `"other_thread":1`, "T1 has been spawned before"},
		{4, `"other_thread":2`, `"other_thread":3`, "t:9: threads: T2 is not running"},
		{18, `"other_thread":1`, `"other_thread":2`, "T2 is joined but has not finished"},
		{20, `MemoryFreed`, `TraceEnded`, "an event follows the end"},
		{21, `{"event":"TraceEnded","thread":0}`, ``, "cut short"},
	} {
		lines := strings.Split(string(sample), "\n")
		lines[c.line-1] = strings.Replace(lines[c.line-1], c.old, c.new, 1)
		if err := validate(t, strings.Join(lines, "\n")); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s for %s on line %d: got %v, want %q", c.new, c.old, c.line, err, c.want)
		}
	}
}

const (
	x memory.Address = 0x100
	y memory.Address = 0x104
	// data is not an atomic object.
	data memory.Address = 0x200

	firstLine = 7 // of a script's actions
)

// script writes whatever execution it is told to. Threads 0 to 3 run, and x and y start as 0.
// Action n is named T<thread>:a<n>#1, and writes n.
type script struct {
	text       bytes.Buffer
	writer     *trace.Writer
	actions    []sim.Occurrence // 0 is the initial version
	lastSeqCst sim.Occurrence
}

func newScript() *script {
	s := &script{actions: make([]sim.Occurrence, 1)}
	s.writer = trace.NewWriter(&s.text, trace.Header{Level: trace.Accesses, Memory: consistency.Weak})
	for child := range sim.ThreadID(3) {
		s.writer.Spawned(0, child+1, 0, nil)
	}
	s.writer.Initialized(0, 0, sim.Range{Address: x, Size: 4}, [2]uint64{})
	s.writer.Initialized(0, 0, sim.Range{Address: y, Size: 4}, [2]uint64{})
	return s
}

func (s *script) act(thread sim.ThreadID, kind ir.Kind, contract string, address memory.Address, source int) *script {
	parsed, _ := ir.ParseContract(contract)
	number := uint64(len(s.actions))
	event := sim.Linearization{
		Thread: thread, Bytes: sim.Range{Address: address, Size: 4},
		Action:  &sim.Action{Kind: kind, Contract: parsed, Type: arith.I32, Operand: number, Site: &sim.Site{Actor: fmt.Sprint("a", number)}},
		Outcome: sim.Outcome{Value: uint64(source)}, Written: number, Source: s.actions[source],
	}
	seqCst := strings.Contains(contract, "seq_cst")
	if seqCst {
		event.SeqCstPredecessor = s.lastSeqCst
	}
	s.actions = append(s.actions, s.writer.Linearized(&event))
	if seqCst {
		s.lastSeqCst = s.actions[number]
	}
	return s
}

func (s *script) load(thread sim.ThreadID, ordering string, address memory.Address, from int) *script {
	return s.act(thread, ir.Load, "atomic "+ordering+" align 4", address, from)
}

func (s *script) store(thread sim.ThreadID, ordering string, address memory.Address, after int) *script {
	return s.act(thread, ir.Store, "atomic "+ordering+" align 4", address, after)
}

// exchange is a monotonic update of x.
func (s *script) exchange(thread sim.ThreadID, from int) *script {
	return s.act(thread, ir.AtomicRMW, "rmw xchg monotonic align 4", x, from)
}

func (s *script) fence(thread sim.ThreadID, ordering string) *script {
	return s.act(thread, ir.Fence, "fence "+ordering, 0, 0)
}

func (s *script) finish(tb testing.TB) string {
	if err := s.writer.Close(); err != nil {
		tb.Fatal(err)
	}
	return s.text.String()
}

func TestAxioms(t *testing.T) {
	const rlx, acq, rel, sc = "monotonic", "acquire", "release", "seq_cst"
	for name, c := range map[string]struct {
		script *script
		broken string
	}{
		"lost update":      {newScript().exchange(1, 0).exchange(2, 0), "atomicity"},
		"split update":     {newScript().exchange(1, 0).store(2, rlx, x, 0), "atomicity"},
		"early update":     {newScript().store(2, rlx, x, 0).exchange(1, 0), ""},
		"CoRR":             {newScript().store(1, rlx, x, 0).load(2, rlx, x, 1).load(2, rlx, x, 0), "coherence"},
		"CoWW":             {newScript().store(1, rlx, x, 0).store(1, rlx, x, 0), "coherence"},
		"CoRW":             {newScript().store(1, rlx, x, 0).load(2, rlx, x, 1).store(2, rlx, x, 0), "coherence"},
		"MP":               {newScript().store(1, rlx, x, 0).store(1, rel, y, 0).load(2, acq, y, 2).load(2, rlx, x, 0), "coherence"},
		"MP relaxed":       {newScript().store(1, rlx, x, 0).store(1, rel, y, 0).load(2, rlx, y, 2).load(2, rlx, x, 0), ""},
		"SB":               {newScript().store(1, sc, x, 0).load(1, sc, y, 0).store(2, sc, y, 0).load(2, sc, x, 0), "seq_cst"},
		"SB acquire":       {newScript().store(1, sc, x, 0).load(1, sc, y, 0).store(2, sc, y, 0).load(2, acq, x, 0), ""},
		"2+2W":             {newScript().store(1, sc, x, 0).store(1, sc, y, 0).store(2, sc, y, 2).store(2, sc, x, 0), "seq_cst"},
		"SB with a fence":  {newScript().store(1, sc, x, 0).load(1, sc, y, 0).store(2, rlx, y, 0).fence(2, sc).load(2, rlx, x, 0), "seq_cst"},
		"read, then fence": {newScript().store(1, rlx, x, 0).load(2, rlx, x, 1).fence(2, sc).load(3, sc, x, 0), ""},
		"RWC with fences":  {newScript().store(1, rlx, x, 0).load(2, rlx, x, 1).fence(2, sc).fence(3, sc).load(3, rlx, x, 0), "seq_cst"},
	} {
		err := validate(t, c.script.finish(t))
		if (err == nil) != (c.broken == "") || err != nil && !strings.Contains(err.Error(), ": "+c.broken+":") {
			t.Errorf("%s: got %v, want it to break %q", name, err, c.broken)
		}
	}
}

// actionsOn turns lines into the numbers of a script's actions.
func actionsOn(lines ...audit.Line) (numbers []int) {
	for _, line := range lines {
		if line >= firstLine {
			numbers = append(numbers, int(line)-firstLine+1)
		}
	}
	return numbers
}

func TestDerivedRelations(t *testing.T) {
	text := newScript().
		act(1, ir.Store, "plain", data, 0).fence(1, "release").store(1, "monotonic", x, 0). // 1 to 3
		exchange(2, 3).load(2, "monotonic", y, 0).                                          // 4, 5
		load(3, "monotonic", x, 4).fence(3, "acquire").store(3, "release", y, 0).           // 6 to 8
		load(0, "acquire", y, 8).act(0, ir.Load, "plain", data, 1).                         // 9, 10
		act(2, ir.Load, "plain", data+2, 1).load(2, "acquire", y, 0).                       // 11, 12
		finish(t)
	execution, err := audit.Load(t.Context(), "t", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	var ends []int
	for _, edge := range execution.Synchronization() {
		ends = append(ends, actionsOn(edge.From, edge.To)...)
	}
	if !slices.Equal(ends, []int{2, 7, 8, 9}) {
		t.Errorf("the edges join %v", ends)
	}
	if lines, err := execution.Before("T0:a10#1"); !slices.Equal(actionsOn(lines...), []int{1, 2, 6, 7, 8, 9, 10}) {
		t.Errorf("before action 10 come %v, %v", actionsOn(lines...), err)
	}
	for name, wants := range map[string][]string{
		"T0:a10#1": {"The last write to its bytes [1]", "by way of [2 7 8 9]"},
		"T2:a11#1": {"some of its bytes [1]", "they race", "The other bytes"},
		"T2:a12#1": {"initial version", "stale: there were newer writes, but they do not happen before the read [8]"},
		"T3:a6#1":  {"It reads from [4]", "only a later acquire fence", "That was the newest version"},
		"T1:a3#1":  {"reads nothing"},
		"T9:a1#1":  {"no memory action is named"},
	} {
		reasons, err := execution.Why(name)
		got := fmt.Sprintln(err)
		for _, reason := range reasons {
			got += fmt.Sprintln(reason.Statement, actionsOn(reason.Lines...))
		}
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("the explanation of %s lacks %q:\n%s", name, want, got)
			}
		}
	}
}

func TestLanesAreOccurrencesOfTheirOwn(t *testing.T) {
	text := newScript().exchange(1, 0).exchange(1, 1).finish(t)
	text = strings.NewReplacer(`"a1","occurrence":1`, `"a","occurrence":1,"lane":1`, `"a2","occurrence":1`, `"a","occurrence":1,"lane":0`).Replace(text)
	execution, err := audit.Load(t.Context(), "t", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	if reasons, err := execution.Why("T1:a#1.0"); err != nil || !slices.Equal(actionsOn(reasons[1].Lines...), []int{1}) {
		t.Errorf("got %v, %v", reasons, err)
	}
}

func BenchmarkValidate(b *testing.B) {
	for _, actions := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(actions), func(b *testing.B) {
			s := newScript()
			for i := 0; i < actions; i += 2 {
				thread := sim.ThreadID(i / 2 % 4)
				s.fence(thread, "seq_cst").exchange(thread, i)
			}
			text := s.finish(b)
			for b.Loop() {
				if err := validate(b, text); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*actions), "ns/action")
		})
	}
}
