package configabi

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir"
)

// The first byte of the magic keeps an image from passing as text.
const (
	magic = "\x89WEFTCFG"
	// firstVersion is written unless a slot needs a later version.
	firstVersion  = 1
	newestVersion = 2
)

// Where the parts of the header begin.
const (
	versionAt    = len(magic)
	sizeAt       = versionAt + 4
	bodyAt       = sizeAt + 4
	checksumSize = 4
)

const (
	maxImageBytes     = 64 << 20
	maxConfigurations = 1 << 16
)

// IsImage reports whether data begins as an image does.
func IsImage(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// MarshalBinary returns the file that [ParseImage] reads.
func (im *Image) MarshalBinary() ([]byte, error) {
	w := make(writer, bodyAt)
	w = append(w, im.digest[:]...)
	w.blob(im.description)
	w.blob(im.hostText)
	w.number(len(im.configurations))
	for _, c := range im.configurations {
		w.types(c.signature.Params)
		w.types(c.signature.Results)
		w.number(c.stream.Length)
		w = append(w, c.stream.Bytes...)
	}
	for _, c := range im.configurations {
		w.blob(c.debug)
	}
	size := len(w) + checksumSize
	if err := im.checkLimits(size, len(im.configurations)); err != nil {
		return nil, err
	}
	copy(w, magic)
	binary.LittleEndian.PutUint32(w[versionAt:], im.version)
	binary.LittleEndian.PutUint32(w[sizeAt:], uint32(size))
	return binary.LittleEndian.AppendUint32(w, crc32.ChecksumIEEE(w)), nil
}

func (im *Image) checkLimits(size, configurations int) error {
	if size > maxImageBytes {
		return im.errorf("the image has %d bytes, but the limit is %d", size, maxImageBytes)
	}
	if configurations > maxConfigurations {
		return im.errorf("the image has %d configurations, but the limit is %d", configurations, maxConfigurations)
	}
	return nil
}

// ParseImage reads an image file and verifies its checksum and host code.
// [Image.Decode] checks the configurations. Errors are of type [*ir.Error].
func ParseImage(filename string, data []byte) (*Image, error) {
	im := &Image{filename: filename}
	if err := im.checkEnvelope(data); err != nil {
		return nil, err
	}
	if err := im.readBody(slices.Clone(data[bodyAt : len(data)-checksumSize])); err != nil {
		return nil, err
	}
	var err error
	if im.host, err = ir.ParseHost("embedded host code", im.hostText); err != nil {
		return nil, im.errorf("%w", err)
	}
	if err := im.verifyHost(); err != nil {
		return nil, im.errorf("the host code does not suit the configurations: %w", err)
	}
	return im, nil
}

// checkEnvelope reads the version first, since a newer one may change all the rest.
func (im *Image) checkEnvelope(data []byte) error {
	if !IsImage(data) && !bytes.HasPrefix([]byte(magic), data) {
		return im.errorf("this is not a configuration image").WithRemedy("weft config makes one from a mapping")
	}
	if len(data) < bodyAt+checksumSize {
		return im.errorf("the image is truncated: it has only %d bytes", len(data)).WithRemedy(remake)
	}
	switch im.version = binary.LittleEndian.Uint32(data[versionAt:]); {
	case im.version > newestVersion:
		return im.errorf("the image has version %d, but this weft reads up to %d", im.version, newestVersion).
			WithRemedy("upgrade weft, or " + remake)
	case im.version == 0:
		return im.corrupt("its version is 0")
	}
	if err := im.checkLimits(len(data), 0); err != nil {
		return err
	}
	end := len(data) - checksumSize
	switch size := binary.LittleEndian.Uint32(data[sizeAt:]); {
	case size > uint32(len(data)):
		return im.errorf("the image is truncated: it has %d of %d bytes", len(data), size).WithRemedy(remake)
	case size < uint32(len(data)):
		return im.corrupt("bytes follow its end")
	case crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return im.corrupt("its checksum is wrong")
	}
	return nil
}

func (im *Image) readBody(body []byte) error {
	r := reader{rest: body}
	copy(im.digest[:], r.take(len(im.digest)))
	im.description = r.blob()
	im.hostText = r.blob()
	count := r.number()
	if err := im.checkLimits(len(body), count); err != nil {
		return err
	}
	for i := 0; i < count && !r.broken; i++ {
		signature := ir.Signature{Params: r.types(), Results: r.types()}
		im.configurations = append(im.configurations, configuration{signature: signature, stream: r.stream()})
	}
	for i := range im.configurations {
		im.configurations[i].debug = r.blob()
	}
	if r.broken || len(r.rest) > 0 {
		return im.corrupt("its sections are malformed")
	}
	return nil
}

func (r *reader) stream() layout.Stream {
	length := r.number()
	data := r.take((length + 7) / 8)
	if used := length % 8; !r.broken && used != 0 && data[len(data)-1]>>used != 0 {
		r.fail()
	}
	return layout.Stream{Bytes: data, Length: length}
}
