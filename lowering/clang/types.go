package clang

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Types is what debug information says of a program's variables. LLVM's own types have no sign.
type Types struct{ units []typeUnit }

// typeUnit is the debug information of one file.
type typeUnit struct {
	nodes     map[string]typeNode // by a reference such as "!12"
	variables map[string][]string // the types of the globals and locals of each name
	pointees  []string
}

// typeNode holds the fields of a node by their names, its kind under "", and a list's items under "items".
type typeNode map[string]string

var (
	debugNode   = regexp.MustCompile(`^(!\d+) = (?:distinct )?!(\w*)[({](.*)[)}]$`)
	debugField  = regexp.MustCompile(`(\w+): ("[^"]*"|[^,]*)`)
	debugGlobal = regexp.MustCompile(`^@("[^"]*"|\S+) = .*!dbg (!\d+)`)
)

// ReadTypes compiles the files once more, with full debug information.
func ReadTypes(ctx context.Context, paths []string, options Options) (*Types, error) {
	options.AsWritten, options.Warnings = true, nil
	files, err := prepare(ctx, paths, options, "-g", "-fstandalone-debug")
	if err != nil {
		return nil, err
	}
	types := &Types{}
	for _, f := range files {
		types.units = append(types.units, readTypeUnit(string(f.text)))
	}
	return types, nil
}

func readTypeUnit(text string) typeUnit {
	u := typeUnit{nodes: map[string]typeNode{}, variables: map[string][]string{}}
	globals := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		if global := debugGlobal.FindStringSubmatch(line); global != nil {
			globals[symbolName(global[1])] = global[2]
		} else if parts := debugNode.FindStringSubmatch(line); parts != nil {
			u.add(parts[1], parts[2], parts[3])
		}
	}
	for name, expression := range globals {
		u.variables[name] = []string{u.nodes[u.nodes[expression]["var"]]["type"]}
	}
	return u
}

func (u *typeUnit) add(reference, kind, fields string) {
	node := typeNode{"": kind, "items": fields}
	for _, field := range debugField.FindAllStringSubmatch(fields, -1) {
		node[field[1]] = strings.Trim(field[2], `"`)
	}
	u.nodes[reference] = node
	switch {
	case kind == "DILocalVariable":
		u.variables[node["name"]] = append(u.variables[node["name"]], node["type"])
	case node["tag"] == "DW_TAG_pointer_type":
		u.pointees = append(u.pointees, node["baseType"])
	}
}

// IsUnsigned reports whether the integer of some size at an offset of a variable is unsigned. A block without a
// name may hold any type that the program points to, and then all that have an atomic integer there must agree.
func (t *Types) IsUnsigned(variable string, variableSize, offset, size uint64) bool {
	var found []leaf
	for _, u := range t.units {
		for _, of := range u.variables[variable] {
			found = append(found, u.leavesAt(of, 8*offset, 8*size, leaf{})...)
		}
		for _, of := range u.pointees {
			if bits := u.bitsOf(of); variable == "" && bits > 0 && 8*variableSize%bits == 0 {
				found = append(found, u.leavesAt(of, 8*offset%bits, 8*size, leaf{})...)
			}
		}
	}
	if slices.ContainsFunc(found, func(l leaf) bool { return l.atomic }) {
		found = slices.DeleteFunc(found, func(l leaf) bool { return !l.atomic })
	}
	return len(found) > 0 && !slices.ContainsFunc(found, func(l leaf) bool { return !l.unsigned })
}

// leaf is an integer within a type.
type leaf struct {
	unsigned, atomic bool
	depth            int
}

// maxTypeDepth ends the walk through text that was not clang's, and may have a cycle.
const maxTypeDepth = 64

func (n typeNode) number(field string) uint64 {
	number, _ := strconv.ParseUint(n[field], 10, 64) // one that is left out is 0
	return number
}

func (u *typeUnit) bitsOf(of string) uint64 {
	for depth := 0; u.nodes[of]["size"] == "" && depth < maxTypeDepth; depth++ {
		of = u.nodes[of]["baseType"]
	}
	return u.nodes[of].number("size")
}

// leavesAt takes an offset and a size in bits. A union may have several integers there.
func (u *typeUnit) leavesAt(of string, offset, size uint64, within leaf) (found []leaf) {
	node := u.nodes[of]
	within.atomic = within.atomic || node["tag"] == "DW_TAG_atomic_type" || strings.HasPrefix(node["name"], "atomic<")
	switch within.depth++; {
	case node == nil, within.depth > maxTypeDepth, node["tag"] == "DW_TAG_pointer_type":
	case node[""] == "DIBasicType":
		if within.unsigned = strings.HasPrefix(node["encoding"], "DW_ATE_unsigned"); offset == 0 && node.number("size") == size {
			found = append(found, within)
		}
	case node["tag"] == "DW_TAG_array_type":
		found = u.leavesAt(node["baseType"], offset%max(u.bitsOf(node["baseType"]), 1), size, within)
	case node["baseType"] != "":
		found = u.leavesAt(node["baseType"], offset, size, within)
	default:
		for reference := range strings.SplitSeq(u.nodes[node["elements"]]["items"], ", ") {
			member := u.nodes[reference]
			isData := member["tag"] == "DW_TAG_member" && !strings.Contains(member["flags"], "Static") || member["tag"] == "DW_TAG_inheritance"
			if inner := offset - member.number("offset"); isData && inner < u.bitsOf(reference) {
				found = append(found, u.leavesAt(reference, inner, size, within)...)
			}
		}
	}
	return found
}
