package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

func registerEnvironment(cmd *cobra.Command, environment *[]string) {
	cmd.Flags().Func("env", "give the program the variable `NAME=VALUE`; NAME alone passes on weft's own", func(entry string) error {
		if !strings.Contains(entry, "=") {
			value, isSet := os.LookupEnv(entry)
			if !isSet {
				return errors.New("weft's own environment has no such variable, so write NAME=VALUE")
			}
			entry += "=" + value
		}
		*environment = append(*environment, entry)
		return nil
	})
}

// noticeOfHiddenVariables returns a function that tells the user, once for each name, when
// the program asks for a variable that is in weft's environment but was not passed on.
func noticeOfHiddenVariables(stderr io.Writer) func(name string) {
	told := map[string]bool{}
	return func(name string) {
		if _, isSet := os.LookupEnv(name); isSet && !told[name] {
			told[name] = true
			// The run does not depend on a notice.
			_, _ = fmt.Fprintf(stderr, "weft: the program asks for %s, but does not see your environment; pass it on with --env %[1]s\n", name)
		}
	}
}
