// Package rtl writes SystemVerilog for a fabric. Its configuration port takes the bits
// of any image for that fabric, and it follows docs/reference/timing.md.
//
// The folder modules holds the parts that every fabric shares, and the folder templates
// those that depend on one. docs/guides/rtl.md describes the hardware.
package rtl

import (
	"bytes"
	"embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/weft/weft/fabric"
)

//go:embed modules templates
var sources embed.FS

// File is a source file of the design.
type File struct {
	Name string
	Text []byte
}

// Fault is a value of the fault field of the hardware's report.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	Trap
	DivideByZero
	DivideOverflow
	ResultTwice // a result register was written twice in one launch
	Device      // an access is bound to MMIO, for which there is no bus
	Unfinished  // nothing can fire, but a token is left, a loop is open or a result is missing
)

// partsOf lists the packages and modules that f needs, each after all that it uses.
func partsOf(f *fabric.Fabric) []string {
	parts := []string{
		"weft", "weft_integer", "weft_float", "weft_float_unit",
		"weft_settings", "weft_countdown", "weft_alu", "weft_execute", "weft_operand", "weft_counters", "weft_pipeline", "weft_pe",
		"weft_sram", "weft_bank", "weft_vector", "weft_port", "weft_payloads", "weft_memory", "weft_frames", "weft_loader", "weft_control",
	}
	if f.Contexts.Spare > 0 {
		parts = append(parts, "weft_contexts")
	}
	if len(f.Links) > 0 {
		if f.HopsPerCycle > 1 {
			parts = append(parts, "weft_bypass")
		}
		parts = append(parts, "weft_switch")
	}
	return append(parts, "weft_fabric")
}

// Generate returns the design, whose top module is weft_fabric. The last file,
// weft_fabric.f, lists the others in the order in which tools must read them.
func Generate(f *fabric.Fabric) ([]File, error) {
	if err := f.Check(); err != nil {
		return nil, fmt.Errorf("fabric %s: %w", f.Name, err)
	}
	d := newDesign(f)
	var files []File
	var list strings.Builder
	for _, part := range partsOf(f) {
		name := part + ".sv"
		text, err := render(name, d)
		if err != nil {
			return nil, err
		}
		files = append(files, File{name, text})
		list.WriteString(name + "\n")
	}
	return append(files, File{"weft_fabric.f", []byte(list.String())}), nil
}

func render(name string, d *design) ([]byte, error) {
	if text, err := sources.ReadFile("modules/" + name); err == nil {
		return text, nil
	}
	name += ".tmpl"
	helpers := template.FuncMap{"quote": strconv.QuoteToASCII, "bit": bitLiteral, "upper": strings.ToUpper}
	parsed, err := template.New(name).Funcs(helpers).ParseFS(sources, "templates/"+name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, d)
	return text.Bytes(), err
}

func bitLiteral(set bool) string {
	if set {
		return "1'b1"
	}
	return "1'b0"
}
