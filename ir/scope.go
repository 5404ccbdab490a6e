package ir

import (
	"fmt"
	"slices"
)

// singleThreadName is the one named scope that LLVM defines for every target.
const singleThreadName = "singlethread"

// ScopeTable lists the synchronization scopes that one target adds to LLVM's own.
// The zero value adds none.
type ScopeTable struct {
	Target string
	Scopes []NamedScope
}

// NamedScope gives a target's scope its meaning.
type NamedScope struct {
	Name string
	// Local says that the scope holds only the acting thread, and not all threads.
	Local bool
	// Tiles, unless 0, says that it holds the threads of a group of so many tiles: the tiles 0 to
	// Tiles-1, the next Tiles, and so on.
	Tiles int
}

// ScopeNamed returns the scope that LLVM's syncscope(name) stands for. The empty
// name is the whole system. A target's own scope is unresolved: its key has no
// target until [ScopeTable.Resolve] gives it one, and no graph may hold it.
func ScopeNamed(name string) Scope {
	switch name {
	case "":
		return Scope{}
	case singleThreadName:
		return Scope{Kind: SingleThreadScope}
	default:
		return Scope{Kind: TargetScope, Key: ScopeKey{Name: name}}
	}
}

// Resolved reports whether s has a meaning.
func (s Scope) Resolved() bool { return s.Kind != TargetScope || s.Key.Target != "" }

// Resolve returns s with t's target, if s is unresolved and t defines it.
// Otherwise it returns s.
func (t ScopeTable) Resolve(s Scope) Scope {
	if key := (ScopeKey{Target: t.Target, Name: s.Key.Name}); !s.Resolved() && t.Index(key) >= 0 {
		s.Key = key
	}
	return s
}

// Index returns the place of a scope in t.Scopes, or -1 if t does not define it.
func (t ScopeTable) Index(key ScopeKey) int {
	return slices.IndexFunc(t.Scopes, func(s NamedScope) bool { return key == ScopeKey{Target: t.Target, Name: s.Name} })
}

// Local returns the scopes of t that hold only the acting thread.
func (t ScopeTable) Local() []ScopeKey {
	var keys []ScopeKey
	for _, scope := range t.Scopes {
		if scope.Local {
			keys = append(keys, ScopeKey{Target: t.Target, Name: scope.Name})
		}
	}
	return keys
}

// String returns the text form's spelling of s.
func (s Scope) String() string {
	switch s.Kind {
	case SystemScope:
		return "system"
	case SingleThreadScope:
		return singleThreadName
	case TargetScope:
		return fmt.Sprintf("%q:%q", s.Key.Target, s.Key.Name)
	default:
		return "invalid"
	}
}
