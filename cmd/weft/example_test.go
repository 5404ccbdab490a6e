package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/weft/weft/examples"
	"github.com/weft/weft/tests/testenv"
)

func TestEveryExampleIsListedAndRunsWhereItIsWritten(t *testing.T) {
	folders, err := os.ReadDir("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if folder.IsDir() && !slices.Contains(exampleNames(), folder.Name()) {
			t.Errorf("%s is not listed", folder.Name())
		}
	}
	for _, example := range examples.All() {
		t.Run(example.Name, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(example.Command, ".c") || example.Name == "suite" {
				testenv.Clang(t)
			}
			dir := t.TempDir()
			shell(t, dir, "weft example "+example.Name+" -o 'my café'")
			dir = filepath.Join(dir, "my café")
			got := shell(t, dir, example.Command)
			// The examples that have no native output have tests of their own.
			if want, err := os.ReadFile(filepath.Join(dir, example.Name+".out")); err == nil && !bytes.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRootCommand())
}
