package libc_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/tests/testenv"
)

func TestBadPointersAreFaults(t *testing.T) {
	p := start(t, libc.Config{Stdin: strings.NewReader("a long line of input\n")})
	unterminated, small := p.bytes([]byte("12")), p.bytes(make([]byte, 4))
	constant, freed := p.string("constant"), p.call("malloc", 8)
	closed := p.call("fopen", p.string("file"), p.string("w"))
	p.space.Protect(constant)
	p.call("free", freed)
	p.call("fclose", closed)
	for _, example := range []struct {
		name string
		args []uint64
		want memory.FaultKind
	}{
		{"strlen", []uint64{0}, memory.Null},
		{"strlen", []uint64{unterminated}, memory.OutOfBounds},
		{"atoi", []uint64{unterminated}, memory.OutOfBounds},
		{"strstr", []uint64{unterminated, p.string("x")}, memory.OutOfBounds},
		{"strcpy", []uint64{small, p.string("four")}, memory.OutOfBounds},
		{"strtok", []uint64{constant, p.string("s")}, memory.ReadOnly},
		{"memcpy", []uint64{small, small, minusOne}, memory.OutOfBounds},
		{"puts", []uint64{freed}, memory.Freed},
		{"puts", []uint64{1 << 60}, memory.Wild},
		{"printf", []uint64{p.string("lost %s"), p.vaList(freed)}, memory.Freed},
		{"printf", []uint64{p.string("%d %d"), p.vaList(1)}, memory.OutOfBounds},
		{"sprintf", []uint64{small, p.string("%d"), p.vaList(1234)}, memory.OutOfBounds},
		{"sscanf", []uint64{p.string("1"), p.string("%ld"), p.vaList(small)}, memory.OutOfBounds},
		{"fgets", []uint64{small, 100, p.stream("stdin")}, memory.OutOfBounds},
		{"fputc", []uint64{'x', 0}, memory.Null},
		{"fclose", []uint64{closed}, memory.Freed},
		{"qsort", []uint64{small, 1 << 62, 8, 0}, memory.OutOfBounds},
	} {
		err := p.fails(example.name+": ", example.name, example.args...)
		if fault, ok := errors.AsType[*memory.Fault](err); !ok || fault.Kind != example.want {
			t.Errorf("%s gives %v, want a fault of kind %d", example.name, err, example.want)
		}
	}
	equal(t, "the output of calls that fault", p.finish(), "")
}

func TestNoArgumentsCauseAPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	dir := t.TempDir()
	for _, name := range libc.FunctionNames() {
		supervise := func(_ *core.Thread, body func() error) error { return body() }
		p := start(t, libc.Config{Dir: dir, Stdin: strings.NewReader("12 ab\n"), Supervise: supervise})
		err := threads.Run(p.space, rc11.New(p.space, rc11.Options{}), func(root sim.Strand) error {
			p.thread.Offer(root)
			return p.tryRandomArguments(name, random)
		})
		if isBare(err) {
			t.Fatalf("%s gives the bare error %v", name, err)
		}
		p.finish()
	}
}

func isBare(err error) bool {
	return err != nil && !errors.As(err, new(*ir.Error)) && !errors.As(err, new(core.Exit))
}

// tryRandomArguments returns the first bare error.
func (p *process) tryRandomArguments(name string, random *rand.Rand) error {
	for range 100 {
		choices := []uint64{
			0, 1, 3, 1 << 31, 1 << 63, minusOne, math.Float64bits(-2.5), p.stream("stdin"), p.stream("stdout"),
			p.string("w+"), p.string("%5s%n%[a-"), p.bytes([]byte("12")), p.words(0, 5),
			testenv.OrPanic(p.space.Allocate(memory.Allocation{Kind: memory.Heap, Size: 8})),
		}
		args := make([]uint64, random.IntN(10))
		for i := range args {
			args[i] = choices[random.IntN(len(choices))]
		}
		// After a deadlock or another thread's fault, this one must unwind.
		if _, err := p.try(name, args...); isBare(err) || strings.Contains(fmt.Sprint(err), "the program has ended") {
			return err
		}
	}
	return nil
}

func TestMisuseIsExplained(t *testing.T) {
	p := start(t, libc.Config{})
	block := p.call("malloc", 8)
	_ = p.fails("4 bytes into heap block", "free", block+4)
	p.call("free", block)
	_ = p.fails("second free", "free", block)
	_ = p.fails("second free", "realloc", block, 16)
	_ = p.fails("is not an open FILE", "fgetc", p.string("name"))
	_ = p.fails("too few arguments", "strcmp", p.string(""))
	_ = p.fails("division by zero", "div", 1, 0)
	_ = p.fails("unknown conversion 'y'", "printf", p.string("%y"), p.vaList())
	_ = p.fails("ends inside a conversion", "printf", p.string("100%"), p.vaList())
	_ = p.fails("past the limit", "printf", p.string("%99999999999d"), p.vaList(1))
	_ = p.fails("lacks this function for long double", "sinl", 0, 0)
	_ = start(t, libc.Config{VaList: ssa.VaListPointer}).fails("only for x86-64", "sqrtl", 0)
	_ = p.fails("the buffer was not set", "longjmp", p.words(0, 0), 1)
	_ = p.fails("cancellation and signals are not supported", "pthread_cancel")
	_ = p.fails("signals are not supported", "alarm", 1)
	_ = p.fails("the name 85 is not supported", "sysconf", 85)
	_ = p.fails("not exactly one mapping", "munmap", p.call("mmap", 0, 8192, 3, 0x22, minusOne, 0), 4096)
	_ = p.fails("writing a file through a mapping", "mmap", 0, 1, 3, 1, p.call("fileno", p.call("tmpfile")), 0)
	_ = p.fails("discarding pages", "madvise", 0, 1, 24)
	_ = p.fails("O_PATH is not supported", "open", p.string("."), 0o10000000)
	_ = p.fails("%#m is not supported", "printf", p.string("%#m"), p.vaList())
	_ = p.fails("read-only", "memset", p.call("mmap", 0, 1, 1, 0x22, minusOne, 0), 0, 1)
	_ = p.fails("unknown conversion 'Q'", "strftime", 0, 0, p.string("%Q"), p.bytes(make([]byte, 56)))
	p.call("putenv", p.string("TZ=CET-1"))
	_ = p.fails("time zones other than UTC", "localtime", p.words(0))
	_ = p.fails("compiled parts of the C++ standard library", "_ZNSt8ios_baseC2Ev")
	_ = p.fails("streams other than cin", "_ZNSolsEi", p.words(0), 1)
	_ = p.fails("called abort", "abort")
	_ = p.fails("a.c:12: assertion `n > 0` failed in main", "__assert_fail", p.string("n > 0"), p.string("a.c"), 12, p.string("main"))
	for _, name := range []string{"kernel", "fcntl", "64", "sinf64", "rand64", "__x_chk", "printl"} {
		_, ok := p.library.Builtin(name)
		equal(t, "whether there is a function "+name, ok, false)
	}
}

func TestBrokenContainersAreFaults(t *testing.T) {
	p := start(t, libc.Config{})
	node := p.words(0, 0, 0, 0)
	p.call("memcpy", node, p.words(node, node, node, node), 32)
	_ = p.fails("form a cycle", "_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", node)
	_ = p.fails("std::list disagree", "_ZNSt8__detail15_List_node_base10_M_reverseEv", p.words(node, node))
}

func TestUnderscoreExitSkipsHandlers(t *testing.T) {
	p := start(t, libc.Config{})
	p.call("atexit", 0) // running it would be an error
	_, err := p.try("_exit", 3)
	equal[error](t, "the end of the program", err, core.Exit{Status: 3})
	equal(t, "the error of the handlers", p.library.RunExitHandlers(p.thread), nil)

}

func TestExhaustionReturnsNull(t *testing.T) {
	const enomem = 12
	p := start(t, libc.Config{})
	first := p.call("malloc", memoryLimit/2)
	equal(t, "a block past the limit", p.call("malloc", memoryLimit/2), 0)
	equal(t, "errno", p.errno(), enomem)
	_ = p.fails("bad_alloc", "_Znwm", memoryLimit/2)
	p.call("free", first)
	equal(t, "whether freed memory is available", p.call("malloc", memoryLimit/2) != 0, true)
}

func TestTheTextOfOneCallIsBounded(t *testing.T) {
	p := start(t, libc.Config{})
	long := p.string(strings.Repeat("x", memoryLimit/2))
	_ = p.fails("the text of one call is past the limit", "snprintf", 0, 0, p.string(strings.Repeat("%1$s", 600)), p.vaList(long))
}

func TestTheEnvironmentTakesLinearMemory(t *testing.T) {
	p := start(t, libc.Config{})
	for i := range 600 { // the lists of all lengths would not fit
		equal(t, "putenv", p.call("putenv", p.string(fmt.Sprintf("V%d=1", i))), 0)
	}
}

func TestGetoptForgetsFinishedArguments(t *testing.T) {
	p := start(t, libc.Config{})
	optind, _, _ := p.library.Global("optind")
	for range 2 {
		option := p.call("strdup", p.string("-a"))
		equal(t, "the option", p.call("getopt", 2, p.words(option, option, 0), p.string("a")), 'a')
		p.call("free", option)
		p.call("memcpy", optind, p.words(1), 4)
	}
}

func TestCostsAndClocks(t *testing.T) {
	p := start(t, libc.Config{ClockHz: 1000})
	p.call("rand")
	equal(t, "the cost of a call", p.thread.Cycles(), 20)
	p.call("memcpy", p.bytes(make([]byte, 80)), p.bytes(make([]byte, 80)), 80)
	equal(t, "the cost of reading and writing 80 bytes", p.thread.Cycles()-20, 20+10+10)
	p.call("sleep", 2)
	now := p.words(0, 0)
	p.call("clock_gettime", 1, now)
	equal(t, "the time", [2]uint64{p.word(now), p.word(now + 8)}, [2]uint64{2, 80_000_000})
	equal(t, "clock()", p.call("clock"), 2_102_000)
	equal(t, "time()", p.call("time", 0), 2)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

func TestOutputIsBufferedButKeepsItsOrder(t *testing.T) {
	var p *process
	p = start(t, libc.Config{Stdin: readerFunc(func([]byte) (int, error) {
		p.output.WriteString("(input)")
		return 0, io.EOF
	})})
	p.call("putchar", '1')
	equal(t, "the output so far", p.output.String(), "")
	p.call("fputc", '2', p.stream("stderr"))
	p.call("putchar", '3')
	p.call("getchar")
	p.call("putchar", '4')
	p.call("write", 1, p.string("5"), 1)
	p.call("putchar", '6')
	equal(t, "the output", p.finish(), "123(input)456")
}

func TestSmallReadsIntoAHugeBufferAllocateItOnce(t *testing.T) {
	const size, reads = memoryLimit / 2, 100
	p := start(t, libc.Config{Stdin: readerFunc(func(into []byte) (int, error) { return copy(into, "x"), nil })})
	buffer := p.call("malloc", size)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range reads {
		equal(t, "the count", p.call("read", 0, buffer, size), 1)
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size*reads/10 {
		t.Errorf("%d reads allocate %d bytes", reads, allocated)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestFailedWritesAreReported(t *testing.T) {
	const enospc = 28
	p := start(t, libc.Config{Stdout: fullDisk{}})
	p.call("puts", p.string("lost"))
	equal(t, "fflush", p.call("fflush", p.stream("stdout")), minusOne)
	equal(t, "errno", p.errno(), enospc)
	equal(t, "whether Close reports the failure", errors.Is(p.library.Close(), syscall.ENOSPC), true)
}

func TestEndlessInputCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := start(t, libc.Config{Stdin: readerFunc(func(into []byte) (int, error) {
		cancel()
		return copy(into, "    "), nil
	})})
	p.thread = testenv.OrPanic(core.Load(&ssa.Program{}, p.space, core.Environment{}, core.Costs{})).NewThread(ctx)
	_ = p.fails(context.Canceled.Error(), "scanf", p.string("%d"), p.vaList(0))
}

func TestEachFormOfVaList(t *testing.T) {
	for form, list := range map[ssa.VaListForm]func(p *process, cursor uint64) uint64{
		ssa.VaListSysV:    func(p *process, cursor uint64) uint64 { return p.words(noRegistersLeft, cursor, 0) },
		ssa.VaListAAPCS:   func(p *process, cursor uint64) uint64 { return p.words(cursor, 0, 0, 0) },
		ssa.VaListPointer: func(_ *process, cursor uint64) uint64 { return cursor },
	} {
		p := start(t, libc.Config{VaList: form})
		p.call("vprintf", p.string("%d %g"), list(p, p.words(7, math.Float64bits(0.5))))
		equal(t, "the output", p.finish(), "7 0.5")
	}
}

func TestOnlyC23ReadsBinaryPrefixes(t *testing.T) {
	p := start(t, libc.Config{})
	equal(t, "strtol", p.call("strtol", p.string("0b101"), 0, 0), 0)
	equal(t, "C23's strtol", p.call("__isoc23_strtol", p.string("0b101"), 0, 0), 5)
}

func BenchmarkSprintf(b *testing.B) {
	p := start(b, libc.Config{})
	sprintf, _ := p.library.Builtin("sprintf")
	args := []uint64{p.bytes(make([]byte, 64)), p.string("%d %0.2lf "), p.vaList(12345, math.Float64bits(3.14159))}
	for b.Loop() {
		if err := sprintf(p.thread, args, nil); err != nil {
			b.Fatal(err)
		}
	}
}
