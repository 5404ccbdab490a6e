package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir/arith"
)

// part is a kind of thing in a kernel that the verifier can blame.
type part uint8

const (
	wholePart part = iota // the graph or the host code itself
	paramPart
	loopPart
	remarkPart
	actorPart
	resultPart
	registerPart
	stepPart
)

// site identifies one part of a graph or of host code.
type site struct {
	part  part
	index int
}

// flaw is a broken rule. Its site lets the parser point at the line to blame.
type flaw struct {
	site    site
	message string
}

func (f *flaw) Error() string { return f.message }

// Verify reports the first rule that k's graphs or its host code break.
func (k *Kernel) Verify() error {
	for i, g := range k.Graphs {
		if g == nil {
			return Errorf(k.Host.Pos, "kernel %q has no graph %d", k.Host.Name, i)
		}
		if err := g.Verify(); err != nil {
			return err
		}
	}
	return k.Host.Verify(k.signatures())
}

func (k *Kernel) signatures() []Signature {
	signatures := make([]Signature, len(k.Graphs))
	for i, g := range k.Graphs {
		signatures[i] = g.Signature()
	}
	return signatures
}

// Verify reports the first rule that g breaks, as an [*Error]. It does not prove
// that a launch leaves no token behind; the simulators check that.
func (g *Graph) Verify() error {
	// Each check relies on those before it.
	checks := []func() error{
		g.verifyParams, g.verifyLoops, g.verifyRemarks, g.verifyActors, g.verifyStart,
		g.verifyInputs, g.verifyResults, g.verifyCycles,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (g *Graph) flawf(at site, format string, args ...any) *Error {
	message := fmt.Sprintf("graph %q: %s", g.Name, fmt.Sprintf(format, args...))
	return &Error{Cause: &flaw{site: at, message: message}}
}

func (g *Graph) actorFlaw(id ActorID, cause error) error {
	err := g.flawf(site{actorPart, int(id)}, "%s: %v", g.Describe(id), cause)
	err.Pos = g.Actors[id].Pos
	return err
}

func (g *Graph) inputFlaw(id ActorID, input int, cause error) error {
	return g.actorFlaw(id, fmt.Errorf("input %s %w", g.Actors[id].inputName(input), cause))
}

func isValueType(t arith.Type) bool { return t.Valid() && t != arith.None }

func (g *Graph) verifyParams() error {
	for i, param := range g.Params {
		if !isValueType(param.Type) {
			return g.flawf(site{paramPart, i}, "parameter %d cannot have type %s", i, param.Type)
		}
	}
	return nil
}

func (g *Graph) verifyRemarks() error {
	for i, remark := range g.Remarks {
		switch {
		case remark.Kind >= remarkKinds:
			return g.flawf(site{remarkPart, i}, "remark %d is of no known kind", i)
		case remark.Kind.hasFactor() && remark.Factor < 1:
			return g.flawf(site{remarkPart, i}, "a remark of kind %s needs a factor", remark.Kind)
		case !remark.Kind.hasFactor() && remark.Factor != 0:
			return g.flawf(site{remarkPart, i}, "a remark of kind %s has no factor", remark.Kind)
		}
	}
	return nil
}

func (g *Graph) verifyLoops() error {
	for i, loop := range g.Loops {
		if id := LoopID(i + 1); loop.Parent < 0 || loop.Parent >= id {
			return g.flawf(site{loopPart, i}, "loop %d is in loop %d, which does not come before it", id, loop.Parent)
		}
	}
	return nil
}

func (g *Graph) verifyActors() error {
	for id := range g.Actors {
		actor := &g.Actors[id]
		if err := actor.verify(); err != nil {
			return g.actorFlaw(ActorID(id), err)
		}
		if actor.Loop < 0 || int(actor.Loop) > len(g.Loops) {
			return g.actorFlaw(ActorID(id), fmt.Errorf("loop %d does not exist", actor.Loop))
		}
	}
	return nil
}

func (g *Graph) verifyStart() error {
	found := false
	for id := range g.Actors {
		if g.Actors[id].Kind != Start {
			continue
		}
		if found {
			return g.actorFlaw(ActorID(id), errors.New("a graph has only one start"))
		}
		found = true
	}
	if !found {
		return g.flawf(site{}, "there is no start actor")
	}
	return nil
}

// verify checks what can be checked without looking at other actors.
func (a *Actor) verify() error {
	switch {
	case !a.Kind.valid():
		return fmt.Errorf("%d is not a kind of actor", a.Kind)
	case !a.Type.Valid():
		return fmt.Errorf("%d is not a type", a.Type)
	case kindTable[a.Kind].untyped && a.Type != arith.None:
		return fmt.Errorf("has type %s, but gives no value", a.Type)
	}
	if err := a.verifyOperation(); err != nil {
		return err
	}
	if err := a.VerifyContract(); err != nil {
		return err
	}
	if want := len(a.InputTypes()); len(a.Inputs) != want {
		return fmt.Errorf("takes %d inputs, not %d", want, len(a.Inputs))
	}
	if a.Kind == Sync && len(a.Inputs) < 2 {
		return fmt.Errorf("takes at least 2 inputs, not %d", len(a.Inputs))
	}
	if a.Kind == Lead && a.Type != arith.I1 {
		return fmt.Errorf("gives i1, not %s", a.Type)
	}
	return cmp.Or(a.verifyTokens(), a.verifyLag(), a.verifyEvent())
}

func (a *Actor) verifyOperation() error {
	if a.Kind != Compute && a.Kind != Stream {
		if a.Operation != (arith.Operation{}) {
			return fmt.Errorf("has the operation %q, which it would ignore", a.Operation)
		}
		return nil
	}
	if err := a.Operation.Check(); err != nil {
		return err
	}
	switch {
	case a.Kind == Compute && a.Type != a.Operation.Result():
		return fmt.Errorf("has type %s, but its operation gives %s", a.Type, a.Operation.Result())
	case a.Kind == Stream && (!a.Operation.Op.ComparesIntegers() || a.Operation.Type != a.Type):
		return fmt.Errorf("needs an integer comparison of %s", a.Type)
	}
	return nil
}

// verifyTokens rules out an actor that could fire for ever on static inputs.
func (a *Actor) verifyTokens() error {
	required := 0 // how many of the first inputs must be tokens
	switch a.Kind {
	case Carry, Invariant, Lead:
		required = 2
	case Constant, After, Mux:
		required = 1
	}
	for i, input := range a.Inputs[:required] {
		if !input.IsToken() {
			return fmt.Errorf("input %s must be a token", a.Kind.InputName(i))
		}
	}
	switch {
	case a.Kind == Constant && a.Inputs[1].IsToken():
		return errors.New("input value must be static")
	case a.Kind != Start && !slices.ContainsFunc(a.Inputs, Input.IsToken):
		return errors.New("at least one input must be a token")
	}
	return nil
}

func (g *Graph) verifyInputs() error {
	for id := range g.Actors {
		actor := &g.Actors[id]
		for i, want := range actor.InputTypes() {
			if err := g.verifyInput(actor.Inputs[i], want); err != nil {
				return g.inputFlaw(ActorID(id), i, err)
			}
		}
	}
	return nil
}

func (g *Graph) verifyResults() error {
	for i, result := range g.Results {
		at := site{resultPart, i}
		switch {
		case !result.Type.Valid():
			return g.flawf(at, "result %d: %d is not a type", i, result.Type)
		case !result.From.IsToken():
			return g.flawf(at, "result %d must be a token", i)
		}
		if err := g.verifyInput(result.From, result.Type); err != nil {
			return g.flawf(at, "result %d %v", i, err)
		}
	}
	return nil
}

// verifyInput returns an error that reads on from the input's name.
func (g *Graph) verifyInput(in Input, want arith.Type) error {
	switch in {
	case Word(in.Value):
		if in.Value > want.Mask() {
			return fmt.Errorf("is %#x, which does not fit %s", in.Value, want)
		}
		return nil
	case Input{Kind: Parameter, Value: in.Value}:
		if in.Value >= uint64(len(g.Params)) {
			return fmt.Errorf("reads parameter %d, which does not exist", in.Value)
		}
		if got := g.Params[in.Value].Type; !accepts(want, got) {
			return fmt.Errorf("needs %s, but parameter %d is %s", want, in.Value, got)
		}
		return nil
	case Output(in.Actor, int(in.Port)):
		return g.verifyEdge(in, want)
	default:
		return fmt.Errorf("is neither an immediate, a parameter nor a token: %+v", in)
	}
}

func (g *Graph) verifyEdge(in Input, want arith.Type) error {
	if in.Actor < 0 || int(in.Actor) >= len(g.Actors) {
		return fmt.Errorf("reads actor %d, which does not exist", in.Actor)
	}
	outputs := g.Actors[in.Actor].Outputs()
	if int(in.Port) >= len(outputs) {
		return fmt.Errorf("reads output %d of %s, which does not exist", in.Port, g.Describe(in.Actor))
	}
	if got := outputs[in.Port]; !accepts(want, got) {
		return fmt.Errorf("needs %s, but %s gives %s", want, g.Describe(in.Actor), got)
	}
	if g.Actors[in.Actor].Speculation == Confirm && in.Port == 0 && want != arith.None {
		return fmt.Errorf("reads the value of %s, but a confirm has none", g.Describe(in.Actor))
	}
	return nil
}

func accepts(input, output arith.Type) bool { return input == arith.None || input == output }

// verifyCycles searches depth first for a cycle whose actors could never start.
// It keeps its own stack, as a chain of actors may be very long.
func (g *Graph) verifyCycles() error {
	nextInput := make([]int, len(g.Actors))
	onPath := make([]bool, len(g.Actors))
	var path []ActorID
	for root := range g.Actors {
		path = append(path, ActorID(root))
		for len(path) > 0 {
			id := path[len(path)-1]
			actor, i := &g.Actors[id], nextInput[id]
			onPath[id] = i < len(actor.Inputs)
			if !onPath[id] {
				path = path[:len(path)-1]
				continue
			}
			nextInput[id]++
			in := actor.Inputs[i]
			if !in.IsToken() || actor.LoopsBack(i) {
				continue
			}
			if onPath[in.Actor] {
				return g.inputFlaw(id, i, fmt.Errorf(
					"closes a cycle through %s that has no carry's feedback or phase, no invariant's phase and no lag",
					g.Describe(in.Actor)))
			}
			path = append(path, in.Actor)
		}
	}
	return nil
}
