// Package clang loads a program from C, C++, LLVM text and LLVM bitcode files.
//
// LLVM text needs no outside tool. The rest goes through an installed clang,
// which optimises the program but leaves each kernel a function of its own.
package clang

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
)

// Options says how to compile. The zero value is ready to use.
type Options struct {
	// Clang is the compiler's name or path. By default it is $WEFT_CLANG, else
	// clang on the PATH, else the newest clang-NN there.
	Clang string
	// Kernels are the functions to keep out of line. By default they are those
	// named kernel or marked WEFT_KERNEL. A C++ function may be given by its name
	// in the source, with or without namespaces, and then has that name in the program.
	Kernels  []string
	Includes []string  // directories, as for -I
	Defines  []string  // NAME or NAME=VALUE, as for -D
	Warnings io.Writer // receives the compiler's warnings; nil discards them
	// Standards are as for -std, such as c11 or c++20. Each holds for the files of its own language.
	Standards []string
	// Flags are a compiler's, such as -O3, -funsigned-char or -lm. One that cannot be honoured is an error.
	Flags []string
	// AsWritten leaves C and C++ unoptimised, with each access and loop of the source. It is for checking.
	AsWritten bool
	// CacheDir keeps weft's C++ library once it is compiled, which takes some seconds. Empty keeps nothing.
	CacheDir string
}

// languages maps a file's extension to clang's name for its language.
var languages = map[string]string{
	".c": "c", ".i": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".c++": "c++", ".C": "c++", ".bc": "ir",
}

const textExtension = ".ll"

// Load compiles the files, several at once, and links them.
func Load(ctx context.Context, paths []string, options Options) (*ssa.Program, error) {
	texts, err := Texts(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	return Link(ctx, texts, options)
}

// Text is a file as LLVM text.
type Text struct {
	Name string // for positions in the text
	LLVM []byte
	// Library marks a part of weft's C++ library, which [Texts] adds to a program that needs it.
	Library bool `json:",omitempty"`
}

var mainDefinition = regexp.MustCompile(`(?m)^\s*define [^@\n]*@main\(`)

// DefinesMain reports whether the file has a program's main function.
func (t Text) DefinesMain() bool { return mainDefinition.Match(t.LLVM) }

// Texts is the first half of [Load], and the only one that may need clang.
func Texts(ctx context.Context, paths []string, options Options) ([]Text, error) {
	if len(paths) == 0 {
		return nil, ir.Errorf(ir.Position{}, "no input files")
	}
	files, err := prepare(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	library, err := libraryFor(ctx, files, options)
	return append(textsOf(files), library...), err
}

func textsOf(files []*file) []Text {
	texts := make([]Text, len(files))
	for i, f := range files {
		texts[i] = Text{Name: f.textName(), LLVM: f.text}
	}
	return texts
}

// Link is the second half of [Load]. Of the options it uses Kernels.
func Link(ctx context.Context, texts []Text, options Options) (*ssa.Program, error) {
	texts = withEachLibraryPartOnce(texts)
	modules := make([]*llvm.Module, len(texts))
	failures, err := inParallel(ctx, len(texts), func(i int) (err error) {
		modules[i], err = unlessCancelled(ctx, func() (*llvm.Module, error) { return llvm.Parse(texts[i].Name, texts[i].LLVM) })
		if err == nil && texts[i].Library {
			modules[i] = modules[i].AsLibrary()
		}
		return err
	})
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	program, err := unlessCancelled(ctx, func() (*ssa.Program, error) { return llvm.Link(modules...) })
	if err != nil {
		return nil, err
	}
	if err := restoreSourceNames(program, options.kernelNames()); err != nil {
		return nil, err
	}
	return program, nil
}

// Compile returns the LLVM text of one file, as [Load] reads it. If path is
// relative, the text holds no absolute path, so it can be kept with the source.
func Compile(ctx context.Context, path string, options Options) ([]byte, error) {
	var flags []string
	if !filepath.IsAbs(path) {
		flags = []string{"-fdebug-prefix-map=/="}
	}
	files, err := prepare(ctx, []string{path}, options, flags...)
	if err != nil {
		return nil, err
	}
	return files[0].text, nil
}

// file is an input on its way to LLVM text.
type file struct {
	path     string
	language string // "" if the extension decides
	// directory and flags are those of its own compile command, if it has one.
	directory string
	flags     []string
	onDemand  bool // as a library's member is

	text               []byte
	packed             bool // its text came from an object
	unoptimised        bool
	reachesIntoStreams bool
	warnings           bytes.Buffer
}

// prepare turns each file into its final text. It reads all before it optimises any,
// since threads that one file starts run the code of the others.
func prepare(ctx context.Context, paths []string, options Options, flags ...string) ([]*file, error) {
	inputs := make([]*file, len(paths))
	for i, path := range paths {
		inputs[i] = &file{path: path}
	}
	files, err := readAll(ctx, inputs, options, flags)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		f.reachesIntoStreams = reachesIntoStreams(f.text)
	}
	threaded := slices.ContainsFunc(files, func(f *file) bool { return startsThreads(f.text) })
	return files, eachFile(ctx, files, options, func(f *file) error { return f.optimise(ctx, options, threaded) })
}

// inParallel returns each piece of work's failure, or else why it stopped.
func inParallel(ctx context.Context, count int, work func(int) error) ([]error, error) {
	failures := make([]error, count)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			failures[i] = work(i)
			return ctx.Err()
		})
	}
	return failures, group.Wait()
}

// eachFile works on several files at once.
func eachFile(ctx context.Context, files []*file, options Options, work func(*file) error) error {
	failures, err := inParallel(ctx, len(files), func(i int) error { return work(files[i]) })
	if err != nil {
		return err
	}
	// Reporting in the order of the files keeps the output the same from run to run.
	for i, f := range files {
		if err := cmp.Or(options.warn(f.warnings.Bytes()), failures[i]); err != nil {
			return err
		}
		f.warnings.Reset()
	}
	return nil
}

func (o Options) warn(text []byte) error {
	if o.Warnings == nil || len(text) == 0 {
		return nil
	}
	_, err := o.Warnings.Write(text)
	return err
}

// unlessCancelled stops waiting for work, which has no effects, when ctx ends.
func unlessCancelled[T any](ctx context.Context, work func() (*T, error)) (*T, error) {
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// generatedName names the text that clang makes of a file, whose lines are not the file's.
func generatedName(path string) string { return path + " (as LLVM text)" }

func (f *file) textName() string {
	if filepath.Ext(f.path) == textExtension {
		return f.path
	}
	return generatedName(f.path)
}

func (f *file) read(ctx context.Context, options Options, flags []string) (err error) {
	if f.packed {
		return nil
	}
	if err := checkInput(f.path); err != nil {
		return err
	}
	if filepath.Ext(f.path) == textExtension {
		f.text, err = os.ReadFile(f.path)
		return err
	}
	language := cmp.Or(f.language, languages[filepath.Ext(f.path)])
	if language == "" {
		return ir.Errorf(ir.Position{File: f.path}, "unknown kind of file").WithRemedy("name a .c, .cpp, .ll or .bc file")
	}
	options.Warnings = &f.warnings
	compiler, err := findCompiler(f.path, options)
	if err != nil {
		return err
	}
	if language == "ir" {
		f.text, err = compiler.disassemble(ctx)
		return err
	}
	s, err := readFlags(slices.Concat(f.flags, options.allFlags()))
	if err != nil {
		return &ir.Error{Pos: ir.Position{File: f.path}, Cause: err}
	}
	f.unoptimised, compiler.directory = true, f.directory
	f.text, err = compiler.generate(ctx, language, s, flags)
	return err
}

func (f *file) optimise(ctx context.Context, options Options, threaded bool) error {
	if !f.unoptimised || options.AsWritten {
		return nil
	}
	options.Warnings = &f.warnings
	compiler, err := findCompiler(f.path, options)
	if err != nil {
		return err
	}
	f.text, err = compiler.optimise(ctx, f.text, threaded)
	return err
}

func checkInput(path string) error {
	pos := ir.Position{File: path}
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return &ir.Error{Pos: pos, Cause: pathErr.Err}
	}
	switch {
	case info.IsDir():
		return ir.Errorf(pos, "is a directory").WithRemedy("name the files in it")
	case info.Size() > llvm.MaxTextBytes:
		return ir.Errorf(pos, "the file is larger than %d MiB", llvm.MaxTextBytes>>20).WithRemedy("split it into several files")
	}
	return nil
}
