package configabi

import (
	"slices"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/witness"
)

// edit sets one field of the sample. A frame that becomes empty is left out.
type edit struct {
	frame layout.Frame
	field string
	value uint64
}

func decodeEdited(t *testing.T, edits []edit) error {
	image, f := sampleImage(t), sampleMapping(t).Fabric
	l := layout.New(f)
	settings, err := l.Unpack(image.configurations[0].stream)
	succeed(t, err)
	for _, e := range edits {
		index := slices.IndexFunc(settings, func(s layout.Setting) bool { return s.Frame == e.frame })
		if index < 0 {
			index, settings = len(settings), append(settings, l.Blank(e.frame))
		}
		settings[index].Values[slices.IndexFunc(l.Format(e.frame), func(f layout.Field) bool { return f.Name == e.field })] = e.value
	}
	settings = slices.DeleteFunc(settings, func(s layout.Setting) bool { return slices.Max(s.Values) == 0 })
	image.configurations[0].stream, err = l.Pack(settings)
	succeed(t, err)
	_, err = image.Decode(f)
	return err
}

func TestDecodeRefusesBadBits(t *testing.T) {
	load, result, add, spare := slotFrame(0, 0), slotFrame(1, 0), slotFrame(2, 1), slotFrame(1, 3)
	loadCounter := counterFrame(0, 1)
	link := layout.New(sampleMapping(t).Fabric).Link
	for want, edits := range map[string][]edit{
		"r0c2 slot 1: 31 is not a kind":         {{add, "kind", 31}},
		"the PE lacks the operation mul":        {{add, "op", uint64(arith.Mul)}},
		"load needs a memory port":              {{add, "kind", uint64(fabric.Load)}},
		"the unused field b.tag is not zero":    {{add, "b.tag", 1}},
		"the unused field weak is not zero":     {{load, "weak", 1}},
		"the unused field a.input is not zero":  {{spare, "a.input", 1}},
		"the contract is illegal":               {{load, "ordering", 4}},
		"parameter 1, but the host passes 1":    {{load, "a.value", 1}},
		"writes result 1, but the host reads 1": {{result, "result", 1}},
		"no slot writes result 0":               {{result, "kind", uint64(fabric.Trap)}},
		"there are 2 start slots":               {{spare, "kind", uint64(fabric.Start)}},
		"form a loop":                           {{link(leftToMiddle), "source", 2}, {link(middleToLeft), "source", 2}},
		"(r0c0 to r0c1), which nothing drives":  {{link(leftToMiddle), "source", 0}},
		"(r0c2 to r0c1), which nothing drives":  {{link(rightToMiddle), "source", 0}},
		"the select 3 picks no input of r0c2":   {{add, "a.input", 3}},
		"the select 0 picks no input of r0c1":   {{link(middleToRight), "source", 0}},
		"more than 1 links between registers":   {{link(middleToRight), "registered", 0}},
		"names r0c0 slot 3, which is empty":     {{add, "a.tag", 3}},
		"a result gives nothing":                {{result, "a.input", layout.LocalInput}, {result, "a.tag", 0}},
		"r0c0 counter 2 is not in use":          {{add, "a.counter", 2}},
		"already serves another edge":           {{add, "a.counter", 0}, {add, "a.tag", 2}},
		"belongs to slot 2, not 0":              {{loadCounter, "slot", 2}},
		"has the filter if_true, not always":    {{loadCounter, "filter", 2}},
		"starts with 6 credits":                 {{loadCounter, "credits", 6}},
		"starts with 0 credits":                 {{counterFrame(0, 0), "credits", 0}},
		"r0c1 counter 0: no operand returns":    {{counterFrame(1, 0), "credits", 1}},
	} {
		wantError(t, decodeEdited(t, edits), want)
	}
}

func TestEncodeRefusesBadMappings(t *testing.T) {
	const load, add, result = 1, 2, 3
	for want, change := range map[string]func(c *witness.Configuration){
		"no slot 4 at node 2":        func(c *witness.Configuration) { c.Slots[add].Index = 4 },
		"no slot 1 at node 3":        func(c *witness.Configuration) { c.Slots[add].Node = 3 },
		"r0c0 slot 2 is used twice":  func(c *witness.Configuration) { c.Slots[load].Index = 2 },
		"slot 9, does not exist":     func(c *witness.Configuration) { c.Slots[add].Sources[0].Slot = 9 },
		"link 0 does not enter r0c2": func(c *witness.Configuration) { c.Slots[add].Sources[0].Via = leftToMiddle },
		"the fabric has no link 4":   func(c *witness.Configuration) { c.Links[0].Link = 4 },
		"which nothing drives":       func(c *witness.Configuration) { c.Links = c.Links[1:] },
		"two slots write result 0": func(c *witness.Configuration) {
			c.Slots = append(c.Slots, c.Slots[result])
			c.Slots[len(c.Slots)-1].Index = 1
		},
		"more edges leave r0c0 than its 3 credit counters": func(c *witness.Configuration) {
			c.Slots[add].Instruction = instruction(t, "compute select i32 a=queue b=queue c=queue")
			c.Slots[add].Sources[1], c.Slots[add].Sources[2] = c.Slots[add].Sources[0], c.Slots[add].Sources[0]
		},
		"does not define the scope": func(c *witness.Configuration) {
			c.Slots[load].Instruction = instruction(t, `load i32 trigger=queue [atomic acquire align 4 scope "gpu":"block"]`)
		},
		// Two edges swap routes, and each finds the tag and the counter that it expects.
		"the route begins at r0c0, where its source is not": func(c *witness.Configuration) {
			c.Slots[add].Index = 0
			c.Slots[result].Instruction = instruction(t, "result a=queue b=queue register=0")
			c.Slots[result].Sources[0] = witness.Source{Slot: add, Via: leftToMiddle}
			c.Slots[result].Sources[1] = witness.Source{Slot: load, Via: rightToMiddle}
			c.Slots[0].Node, c.Slots[0].Index = 1, 1
			c.Slots[load].Sources[fabric.Trigger].Via = middleToLeft
			c.Links = append(c.Links, witness.LinkUse{Link: middleToLeft, From: fabric.NoLink})
		},
	} {
		m := sampleMapping(t)
		change(&m.Configurations[0])
		_, err := Encode(m)
		wantError(t, err, want)
	}
}
