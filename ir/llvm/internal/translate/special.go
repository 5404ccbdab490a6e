package translate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/llvm/internal/syntax"
	"github.com/weft/weft/ir/ssa"
)

// kernelAnnotation is what WEFT_KERNEL attaches to a function.
const kernelAnnotation = "weft.kernel\x00"

const defaultPriority = 65535

// otherHookSection matches the older and foreign sections that list functions to run.
var otherHookSection = regexp.MustCompile(`^\.(preinit_array|ctors|dtors)\b|^\.CRT\$X|,__mod_(init|term)_func`)

// hook is a constructor or a destructor.
type hook struct {
	priority uint64
	function ssa.FuncID
}

// readSpecialVariables finds the kernels, constructors and destructors.
func (l *linker) readSpecialVariables() {
	var constructors, destructors []hook
	for _, u := range l.units {
		for _, index := range MarkedKernels(u.Module) {
			if e := u.entities[index]; e.Defined && e.Kind == syntax.Function {
				l.program.Funcs[e.address.Bits].Kernel = true
			}
		}
		for _, e := range u.entities {
			switch {
			case e.unit != u || e.Kind != syntax.Variable || !e.Defined:
			case e.Name == "llvm.global_ctors":
				constructors = append(constructors, l.listedHooks(e)...)
			case e.Name == "llvm.global_dtors":
				destructors = append(destructors, l.listedHooks(e)...)
			case u.isLibrary && (e.Name == "llvm.used" || e.Name == "llvm.compiler.used"):
				l.keepListed(e)
			case strings.HasPrefix(e.Section, ".init_array"):
				constructors = append(constructors, l.sectionHooks(e)...)
			case strings.HasPrefix(e.Section, ".fini_array"):
				destructors = append(destructors, l.sectionHooks(e)...)
			case otherHookSection.MatchString(e.Section):
				refuse(e.position(), "use __attribute__((constructor)) or ((destructor))", "the functions in section %s would not run", e.Section)
			}
		}
	}
	l.program.Constructors, l.program.Destructors = byPriority(constructors), byPriority(destructors)
	slices.Reverse(l.program.Destructors)
}

// keepListed puts what a library marks as used in the program.
func (l *linker) keepListed(list *entity) {
	for _, element := range elementsOf(&list.Value) {
		if kept := list.unit.entityIn(&element); kept != nil {
			l.addressOf(kept, list.position())
		}
	}
}

// refuseSectionBounds reports a weak use of the symbols that a native linker puts
// around a section. They would be null, and make it look empty.
func (l *linker) refuseSectionBounds() {
	for _, e := range l.entities {
		if e.Section == "" {
			continue
		}
		for _, name := range []string{"__start_" + e.Section, "__stop_" + e.Section} {
			if bound := l.names[name]; bound != nil && !bound.Defined && !bound.required && bound.address.Kind != ssa.Local {
				refuse(e.position(), "list its contents in an array", "section %s is not laid out in one piece, so %s has no value", e.Section, name)
			}
		}
	}
}

func byPriority(hooks []hook) []ssa.FuncID {
	slices.SortStableFunc(hooks, func(a, b hook) int { return cmp.Compare(a.priority, b.priority) })
	var functions []ssa.FuncID
	for _, h := range hooks {
		functions = append(functions, h.function)
	}
	return functions
}

// listedHooks reads entries of a priority, a function and, optionally, the
// variable without which the function is not wanted.
func (l *linker) listedHooks(list *entity) []hook {
	var hooks []hook
	for _, entry := range elementsOf(&list.Value) {
		fields := elementsOf(&entry)
		if len(fields) < 2 {
			fail(list.position(), "an entry of @%s needs a priority and a function", list.Name)
		}
		if len(fields) > 2 {
			if owner := list.unit.entityIn(&fields[2]); owner != nil && owner.Defined && owner.unit != list.unit {
				continue
			}
		}
		hooks = append(hooks, l.hooksIn(list, &fields[1], fields[0].Bits)...)
	}
	return hooks
}

func (l *linker) sectionHooks(e *entity) []hook {
	priority, err := strconv.ParseUint(e.Section[strings.LastIndexByte(e.Section, '.')+1:], 10, 32)
	if err != nil {
		priority = defaultPriority
	}
	return l.hooksIn(e, &e.Value, priority)
}

func (l *linker) hooksIn(owner *entity, pointers *syntax.Operand, priority uint64) []hook {
	var hooks []hook
	for _, word := range l.newEvaluator(owner).evaluate(pointers) {
		if len(word.terms) != 1 || word.terms[0].Target.Kind != ssa.FuncAddress {
			fail(owner.position(), "@%s lists something that is not a function", owner.Name)
		}
		hooks = append(hooks, hook{priority, ssa.FuncID(word.terms[0].Target.Bits)})
	}
	return hooks
}

// MarkedKernels returns the indices of the symbols that carry WEFT_KERNEL.
func MarkedKernels(module *syntax.Module) []int {
	var kernels []int
	for _, symbol := range module.Symbols {
		if symbol.Name != "llvm.global.annotations" {
			continue
		}
		for _, entry := range elementsOf(&symbol.Value) {
			fields := elementsOf(&entry)
			if len(fields) < 2 {
				continue
			}
			subject, hasSubject := symbolIn(&fields[0])
			note, hasNote := symbolIn(&fields[1])
			if hasSubject && hasNote && holdsText(module.Symbols[note], kernelAnnotation) {
				kernels = append(kernels, subject)
			}
		}
	}
	return kernels
}

func holdsText(symbol *syntax.Symbol, text string) bool {
	return symbol.Value.Kind == syntax.Bytes && symbol.Value.Detail.Bytes == text
}

func elementsOf(constant *syntax.Operand) []syntax.Operand {
	if constant.Kind != syntax.Elements {
		return nil
	}
	return constant.Detail.Elements
}

// symbolIn returns the index of the symbol that an operand names, looking
// through the casts that typed pointers need.
func symbolIn(operand *syntax.Operand) (int, bool) {
	for operand.Kind == syntax.Expression && onlyRetypes(operand.Detail.Expression) {
		operand = &operand.Detail.Expression.Operands[0]
	}
	return int(operand.Bits), operand.Kind == syntax.SymbolRef
}

func onlyRetypes(expression *syntax.Instr) bool {
	if expression.Opcode != syntax.GetElementPtr {
		return expression.Op == arith.Bitcast
	}
	return !slices.ContainsFunc(expression.Operands[1:], func(index syntax.Operand) bool {
		return index.Kind != syntax.Word || index.Bits != 0
	})
}
