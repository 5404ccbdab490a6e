package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/rtl"
)

// toGates is Yosys's synth without ABC, which takes several times as long to save about an eighth.
// The cells of the banks' SRAMs, the only memories of 1024 words, are not mapped and so not counted.
const toGates = `hierarchy; proc; flatten; opt -fast; wreduce; opt_clean; peepopt; opt_clean; alumacc
memory -nomap -nordff; memory_map r:SIZE<1024; opt -fast -full
techmap; opt_expr -mux_undef -mux_bool -undriven; opt_merge; opt_clean; dffunmap
tee -q -o /dev/stdout stat -tech cmos`

var transistorCount = regexp.MustCompile(`Estimated number of transistors: +(\d+)`)

func (p probe) measure(ctx context.Context, sample string) (measurement, error) {
	f, err := fabric.Parse("tiny", []byte(tinyFabric), strings.Fields(sample))
	if err != nil {
		return measurement{}, err
	}
	transistors, err := p.countTransistors(ctx, f)
	if err != nil {
		return measurement{}, fmt.Errorf("%s with %q: %w", p.module, sample, err)
	}
	parts := f.CountParts()
	if p.oneFor != "" {
		transistors *= parts[p.oneFor]
	}
	return measurement{parts, float64(transistors) * squareMicrometresPerTransistor}, nil
}

func (p probe) countTransistors(ctx context.Context, f *fabric.Fabric) (int, error) {
	files, err := rtl.Generate(f)
	if err != nil {
		return 0, err
	}
	folder, err := os.MkdirTemp("", "weft-areas")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(folder, file.Name), file.Text, 0o600); err != nil {
			return 0, err
		}
	}
	yosys := exec.CommandContext(ctx, "yosys", "-q", "-q", "-p", p.script(strings.Fields(string(files[len(files)-1].Text))))
	yosys.Dir = folder
	output, err := yosys.CombinedOutput()
	match := transistorCount.FindSubmatch(output)
	if err != nil || match == nil {
		return 0, fmt.Errorf("yosys gave no count: %w\n%s", err, output)
	}
	return strconv.Atoi(string(match[1]))
}

// script elaborates the whole fabric, for the module's parameters, and then keeps only the module.
func (p probe) script(sources []string) string {
	steps := []string{"read_verilog -defer -sv " + strings.Join(sources, " "), "hierarchy -top weft_fabric"}
	for _, inner := range p.without {
		steps = append(steps, "blackbox *"+inner+"*")
	}
	steps = append(steps, "setattr -mod -unset top", "setattr -mod -set top 1 *"+p.module+"*", toGates)
	return strings.Join(steps, "\n")
}
