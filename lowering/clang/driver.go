package clang

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/ir/ssa"
)

// Driver stands in for a compiler and its linker. Its objects hold LLVM text that is
// not yet optimised, as the kernels are chosen only when the program runs.
type Driver struct {
	// Launcher is the line of shell with which a linked program runs itself.
	Launcher       string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// questions are the flags that compile no object, such as --version. They go straight to clang.
var questions = flagRule{patterns: "-E -M -MM -fsyntax-only --version -dump* -print-* --print-*"}

// Run obeys a compiler's command line.
func (d Driver) Run(ctx context.Context, args []string) error {
	args, err := expandResponseFiles(args)
	if err != nil {
		return err
	}
	c := parseCommand(args)
	switch {
	case slices.ContainsFunc(args, questions.matches), len(c.inputs) == 0 && slices.Contains(args, "-v"):
		return d.askClang(ctx, args)
	case len(c.inputs) == 0:
		return errors.New("no input files")
	case c.compileOnly && c.output != "" && len(c.inputs) > 1:
		return errors.New("-o names one object, but -c is given several files")
	case c.compileOnly:
		return d.compileEach(ctx, c)
	default:
		return d.link(ctx, c)
	}
}

// expandResponseFiles replaces each @FILE with the words in it.
func expandResponseFiles(args []string) ([]string, error) {
	var expanded []string
	for _, arg := range args {
		words := []string{arg}
		if path, isFile := strings.CutPrefix(arg, "@"); isFile {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if words, err = shellquote.Split(strings.ReplaceAll(string(text), "\r\n", "\n")); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}

func (d Driver) askClang(ctx context.Context, args []string) error {
	program, err := Find(Options{})
	if err != nil {
		return err
	}
	return withHeaders(func(_ string, headerFlags []string) error {
		command := exec.CommandContext(ctx, program, slices.Concat(args, tolerance, headerFlags)...)
		var answer bytes.Buffer
		command.Stdin, command.Stdout, command.Stderr = d.Stdin, &answer, d.Stderr
		if err := command.Run(); err != nil {
			return fmt.Errorf("%s failed (%w)", filepath.Base(program), err)
		}
		if !slices.Contains(args, "-M") {
			_, err := answer.WriteTo(d.Stdout)
			return err
		}
		_, err := d.Stdout.Write(ownHeader.ReplaceAll(answer.Bytes(), nil))
		return err
	})
}

func (d Driver) compileEach(ctx context.Context, c command) error {
	for _, input := range c.inputs {
		output := cmp.Or(c.output, withExtension(filepath.Base(input.path), ".o"))
		flags, rules := c.dependencyFlags(output)
		files, options := []*file{input}, Options{Flags: c.flags, Warnings: d.Stderr}
		if err := eachFile(ctx, files, options, func(f *file) error { return f.read(ctx, options, flags) }); err != nil {
			return err
		}
		if err := tidyRules(ctx, rules); err != nil {
			return err
		}
		if err := c.write(ctx, output, encodeObject(files)); err != nil {
			return err
		}
	}
	return nil
}

func (d Driver) link(ctx context.Context, c command) error {
	output := cmp.Or(c.output, "a.out")
	var flags []string
	var rules string
	if slices.ContainsFunc(c.inputs, (*file).isSource) {
		flags, rules = c.dependencyFlags(output)
	}
	files, err := readAll(ctx, c.inputs, Options{Flags: c.flags, Warnings: d.Stderr}, flags)
	if err != nil {
		return err
	}
	if err := tidyRules(ctx, rules); err != nil {
		return err
	}
	program, err := Link(ctx, textsOf(files), Options{})
	if err != nil {
		return err
	}
	if c.shared {
		return c.write(ctx, output, encodeObject(files))
	}
	if err := checkReferences(ctx, program); err != nil {
		return err
	}
	if err := c.write(ctx, output, append([]byte(programStart+d.Launcher+"\n"), encodeObject(files)...)); err != nil {
		return err
	}
	info, err := os.Stat(output)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	const readable, readToExecute = 0o444, 2
	return os.Chmod(output, info.Mode()|info.Mode()&readable>>readToExecute)
}

func (c command) write(ctx context.Context, output string, data []byte) error {
	// os.SameFile is false for a missing file, so the errors of Stat do not matter.
	existing, _ := os.Stat(output)
	for _, input := range c.inputs {
		if info, _ := os.Stat(input.path); os.SameFile(info, existing) && info.Mode().IsRegular() {
			return fmt.Errorf("-o would overwrite the input %s", input.path)
		}
	}
	return draft.WriteFile(ctx, output, data)
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// dependencyFlags spells out what clang would take from the output's name, and returns the file of rules, if any.
func (c command) dependencyFlags(output string) (flags []string, rules string) {
	if !slices.Contains(c.dependencies, "-MD") && !slices.Contains(c.dependencies, "-MMD") {
		return nil, ""
	}
	rules, target := withExtension(output, ".d"), []string{"-MQ", output}
	for rest := c.dependencies; len(rest) > 0; {
		flag := firstFlag(rest)
		rest = rest[len(flag):]
		if strings.HasPrefix(flag[0], "-MF") {
			rules = valueOf(flag, "-MF")
		} else if strings.HasPrefix(flag[0], "-MT") || strings.HasPrefix(flag[0], "-MQ") {
			target = nil
		}
	}
	return slices.Concat(c.dependencies, target, []string{"-MF", rules}), rules
}

// ownHeader matches one of weft's headers in rules for make. Those are
// temporary files, which make would not find.
var ownHeader = regexp.MustCompile(`(?:\\ |\S)*/` + headersFolder + `\d+/\S+`)

func tidyRules(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // none were asked for, or LLVM text has none
	}
	rules, err := os.ReadFile(path)
	if err != nil || !ownHeader.Match(rules) {
		return err
	}
	return draft.WriteFile(ctx, path, ownHeader.ReplaceAll(rules, nil))
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// onlyInWeft matches the functions that this machine's libraries need not have.
	onlyInWeft         = regexp.MustCompile(`^(weft_|omp_|__kmpc_|__VERIFIER_|__atomic_)`)
	undefinedReference = regexp.MustCompile("undefined reference to [`'](.*)'")
)

// checkReferences reports undefined symbols as a native link would, since configure scripts rely on
// that. A system function that weft's library lacks passes, as it matters only if it is called.
func checkReferences(ctx context.Context, program *ssa.Program) error {
	if id, found := program.Func("main"); !found || !program.Funcs[id].Defined() {
		return errors.New("undefined reference to main")
	}
	compiler, err := Find(Options{})
	if err != nil {
		return err
	}
	args := []string{"-w", "-fno-builtin", "-x", "c", "-", "-o", os.DevNull, "-lm", "-pthread"}
	probe := []byte("int main(void) { return 0; }\n")
	for i, f := range program.Funcs {
		if f.Defined() || f.Weak || !identifier.MatchString(f.Name) || onlyInWeft.MatchString(f.Name) {
			continue
		}
		probe = fmt.Appendf(probe, "void %s(void), (*use%d)(void) = %[1]s;\n", f.Name, i)
		if (strings.HasPrefix(f.Name, "_Z") || strings.HasPrefix(f.Name, "__cxa_") || f.Name == "__dynamic_cast") && !slices.Contains(args, "-lstdc++") {
			args = append(args, "-lstdc++")
		}
	}
	command := exec.CommandContext(ctx, compiler, args...)
	command.Stdin = bytes.NewReader(probe)
	diagnostics, err := command.CombinedOutput()
	if err == nil {
		return nil
	}
	var missing []string
	for _, match := range undefinedReference.FindAllSubmatch(diagnostics, -1) {
		missing = append(missing, string(match[1]))
	}
	if len(missing) == 0 {
		return fmt.Errorf("linking failed (%w):\n%s", err, bytes.TrimSpace(diagnostics))
	}
	return fmt.Errorf("undefined reference to %s; add the file or library that defines it", strings.Join(missing, ", "))
}
