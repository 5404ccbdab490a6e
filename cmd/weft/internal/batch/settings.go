package batch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/weft/weft/runtime"
)

// Settings is how a run differs from the others.
type Settings struct {
	Fabric  []string // KEY=VALUE, as for --set
	Flags   []string // the compiler's
	Options []string // KEY=VALUE, with a key of optionSetters
}

const (
	macroPrefix = "define."
	flagsKey    = "flags"
)

// optionSetters are named after the flags of weft run that they stand for.
var optionSetters = map[string]func(o *runtime.Options, value string) error{
	"seed": func(o *runtime.Options, value string) (err error) {
		o.Seed, err = strconv.ParseUint(value, 10, 64)
		return err
	},
	"unroll": func(o *runtime.Options, value string) (err error) {
		o.Unroll, err = strconv.Atoi(value)
		return err
	},
	"max-actors": func(o *runtime.Options, value string) (err error) {
		o.MaxActors, err = strconv.Atoi(value)
		return err
	},
	"no-optimise": func(o *runtime.Options, value string) (err error) {
		o.NoOptimise, err = strconv.ParseBool(value)
		return err
	},
	"effort": func(o *runtime.Options, value string) (err error) {
		o.Effort, err = strconv.ParseFloat(value, 64)
		return err
	},
	"omp-threads": func(o *runtime.Options, value string) (err error) {
		o.OpenMPThreads, err = strconv.Atoi(value)
		return err
	},
}

// Add sets a macro as define.NAME, the compiler's flags, one of weft's options, or else a key of the fabric.
func (s *Settings) Add(key, value string) error {
	macro, isMacro := strings.CutPrefix(key, macroPrefix)
	switch set := optionSetters[key]; {
	case isMacro:
		s.Flags = append(s.Flags, "-D"+macro+"="+value)
	case key == flagsKey:
		words, err := shellquote.Split(value)
		if err != nil {
			return fmt.Errorf("the flags %s: %w", value, err)
		}
		s.Flags = append(s.Flags, slices.DeleteFunc(words, func(word string) bool { return word == "" })...)
	case set != nil:
		if set(&runtime.Options{}, value) != nil {
			return fmt.Errorf("%s cannot be %q; it takes what --%[1]s does", key, value)
		}
		s.Options = append(s.Options, key+"="+value)
	default:
		s.Fabric = append(s.Fabric, key+"="+value)
	}
	return nil
}

func (s Settings) applyTo(options *runtime.Options) error {
	for _, setting := range s.Options {
		key, value, _ := strings.Cut(setting, "=")
		if err := optionSetters[key](options, value); err != nil {
			return err
		}
	}
	return nil
}
