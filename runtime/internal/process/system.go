package process

import (
	"context"
	"io"
	"sync"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/system"
	"github.com/weft/weft/sim"
)

// startSystem hands the empty memory to the system simulator, if the options name one.
func (p *Process) startSystem(ctx context.Context) (err error) {
	if len(p.options.System) == 0 {
		return nil
	}
	p.options.Stderr = &lockedWriter{out: p.options.Stderr}
	options := system.Options{Command: p.options.System, Timeout: p.options.SystemTimeout, Stderr: p.options.Stderr}
	p.system, err = system.Start(ctx, p.Space, options)
	return err
}

// endSystem follows a run that has not failed.
func (p *Process) endSystem() error {
	if p.system == nil {
		return nil
	}
	return p.system.End(p.Cycles)
}

func (p *Process) closeSystem() {
	if p.system != nil {
		p.system.Close()
	}
}

// throughSystem returns the strand for the program's first thread.
func (p *Process) throughSystem(root sim.Strand) sim.Strand {
	switch groups := p.options.Fabric.Groups(); {
	case p.system == nil:
		return root
	case p.pool == nil && groups.Exist():
		return p.system.Strand(root, func(thread sim.ThreadID) int { return groups.TileOf(int(thread)) })
	case p.pool == nil:
		return p.system.Strand(root, nil)
	default:
		return p.system.Strand(root, func(thread sim.ThreadID) int { return int(p.pool.Of(thread).Tile()) })
	}
}

// global is external, but lets the system simulator's devices come first.
func (p *Process) global(name string) (memory.Address, bool, error) {
	if p.system != nil {
		if address, found, err := p.system.Attach(name); found {
			return address, true, err
		}
	}
	return p.external(name)
}

// peek returns the bytes from address on, wherever they are kept, but need not return more than limit.
func (p *Process) peek(address memory.Address, limit uint64) ([]byte, error) {
	if !p.Space.IsDelegated() {
		return p.Space.Bytes(address), nil
	}
	data := make([]byte, min(limit, p.Space.Remaining(address)))
	return data, p.Space.Read(address, data)
}

// lockedWriter lets the program and the system simulator share a standard error.
type lockedWriter struct {
	lock sync.Mutex
	out  io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.out.Write(data)
}
