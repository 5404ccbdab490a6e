package cgra

import (
	"reflect"
	"slices"
	"testing"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/wheel"
)

// rival is a strand from which another thread takes the banks now and then. It logs
// every request, as the other threads and a trace would see it.
type rival struct {
	sim.Strand
	engine *Engine
	now    uint64
	log    []request
}

type request struct {
	cycle, banks uint64
	action       sim.Action
	site         sim.Site
	firings      uint64 // of the slot that asks, as the profile has it at that moment
}

func (r *rival) Reach(cycle uint64) error {
	r.now = cycle
	return r.Strand.Reach(cycle)
}

func (r *rival) Claim(banks uint64) bool {
	r.log = append(r.log, request{cycle: r.now, banks: banks})
	return r.now*r.now%37 > 4 && r.Strand.Claim(banks)
}

func (r *rival) Perform(action *sim.Action) (sim.Outcome, error) {
	asked := request{cycle: r.now, action: *action, site: *action.Site}
	asked.action.Site = nil
	if len(r.log)%200 == 1 {
		unit := slices.IndexFunc(r.engine.wheel.Slots, func(s wheel.Slot) bool { return s.Site == action.Site })
		asked.firings = r.engine.Usage()[unit].Firing
	}
	r.log = append(r.log, asked)
	return r.Strand.Perform(action)
}

// checkAmongRivals compares the other engines with the wheel where banks are refused from outside.
func (tr trial) checkAmongRivals(t *testing.T) {
	t.Helper()
	want, wantLog := tr.runAmongRivals(t, wheelAlone)
	for _, v := range []variant{tickAlone, {name: "memo", policy: richPolicy}} {
		got, log := tr.runAmongRivals(t, v)
		for i := range min(len(log), len(wantLog)) {
			if log[i] != wantLog[i] {
				t.Fatalf("%s among rivals, request %d:\n got %+v\nwant %+v", v.name, i, log[i], wantLog[i])
			}
		}
		if len(log) != len(wantLog) || !reflect.DeepEqual(got, want) {
			t.Fatalf("among rivals, the %s makes %d requests and the wheel %d, or their launches differ", v.name, len(log), len(wantLog))
		}
	}
}

func (tr trial) runAmongRivals(t *testing.T, v variant) (verdicts []verdict, log []request) {
	space, base := newSpace(t, tr.data)
	v.ported = true
	e := tr.engine(t, space, v)
	strand := &rival{Strand: e.wheel.Port.Strand, engine: e}
	e.wheel.Port.Strand = strand
	for launch := 0; launch < tr.launches && (launch == 0 || verdicts[launch-1].ending == finished); launch++ {
		verdicts = append(verdicts, observe(t, e, tr.params(launch, base), tr.conditions(launch)))
	}
	return verdicts, strand.log
}
