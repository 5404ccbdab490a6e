package batch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/runtime"
)

// job is a run whose program has been compiled.
type job struct {
	build    *build
	Settings Settings
}

// key does not depend on the other jobs, so a sweep may grow before it is resumed.
func (j job) key() cache.Key {
	return cache.Digest(fmt.Appendf(nil, "%s %q %q", j.build.Key, j.Settings.Fabric, j.Settings.Options))
}

// read returns an error if the job has yet to run.
func (j job) read(store cache.Cache) (result Result, err error) {
	if j.build.failure != nil {
		return Result{Failure: j.build.failure.Error()}, nil
	}
	text, err := os.ReadFile(store.Path(j.key()))
	if err != nil {
		return result, err
	}
	err = json.Unmarshal(text, &result)
	return result, err
}

func (j job) run(ctx context.Context, store cache.Cache, cacheDir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var result Result
	if err := j.measure(ctx, cacheDir, &result); err != nil {
		result.Failure = err.Error()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return store.Put(j.key(), text)
}

func (j job) measure(ctx context.Context, cacheDir string, result *Result) (err error) {
	const digestBytes = 6
	in := &j.build.Inputs
	output, options := sha256.New(), in.options()
	options.Stdin, options.Stdout, options.CacheDir, options.Profile = bytes.NewReader(in.Stdin), output, cacheDir, true
	if err := j.Settings.applyTo(&options); err != nil {
		return err
	}
	if options.Fabric, err = j.build.fabric.With(j.Settings.Fabric...); err != nil {
		return err
	}
	result.SquareMillimetres = options.Fabric.SquareMillimetres()
	stats, err := runtime.Run(ctx, j.build.program, options)
	if err != nil {
		return err
	}
	result.count(stats)
	result.OutputDigest = fmt.Sprintf("sha256:%x", output.Sum(nil)[:digestBytes])
	switch {
	case stats.Races > 0:
		return errors.New("the program has a data race")
	case stats.ExitStatus != 0:
		return fmt.Errorf("the program exited with status %d", stats.ExitStatus)
	case in.Region == "":
		return nil
	}
	for _, region := range stats.Regions {
		if region.Name == in.Region && region.Total > 0 {
			result.Cycles = region.Total
			return nil
		}
	}
	return fmt.Errorf("the program spent no cycles in a region called %q", in.Region)
}

func (r *Result) count(stats *runtime.Stats) {
	r.Cycles, r.HostCycles, r.ConfigurationCycles = stats.Cycles, stats.HostCycles, stats.ConfigurationCycles
	for _, k := range stats.Kernels {
		r.KernelCycles += k.Cycles
		r.Configurations += len(k.Configurations)
		r.PEsUsed = max(r.PEsUsed, k.PEsUsed)
		if k.FallbackReason != "" {
			r.Note += fmt.Sprintf("%s stayed on the host core: %s. ", k.Name, k.FallbackReason)
		}
	}
	if stats.Estimates != nil {
		r.Nanojoules, r.Events = stats.Estimates.Nanojoules, slices.Sorted(maps.Keys(stats.Estimates.NanojoulesByEvent))
	}
}
