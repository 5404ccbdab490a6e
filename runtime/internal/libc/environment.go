package libc

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/runtime/internal/threads"
)

// The environment is the list that this variable points to, which the program may change itself.
const environ = "environ"

func environmentFunctions() functions {
	getenv := func(c *call) uint64 {
		name := c.stringArg(0)
		value := c.getenv(name)
		if value == null {
			c.noteUnset(string(name))
		}
		return value
	}
	return functions{
		"getenv":        getenv,
		"secure_getenv": getenv,
		"setenv":        (*call).setenv,
		"putenv":        (*call).putenv,
		"unsetenv":      (*call).unsetenv,
		"clearenv":      procedure(func(c *call) { c.setEnvironment(null) }),
	}
}

// readEnvironment leaves one entry for each name, and takes the size of a team from them if none is given.
func (c *Config) readEnvironment() error {
	var entries []string
	team := ""
	for _, entry := range c.Env {
		name, value, hasValue := strings.Cut(entry, "=")
		if name == "" || !hasValue {
			return fmt.Errorf("the environment's entry %q is not NAME=VALUE", entry)
		}
		entries = append(slices.DeleteFunc(entries, func(earlier string) bool { return strings.HasPrefix(earlier, name+"=") }), entry)
		if name == teamSizeVariable {
			team, _, _ = strings.Cut(value, ",") // the rest is for nested teams, which have one thread
		}
	}
	c.Env = entries
	if c.TeamSize != 0 || team == "" {
		return nil
	}
	size, err := strconv.Atoi(strings.TrimSpace(team))
	if err != nil || size < 1 || size > threads.MaxRunning {
		return fmt.Errorf("%s must be from 1 to %d, not %q", teamSizeVariable, threads.MaxRunning, team)
	}
	c.TeamSize = size
	return nil
}

func (l *Library) noteUnset(name string) {
	if l.config.OnUnsetVariable != nil {
		l.config.OnUnsetVariable(name)
	}
}

// firstEnvironment returns the list with which the program starts.
func (l *Library) firstEnvironment() (memory.Address, error) {
	const name = "envp"
	if list, ok := l.statics[name]; ok {
		return list, nil
	}
	list, err := l.newStringList(name, "environment variable", l.config.Env)
	if err == nil {
		l.statics[name] = list
	}
	return list, err
}

// environment returns the list and the addresses of its "name=value" strings.
func (c *call) environment() (list memory.Address, entries []memory.Address) {
	list = c.load(c.environVariable(), wordSize)
	for next := list; next != null; next += wordSize {
		entry := c.load(next, wordSize)
		if entry == null {
			break
		}
		entries = append(entries, entry)
	}
	return list, entries
}

// defines returns the test for an entry that has the name.
func (c *call) defines(name []byte) func(entry memory.Address) bool {
	prefix := slices.Concat(name, []byte("="))
	return func(entry memory.Address) bool { return bytes.Equal(c.readString(entry, uint64(len(prefix))), prefix) }
}

func (c *call) getenv(name []byte) memory.Address {
	_, entries := c.environment()
	if index := slices.IndexFunc(entries, c.defines(name)); index >= 0 && len(name) > 0 {
		return entries[index] + uint64(len(name)) + 1
	}
	return null
}

// define frees no entry that it replaces, since the program may still hold a pointer to it.
func (c *call) define(name []byte, entry memory.Address) {
	list, entries := c.environment()
	if index := slices.IndexFunc(entries, c.defines(name)); index >= 0 {
		c.store(list+uint64(index)*wordSize, wordSize, entry)
		return
	}
	longer := words(append(entries, entry, null)...)
	list = c.scratch("environment", uint64(len(longer)))
	c.write(list, longer)
	c.setEnvironment(list)
	c.release(c.ownEnvironment)
	c.ownEnvironment = list
}

func (c *call) environVariable() memory.Address {
	variable, _, err := c.Global(environ)
	c.check(err)
	return variable
}

func (c *call) setEnvironment(list memory.Address) { c.store(c.environVariable(), wordSize, list) }

func isVariableName(name []byte) bool { return len(name) > 0 && !bytes.ContainsRune(name, '=') }

func (c *call) setenv() uint64 {
	name, overwrite := c.stringArg(0), c.intArg(2) != 0
	if !isVariableName(name) {
		return c.orMinusOne(0, eInvalid)
	}
	if !overwrite && c.getenv(name) != null {
		return 0
	}
	entry := c.allocateString(slices.Concat(name, []byte("="), c.stringArg(1)))
	if entry == null {
		return minusOne
	}
	c.define(name, entry)
	return 0
}

func (c *call) putenv() uint64 {
	name, _, hasValue := bytes.Cut(c.stringArg(0), []byte("="))
	if hasValue {
		c.define(name, c.arg(0))
	} else {
		c.unsetenv() // whose failure glibc does not pass on
	}
	return 0
}

func (c *call) unsetenv() uint64 {
	name := c.stringArg(0)
	if !isVariableName(name) {
		return c.orMinusOne(0, eInvalid)
	}
	if list, entries := c.environment(); len(entries) > 0 {
		c.write(list, words(append(slices.DeleteFunc(entries, c.defines(name)), null)...))
	}
	return 0
}
