// Command weft compiles C and LLVM IR to dataflow graphs, maps them on a CGRA and
// simulates whole programs cycle by cycle.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	goruntime "runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/ir"
)

const (
	// failureStatus is weft's own failure, as opposed to the program's status.
	failureStatus     = 125
	interruptedStatus = 130
	closedPipeStatus  = 141 // as if SIGPIPE had ended it
)

// programStatus is the error that passes a simulated program's status on.
type programStatus int

func (s programStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// collectorHeadroom is how much garbage may always build up between two collections. With Go's 4 MiB,
// a short command spends a fifth of its time in the collector, and no setting raises just that floor.
const collectorHeadroom = 20 << 20

func main() {
	// The collector counts this block as live. It is never touched, so it takes no real memory.
	ballast := make([]byte, collectorHeadroom)
	status := execute()
	goruntime.KeepAlive(ballast)
	os.Exit(status)
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	ctx, stay := exitSoonAfter(ctx)
	defer stay()

	root := newRootCommand()
	root.SetArgs(wrapCompilerFlags(root, os.Args[1:]))
	root.SetOut(watchPipe(os.Stdout, end))
	root.SetErr(watchPipe(os.Stderr, end))
	err := root.ExecuteContext(ctx)
	status, exited := errors.AsType[programStatus](err)
	switch {
	case errors.Is(context.Cause(ctx), errClosedPipe):
		return closedPipeStatus
	case exited:
		return int(status)
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return reportEnd(ctx, describePlace(err))
	default:
		fmt.Fprintln(os.Stderr, "weft:", err)
		return failureStatus
	}
}

// describePlace says where the simulated program was when err stopped it, if that is known.
func describePlace(err error) string {
	if placed, ok := errors.AsType[*ir.Error](err); ok && placed.Pos.Line != 0 && errors.Is(err, context.Canceled) {
		return " at " + placed.Pos.String()
	}
	return ""
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "weft",
		Short:         "Run C programs and LLVM IR on a simulated CGRA",
		Example:       "  weft example histogram\n  weft run histogram/histogram.ll",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRunE: protectSources,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(newRunCommand(), newCompareCommand(), newCCCommand(), newCompileCommand(), newMapCommand(),
		newConfigCommand(), newSimCommand(), newCheckCommand(), newFabricCommand(), newTraceCommand(),
		newDatalogCommand(), newSweepCommand(), newDesignCommand(), newSweepTaskCommand(),
		newRTLCommand(), newExampleCommand())
	addStandardCommands(root)
	return root
}

// explainFlagError adds a remedy to an error in cmd's flags.
func explainFlagError(cmd *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if ok && errors.Is(err, strconv.ErrSyntax) && invalid.GetFlag().Value.Type() != "bool" {
		return fmt.Errorf("--%s takes a number in plain digits, not %q", invalid.GetFlag().Name, invalid.GetValue())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return fmt.Errorf("%w; %s", err, suggest.Instead(unknown.GetSpecifiedName(), names))
}

// addStandardCommands adds cobra's own commands, with the examples that they lack.
func addStandardCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  weft help fabric check"
		case "completion":
			cmd.Example = "  source <(weft completion bash)"
			for _, shell := range cmd.Commands() {
				shell.Example = fmt.Sprintf("  %s > weft.%s", shell.CommandPath(), strings.Replace(shell.Name(), "powershell", "ps1", 1))
			}
		}
	}
}

// version is the module's, which go install records.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(unknown)"
}

// needsFiles checks that a command has from least to most file arguments.
func needsFiles(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
