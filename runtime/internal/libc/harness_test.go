package libc_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/libc"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/tests/testenv"
)

const (
	memoryLimit     = 1 << 20
	minusOne        = ^uint64(0)
	noRegistersLeft = 176<<32 | 48 // the first word of a va_list of x86-64
)

// process calls the library as a program would. Unless the configuration says
// otherwise, both its output streams go to output.
type process struct {
	testing.TB
	library *libc.Library
	space   *memory.Space
	thread  *core.Thread
	output  bytes.Buffer
}

func start(t testing.TB, config libc.Config) *process {
	p := &process{TB: t, space: memory.NewSpace(memoryLimit)}
	if config.Stdout == nil {
		config.Stdout = &p.output
	}
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	config.Stderr = &p.output
	p.library = testenv.OrPanic(libc.New(p.space, config))
	p.thread = testenv.OrPanic(core.Load(&ssa.Program{}, p.space, core.Environment{}, core.Costs{})).NewThread(t.Context())
	t.Cleanup(func() { _ = p.library.Close() })
	return p
}

func (p *process) try(name string, args ...uint64) (uint64, error) {
	p.Helper()
	builtin, ok := p.library.Builtin(name)
	if !ok {
		p.Fatalf("%s is missing", name)
	}
	results := make([]uint64, 1)
	err := builtin(p.thread, args, results)
	return results[0], err
}

func (p *process) call(name string, args ...uint64) uint64 {
	p.Helper()
	result, err := p.try(name, args...)
	if err != nil {
		p.Fatal(err)
	}
	return result
}

// fails checks that a call ends the program with a message that holds want.
func (p *process) fails(want, name string, args ...uint64) error {
	p.Helper()
	_, err := p.try(name, args...)
	if err == nil || !strings.Contains(err.Error(), want) {
		p.Errorf("%s gives the error %v, want one with %q", name, err, want)
	}
	return err
}

func (p *process) bytes(data []byte) memory.Address {
	address := testenv.OrPanic(p.space.Allocate(memory.Allocation{Size: uint64(len(data))}))
	if err := p.space.Write(address, data); err != nil {
		p.Fatal(err)
	}
	return address
}

func (p *process) string(text string) memory.Address { return p.bytes([]byte(text + "\x00")) }

func (p *process) words(values ...uint64) memory.Address {
	return p.bytes(testenv.OrPanic(binary.Append(nil, binary.LittleEndian, values)))
}

func (p *process) vaList(values ...uint64) memory.Address {
	return p.words(noRegistersLeft, p.words(values...), 0)
}

func (p *process) word(address memory.Address) uint64 {
	return testenv.OrPanic(p.space.Load(address, 8))
}

func (p *process) errno() uint64 { return testenv.OrPanic(p.space.Load(p.call("__errno_location"), 4)) }

func (p *process) stream(name string) memory.Address {
	address, _, err := p.library.Global(name)
	return p.word(testenv.OrPanic(address, err))
}

func (p *process) finish() string {
	p.Helper()
	if err := p.library.Close(); err != nil {
		p.Fatal(err)
	}
	return p.output.String()
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}
