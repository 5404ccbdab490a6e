package core

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/memory"
)

// Call runs the body of f, even if it is overridden, and so does any recursive call of f
// meanwhile. Builtins may call it. Results that f does not give are zero.
func (t *Thread) Call(f ssa.FuncID, args, results []uint64) error {
	callee := &t.machine.functions[f]
	if !callee.Defined() {
		return t.enter(callee, callee.builtin, args, results)
	}
	t.opened = append(t.opened, callee)
	err := t.enter(callee, nil, args, results)
	t.opened = t.opened[:len(t.opened)-1]
	return err
}

// CallAddress calls through a function pointer as the program would.
func (t *Thread) CallAddress(f memory.Address, args, results []uint64) error {
	callee, err := t.machine.functionAt(f)
	if err != nil {
		return t.explain(err)
	}
	return t.enter(callee, callee.builtin, args, results)
}

// enter makes a call from Go, to builtin or, if that is nil, to callee's body.
func (t *Thread) enter(callee *function, builtin Builtin, args, results []uint64) error {
	if t.broken != nil {
		return t.broken
	}
	if t.reentries == maxReentries {
		return t.explain(stackOverflow("library functions call back more than %d deep", maxReentries))
	}
	caller, locals := t.top, len(t.locals)
	clear(results)
	t.NoteEffect() // the Go caller's state is out of sight
	t.reentries++
	err := callee.checkCall(len(args))
	switch {
	case err != nil:
	case builtin != nil:
		err = builtin(t, args, results)
	default:
		err = t.run(callee, args, results)
	}
	t.reentries--
	if err != nil {
		return t.unwind(err, caller, locals)
	}
	return nil
}

// unwind abandons the frames above caller, and returns err as callers see it.
func (t *Thread) unwind(err error, caller *frame, locals int) error {
	exits := errors.As(err, new(Exit))
	if exits || t.strand != nil {
		// Exit handlers and other threads may still use these locals.
		t.forgetLocals(locals)
	}
	if !exits {
		err = t.explain(err)
	}
	for t.top != caller {
		t.top.firstLocal = min(t.top.firstLocal, len(t.locals))
		_ = t.pop() // err came first and matters more
	}
	return err
}

// run calls callee's body and runs until it returns.
func (t *Thread) run(callee *function, args, results []uint64) error {
	if err := t.push(callee, args); err != nil {
		return err
	}
	for outermost := t.top; ; {
		if t.cycles >= t.nextCheck {
			if err := t.check(); err != nil {
				return err
			}
			if err := t.probeIfDue(outermost); err != nil {
				return err
			}
		}
		f := t.top
		if t.execute(f) {
			continue
		}
		if f == outermost && f.at.op == opReturn {
			return t.returnToGo(f, results)
		}
		if err := t.step(f); err != nil {
			return err
		}
	}
}

func (t *Thread) returnToGo(f *frame, results []uint64) error {
	t.pay(f.at.charge)
	for i := range min(len(results), len(f.at.site.args)) {
		results[i] = f.arg(i)
	}
	return t.pop()
}

func (t *Thread) returnToCaller(f *frame) error {
	caller, given := f.below, len(f.at.site.args)
	for i := range caller.at.site.results {
		var word uint64
		if i < given {
			word = f.arg(i)
		}
		caller.setResult(i, word)
	}
	caller.at = caller.at.next
	return t.pop()
}

// setResult gives the call at which f waits its i-th result.
func (f *frame) setResult(i int, word uint64) {
	at := f.at.site
	f.set(at.results[i], word&f.typeOf(at.instr.Results[i]).Mask())
}

// call makes the call at which f stands.
func (t *Thread) call(f *frame) error {
	callee, err := t.callee(f)
	if err != nil {
		return err
	}
	operands := f.at.site.args[1:]
	if err := callee.checkCall(len(operands)); err != nil {
		return err
	}
	mark := len(t.words)
	for _, operand := range operands {
		t.words = append(t.words, f.get(operand))
	}
	if callee.builtin != nil && !slices.Contains(t.opened, callee) {
		err = t.callBuiltin(f, callee.builtin, mark)
	} else {
		err = t.push(callee, t.words[mark:])
	}
	t.words = t.words[:mark]
	return err
}

// callBuiltin passes builtin the words from firstArg on.
func (t *Thread) callBuiltin(f *frame, builtin Builtin, firstArg int) error {
	if err := t.noticeSpin(); err != nil {
		return err
	}
	firstResult := len(t.words)
	for range f.at.site.results {
		t.words = append(t.words, 0)
	}
	end := len(t.words)
	args, results := t.words[firstArg:firstResult:firstResult], t.words[firstResult:end:end]
	if err := builtin(t, args, results); err != nil {
		return err
	}
	for i, word := range results {
		f.setResult(i, word)
	}
	f.at = f.at.next
	t.finishMoves()
	t.checkSoon() // the builtin may have taken long without spending cycles
	return nil
}

func (t *Thread) callee(f *frame) (*function, error) {
	if named := &f.function.Values[f.at.site.instr.Args[0]]; named.Kind == ssa.FuncAddress {
		return &t.machine.functions[named.Bits], nil
	}
	return t.machine.functionAt(f.arg(0))
}

func (m *Machine) functionAt(address memory.Address) (*function, error) {
	if f := m.byAddress[address]; f != nil {
		return f, nil
	}
	if address == 0 {
		return nil, errors.New("call through a null pointer")
	}
	if target, base, ok := m.space.Find(address); ok {
		return nil, fmt.Errorf("call through a pointer to offset %d of %s, where no function starts", address-base, target)
	}
	return nil, fmt.Errorf("call through %#x, which is not the address of a function", address)
}

// checkCall reports why f cannot be called with that many argument words.
func (f *function) checkCall(args int) error {
	if f.builtin == nil && !f.Defined() {
		return ir.Unsupported(ir.Errorf(ir.Position{}, "call of %q, which neither the program nor weft's C library defines", f.Name).
			WithRemedy("add the file that defines it to the program"))
	}
	if args < len(f.Params) {
		return ir.Errorf(ir.Position{}, "call of %q with %d of the %d arguments that it takes", f.Name, args, len(f.Params)).
			WithRemedy("make the declaration or the pointer's type match the definition")
	}
	return nil
}
