// Package rtl runs configurations on a fabric's SystemVerilog, built with Verilator. It
// knows no timing rule: it loads bits, serves memory and reads the hardware's counters.
package rtl

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
)

// Options tune a [Simulator]. The zero value is the default.
type Options struct {
	// CacheDir, if set, is a folder that keeps builds between runs. Any number of
	// processes may share it.
	CacheDir string
	// MaxCycles fails a launch that takes more cycles. Zero means no limit.
	MaxCycles uint64
	// OnBuild, if set, hears that a build begins, and what it returns hears of its end.
	OnBuild func() (done func())
}

// Simulator is one fabric, in a child process that holds a configuration in each context.
// It is not safe for concurrent use, and must be closed.
type Simulator struct {
	fabric  *fabric.Fabric
	space   *memory.Space
	options Options

	bench    *bench // nil before the first launch
	contexts contexts
}

// bench is the child process. It exits when its input ends, as that does if weft dies.
type bench struct {
	channel
	cmd    *exec.Cmd
	stderr bytes.Buffer
}

// New returns a simulator of f that works on space. The first launch builds it, unless
// the cache has it.
func New(f *fabric.Fabric, space *memory.Space, options Options) *Simulator {
	return &Simulator{fabric: f, space: space, options: options}
}

// Engine returns an engine for a configuration that was decoded for the simulator's fabric.
// The hardware gets only its stream; the rest serves messages. The client is nil if memory is flat.
func (s *Simulator) Engine(n *configabi.Netlist, client *caches.Client) sim.Engine {
	e := &engine{Simulator: s, netlist: n, caches: client, sites: map[place]*caches.Site{}}
	if client == nil {
		return e
	}
	for i := range n.Slots {
		slot := &n.Slots[i]
		e.sites[place{slot.Node, slot.Index}] = client.SiteOf(&slot.Instruction, slot.Debug.Pos)
	}
	return e
}

// Close ends the child process.
func (s *Simulator) Close() {
	if s.bench != nil {
		s.bench.stop()
	}
	s.bench, s.contexts = nil, contexts{}
}

func (s *Simulator) start(ctx context.Context) (err error) {
	dir := s.options.CacheDir
	if dir == "" {
		if dir, err = os.MkdirTemp("", "weft-rtl-"); err != nil {
			return err
		}
		defer removeAll(dir) // a running program needs no file
	}
	path, err := executable(ctx, s.fabric, dir, s.options.OnBuild)
	if err != nil {
		return err
	}
	if s.bench, err = startBench(path); err != nil {
		return fmt.Errorf("cannot start the RTL simulator: %w", err)
	}
	return nil
}

func startBench(path string) (*bench, error) {
	b := &bench{cmd: exec.Command(path)}
	b.cmd.Stderr = &b.stderr
	input, err := b.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := b.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := b.cmd.Start(); err != nil {
		return nil, err
	}
	b.channel = channel{in: bufio.NewReader(output), out: bufio.NewWriter(input)}
	return b, nil
}

func (b *bench) kill() {
	_ = b.cmd.Process.Kill() // fails only if it has ended
}

func (b *bench) stop() {
	b.kill()
	_ = b.cmd.Wait() // ProcessState tells all that matters
}
