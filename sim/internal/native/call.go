package native

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// role says how a stack runs a program. It is zero for a program that is no function.
type role struct {
	function *Function
	logs     bool
}

const (
	roomField   = int32(unsafe.Offsetof(Frame{}.Room))
	atField     = int32(unsafe.Offsetof(Frame{}.At))
	belowField  = int32(unsafe.Offsetof(Frame{}.Below))
	stackField  = int32(unsafe.Offsetof(Frame{}.stack))
	resumeField = int32(unsafe.Offsetof(Frame{}.resume))

	topField   = int32(unsafe.Offsetof(Stack{}.Top))
	logField   = int32(unsafe.Offsetof(Stack{}.Log))
	linksField = int32(unsafe.Offsetof(Stack{}.links))
	// A slice is a pointer, a length and a capacity.
	lengthField, capacityField = 8, 16

	linkSize       = int32(unsafe.Sizeof(link{}))
	addressField   = int32(unsafe.Offsetof(link{}.address))
	signatureField = int32(unsafe.Offsetof(link{}.signature))
	entryField     = int32(unsafe.Offsetof(link{}.entry))
	costField      = int32(unsafe.Offsetof(link{}.cost))
	idleField      = int32(unsafe.Offsetof(link{}.idle))

	accessSize = int32(unsafe.Sizeof(sim.EarlyAccess{}))
	cycleField = int32(unsafe.Offsetof(sim.EarlyAccess{}.Cycle))
	placeField = int32(unsafe.Offsetof(sim.EarlyAccess{}.Place))

	// roomSigns are the sign bits of a Room that is read as one word.
	roomSigns = 1<<63 | 1<<31
)

// exit translates an Exit or a Return.
func (t *translator) exit(in *code.Instr) {
	t.resumes[t.pc+1] = true
	switch {
	case in.Signature() != 0 && t.function != nil:
		t.call(in)
	case in.Kind == code.Return && t.function != nil:
		t.returnToCaller(in)
	default:
		t.leaveAt(t.pc)
	}
}

// call does what [Stack.Push] and its caller do, if the callee is linked, has an idle frame and
// finds room. The callee returns with its frame in RCX.
func (t *translator) call(in *code.Instr) {
	const callee, link = x86.RCX, x86.RDX
	args, results := t.program.Exchanged(in)
	t.findLink(in)
	t.fetch(callee, x86.At(link, idleField))
	t.Emit(x86.Test.Wide(), callee, x86.In(callee))
	t.stopIf(x86.Equal)
	t.fetch(x86.RAX, x86.At(frameBase, roomField))
	t.Emit(x86.Sub.From().Wide(), x86.RAX, x86.At(link, costField))
	t.Emit(x86.Test.Wide(), x86.RAX, t.pooled(roomSigns))
	t.stopIf(x86.NotEqual)

	t.put(x86.At(callee, roomField), x86.RAX)
	t.fetch(x86.RAX, x86.At(callee, belowField))
	t.put(x86.At(link, idleField), x86.RAX)
	t.put(x86.At(callee, belowField), frameBase)
	t.pass(args, callee)
	kept := slices.DeleteFunc(t.residents(nil, t.pc+1), func(r code.Register) bool { return slices.Contains(results, r) })
	t.spill(kept)
	resume := t.NewLabel()
	t.Emit(x86.Lea.Wide(), x86.RAX, x86.AtLabel(resume))
	t.put(x86.At(callee, resumeField), x86.RAX)
	t.EmitOne(x86.StoreImmediate, x86.At(frameBase, atField), int32(t.pc))
	t.move(frameBase, callee)
	t.EmitOne(x86.JumpThrough, x86.At(link, entryField))

	t.Place(resume)
	for i, r := range results {
		result := t.work(r, x86.RAX)
		t.fetch(result, argumentIn(callee, i))
		t.write(r, result)
	}
	t.reload(kept)
}

// findLink puts the link of a call's callee in RDX, or ends the run if there is none that fits.
func (t *translator) findLink(in *code.Instr) {
	const stack, link = x86.RCX, x86.RDX
	t.fetch(stack, x86.At(frameBase, stackField))
	address, isDirect := t.constant(in.A)
	if isDirect {
		t.Set(link, address>>32)
	} else {
		t.moveTo(link, in.A)
		t.shift(x86.ShrBy, link, 32)
	}
	t.Emit(x86.Cmp.From().Wide(), link, x86.At(stack, linksField+lengthField))
	t.stopIf(x86.AboveOrEqual)
	t.shift(x86.ShlBy, link, bits.TrailingZeros(uint(linkSize)))
	t.Emit(x86.Add.From().Wide(), link, x86.At(stack, linksField))
	t.Emit(x86.Cmp.From().Wide(), t.read(in.A, x86.RAX), x86.At(link, addressField))
	t.stopIf(x86.NotEqual)
	t.withImmediate(x86.Cmp, 4, x86.At(link, signatureField), int32(in.Signature()))
	t.stopIf(x86.NotEqual)
}

func argumentIn(frame x86.Register, i int) x86.Operand {
	return x86.At(frame, 8*int32(code.Argument(i)))
}

// pass copies words into the argument cells of a frame, by way of RAX.
func (t *translator) pass(words []code.Register, frame x86.Register) {
	for i, r := range words {
		if home := t.homes[r]; home != inFrame {
			t.put(argumentIn(frame, i), home)
		} else {
			t.put(argumentIn(frame, i), t.read(r, x86.RAX))
		}
	}
}

// returnToCaller does what [Stack.Pop] does, if compiled code has made the call. The results,
// none of which may be an argument's cell, take the place of the arguments.
func (t *translator) returnToCaller(in *code.Instr) {
	const callee, links = x86.RCX, x86.RDX
	t.withImmediate(x86.Cmp, 8, x86.At(frameBase, resumeField), 0)
	t.stopIf(x86.Equal)
	results, _ := t.program.Exchanged(in)
	t.pass(results, frameBase)
	t.move(callee, frameBase)
	t.fetch(frameBase, x86.At(callee, belowField))
	t.fetch(links, x86.At(callee, stackField))
	t.fetch(links, x86.At(links, linksField))
	idle := x86.At(links, int32(t.function.Address>>32)*linkSize+idleField)
	t.fetch(x86.RAX, idle)
	t.put(x86.At(callee, belowField), x86.RAX)
	t.put(idle, callee)
	t.EmitOne(x86.JumpThrough, x86.At(callee, resumeField))
}

// charge comes before a jump or a branch.
func (t *translator) charge(in *code.Instr) {
	if amount := in.Charged(); amount != 0 {
		t.Emit(x86.Add.From().Wide(), t.homes[code.Clock], t.pooled(amount))
	}
}

// publishFrame tells the stack in which frame the run ends.
func (t *translator) publishFrame() {
	if t.function != nil {
		t.fetch(x86.RCX, x86.At(frameBase, stackField))
		t.put(x86.At(x86.RCX, topField), frameBase)
	}
}

// access translates a Load or a Store.
func (t *translator) access(in *code.Instr) {
	if t.function != nil && t.function.CacheSiteOf != nil {
		t.accessIfHit(in, t.function.CacheSiteOf(t.pc))
		return
	}
	if t.logs && t.function.PlaceOf(t.pc) == nil {
		t.leaveToGo()
		return
	}
	t.address(in)
	if t.logs {
		t.draftLogEntry()
	}
	if in.Kind == code.Load {
		t.loadFrom(in, t.simulated(in, readableField))
	} else {
		t.storeTo(in, t.simulated(in, writableField))
	}
	if t.logs {
		t.fetch(x86.RCX, x86.At(frameBase, stackField))
		t.withImmediate(x86.Add, 8, x86.At(x86.RCX, logField+lengthField), 1)
	}
}

// draftLogEntry writes the entry after the log's last for the address in RAX. It counts only once the access is made.
func (t *translator) draftLogEntry() {
	const stack, entry = x86.RCX, x86.RDX
	t.fetch(stack, x86.At(frameBase, stackField))
	t.fetch(entry, x86.At(stack, logField+lengthField))
	t.Emit(x86.Cmp.From().Wide(), entry, x86.At(stack, logField+capacityField))
	t.stopIf(x86.AboveOrEqual)
	t.Emit(x86.MultiplyBy.Wide(), entry, x86.In(entry), accessSize)
	t.Emit(x86.Add.From().Wide(), entry, x86.At(stack, logField))
	t.put(x86.At(entry, 0), x86.RAX)
	t.put(x86.At(entry, cycleField), t.homes[code.Clock])
	t.Set(x86.RCX, uint64(uintptr(unsafe.Pointer(t.function.PlaceOf(t.pc)))))
	t.put(x86.At(entry, placeField), x86.RCX)
}
