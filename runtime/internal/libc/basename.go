package libc

import "bytes"

// basenameFunctions take a path apart without looking at any file.
func basenameFunctions() functions {
	return functions{
		"basename":       (*call).gnuBasename,
		"__xpg_basename": (*call).posixBasename,
		"dirname":        (*call).dirname,
	}
}

func (c *call) gnuBasename() uint64 {
	return c.arg(0) + uint64(bytes.LastIndexByte(c.stringArg(0), '/')+1)
}

// pathArg reads the argument of basename or dirname, for which null is an empty path.
func (c *call) pathArg() []byte {
	if c.arg(0) == null {
		return nil
	}
	return c.stringArg(0)
}

func (c *call) posixBasename() uint64 {
	path := c.pathArg()
	name := bytes.TrimRight(path, "/")
	switch {
	case len(path) == 0:
		return c.constantString(".")
	case len(name) == 0:
		return c.arg(0) + uint64(len(path)-1)
	case len(name) < len(path):
		c.store(c.arg(0)+uint64(len(name)), 1, 0)
	}
	return c.gnuBasename()
}

func (c *call) dirname() uint64 {
	path := c.pathArg()
	parent := path[:bytes.LastIndexByte(bytes.TrimRight(path, "/"), '/')+1]
	length := len(bytes.TrimRight(parent, "/"))
	if length == 0 && !bytes.HasPrefix(path, []byte("/")) {
		return c.constantString(".")
	}
	if length == 0 && len(path)-len(bytes.TrimLeft(path, "/")) == 2 {
		length = 2 // POSIX lets exactly two slashes mean another root
	}
	c.store(c.arg(0)+uint64(max(length, 1)), 1, 0)
	return c.arg(0)
}
