package rtl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// engine launches one configuration, which it loads if no context holds it.
type engine struct {
	*Simulator
	netlist *configabi.Netlist
	caches  *caches.Client // nil if memory is flat
	sites   map[place]*caches.Site
}

// Launch implements [sim.Engine].
func (e *engine) Launch(ctx context.Context, params, results []uint64) (sim.Counts, error) {
	if err := failure.CheckArity(params, results, e.netlist.Params, e.netlist.Results); err != nil {
		return sim.Counts{}, err
	}
	if e.bench == nil {
		if err := e.start(ctx); err != nil {
			return sim.Counts{}, err
		}
	}
	b := e.bench
	spare := context.AfterFunc(ctx, b.kill)
	end, err := e.run(params, results)
	if cancelled := !spare(); cancelled || err != nil {
		e.Close()
		if b.err != nil {
			err = fmt.Errorf("the RTL simulator ended (%s) %s", b.cmd.ProcessState, strings.TrimSpace(b.stderr.String()))
		}
		return sim.Counts{}, cmp.Or(ctx.Err(), err)
	}
	if err := e.explain(end); err != nil {
		delete(e.contexts.resident, e.contexts.active) // only clearing its context stops the hardware
		return sim.Counts{}, err
	}
	return end.Counts, nil
}

func (e *engine) run(params, results []uint64) (ending, error) {
	b := e.bench
	if err := e.activate(e.netlist); err != nil {
		return ending{}, err
	}
	b.send(launch, e.limit(), uint64(len(results)), uint64(len(params)))
	b.send(params...)
	end, err := e.serve()
	if err != nil {
		return ending{}, err
	}
	for i := range results {
		results[i] = b.receive()
	}
	return end, b.err
}

func (e *engine) limit() uint64 { return cmp.Or(e.options.MaxCycles, math.MaxUint64) }

// serve answers the bench until the launch ends.
func (e *engine) serve() (end ending, err error) {
	b := e.bench
	for err == nil {
		switch message := b.receive(); message {
		case needsPage:
			err = e.sendPage(b.receive())
		case needsFunction:
			var result uint64
			result, err = arith.Operation{Op: arith.Op(b.receive()), Type: arith.F64}.Eval(b.receive(), b.receive(), 0)
			b.send(result)
		case needsLateness:
			e.sendLateness()
		case wrotePage:
			err = e.space.Write(b.receive(), b.receiveBytes(b.receive()))
		case refusedAccess:
			end.refused = e.receiveRefusal()
		case ended:
			end.receiveReport(&b.channel)
			return end, nil
		default:
			err = errUnexpected(message)
		}
	}
	return end, err
}

func (e *engine) sendPage(base uint64) error {
	_, first, _ := e.space.Find(base)
	start := min(max(first, base), base+pageBytes)
	page := make([]byte, min(e.space.Remaining(start), base+pageBytes-start))
	writable := e.space.Check(start, 1, true) == nil
	if err := e.space.Read(start, page); err != nil {
		return err
	}
	e.bench.send(start-base, uint64(len(page)), arith.Bool(writable))
	e.bench.sendBytes(page)
	return nil
}

func (e *engine) sendLateness() {
	b := e.bench
	at := place{e.nodeOfPort(b.receive()), int(b.receive())}
	cycle, address, late := b.receive(), b.receive(), uint64(0)
	if site := e.sites[at]; site != nil {
		late = site.Access(e.caches.LaunchedAt()+cycle, address)
	}
	b.send(late)
}

func errUnexpected(message uint64) error {
	return fmt.Errorf("the RTL simulator sent the unexpected message %#x", message)
}
