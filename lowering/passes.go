package lowering

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/ahead"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/atomics"
	"github.com/weft/weft/lowering/internal/dependence"
	"github.com/weft/weft/lowering/internal/flatten"
	"github.com/weft/weft/lowering/internal/join"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/parallel"
	"github.com/weft/weft/lowering/internal/structure"
	"github.com/weft/weft/lowering/internal/traffic"
	"github.com/weft/weft/lowering/internal/tree"
	"github.com/weft/weft/lowering/internal/version"
)

// unit is a function on its way through the passes. Each field is set by one pass
// and read by later ones.
type unit struct {
	Options
	ctx     context.Context
	program *ssa.Program
	apart   flatten.Apart
	f       *ssa.Func
	// label names the version, and bold lets it assume what ordinary calls may break.
	label string
	bold  bool
	// slots is how many the version may fill, and swap whether it interchanges loops.
	slots float64
	scale float64 // see [parallel.NewModel]
	swap  bool
	// needsWork says that the host tests whether a call is long enough for the version.
	needsWork bool

	tree     *tree.Tree
	analysis *dependence.Analysis // of tree, or of an earlier one
	study    *parallel.Study
	model    *parallel.Model // nil without a target
	factors  parallel.Plan
	plan     *alias.Plan
	// compares says that the order of accesses may rest on comparing their addresses at run time.
	compares bool
	// refusal is why the kernel cannot be lowered, unless ctx has ended.
	refusal error
}

type pass struct {
	name string
	run  func(u *unit)
}

// rewrite makes a pass of a function from tree to tree.
func rewrite(name string, f func(*tree.Tree) *tree.Tree) pass {
	return pass{name, func(u *unit) { u.tree = f(u.tree) }}
}

// analysed makes a pass of a function that needs the tree's dependences.
func analysed(name string, f func(*dependence.Analysis) *tree.Tree) pass {
	return pass{name, func(u *unit) { u.tree = f(u.dependences()) }}
}

// The passes that several stages run.
var (
	normalise   = rewrite("normalise", loops.Normalise)
	addresses   = rewrite("addresses", loops.RegroupAddresses)
	forward     = analysed("forward", traffic.Forward)
	recurrences = rewrite("recurrences", loops.ShortenRecurrences)
)

// front turns a function into a tree.
var front = []pass{
	{"inline", func(u *unit) { u.f, u.refusal = flatten.Inline(u.program, u.f, u.apart) }},
	{"fuse-exchanges", func(u *unit) { atomics.FuseExchangeLoops(u.f) }},
	{"expand-transfers", func(u *unit) { flatten.ExpandTransfers(u.f) }},
	{"expand-switches", func(u *unit) { flatten.ExpandSwitches(u.f) }},
	{"structure", func(u *unit) { u.tree, u.refusal = structure.Build(u.ctx, u.program, u.f) }},
}

// middle removes needless dependences between the iterations of loops.
var middle = []pass{
	normalise,
	// Without the branches around inner loops, more loads are sure to run and more nests are perfect.
	{"assume-entered", func(u *unit) {
		if u.bold {
			u.tree = loops.Normalise(version.AssumeEntered(u.tree))
		}
	}},
	{"unroll-whole", func(u *unit) { u.tree = loops.UnrollWhole(u.tree, int(u.slots)/2) }},
	addresses,
	forward,
	// Hoisting comes before any other pass asks about the pointers that it makes invariant.
	{"guard-loops", func(u *unit) {
		if u.tree = version.GuardLoops(u.tree); version.HasGuards(u.tree) {
			u.tree = loops.RegroupAddresses(traffic.HoistAheadOfGuards(u.tree, u.bold))
			u.dependences().Settle()
			u.tree = version.DropIdleGuards(u.tree)
		}
	}},
	// Promotion puts accesses between the loops of a nest, which then cannot swap.
	{"interchange", func(u *unit) {
		var swapped *tree.Tree
		if u.swap {
			swapped = parallel.Interchange(u.dependences(), u.Target)
		}
		if u.swap = swapped != nil; u.swap {
			u.tree = loops.RegroupAddresses(swapped)
		}
	}},
	analysed("promote", traffic.Promote),
	// A promoted value may be a bound, an induction variable or part of an address.
	normalise,
	addresses,
	analysed("promote", traffic.Promote),
	// Only loops without carried values can be copied, so load those values again. The pass carry-loads
	// undoes this after widening.
	{"reload", func(u *unit) {
		if u.bold {
			u.tree = traffic.Reload(u.dependences())
		}
	}},
	analysed("split-at-crossings", traffic.SplitAtCrossings),
	analysed("carry-stores", traffic.CarryStores),
	forward,
	recurrences,
	normalise,
}

// choose decides how wide each loop becomes, and changes nothing but the host's tests.
var choose = []pass{{"choose", func(u *unit) {
	u.study = parallel.NewStudy(u.dependences())
	u.factors = u.study.Unrolling(max(u.Unroll, 1))
	if u.Target != nil {
		u.model = parallel.NewModel(u.study, u.Target, max(u.scale, 1))
	}
	if u.slots > 0 && u.Unroll == 0 {
		u.factors = u.model.Choose(u.slots)
	}
}}}

// widen builds what was chosen. From here on the guards take no more tests.
var widen = []pass{
	{"widen", func(u *unit) {
		var trips []float64
		if u.model != nil {
			trips = u.model.Trips()
		}
		u.refusal = u.study.CheckSize(u.factors)
		if u.refusal == nil {
			u.tree = version.CloseGuards(u.study.Widen(u.factors, trips))
		}
	}},
	recurrences,
	addresses,
}

// share removes the accesses that lanes and neighbouring iterations have in common.
var share = []pass{forward, analysed("carry-loads", traffic.CarryLoads)}

// updates turns a load, an operation and a store into one access, where a bank can perform it.
var updates = pass{"updates", func(u *unit) {
	if u.Target != nil && ahead.Suits(u.tree) {
		u.tree = traffic.MakeUpdates(u.dependences(), u.Target.Updates)
	}
}}

// runAhead overlaps iterations whose dependences or exit only the data decides. No pass may copy the
// tree after it, as a copy loses [tree.Loop.Ahead] and [tree.Loop.Watched].
var runAhead = []pass{
	updates,
	{"forward-in-flight", func(u *unit) {
		if u.compares = u.mayRunAhead() && u.Target.Compares; u.compares {
			u.tree = ahead.ForwardInFlight(u.dependences(), u.Target)
		}
	}},
	{"speculate", func(u *unit) {
		if u.mayRunAhead() && u.Target.Speculates {
			u.tree = ahead.PastExits(u.dependences(), u.Target)
		}
	}},
}

// mayRunAhead is false for a kernel that is being split: it has no slots to spare, and the host may run any of its loops.
func (u *unit) mayRunAhead() bool {
	return u.Target != nil && u.Largest == (Size{}) && ahead.Suits(u.tree)
}

// back readies a tree for emission.
var back = []pass{
	{"join", func(u *unit) { u.tree = join.Accesses(u.tree, u.dependences, u.joinBytes()) }},
	// Dependence tests read induction variables, which the next two passes replace.
	{"order", func(u *unit) {
		u.plan = alias.Analyze(u.dependences(), nil)
		if u.compares {
			u.plan = ahead.PastStores(u.dependences(), u.plan, u.Target)
		}
		remarkOnRings(u.tree, u.plan)
	}},
	{"streams", func(u *unit) { loops.FormStreams(u.tree) }},
	{"accumulators", func(u *unit) { loops.FormAccumulators(u.tree) }},
}

// dependences returns the analysis of the tree as it is now.
func (u *unit) dependences() *dependence.Analysis {
	switch {
	case u.analysis != nil && u.analysis.Tree == u.tree:
	case u.study != nil:
		u.analysis = u.study.Widened(u.tree)
	default:
		u.analysis = dependence.New(u.tree, u.bold)
	}
	return u.analysis
}

func (u *unit) joinBytes() int {
	if u.Target == nil || u.NoOptimise {
		return 0
	}
	return u.Target.JoinBytes
}

func remarkOnRings(t *tree.Tree, plan *alias.Plan) {
	for _, loop := range t.Loops {
		for _, use := range plan.Loops[loop.Index] {
			for _, ring := range []*alias.Ring{use.Writes, use.Reads} {
				if ring != nil && ring.Cause[0] != nil && !loop.Body.IsCold() {
					t.Record(ir.Remark{Loop: loop.Pos, Kind: ir.Serial, Accesses: [2]ir.Position{ring.Cause[0].Pos, ring.Cause[1].Pos}})
				}
			}
		}
	}
}

// Passes lists the passes after which [Options.Dump] can see the tree, in the order in which they first run.
func Passes() []string {
	var names []string
	for _, p := range slices.Concat(front[len(front)-1:], middle, choose, widen, share, runAhead, back) {
		if !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}

func (u *unit) run(stages ...[]pass) error {
	for _, p := range slices.Concat(stages...) {
		p.run(u)
		if err := u.ctx.Err(); err != nil {
			return fmt.Errorf("in pass %q: %w", p.name, err)
		}
		if u.refusal != nil {
			return &Refusal{Reason: u.refusal}
		}
		if u.tree == nil {
			continue
		}
		if u.Dump != nil {
			u.Dump(p.name, u.label, u.tree.String)
		}
		// Streams that wrap around leave values behind that the checker would not follow.
		if testing.Testing() && u.plan == nil {
			if err := u.tree.Check(); err != nil {
				return fmt.Errorf("internal error: after pass %q, %w", p.name, err)
			}
		}
	}
	return nil
}
