package configabi

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

const storedSample = "testdata/next_v1.cfg"

func TestSampleDecodes(t *testing.T) {
	stored, err := os.ReadFile(storedSample)
	succeed(t, err)
	for _, data := range [][]byte{stored, marshal(t, sampleImage(t))} {
		netlists, err := decodeFile(data)
		succeed(t, err)
		equal(t, "netlists", netlists, []*Netlist{sampleNetlist(t)})
		image, err := ParseImage("k.cfg", data)
		succeed(t, err)
		equal(t, "host code", image.Host(), &sampleMapping(t).Kernel.Host)
		equal(t, "file", marshal(t, image), data)
	}
}

func TestDamagedFiles(t *testing.T) {
	data := marshal(t, sampleImage(t))
	for size := range data {
		_, err := ParseImage("k.cfg", data[:size])
		wantError(t, err, "k.cfg: the image is truncated")
	}
	for i := range 8 * len(data) {
		damaged := slices.Clone(data)
		damaged[i/8] ^= 1 << (i % 8)
		want := "k.cfg: "
		if i/8 >= bodyAt {
			want = "k.cfg: the image is corrupt: its checksum is wrong"
		}
		_, err := ParseImage("k.cfg", damaged)
		wantError(t, err, want)
	}
	_, err := ParseImage("k.cfg", append(data, 0))
	wantError(t, err, "bytes follow its end")
	_, err = ParseImage("k.cfg", []byte(sampleKernel))
	wantError(t, err, "not a configuration image")
	equal(t, "IsImage", []bool{IsImage(data), IsImage([]byte(sampleKernel)), IsImage(nil)}, []bool{true, false, false})
	data[versionAt] = 3
	_, err = ParseImage("k.cfg", data)
	wantError(t, err, "version 3, but this weft reads up to 2; upgrade weft")
}

func TestInconsistentSections(t *testing.T) {
	for want, change := range map[string]func(im *Image){
		"does not match its digest":      func(im *Image) { im.digest[0]++ },
		"embedded fabric:1:1":            func(im *Image) { im.description = nil },
		"embedded host code":             func(im *Image) { im.hostText = nil },
		"configuration 0 does not exist": func(im *Image) { im.configurations = nil },
		"must read [i8]":                 func(im *Image) { im.configurations[0].signature.Params[0] = arith.I8 },
		"sections are malformed":         func(im *Image) { im.configurations[0].stream.Length += 800 },
		"debug section is malformed":     func(im *Image) { im.configurations[0].debug = []byte{0, 0, 9} },
		"its sections are malformed":     func(im *Image) { im.configurations[0].signature.Results = make([]arith.Type, 1<<21+1) },
	} {
		image := sampleImage(t)
		change(image)
		_, err := decodeFile(marshal(t, image))
		wantError(t, err, want)
	}
}

func TestOnlyTheSameHardwareFits(t *testing.T) {
	image, f := sampleImage(t), sampleMapping(t).Fabric
	renamed, err := f.With("name=other")
	succeed(t, err)
	_, err = image.Decode(renamed)
	succeed(t, err)
	slower, err := f.With("memory.load_latency=2")
	succeed(t, err)
	_, err = image.Decode(slower)
	wantError(t, err, "the image was made for the fabric with digest")
}

func TestDebugSectionHasNoSay(t *testing.T) {
	image, want := sampleImage(t), sampleNetlist(t)
	image.configurations[0].debug = nil
	for i := range want.Slots {
		want.Slots[i].Debug = Debug{}
	}
	got, err := decodeFile(marshal(t, image))
	succeed(t, err)
	equal(t, "netlist", got[0], want)
}

func TestEveryBitCounts(t *testing.T) {
	image, f, original := sampleImage(t), sampleMapping(t).Fabric, sampleNetlist(t)
	bits, err := image.Bits(0)
	succeed(t, err)
	equal(t, "bits", len(bits), sampleBits)
	for i, bit := range bits {
		flipped, err := image.WithBitFlipped(0, i)
		succeed(t, err)
		reread, err := ParseImage("k.cfg", marshal(t, flipped))
		succeed(t, err)
		netlists, err := reread.Decode(f)
		if err == nil && reflect.DeepEqual(netlists[0].Slots, original.Slots) {
			t.Errorf("flipping %+v changes nothing", bit)
		}
		if bit.Frame == "r0c2 slot 1" && bit.Field == "b.value" {
			succeed(t, err)
			equal(t, "is set", bit.Set, bit.Index == 0)
			equal(t, "addend", netlists[0].Slots[3].Instruction.Operands[fabric.B].Value, 1^uint64(1)<<bit.Index)
		}
	}
	equal(t, "the original", image, sampleImage(t))
	_, err = image.WithBitFlipped(0, len(bits))
	wantError(t, err, "has no bit")
	_, err = image.Bits(1)
	wantError(t, err, "has no configuration 1")
}

// seal gives a body a valid header and checksum, so that fuzzing gets past them.
func seal(body []byte) []byte {
	data := binary.LittleEndian.AppendUint32([]byte(magic), newestVersion)
	data = binary.LittleEndian.AppendUint32(data, uint32(bodyAt+len(body)+checksumSize))
	data = append(data, body...)
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func FuzzImage(f *testing.F) {
	data := marshal(f, sampleImage(f))
	f.Add(data[bodyAt : len(data)-checksumSize])
	row := sampleMapping(f).Fabric
	f.Fuzz(func(t *testing.T, body []byte) {
		image, err := ParseImage("k.cfg", seal(body))
		if err != nil {
			return
		}
		netlists, _ := image.Decode(row)
		for _, netlist := range netlists {
			checkPromises(t, row, netlist)
		}
	})
}

// checkPromises asserts what a simulator may assume of a netlist.
func checkPromises(t failer, f *fabric.Fabric, netlist *Netlist) {
	for _, slot := range netlist.Slots {
		in, pe := &slot.Instruction, &f.Nodes[slot.Node]
		succeed(t, in.Check())
		sound := slot.Index < pe.Slots && f.Latency(slot.Node, in) > 0 && (in.Kind != fabric.Result || in.Result < netlist.Results)
		for i, operand := range in.Operands {
			if edge := slot.Edges[i]; operand.HasEdge() {
				sound = sound && within(edge.From, netlist.Slots) && edge.Credits >= 1 && edge.Credits <= pe.QueueDepth
			}
			sound = sound && (operand.Mode != fabric.Parameter || operand.Value < uint64(netlist.Params))
		}
		if !sound {
			t.Fatalf("cannot run %+v", slot)
		}
	}
}
