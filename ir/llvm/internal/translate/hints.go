package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/llvm/internal/words"
	"github.com/weft/weft/ir/ssa"
)

// hintTable gives the metadata of all modules one identity in the program. Metadata of a
// form that it does not know promises nothing, and is dropped.
type hintTable struct {
	numbers     map[unitNode]int32
	loops       map[unitNode]*ssa.Loop
	types       map[unitNode]*ssa.AliasType
	typesByForm map[string]*ssa.AliasType
	aliasings   map[unitAttachments]*ssa.Aliasing
}

type unitNode struct {
	unit *unit
	node syntax.Node
}

type unitAttachments struct {
	unit *unit
	syntax.Attachments
}

func newHintTable() hintTable {
	return hintTable{
		numbers: map[unitNode]int32{}, loops: map[unitNode]*ssa.Loop{}, types: map[unitNode]*ssa.AliasType{},
		typesByForm: map[string]*ssa.AliasType{}, aliasings: map[unitAttachments]*ssa.Aliasing{},
	}
}

// annotate copies the hints of a source instruction to the instructions that it became.
func (t *translator) annotate(instr *syntax.Instr, emitted []ssa.Instr, result words.Value) {
	if instr.FastMath != 0 {
		// The inner steps of an expansion must stay exact.
		for i := range emitted {
			if step := &emitted[i]; step.Kind == ssa.Compute && slices.Contains(result, step.Results[0]) {
				step.FastMath = instr.FastMath
			}
		}
	}
	if instr.Attachments == nil || len(emitted) == 0 {
		return
	}
	attached := *instr.Attachments
	if instr.Opcode == syntax.Call {
		// What comes before the call prepares its arguments. A call's type tag is that of errno.
		emitted, attached.TypeTag = emitted[len(emitted)-1:], 0
	}
	for i := range emitted {
		switch emitted[i].Kind {
		case ssa.Load, ssa.Store, ssa.AtomicRMW, ssa.CmpXchg, ssa.MemCopy, ssa.MemMove, ssa.MemSet, ssa.Call, ssa.Vector:
			emitted[i].Aliasing = t.linker.hints.aliasing(t.entity.unit, attached)
		}
	}
}

// declareScopes translates llvm.experimental.noalias.scope.decl.
func (t *translator) declareScopes(lists []syntax.Operand) {
	block := t.Func.Blocks[t.Block]
	for _, list := range lists {
		block.Declares = append(block.Declares, t.linker.hints.scopes(t.entity.unit, list.Node())...)
	}
}

func (h *hintTable) number(u *unit, node syntax.Node) int32 {
	key := unitNode{u, node}
	if h.numbers[key] == 0 {
		h.numbers[key] = int32(len(h.numbers)) + 1
	}
	return h.numbers[key]
}

func (h *hintTable) loop(u *unit, node syntax.Node, isVector bool) *ssa.Loop {
	if known := h.loops[unitNode{u, node}]; known != nil || node == 0 {
		return known
	}
	loop := &ssa.Loop{}
	h.loops[unitNode{u, node}] = loop
	for _, item := range u.Tuple(node) {
		// The first location is the loop's start, and the second its end.
		if pos, ok := u.NodePosition(item.Node); ok && loop.Pos.Line == 0 {
			loop.Pos = pos
		}
		if property := u.Tuple(item.Node); len(property) > 0 {
			h.readLoopProperty(u, loop, property[0].Text, property[1:])
		}
	}
	loop.Width = widthOf(u, node, isVector)
	return loop
}

// repeatsVectors tells the latch of a vector loop from that of its scalar remainder, whose properties are the same.
func (t *translator) repeatsVectors(latch *syntax.Instr) bool {
	return latch.Detail != nil && slices.ContainsFunc(latch.Detail.Targets, func(target syntax.BlockID) bool {
		return strings.HasPrefix(t.entity.Blocks[target].Name, "vector.body")
	})
}

// widthOf multiplies the factors of a loop's pragmas, of which package clang leaves a note.
func widthOf(u *unit, node syntax.Node, isVector bool) int {
	const widest = 1 << 20
	lanes, unrolled, pending := uint64(1), uint64(1), false
	for _, item := range u.Tuple(node) {
		property := u.Tuple(item.Node)
		if len(property) != 2 {
			continue
		}
		switch factor := min(max(property[1].Number, 1), widest); property[0].Text {
		case "weft.loop.lanes":
			if isVector {
				lanes = min(lanes*factor, widest)
			}
		case "weft.loop.unrolled":
			unrolled = factor
		case "llvm.loop.unroll.count":
			pending = true
		}
	}
	if pending {
		unrolled = 1
	}
	if lanes*unrolled == 1 {
		return 0
	}
	return int(min(lanes*unrolled, widest))
}

// readLoopProperty does not believe llvm.loop.unroll.disable, which -fno-unroll-loops and
// LLVM's own passes write too. Package clang gives the user's pragmas names of their own.
func (h *hintTable) readLoopProperty(u *unit, loop *ssa.Loop, name string, values []syntax.Item) {
	switch name {
	case "weft.loop.nounroll":
		loop.NoUnroll = true
	case "weft.loop.vectorize":
		loop.Vectorize = true
	case "llvm.loop.vectorize.enable":
		loop.Vectorize = len(values) == 1 && values[0].Number != 0
	case "llvm.loop.parallel_accesses":
		for _, value := range values {
			loop.Parallel = append(loop.Parallel, h.groups(u, value.Node)...)
		}
	}
}

// groups reads an access group, which is an empty node, or a list of them.
func (h *hintTable) groups(u *unit, node syntax.Node) []ssa.AccessGroup {
	members := u.Tuple(node)
	if len(members) == 0 {
		members = []syntax.Item{{Node: node}}
	}
	var groups []ssa.AccessGroup
	for _, member := range members {
		if member.Node != 0 {
			groups = append(groups, ssa.AccessGroup(h.number(u, member.Node)))
		}
	}
	return groups
}

func (h *hintTable) aliasing(u *unit, attached syntax.Attachments) *ssa.Aliasing {
	key := unitAttachments{u, attached}
	if h.aliasings[key] == nil {
		h.aliasings[key] = &ssa.Aliasing{
			Type: h.typeTag(u, attached.TypeTag), Groups: h.groups(u, attached.Groups),
			Scopes: h.scopes(u, attached.Scopes), NoAlias: h.scopes(u, attached.NoAlias),
		}
	}
	return h.aliasings[key]
}

// scopes reads a list of scopes whole or not at all, as a part of it could promise more.
func (h *hintTable) scopes(u *unit, list syntax.Node) []ssa.AliasScope {
	var scopes []ssa.AliasScope
	for _, item := range u.Tuple(list) {
		fields := u.Tuple(item.Node)
		if len(fields) < 2 || fields[1].Node == 0 {
			return nil
		}
		scopes = append(scopes, ssa.AliasScope{Domain: h.number(u, fields[1].Node), ID: h.number(u, item.Node)})
	}
	return scopes
}

func (h *hintTable) typeTag(u *unit, node syntax.Node) ssa.TypeTag {
	fields := u.Tuple(node)
	if len(fields) < 3 {
		return ssa.TypeTag{}
	}
	base, access := h.aliasType(u, fields[0].Node, 0), h.aliasType(u, fields[1].Node, 0)
	if base == nil || access == nil {
		return ssa.TypeTag{}
	}
	return ssa.TypeTag{Base: base, Access: access, Offset: fields[2].Number}
}

// aliasType reads a name and then pairs of a type and an offset. It returns nil for any other form.
func (h *hintTable) aliasType(u *unit, node syntax.Node, depth int) *ssa.AliasType {
	key := unitNode{u, node}
	if known, seen := h.types[key]; seen {
		return known
	}
	h.types[key] = nil // ends a cycle
	fields := u.Tuple(node)
	if len(fields) == 0 || fields[0].Node != 0 || depth > syntax.MaxNesting {
		return nil
	}
	read := &ssa.AliasType{Name: fields[0].Text}
	form := fmt.Appendf(nil, "%q", read.Name)
	for pair := range slices.Chunk(fields[1:], 2) {
		member := ssa.AliasMember{Type: h.aliasType(u, pair[0].Node, depth+1), Offset: pair[len(pair)-1].Number}
		if member.Type == nil {
			return nil
		}
		read.Members = append(read.Members, member)
		form = fmt.Appendf(form, " %p %d", member.Type, member.Offset)
	}
	if h.typesByForm[string(form)] == nil {
		h.typesByForm[string(form)] = read
	}
	h.types[key] = h.typesByForm[string(form)]
	return h.types[key]
}
