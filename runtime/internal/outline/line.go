package outline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
	"github.com/weft/weft/runtime/internal/wording"
)

// loopName matches FILE:LINE, and FILE:LINE#N for one of the copies that a compiler has made of that loop.
var loopName = regexp.MustCompile(`^(.*[^:]):(\d{1,9})(#\d+)?$`)

// NamesLoop reports whether a kernel's name is a place in the source.
func NamesLoop(name string) bool { return loopName.MatchString(name) }

// copyName names the loops of one line, from number 0.
func copyName(line string, number int) string {
	if number == 0 {
		return line
	}
	return fmt.Sprintf("%s#%d", line, number+1)
}

// ExtractLoops makes a function of each loop that is among the names. It returns the names of functions only.
func ExtractLoops(program *ssa.Program, names []string) (*ssa.Program, []string, error) {
	if !slices.ContainsFunc(names, NamesLoop) {
		return program, names, nil
	}
	changed := editable(program)
	var functions []string
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		if !NamesLoop(name) {
			functions = append(functions, name)
			continue
		}
		extracted, err := extract(changed, name)
		if err != nil {
			return nil, nil, err
		}
		functions = append(functions, extracted...)
	}
	return changed, functions, nil
}

func extract(program *ssa.Program, name string) (extracted []string, err error) {
	groups := loopName.FindStringSubmatch(name)
	line, _ := strconv.Atoi(groups[2]) // nine digits fit
	place, copies := ir.Position{File: groups[1], Line: int32(line)}, 0
	var others []ir.Position
	g := newCallGraph(program)
	for id, f := range slices.Clone(program.Funcs) {
		if !f.Defined() {
			continue
		}
		n, names := newNest(tidied(f)), map[*region]string{}
		var regions []*region
		for _, l := range n.loops {
			if !isFile(l.Pos.File, place.File) || l.Pos.Line != place.Line {
				others = append(others, l.Pos)
				continue
			}
			if l.parent != nil && l.parent.Pos.Line == place.Line && l.parent.Pos.File == l.Pos.File {
				continue
			}
			own := copyName(place.String(), copies)
			if copies++; groups[3] != "" && own != name && own+"#1" != name {
				continue
			}
			if use := g.frameUseIn(n, l); use != nil {
				return nil, ir.Errorf(l.Pos, "the loop cannot be taken out of its function, because of %s", use).
					WithRemedy("name the function with --kernel, or a loop inside this one")
			}
			r := &region{blocks: l.blocks, loops: []*loop{l}, pos: l.Pos}
			regions, names[r], extracted = append(regions, r), own, append(extracted, own)
		}
		if len(regions) > 0 {
			left, _ := cut(program, n, regions, func(r *region) string { return names[r] })
			program.Funcs[id] = left
		}
	}
	if len(extracted) == 0 {
		return nil, errNoLoop(name, place, others)
	}
	return extracted, nil
}

// isFile reports whether a user may mean a path by a name: one of the two has only more folders in front.
func isFile(path, name string) bool {
	path, name = "/"+filepath.ToSlash(filepath.Clean(path)), "/"+filepath.ToSlash(filepath.Clean(name))
	return strings.HasSuffix(path, name) || strings.HasSuffix(name, path)
}

// frameUseIn returns what a loop leaves in its function's frame, or nil. That would not outlast a function of its own.
func (g *callGraph) frameUseIn(n *nest, l *loop) *Obstacle {
	for _, id := range l.blocks {
		for i := range n.Blocks[id].Instrs {
			switch instr := &n.Blocks[id].Instrs[i]; {
			case instr.Kind == ssa.Alloca, instr.Kind == ssa.StackSave, instr.Kind == ssa.StackRestore:
				return &Obstacle{What: ownStack, Pos: instr.Pos}
			case ssaedit.CallsSetjmp(g.program, n.Func, instr):
				return &Obstacle{What: "setjmp", Pos: instr.Pos}
			}
		}
	}
	return nil
}

func errNoLoop(name string, place ir.Position, others []ir.Position) error {
	err := ir.Errorf(ir.Position{}, "the program has no loop that begins at %s, though the compiler may have removed one", name)
	inFile := slices.DeleteFunc(slices.Clone(others), func(pos ir.Position) bool { return !isFile(pos.File, place.File) })
	if len(inFile) > 0 {
		others = inFile
	}
	if len(others) == 0 {
		return err
	}
	distance := func(pos ir.Position) int32 { return max(pos.Line-place.Line, place.Line-pos.Line) }
	slices.SortStableFunc(others, func(a, b ir.Position) int { return cmp.Compare(distance(a), distance(b)) })
	return err.WithRemedy("the nearest are %s", listLines(others))
}

func listLines(places []ir.Position) string {
	var lines []string
	for _, pos := range places {
		if !slices.Contains(lines, wording.Line(pos)) {
			lines = append(lines, wording.Line(pos))
		}
	}
	return wording.Listed(lines)
}
