package configabi

import (
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
)

// The sample is mapped by hand on a row of three PEs with a port at the left.
const sampleFabric = `
version: 1
name: row
topology: mesh
rows: 1
cols: 3
slots: 4
credits: 3
queue_depth: 5
ops: {integer: 1}
ports: {cols: 0}
`

// The links of the row.
const (
	leftToMiddle fabric.LinkID = iota
	middleToRight
	middleToLeft
	rightToMiddle
)

const sampleKernel = `weft-graph 1
file "next.c"
host "next" returns i32 at 1
  %p = argument ptr
  %r = temporary i32
  %r = launch 0 %p
  return %r

graph "next"
  $p = param ptr
  %go = start
  %x = load i32 $p, %go at 2:10
  %y = add i32 %x, 1 at 2:13
  result i32 %y
`

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func succeed(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func instruction(t failer, text string) fabric.Instruction {
	t.Helper()
	in, err := fabric.ParseInstruction(text)
	succeed(t, err)
	return in
}

func sampleMapping(t failer) *witness.Mapping {
	t.Helper()
	f, err := fabric.Parse("row.yaml", []byte(sampleFabric), nil)
	succeed(t, err)
	kernel, err := ir.ParseKernel("next.dfg", []byte(sampleKernel))
	succeed(t, err)
	type sources = [fabric.OperandCount]witness.Source
	return &witness.Mapping{Fabric: f, Kernel: kernel, Configurations: []witness.Configuration{{
		Slots: []witness.Slot{
			{Node: 0, Index: 2, Actor: 0, Instruction: instruction(t, "start")},
			{
				Node: 0, Index: 0, Actor: 1, Instruction: instruction(t, "load i32 a=$0 trigger=queue [plain]"),
				Sources: sources{fabric.Trigger: {Slot: 0, Via: fabric.NoLink}},
			},
			{
				Node: 2, Index: 1, Actor: 2, Instruction: instruction(t, "compute add i32 a=queue b=1"),
				Sources: sources{{Slot: 1, Via: middleToRight}},
			},
			{
				Node: 1, Index: 0, Actor: witness.NoActor, Instruction: instruction(t, "result a=queue register=0"),
				Sources: sources{{Slot: 2, Via: rightToMiddle}},
			},
		},
		Links: []witness.LinkUse{
			{Link: rightToMiddle, From: fabric.NoLink},
			{Link: middleToRight, From: leftToMiddle, Registered: true},
			{Link: leftToMiddle, From: fabric.NoLink},
		},
	}}}
}

// sampleBits follows from the table in docs/reference/images.md: 25 frames need 5 address
// bits, and S, T, N and D are 2, 2, 2 and 3.
const sampleBits = 10*5 + 4*(44+5*12+3*79) + 2*101 + 3*7 + 3*3

// The stream fills 26 words of 64 bits, and five short frames need no new one.
const sampleLoadCycles = 26 + 5

func sampleNetlist(t failer) *Netlist {
	type edges = [fabric.OperandCount]Edge
	slots := sampleMapping(t).Configurations[0].Slots
	stream := sampleImage(t).configurations[0].stream.Bytes
	return &Netlist{Params: 1, Results: 1, Stream: stream, StreamBits: sampleBits, LoadCycles: sampleLoadCycles, Slots: []Slot{
		{
			Node: 0, Index: 0, Instruction: slots[1].Instruction, Edges: edges{fabric.Trigger: {From: 1, Credits: 5}},
			Debug: Debug{Name: "load 1", Pos: ir.Position{File: "next.c", Line: 2, Column: 10}},
		},
		{Node: 0, Index: 2, Instruction: slots[0].Instruction, Debug: Debug{Name: "start 0"}},
		{Node: 1, Index: 0, Instruction: slots[3].Instruction, Edges: edges{{From: 3, Credits: 5}}, Debug: Debug{Name: "result 0"}},
		{
			Node: 2, Index: 1, Instruction: slots[2].Instruction, Edges: edges{{From: 0, Registers: 1, Credits: 5}},
			Debug: Debug{Name: "add 2", Pos: ir.Position{File: "next.c", Line: 2, Column: 13}},
		},
	}}
}

func sampleImage(t failer) *Image {
	t.Helper()
	image, err := Encode(sampleMapping(t))
	succeed(t, err)
	return image
}

func marshal(t failer, image *Image) []byte {
	t.Helper()
	data, err := image.MarshalBinary()
	succeed(t, err)
	return data
}

// decodeFile decodes an image for the fabric that it holds.
func decodeFile(data []byte) ([]*Netlist, error) {
	image, err := ParseImage("k.cfg", data)
	if err != nil {
		return nil, err
	}
	f, err := image.Fabric()
	if err != nil {
		return nil, err
	}
	return image.Decode(f)
}
