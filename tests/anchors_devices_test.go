package tests

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/testenv"
)

// probe is a device that logs its accesses, and answers a read with how many it has seen.
type probe struct {
	log      []string
	accesses []device.Access
}

func (p *probe) Read(access device.Access) (uint64, error) {
	p.log, p.accesses = append(p.log, fmt.Sprintf("read %d+%d", access.Offset, access.Size)), append(p.accesses, access)
	return uint64(len(p.log)), nil
}

func (p *probe) Write(access device.Access, value uint64) error {
	p.log, p.accesses = append(p.log, fmt.Sprintf("write %d+%d %d", access.Offset, access.Size, value)), append(p.accesses, access)
	return nil
}

const probeGlobal = "@probe = external addrspace(77) global [4 x i32]"

func TestStandardDevices(t *testing.T) {
	s := samples(t, "testdata/contracts/devices.c")[0]
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		program := load(t, compiler, s.path)
		for _, on := range everyTarget() {
			expectOutput(t, program, runtime.Options{On: on, Seed: 1, Effort: 0.1}, s.output)
		}
	})
}

// Nothing is dropped for being unused or overwritten, merged, or repeated to measure the speed-up.
func TestADeviceSeesEachAccessOnceAndInOrder(t *testing.T) {
	const body = "%second = getelementptr i32, ptr addrspace(77) @probe, i64 1; br label %loop; " +
		"loop:; %i = phi i32 [0, %entry], [%next, %loop]; " +
		"%unused = load volatile i8, ptr addrspace(77) @probe; %x = load volatile i32, ptr addrspace(77) @probe; " +
		"store volatile i32 %x, ptr addrspace(77) %second; store volatile <2 x i8> <i8 1, i8 1>, ptr addrspace(77) %second; " +
		"%next = add i32 %i, 1; %more = icmp slt i32 %next, 5; br i1 %more, label %loop, label %done; done:"
	var want []string
	for i := range 5 {
		want = append(want, "read 0+1", "read 0+4", fmt.Sprint("write 4+4 ", 4*i+2), "write 4+2 257")
	}
	for _, on := range everyTarget() {
		for _, options := range []runtime.Options{{}, {Seed: 5, Unroll: 2}, {MaxActors: 4}} {
			p := &probe{}
			options.On, options.Effort, options.Devices = on, 0.1, map[string]device.Device{"probe": p}
			run(t, loneKernel(t, probeGlobal, body), options)
			if !slices.Equal(p.log, want) {
				t.Errorf("on %s with seed %d the device saw %q", on, options.Seed, p.log)
			}
		}
	}
}

func TestThreadsReachADeviceInTheOrderOfTheClock(t *testing.T) {
	body := strings.Repeat("store volatile i32 1, ptr addrspace(77) @probe; ", 8)
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		p := &probe{}
		program, kernels := workers(t, probeGlobal, body, body)
		options.Kernels, options.OnRace, options.Devices = kernels, failOnRace(t), map[string]device.Device{"probe": p}
		record(t, program, options)
		byCycle := func(a, b device.Access) int { return int(a.Cycle) - int(b.Cycle) }
		if len(p.accesses) != 16 || !slices.IsSortedFunc(p.accesses, byCycle) || p.accesses[0].Thread == p.accesses[15].Thread {
			t.Errorf("the device saw %+v", p.accesses)
		}
	})
}

func TestDeviceFaultsGiveTheLineAndTheCause(t *testing.T) {
	const globals = probeGlobal + "; @ram = global i32 0; @weft_fifo = external addrspace(77) global i64; " +
		"@weft_timer = external addrspace(77) global i64"
	for instruction, cause := range map[string]string{
		"%x = load volatile i64, ptr addrspace(77) @weft_fifo":                                  "the FIFO is empty",
		"store volatile i64 0, ptr addrspace(77) @weft_timer":                                   "a timer cannot be written",
		"store volatile i32 0, ptr addrspace(77) @probe":                                        "no device has that name",
		"store volatile i32 0, ptr addrspace(77) addrspacecast (ptr @ram to ptr addrspace(77))": "leaves its binding",
		"store volatile i64 0, ptr addrspacecast (ptr addrspace(77) @weft_fifo to ptr)":         "device",
		"store volatile i128 0, ptr addrspace(77) @weft_fifo":                                   "in pieces",
	} {
		for _, on := range everyTarget() {
			_, err := runtime.Run(t.Context(), loneKernel(t, globals, instruction), runtime.Options{On: on, Effort: 0.1})
			expectError(t, err, "test.ll:3", cause)
		}
	}
}

func TestInputFilesBindDevices(t *testing.T) {
	const input = `memory:
  queue: {device: fifo, values: [72, 105, 33]}
  screen: {device: console}
arguments: {from: queue, to: screen}`
	const copyTwo = `define void @kernel(ptr SPACE %from, ptr SPACE %to) {
  %a = load volatile i64, ptr SPACE %from
  store volatile i64 %a, ptr SPACE %to
  %b = load volatile i64, ptr SPACE %from
  store volatile i64 %b, ptr SPACE %to
  ret void
}`
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for _, space := range []string{"addrspace(77)", ""} {
			kernel := testenv.Must(runtime.Compile(t.Context(), link(t, strings.ReplaceAll(copyTwo, "SPACE", space)), runtime.Options{}))(t)
			got, err := simulate(t, kernel, input, options)
			if options.On == runtime.CGRA && space == "" {
				// An image has its bindings already, and mapping has proved nothing of these.
				expectError(t, err, "test.ll:2", "device")
			} else if err != nil || !strings.Contains(got, "values: [33]") || !strings.Contains(got, "output: Hi") {
				t.Errorf("with pointers %q: error %v and\n%s", space, err, got)
			}
		}
	})
}

func TestCheckHasATimerAndAConsoleButNoFIFO(t *testing.T) {
	const waitWithDeadline = `#include <weft.h>
		atomic_int never;
		void kernel(void) { for (unsigned long long end = weft_timer + 5; !never && weft_timer < end;) {} weft_console = 'x'; }
		void *first(void *arg) { kernel(); return 0; }
		void *second(void *arg) { for (unsigned long long end = weft_timer + 5; !never && weft_timer < end;) {} return 0; }`
	got := testenv.Must(runtime.Check(t.Context(), loadThreaded(t, waitWithDeadline+twoThreads), runtime.CheckOptions{}))(t)
	if got.Verdict() != explore.OK || !got.Complete {
		t.Errorf("a wait with a deadline gives %+v", got)
	}
	_, err := runtime.Check(t.Context(), loadThreaded(t, "#include <weft.h>\nint main(void) { weft_fifo.data = 1; }"), runtime.CheckOptions{})
	if expectError(t, err, "0.c:2", "weft_fifo"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("%v is a verdict", err)
	}
}

func TestCheckGivesNoVerdictWithoutADevice(t *testing.T) {
	const source = "#include <weft.h>\nextern WEFT_MMIO int crc;\nint main(void) { crc = 1; }"
	_, err := runtime.Check(t.Context(), loadThreaded(t, source), runtime.CheckOptions{})
	if expectError(t, err, "0.c:3", "no device has that name"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("%v is a verdict", err)
	}
}
