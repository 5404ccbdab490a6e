package fabric

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

var (
	operandNames = []string{A: "a", B: "b", C: "c", Trigger: "trigger", Gate: "gate"}
	modeNames    = []string{Unused: "unused", Immediate: "immediate", Parameter: "parameter", Queue: "queue", Held: "held"}
	filterNames  = []string{Always: "always", IfFalse: "if_false", IfTrue: "if_true"}
)

// maxDecimal is the greatest immediate that prints in decimal.
const maxDecimal = 0xffff

// OperandName returns the text form's name for one of A to Gate.
func OperandName(operand int) string { return nameAt(operandNames, operand) }

func (m Mode) String() string   { return nameAt(modeNames, int(m)) }
func (f Filter) String() string { return nameAt(filterNames, int(f)) }

func (k Kind) String() string {
	if int(k) >= len(forms) {
		return "invalid"
	}
	return forms[k].name
}

func nameAt(names []string, index int) string {
	if index < 0 || index >= len(names) {
		return "invalid"
	}
	return names[index]
}

// words collects the parts of a line.
type words []string

func (w *words) addIf(present bool, format string, args ...any) {
	if present {
		*w = append(*w, fmt.Sprintf(format, args...))
	}
}

// String returns in on one line, such as
//
//	compute fadd f64 a=0,feedback b=queue gate=queue,flag
//	load i32 a=$1 b=held,if_true,cast:32:64 gate=queue scale=4 strided [plain]
func (in *Instruction) String() string {
	line := words{in.Kind.String()}
	line.addIf(in.Kind.hasOperation(), "%s", in.Operation)
	line.addIf(in.Kind.hasType(), "%s", in.Access)
	for i, operand := range in.Operands {
		line.addIf(operand != Operand{}, "%s=%s", OperandName(i), operand.text())
	}
	line.addIf(in.Scale != 0, "scale=%d", in.Scale)
	line.addIf(in.Offset != 0, "offset=%d", in.Offset)
	line.addIf(in.Strided, "strided")
	line.addIf(in.MMIO, "mmio")
	line.addIf(in.Speculation != ir.Certain, "%s", in.Speculation)
	line.addIf(in.Vector.IsSet(), "vector=%dx%s", in.Vector.Lanes, in.Vector.Lane)
	line.addIf(in.Vector.Masked, "masked")
	line.addIf(in.Queue != 0, "payload=%d", in.Queue)
	line.addIf(in.DropsLast, "drops_last")
	line.addIf(in.Kind == Result, "register=%d", in.Result)
	line.addIf(in.Contract != nil, "[%s]", in.Contract)
	return strings.Join(line, " ")
}

func (o *Operand) text() string {
	var parts words
	switch {
	case o.Mode == Parameter:
		parts = words{fmt.Sprintf("$%d", o.Value)}
	case o.Mode == Immediate && o.Value > maxDecimal:
		parts = words{fmt.Sprintf("%#x", o.Value)}
	case o.Mode == Immediate:
		parts = words{strconv.FormatUint(o.Value, 10)}
	default:
		parts = words{o.Mode.String()}
	}
	parts.addIf(o.Filter != Always, "%s", o.Filter)
	parts.addIf(o.ReadsFlag, "flag")
	parts.addIf(o.Feedback, "feedback")
	parts.addIf(o.Cast != Cast{}, "cast:%d:%d", o.Cast.From, o.Cast.To)
	return strings.Join(parts, ",")
}

// ParseInstruction is the inverse of [Instruction.String], for an instruction that
// passes [Instruction.Check].
func ParseInstruction(text string) (Instruction, error) {
	var in Instruction
	if err := in.parse(text); err != nil {
		return Instruction{}, err
	}
	return in, nil
}

func (in *Instruction) parse(text string) error {
	line, contract, hasContract := strings.Cut(strings.TrimSpace(text), "[")
	if hasContract {
		if err := in.parseContract(contract); err != nil {
			return err
		}
	}
	attributes, err := in.parseHeading(strings.Fields(line))
	if err != nil {
		return err
	}
	var seen []string
	for _, attribute := range attributes {
		key, _, _ := strings.Cut(attribute, "=")
		if slices.Contains(seen, key) {
			return fmt.Errorf("%s appears twice", key)
		}
		seen = append(seen, key)
		if err := in.parseAttribute(attribute); err != nil {
			return fmt.Errorf("%.70q: %w", attribute, err)
		}
	}
	return in.Check()
}

func (in *Instruction) parseContract(text string) error {
	text, closed := strings.CutSuffix(text, "]")
	if !closed {
		return errors.New("a contract comes last, and ends with ]")
	}
	var err error
	in.Contract, err = ir.ParseContract(text)
	return err
}

// parseHeading reads the kind, operation and types, and returns what follows.
func (in *Instruction) parseHeading(fields []string) ([]string, error) {
	next := func() (word string) {
		if len(fields) > 0 {
			word, fields = fields[0], fields[1:]
		}
		return word
	}
	name := next()
	index := slices.IndexFunc(forms, func(f form) bool { return f.name == name })
	if index < 0 {
		return nil, fmt.Errorf("%.70q is not a kind of instruction", name)
	}
	in.Kind = Kind(index)
	var ok bool
	if in.Kind.hasType() {
		if in.Access, ok = arith.ParseType(next()); !ok {
			return nil, fmt.Errorf("%s needs a type, such as i32", in.Kind)
		}
	}
	if in.Kind.hasOperation() {
		if in.Operation, ok = parseOperation(next); !ok {
			return nil, fmt.Errorf("%s needs an operation, such as \"slt i32\" or \"sext i8 to i64\"", in.Kind)
		}
	}
	return fields, nil
}

func parseOperation(next func() string) (operation arith.Operation, ok bool) {
	if operation.Op, ok = arith.ParseOp(next()); !ok {
		return operation, false
	}
	if operation.Type, ok = arith.ParseType(next()); !ok || !operation.Op.Converts() {
		return operation, ok
	}
	if next() != "to" {
		return operation, false
	}
	operation.To, ok = arith.ParseType(next())
	return operation, ok
}

func (in *Instruction) parseAttribute(attribute string) error {
	key, value, _ := strings.Cut(attribute, "=")
	if index := slices.Index(operandNames, key); index >= 0 {
		return in.Operands[index].parse(value)
	}
	number, err := strconv.ParseInt(value, 10, 32)
	switch {
	case attribute == "strided":
		in.Strided = true
	case attribute == "mmio":
		in.MMIO = true
	case attribute == ir.Guess.String() && in.Speculation == ir.Certain:
		in.Speculation = ir.Guess
	case attribute == ir.Confirm.String() && in.Speculation == ir.Certain:
		in.Speculation = ir.Confirm
	case attribute == "drops_last":
		in.DropsLast = true
	case attribute == "masked":
		in.Vector.Masked = true
	case key == "vector":
		return in.parseVector(value)
	case key == "payload" && err == nil:
		in.Queue = int(number)
	case key == "scale" && err == nil:
		in.Scale = int32(number)
	case key == "offset" && err == nil:
		in.Offset = int32(number)
	case key == "register" && err == nil:
		in.Result = int(number)
	default:
		return errors.New("expected an operand, strided, mmio, guess, confirm, drops_last, vector, masked, " +
			"or scale, offset, payload or register with a 32-bit number")
	}
	return nil
}

func (in *Instruction) parseVector(text string) error {
	lanes, lane, _ := strings.Cut(text, "x")
	count, err := strconv.Atoi(lanes)
	laneType, ok := arith.ParseType(lane)
	in.Vector.Lanes, in.Vector.Lane = count, laneType
	return refuseIf(err != nil || !ok, "expected lanes and their type, such as 4xi32")
}

func (o *Operand) parse(text string) error {
	parts := strings.Split(text, ",")
	if err := o.parseSource(parts[0]); err != nil {
		return err
	}
	for _, part := range parts[1:] {
		switch filter := slices.Index(filterNames, part); {
		case filter >= 0 && o.Filter == Always:
			o.Filter = Filter(filter)
		case part == "flag":
			o.ReadsFlag = true
		case part == "feedback":
			o.Feedback = true
		case o.Cast != Cast{} || !o.Cast.parse(part):
			return errors.New("expected at most one each of if_false or if_true, flag, feedback and cast:FROM:TO")
		}
	}
	return nil
}

func (c *Cast) parse(text string) bool {
	_, err := fmt.Sscanf(text+"\n", "cast:%d:%d\n", &c.From, &c.To)
	return err == nil
}

func (o *Operand) parseSource(text string) error {
	for _, mode := range []Mode{Unused, Queue, Held} {
		if text == mode.String() {
			o.Mode = mode
			return nil
		}
	}
	o.Mode = Immediate
	if rest, isParameter := strings.CutPrefix(text, "$"); isParameter {
		o.Mode, text = Parameter, rest
	}
	var err error
	if o.Value, err = strconv.ParseUint(text, 0, 64); err != nil {
		return errors.New("expected queue, held, unused, a word such as 7, or a parameter such as $0")
	}
	return nil
}
