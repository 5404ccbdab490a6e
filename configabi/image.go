package configabi

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir"
)

// Image is a kernel for one fabric: the bits of each configuration, and the host
// code that sequences them. It never changes. docs/reference/images.md gives its format.
type Image struct {
	filename       string // for messages; empty if it came from Encode
	version        uint32
	digest         fabric.Digest
	description    []byte // of the fabric
	hostText       []byte
	host           *ir.Host
	configurations []configuration
}

type configuration struct {
	signature ir.Signature
	stream    layout.Stream
	debug     []byte
}

// Host returns the kernel's interface and host code, which the caller must not change.
func (im *Image) Host() *ir.Host { return im.host }

// Fabric returns the fabric that the image was made for.
func (im *Image) Fabric() (*fabric.Fabric, error) {
	f, err := fabric.Parse("embedded fabric", im.description, nil)
	if err != nil {
		return nil, im.errorf("%w", err)
	}
	if f.Digest() != im.digest {
		return nil, im.corrupt("its fabric does not match its digest")
	}
	return f, nil
}

func (im *Image) verifyHost() error {
	signatures := make([]ir.Signature, len(im.configurations))
	for i := range im.configurations {
		signatures[i] = im.configurations[i].signature
	}
	return im.host.Verify(signatures)
}

const remake = "make it again with weft config"

func (im *Image) errorf(format string, args ...any) *ir.Error {
	return ir.Errorf(ir.Position{File: im.filename}, format, args...)
}

func (im *Image) corrupt(reason string) error {
	return im.errorf("the image is corrupt: %s", reason).WithRemedy(remake)
}

func (im *Image) invalid(configuration int, cause error) error {
	return im.errorf("configuration %d is invalid: %w", configuration, cause)
}
