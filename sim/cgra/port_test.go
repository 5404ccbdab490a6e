package cgra

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/native"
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
	cycle   uint64
	banks   sim.BankSet
	action  sim.Action
	site    sim.Site
	firings uint64 // of the slot that asks, as the profile has it at that moment
}

func (r *rival) Reach(cycle uint64) error {
	r.now = cycle
	return r.Strand.Reach(cycle)
}

func (r *rival) Claim(banks sim.BankSet) bool {
	r.log = append(r.log, request{cycle: r.now, banks: banks})
	return !isContested(r.now) && r.Strand.Claim(banks)
}

func isContested(cycle uint64) bool { return cycle*cycle%37 <= 4 }

// leader is a rival that lets the engine make plain accesses itself, up to the next cycle that is contested.
type leader struct {
	*rival
	taken   sim.BankSet
	takenIn uint64
}

func (l *leader) Claim(banks sim.BankSet) bool {
	granted := l.rival.Claim(banks)
	if granted {
		l.taken, l.takenIn = l.Lead().Taken|banks, l.now
	}
	return granted
}

func (l *leader) Lead() sim.Lead {
	lead := sim.Lead{Until: l.now + 1, Awaited: 0x11}
	for !isContested(lead.Until) {
		lead.Until++
	}
	if isContested(l.now) {
		lead.Taken = math.MaxUint64
	} else if l.takenIn == l.now {
		lead.Taken = l.taken
	}
	return lead
}

func (l *leader) CheckEarly(accesses []sim.EarlyAccess) {
	for _, a := range accesses {
		l.log = append(l.log, request{action: sim.Action{Address: a.Address}, site: *a.Place.Site})
	}
}

// accessesIn keeps of a log only which places were accessed from where.
func accessesIn(log []request) (accesses []request) {
	for _, r := range log {
		if r.site != (sim.Site{}) {
			accesses = append(accesses, request{action: sim.Action{Address: r.action.Address}, site: r.site})
		}
	}
	return accesses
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
	for _, v := range []variant{tickAlone, {name: "memo", policy: richPolicy}, {name: "tick that leads", ticks: true, mode: native.AtOnce, leads: true}} {
		got, log := tr.runAmongRivals(t, v)
		if v.leads {
			log, wantLog = accessesIn(log), accessesIn(wantLog)
			if got[len(got)-1].ending == failed { // an access that fails is not reported
				wantLog = wantLog[:max(len(log), len(wantLog)-1)]
			}
		}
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
	e := tr.engine(t, space, variant{ported: true})
	strand := &rival{Strand: e.wheel.Port.Strand, engine: e}
	if e.wheel.Port.Strand = strand; v.leads {
		e.wheel.Port.Strand = &leader{rival: strand}
	}
	v.apply(e)
	for launch := 0; launch < tr.launches && (launch == 0 || verdicts[launch-1].ending == finished); launch++ {
		verdicts = append(verdicts, observe(t, e, tr.params(launch, base), tr.conditions(launch)))
	}
	return verdicts, strand.log
}
