package optimiser

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var plantFaults = flag.String("faults", "", "plant the faults whose names match this `regexp`, one at a time")

// faultVariable names the fault that is switched on, in the environment of a faulty build.
const faultVariable = "WEFT_PLANTED_FAULT"

// switchSource joins each package that has faults.
const switchSource = `package %s

import "os"

var plantedFault = os.Getenv(%q)

func planted[T any](name string, wrong, right T) T {
	if name == plantedFault {
		return wrong
	}
	return right
}
`

// fault is a line of testdata/faults.txt.
type fault struct {
	name, file                    string
	before, right, after, mistake string
}

var faultLine = regexp.MustCompile(`(?m)^([^#|\n]+?) +\| (\S+) +\| (.*)⟦(.+)⟧(.*) \| (.+)$`)

// likelyToCatch saves time: it names the test to try first for a fault in a package.
var likelyToCatch = map[string]string{"traffic": "Traffic", "alias": "Traffic", "loops": "Recurrences", "parallel": "SideBySide"}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// TestPlantedFaultsAreCaught builds this package's tests once, over a copy of the optimiser in
// which each fault has a switch. Only a wrong result, a race or an error catches a fault.
func TestPlantedFaultsAreCaught(t *testing.T) {
	if *plantFaults == "" {
		t.Skip("it takes minutes; ask for it with -faults .")
	}
	chosen, err := regexp.Compile(*plantFaults)
	if err != nil {
		t.Fatal(err)
	}
	var faults []fault
	for _, parts := range faultLine.FindAllStringSubmatch(readFile(t, "testdata/faults.txt"), -1) {
		if chosen.MatchString(parts[1]) {
			faults = append(faults, fault{parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]})
		}
	}
	binary := buildWith(t, faults)
	if failed := firstFailure(t, binary, "none", "-test.run=."); failed != "" {
		t.Fatalf("%s fails without a fault", failed)
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			likely := cmp.Or(likelyToCatch[filepath.Dir(f.file)], "Dependences")
			for _, tests := range []string{"-test.run=" + likely, "-test.skip=RandomNests|" + likely, "-test.run=RandomNests"} {
				if failed := firstFailure(t, binary, f.name, tests); failed != "" {
					t.Log("caught by", failed)
					return
				}
			}
			t.Error("no test catches it")
		})
	}
}

func (f fault) expression() string {
	switch f.mistake {
	case "true":
		return fmt.Sprintf("(plantedFault == %q || %s)", f.name, f.right)
	case "false":
		return fmt.Sprintf("(plantedFault != %q && %s)", f.name, f.right)
	default:
		return fmt.Sprintf("planted(%q, %s, %s)", f.name, f.mistake, f.right)
	}
}

// buildWith returns the path of a test binary. It leaves the sources as they are.
func buildWith(t *testing.T, faults []fault) string {
	root, err := filepath.Abs("../../lowering/internal")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, f := range faults {
		path := filepath.Join(root, f.file)
		if texts[path] == "" {
			texts[path] = readFile(t, path)
		}
		piece := f.before + f.right + f.after
		if count := strings.Count(texts[path], piece); count != 1 {
			t.Errorf("%s: %s has %q %d times", f.name, f.file, piece, count)
		}
		texts[path] = strings.Replace(texts[path], piece, f.before+f.expression()+f.after, 1)
		texts[filepath.Join(filepath.Dir(path), "planted.go")] = fmt.Sprintf(switchSource, filepath.Dir(f.file), faultVariable)
	}
	if t.Failed() {
		t.FailNow()
	}

	folder, copies := t.TempDir(), map[string]string{}
	for path, text := range texts {
		copies[path] = filepath.Join(folder, fmt.Sprint(len(copies), ".go"))
		writeFile(t, copies[path], text)
	}
	description, err := json.Marshal(map[string]map[string]string{"Replace": copies})
	if err != nil {
		t.Fatal(err)
	}
	overlay, binary := filepath.Join(folder, "overlay.json"), filepath.Join(folder, "faulty.test")
	writeFile(t, overlay, string(description))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

var failedTest = regexp.MustCompile(`--- FAIL: (\S+/\S+)`)

// firstFailure returns the name of a test that fails with a fault, or "".
func firstFailure(t *testing.T, binary, name, tests string) string {
	command := exec.CommandContext(t.Context(), binary, tests, "-test.failfast", "-test.parallel=1")
	command.Env = append(os.Environ(), faultVariable+"="+name)
	output, err := command.CombinedOutput()
	if err == nil {
		return ""
	}
	failed := failedTest.FindSubmatch(output)
	if failed == nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(failed[1])
}
