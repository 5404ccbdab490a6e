package ssa

import (
	"slices"
	"strings"

	"github.com/weft/weft/ir"
)

// This file holds what the source promises to an optimiser. None of it changes what an
// instruction does, so it is always safe to ignore.

// FastMath is the set of liberties that a floating-point operation allows.
type FastMath uint8

// LLVM's fast-math flags.
const (
	Reassociate   FastMath = 1 << iota // reassoc
	NoNaNs                             // nnan
	NoInfinities                       // ninf
	NoSignedZeros                      // nsz
	Reciprocal                         // arcp
	Contract                           // contract
	Approximate                        // afn

	Fast = Approximate<<1 - 1 // all of them
)

var fastMathNames = [...]string{"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"}

// ParseFastMath returns the flags that a word of LLVM text stands for, or none.
func ParseFastMath(word string) FastMath {
	if word == "fast" {
		return Fast
	}
	if bit := slices.Index(fastMathNames[:], word); bit >= 0 {
		return 1 << bit
	}
	return 0
}

func (f FastMath) String() string {
	if f == Fast {
		return "fast"
	}
	var names []string
	for bit, name := range fastMathNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// Loop describes a loop of the source. All the exits that repeat it share one Loop, and so
// may the copies that a compiler has made of it.
type Loop struct {
	Pos ir.Position // of its for, while or do; zero if unknown
	// Width, unless 0, is how many iterations of the source a pragma has made the compiler join into one.
	Width    int
	NoUnroll bool // a pragma forbids unrolling it
	// Vectorize says that a pragma asks for vectors, which lets floating-point reductions regroup.
	Vectorize bool
	Parallel  []AccessGroup // see [Loop.Covers]
}

// AccessGroup names a set of accesses. It is unique in a program.
type AccessGroup int32

// Covers reports whether an access is among those that the source declares independent:
// two covered accesses in different iterations of l may happen in either order.
func (l *Loop) Covers(access *Aliasing) bool {
	return l != nil && access != nil && slices.ContainsFunc(access.Groups, func(group AccessGroup) bool {
		return slices.Contains(l.Parallel, group)
	})
}

// Aliasing says which other accesses an access cannot meet. A nil *Aliasing says nothing.
type Aliasing struct {
	Type    TypeTag
	Scopes  []AliasScope // the access lies in these
	NoAlias []AliasScope // and meets no access of these
	Groups  []AccessGroup
}

// AliasScope stands for a restrict parameter of an inlined call, and Domain for that call.
// Both numbers are unique in a program.
type AliasScope struct {
	Domain, ID int32
}

// SeparateByScope reports whether alias scopes keep two accesses apart.
//
// A scope starts anew each time that a block which lists it in [Block.Declares] runs, so it
// says nothing about different iterations of a loop around that block. Only the scopes that
// holds accepts count.
func SeparateByScope(a, b *Aliasing, holds func(AliasScope) bool) bool {
	return a != nil && b != nil && (excludes(a.NoAlias, b.Scopes, holds) || excludes(b.NoAlias, a.Scopes, holds))
}

// excludes reports whether, in some domain, noAlias has all the scopes that an access lies in.
func excludes(noAlias, scopes []AliasScope, holds func(AliasScope) bool) bool {
	return slices.ContainsFunc(scopes, func(candidate AliasScope) bool {
		for _, scope := range scopes {
			if scope.Domain == candidate.Domain && (!slices.Contains(noAlias, scope) || !holds(scope)) {
				return false
			}
		}
		return true
	})
}

// TypeTag says that an access reads or writes a value of type Access, Offset bytes into an
// object of type Base. The zero tag may alias any other.
type TypeTag struct {
	Base, Access *AliasType
	Offset       uint64
}

// AliasType is a source type as the rules of strict aliasing see it. Equal types of one
// program are one AliasType, whichever files they come from.
type AliasType struct {
	Name string
	// Members are a struct's fields in order. A scalar has one, the more general type that
	// may also access it, such as char. The root of a language's types has none.
	Members []AliasMember
}

// AliasMember is a part of an [AliasType].
type AliasMember struct {
	Type   *AliasType
	Offset uint64
}

// SeparateByType reports whether the rules of strict aliasing keep two accesses apart.
func SeparateByType(a, b *Aliasing) bool {
	return a != nil && b != nil && !a.Type.mayAlias(b.Type)
}

// mayAlias reports whether accesses with two tags may touch the same bytes, by the rules
// under "tbaa Metadata" in LLVM's language reference.
func (t TypeTag) mayAlias(other TypeTag) bool {
	if t.Base == nil || other.Base == nil || t.Access.root() != other.Access.root() {
		return true
	}
	return t.reaches(other) || other.reaches(t)
}

// reaches reports whether a walk from t through the member at its offset, and on through ever
// more general types, comes to the place that other names.
func (t TypeTag) reaches(other TypeTag) bool {
	for at, offset := t.Base, t.Offset; at != nil; at, offset = at.memberAt(offset) {
		if at == other.Base {
			wholeObject := at == t.Access || at == other.Access
			return offset == other.Offset || wholeObject
		}
	}
	return false
}

// memberAt returns the member that holds an offset, or nil, and the offset within it.
func (t *AliasType) memberAt(offset uint64) (*AliasType, uint64) {
	for _, member := range slices.Backward(t.Members) {
		if member.Offset <= offset {
			return member.Type, offset - member.Offset
		}
	}
	return nil, 0
}

func (t *AliasType) root() *AliasType {
	for len(t.Members) > 0 {
		t = t.Members[0].Type
	}
	return t
}
