package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/runtime"
)

// fittingFlags say how to get a kernel onto a fabric.
type fittingFlags struct {
	noCache bool
}

func (f *fittingFlags) register(cmd *cobra.Command, options *runtime.Options) {
	registerLowering(cmd, options)
	registerEffort(cmd, &options.Effort)
	cmd.Flags().BoolVar(&options.NoSplit, "no-split", false, "fail on a kernel that is too large for the fabric, instead of splitting it")
	cmd.Flags().BoolVar(&f.noCache, "no-cache", false, "neither read nor write cached mappings and builds")
}

// cacheDir is empty if there is to be no cache.
func (f *fittingFlags) cacheDir() string {
	if f.noCache {
		return ""
	}
	return userCacheDir()
}

// userCacheDir is empty if the user has no place for one.
func userCacheDir() string {
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "weft")
}

func registerLowering(cmd *cobra.Command, options *runtime.Options) {
	cmd.Flags().IntVar(&options.Unroll, "unroll", 0, "run `N` iterations of each innermost counted loop side by side, and widen no other loop")
	cmd.Flags().BoolVar(&options.NoOptimise, "no-optimise", false, "keep the loops and the accesses of the source")
	cmd.Flags().StringVar(&options.PrintAfter, "print-after", "", "print each kernel's tree after this `pass` of lowering, or after all")
	cmd.Flags().IntVar(&options.MaxActors, "max-actors", 0, "split kernels into configurations of about `N` actors")
}

func registerEffort(cmd *cobra.Command, effort *float64) {
	cmd.Flags().Float64Var(effort, "effort", 1, "scale the time spent on placement by this `factor`")
}
