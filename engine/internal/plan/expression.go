package plan

import (
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// evaluateAll returns the values of expressions, and a fault word if any is unknown.
func (b *builder) evaluateAll(expressions []program.Expr) (operands []Operand, fault Operand) {
	for _, e := range expressions {
		v := b.evaluate(e)
		operands = append(operands, v.Operand)
		fault = b.eitherFault(fault, v.fault)
	}
	return operands, fault
}

func (b *builder) evaluate(e program.Expr) value {
	switch e := e.(type) {
	case program.Var:
		return b.bound[e]
	case program.Value:
		return value{Operand: b.constant(e)}
	default:
		call := e.(*program.Call)
		args, fault := b.evaluateAll(call.Args)
		result, failed := b.apply(call, args)
		if call.CanFail() {
			own := b.choose(failed, b.planner.faultWord(call), zero)
			fault = b.noteFault(b.eitherFault(fault, own))
		}
		return value{result, fault}
	}
}

func (b *builder) constant(v program.Value) Operand {
	switch {
	case v.Type == program.Symbol:
		return b.planner.symbol(v.Text)
	case v.Shape != nil:
		var fields []Operand
		for _, field := range v.Fields {
			fields = append(fields, b.constant(field))
		}
		return b.call(Pack, int(v.Shape.ID), fields)[1]
	default:
		return Operand{Bits: v.Bits}
	}
}

// apply returns the result of a call and, if it can fail, a word that is not 0 when it does.
func (b *builder) apply(call *program.Call, args []Operand) (result, failed Operand) {
	var operands program.Type
	if len(call.Args) > 0 {
		operands = b.rule.TypeOf(call.Args[0])
	}
	if service, detail, ok := serviceFor(call, operands); ok {
		results := b.call(service, detail, args)
		if call.CanFail() {
			failed = b.choose(results[0], zero, Operand{Bits: 1})
		}
		return results[1], failed
	}
	if operands == program.Symbol && call.Op != program.Differs {
		// The least or greatest of the order and zero is not zero if the first symbol wins.
		order := b.call(Order, 0, args)[1]
		firstWins := b.add(&Op{Kind: Compute, Operator: call.Op, Type: program.Number, Args: []Operand{order, zero}}, 1)[0]
		return b.choose(firstWins, args[0], args[1]), zero
	}
	op := &Op{Kind: Compute, Operator: call.Op, Type: operands, ResultType: call.Type, Args: args}
	if call.CanFail() {
		results := b.add(op, 2)
		return results[0], results[1]
	}
	return b.add(op, 1)[0], zero
}

func serviceFor(call *program.Call, operands program.Type) (service Service, detail int, ok bool) {
	switch call.Op {
	case program.MakeRecord:
		return Pack, int(call.Shape.ID), true
	case program.ToString:
		return Print, int(operands), true
	case program.Ordinal:
		return Ordinal, int(operands), true
	case program.Parse:
		return Parse, int(call.Type), true
	case program.Math:
		return Math, slices.Index(program.Functions(), call.Function), true
	}
	service, ok = map[program.Op]Service{
		program.Concat: Concat, program.Length: Length, program.Substring: Substring, program.Contains: Contains, program.Matches: Matches,
	}[call.Op]
	return service, 0, ok
}

// call returns whether a service succeeded, and its one result.
func (b *builder) call(service Service, detail int, args []Operand) []Operand {
	return b.callWith(service, detail, args, 1)
}

func (b *builder) callWith(service Service, detail int, args []Operand, results int) []Operand {
	b.planner.Services[service] = true
	return b.add(&Op{Kind: Call, Service: service, Detail: detail, Args: args}, 1+results)
}

func (b *builder) choose(condition, whenSet, whenZero Operand) Operand {
	if whenSet == whenZero {
		return whenSet
	}
	return b.add(&Op{Kind: Choose, Args: []Operand{condition, whenSet, whenZero}}, 1)[0]
}

func (b *builder) eitherFault(first, second Operand) Operand {
	switch {
	case first == zero:
		return second
	case second == zero:
		return first
	default:
		return b.choose(first, first, second)
	}
}

// noteFault makes a fault that of the whole binding, unless it has an earlier one.
func (b *builder) noteFault(fault Operand) Operand {
	b.fault = b.eitherFault(b.fault, fault)
	return fault
}
