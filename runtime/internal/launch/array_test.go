package launch

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
)

const testLoadCycles = 100

// schedule launches configurations, each of which runs for launchCycles.
type schedule struct {
	contexts     fabric.Contexts
	launchCycles uint64
	order        []int
	inARow       bool // the host code shows that each is followed by the next
}

// waits returns how long each launch waited.
func (s schedule) waits(hardware loader, launched func(*Array, *Configuration, uint64)) []uint64 {
	configurations := make([]*Configuration, slices.Max(s.order)+1)
	for i := range configurations {
		configurations[i] = &Configuration{loadCycles: testLoadCycles, contexts: s.contexts, Netlist: &configabi.Netlist{}}
		if i > 0 && s.inARow {
			configurations[i-1].follower = configurations[i]
		}
	}
	var array Array
	var waits []uint64
	now := uint64(0)
	for _, i := range s.order {
		wait := array.configure(request{Configuration: configurations[i], now: now, loader: hardware})
		if launched != nil {
			launched(&array, configurations[i], now+wait)
		}
		array.latest.lastCycles = s.launchCycles
		now, waits = now+wait+s.launchCycles, append(waits, wait)
	}
	return waits
}

func TestLaunchesWaitAsTheTimingRulesSay(t *testing.T) {
	preloading := fabric.Contexts{Spare: 1, Preload: true}
	for name, c := range map[string]struct {
		schedule
		want []uint64
	}{
		"one context":          {schedule{fabric.Contexts{Preload: true}, 30, []int{0, 0, 1, 0}, true}, []uint64{100, 0, 100, 100}},
		"both stay":            {schedule{fabric.Contexts{Spare: 1}, 30, []int{0, 1, 0, 1, 1}, true}, []uint64{100, 101, 1, 1, 0}},
		"partly hidden":        {schedule{preloading, 30, []int{0, 1, 2}, true}, []uint64{100, 71, 71}},
		"wholly hidden":        {schedule{preloading, 200, []int{0, 1, 2, 0, 1, 2, 0}, true}, []uint64{100, 1, 1, 100, 1, 1, 1}},
		"a wrong guess":        {schedule{preloading, 30, []int{0, 2, 0}, true}, []uint64{100, 101, 1}},
		"a round that is long": {schedule{fabric.Contexts{Spare: 1}, 30, []int{0, 1, 2, 0, 1, 2, 0, 1}, false}, []uint64{100, 101, 101, 100, 1, 100, 1, 100}},
	} {
		if got := c.waits(nil, nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: the launches wait %v, want %v", name, got, c.want)
		}
	}
}

func TestPreloadingNeverSlowsARound(t *testing.T) {
	const rounds = 200
	total := func(s schedule) (sum uint64) {
		for _, wait := range s.waits(nil, nil) {
			sum += wait
		}
		return sum
	}
	for contexts := 2; contexts <= 8; contexts++ {
		for count := 2; count <= 20; count++ {
			for _, launchCycles := range []uint64{1, 10, 30, 60, 100, 400} {
				s := schedule{contexts: fabric.Contexts{Spare: contexts - 1}, launchCycles: launchCycles, inARow: true}
				for i := range rounds * count {
					s.order = append(s.order, i%count)
				}
				without := total(s)
				s.contexts.Preload = true
				if with := total(s); with > without+uint64(len(s.order))*fabric.SwitchCycles {
					t.Errorf("%d configurations of %d cycles in %d contexts wait %d, but %d without preloading",
						count, launchCycles, contexts, with, without)
				}
			}
		}
	}
}

// shadow is hardware that only remembers what it was given.
type shadow map[int]*configabi.Netlist

func (s shadow) Load(context int, netlist *configabi.Netlist) { s[context] = netlist }

func TestALaunchFindsItsConfigurationWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := schedule{
			contexts:     fabric.Contexts{Spare: rapid.IntRange(0, 3).Draw(t, "spare"), Preload: rapid.Bool().Draw(t, "preload")},
			launchCycles: rapid.Uint64Range(1, 2*testLoadCycles).Draw(t, "cycles"),
			order:        rapid.SliceOfN(rapid.IntRange(0, 5), 1, 40).Draw(t, "order"),
			inARow:       rapid.Bool().Draw(t, "in a row"),
		}
		hardware := shadow{}
		s.waits(hardware, func(a *Array, c *Configuration, now uint64) {
			if hardware[a.active] != c.Netlist || a.filling == a.active && a.filled > now || len(hardware) > s.contexts.Count() {
				t.Fatalf("in cycle %d the active context does not hold the launch's configuration", now)
			}
		})
	})
}

func TestFollowersComeFromTheHostCode(t *testing.T) {
	k := &Kernel{Configurations: []*Configuration{{}, {}, {}, {}}, Host: &ir.Host{Steps: []ir.Step{
		{Kind: ir.LaunchStep, Target: 0},
		{Kind: ir.LaunchStep, Target: 1},
		{Kind: ir.LaunchStep, Target: 2},
		{Kind: ir.BranchStep, Target: 1},
		{Kind: ir.LaunchStep, Target: 3},
		{Kind: ir.BranchStep, Target: 4},
		{Kind: ir.ReturnStep},
	}}}
	k.guessFollowers()
	for i, want := range []int{1, 2, 1, -1} {
		if got := slices.Index(k.Configurations, k.Configurations[i].follower); got != want {
			t.Errorf("configuration %d is followed by %d, want %d", i, got, want)
		}
	}
}
