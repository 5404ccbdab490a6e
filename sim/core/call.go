package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/native"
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
	if callee.builtin != nil && callee.body != nil {
		t.calls.Unlink(&callee.body.Function)
	}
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
	caller, locals := t.top(), len(t.locals)
	clear(results)
	t.reentries++
	err := callee.checkCall(len(args))
	switch {
	case err != nil:
	case builtin != nil:
		err = builtin(t, args, results)
	default:
		err = t.run(callee, args, results)
		// Accesses that the thread made early must have their turns before it returns or faults.
		err = cmp.Or(t.endLead(), err)
		t.drain(0)
	}
	t.reentries--
	if err != nil {
		return t.unwind(err, caller, locals)
	}
	return nil
}

// unwind abandons the frames above caller, and returns err as callers see it.
func (t *Thread) unwind(err error, caller frame, locals int) error {
	exits := errors.As(err, new(Exit))
	jumps := IsJump(err)
	if exits || t.strand != nil && !jumps {
		// Exit handlers and other threads may still use these locals.
		t.locals = t.locals[:locals]
	}
	if !exits && !jumps {
		err = t.explain(err)
	}
	for t.top() != caller {
		_ = t.freeLocals(t.firstLocalOf(t.top())) // err came first and matters more
		t.calls.Pop()
	}
	return err
}

// run calls callee's body and runs until it returns.
func (t *Thread) run(callee *function, args, results []uint64) error {
	if err := t.push(callee, args); err != nil {
		return err
	}
	for outermost, pauses := t.top(), true; ; {
		if pauses && t.cycles >= t.nextCheck {
			if err := t.check(); err != nil {
				return err
			}
			if err := t.probeIfDue(outermost); err != nil {
				return err
			}
		}
		var f frame
		var at *site
		var err error
		if t.strand == nil || t.forerunner == nil {
			f, at = t.execute()
		} else if pauses, err = t.drive(outermost); err != nil {
			return err
		} else if f, at = t.top(), t.siteOf(t.top()); pauses {
			continue
		}
		if f == outermost && at.task == leaveFunction {
			for i := range min(len(results), len(at.args)) {
				results[i] = f.get(at.args[i])
			}
			t.calls.Pop()
			return nil
		}
		if pauses, err = t.step(f, at); err != nil {
			if err = t.land(err, outermost); err != nil {
				return err
			}
			pauses = true
		}
	}
}

// returnToCaller gives zero for each result that the callee lacks.
func (t *Thread) returnToCaller(f frame, at *site) {
	caller := f.below()
	call := t.siteOf(caller)
	for i, result := range call.results {
		var word uint64
		if i < len(at.args) {
			word = f.get(at.args[i]) & call.resultMasks[i]
		}
		caller.set(result, word)
	}
	caller.At++
	t.calls.Pop()
}

// call makes the call at which f stands.
func (t *Thread) call(f frame, at *site) (isBuiltin bool, err error) {
	callee, err := t.callee(f, at)
	if err != nil {
		return false, err
	}
	if err := callee.checkCall(len(at.args)); err != nil {
		return false, err
	}
	mark := len(t.words)
	for _, r := range at.args {
		t.words = append(t.words, f.get(r))
	}
	if isBuiltin = callee.builtin != nil && !slices.Contains(t.opened, callee); isBuiltin {
		err = t.callBuiltin(f, at, callee.builtin, mark)
	} else if err = t.push(callee, t.words[mark:]); err == nil && !t.probing && t.machine.mode != native.Never {
		t.calls.Link(&callee.body.Function)
	}
	t.words = t.words[:mark]
	return isBuiltin, err
}

// callBuiltin passes builtin the words from firstArg on.
func (t *Thread) callBuiltin(f frame, at *site, builtin Builtin, firstArg int) error {
	if err := t.endLead(); err != nil {
		return err
	}
	t.drain(0)
	firstResult := len(t.words)
	for range at.results {
		t.words = append(t.words, 0)
	}
	end := len(t.words)
	args, results := t.words[firstArg:firstResult:firstResult], t.words[firstResult:end:end]
	if err := builtin(t, args, results); err != nil {
		return err
	}
	for i, word := range results {
		f.set(at.results[i], word&at.resultMasks[i])
	}
	f.At++
	t.finishMoves()
	t.checkSoon() // the builtin may have taken long without spending cycles
	return nil
}

func (t *Thread) callee(f frame, at *site) (*function, error) {
	if at.callee != nil {
		return at.callee, nil
	}
	return t.machine.functionAt(f.get(at.in.A))
}

func (m *Machine) functionAt(address memory.Address) (*function, error) {
	if window := address >> 32; window < uint64(len(m.byWindow)) {
		if f := m.byWindow[window]; f != nil && f.address == address {
			return f, nil
		}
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
		return ir.Unsupported(ir.Errorf(ir.Position{}, "call of %q, which neither the program nor weft's C library defines", symbol.Signature(f.Name)).
			WithRemedy("add the file that defines it to the program"))
	}
	if args < len(f.Params) {
		return ir.Errorf(ir.Position{}, "call of %q with %d of the %d arguments that it takes", f.readableName(), args, len(f.Params)).
			WithRemedy("make the declaration or the pointer's type match the definition")
	}
	return nil
}
