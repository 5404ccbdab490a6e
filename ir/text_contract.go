package ir

import "fmt"

var granularityNames = [...]string{Scalar: "scalar", WholePayload: "whole_payload", PerLane: "per_lane"}

func (g Granularity) String() string {
	if int(g) >= len(granularityNames) {
		return "invalid"
	}
	return granularityNames[g]
}

func (c Plain) String() string  { return "plain" + flag(c.Volatile, "volatile") }
func (c Atomic) String() string { return fmt.Sprintf("atomic %s%s", c.Ordering, c.details()) }

func (c Update) String() string { return "update " + c.Kind.String() }

func (c RMW) String() string {
	return fmt.Sprintf("rmw %s %s%s", c.Kind, c.Access.Ordering, c.Access.details())
}

func (c CompareExchange) String() string {
	return fmt.Sprintf("cmpxchg%s %s %s%s", flag(c.Weak, "weak"), c.Success, c.Failure, c.access().details())
}

func (c FenceContract) String() string {
	return fmt.Sprintf("fence %s%s", c.Ordering, c.Scope.clause())
}

// details returns what follows the ordering.
func (c Atomic) details() string {
	text := fmt.Sprintf(" align %d%s", c.Alignment, c.Scope.clause())
	if c.Granularity == WholePayload || c.Granularity == PerLane {
		text += " " + granularityNames[c.Granularity]
	}
	return text + flag(c.Volatile, "volatile")
}

func (s Scope) clause() string { return flag(s.Kind != SystemScope, "scope "+s.String()) }

func flag(set bool, text string) string {
	if set {
		return " " + text
	}
	return ""
}

// ParseContract is the inverse of a contract's String method. Whether the
// contract suits an actor is for [Graph.Verify] to say.
func ParseContract(text string) (Contract, error) {
	s := newScanner("contract", []byte(text))
	s.nextLine()
	contract := s.contract()
	if s.nextLine() {
		s.expected("the end of the contract")
	}
	if s.err != nil {
		return nil, s.err
	}
	return contract, nil
}

func (s *scanner) contract() Contract {
	switch {
	case s.accept("plain"):
		return Plain{Volatile: s.accept("volatile")}
	case s.accept("update"):
		return Update{Kind: named(s, "a kind of update, such as add", ParseRMWKind)}
	case s.accept("atomic"):
		return s.atomic(s.ordering())
	case s.accept("rmw"):
		kind := named(s, "a kind of update, such as add", ParseRMWKind)
		return RMW{Kind: kind, Access: s.atomic(s.ordering())}
	case s.accept("cmpxchg"):
		weak, success, failure := s.accept("weak"), s.ordering(), s.ordering()
		access := s.atomic(success)
		return CompareExchange{
			Success: success, Failure: failure, Scope: access.Scope, Alignment: access.Alignment,
			Granularity: access.Granularity, Weak: weak, Volatile: access.Volatile,
		}
	case s.accept("fence"):
		return FenceContract{Ordering: s.ordering(), Scope: s.scope()}
	default:
		s.expected("plain, update, atomic, rmw, cmpxchg or fence")
		return nil
	}
}

func (s *scanner) ordering() Ordering { return named(s, "an ordering, such as acquire", ParseOrdering) }

func (s *scanner) atomic(ordering Ordering) Atomic {
	s.expect("align")
	access := Atomic{Ordering: ordering, Alignment: s.size(), Scope: s.scope()}
	switch {
	case s.accept(granularityNames[WholePayload]):
		access.Granularity = WholePayload
	case s.accept(granularityNames[PerLane]):
		access.Granularity = PerLane
	}
	access.Volatile = s.accept("volatile")
	return access
}

func (s *scanner) scope() Scope {
	switch {
	case !s.accept("scope"), s.accept("system"):
		return Scope{}
	case s.accept(singleThreadName):
		return Scope{Kind: SingleThreadScope}
	case !s.startsWith('"'):
		s.expected(`system, singlethread or "target":"name"`)
		return Scope{}
	}
	target := s.quoted()
	s.expect(":")
	return Scope{Kind: TargetScope, Key: ScopeKey{Target: target, Name: s.quoted()}}
}
