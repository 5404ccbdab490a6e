package libc

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/weft/weft/internal/sim/memory"
)

func errnoFunctions() functions {
	return functions{
		"__errno_location": (*call).errnoLocation,
		"strerror":         (*call).strerror,
		"strerror_r":       (*call).gnuStrerrorR,
		"__xpg_strerror_r": (*call).posixStrerrorR,
		"perror":           (*call).perror,
	}
}

// errno is an error number of Linux, whatever the machine that weft runs on.
type errno int32

// The numbers that this library sets.
const (
	eNotPermitted errno = 1
	eNoEntry      errno = 2
	eIO           errno = 5
	eNoAddress    errno = 6
	eBadFile      errno = 9
	eAgain        errno = 11
	eNoMemory     errno = 12
	eAccess       errno = 13
	eBusy         errno = 16
	eExists       errno = 17
	eCrossDevice  errno = 18
	eNoDevice     errno = 19
	eNotDirectory errno = 20
	eIsDirectory  errno = 21
	eInvalid      errno = 22
	eTooManyFiles errno = 24
	eNotTerminal  errno = 25
	eTextBusy     errno = 26
	eTooLarge     errno = 27
	eNoSpace      errno = 28
	eIllegalSeek  errno = 29
	eReadOnly     errno = 30
	eBrokenPipe   errno = 32
	eDomain       errno = 33
	eRange        errno = 34
	eDeadlock     errno = 35
	eNameTooLong  errno = 36
	eNotEmpty     errno = 39
	eLinkLoop     errno = 40
	eOverflow     errno = 75
	eBadCharacter errno = 84
	eNotSupported errno = 95
	eTimedOut     errno = 110
	eOverQuota    errno = 122
)

// hostErrors is searched in order, since fs.ErrExist also matches ENOTEMPTY, and
// fs.ErrPermission EPERM.
var hostErrors = []struct {
	host   error
	number errno
}{
	{syscall.ENOTEMPTY, eNotEmpty}, {syscall.ENOTDIR, eNotDirectory}, {syscall.EISDIR, eIsDirectory},
	{syscall.EINVAL, eInvalid}, {syscall.EBADF, eBadFile}, {syscall.ENOSPC, eNoSpace},
	{syscall.ESPIPE, eIllegalSeek}, {syscall.EROFS, eReadOnly}, {syscall.EPIPE, eBrokenPipe},
	{syscall.ENAMETOOLONG, eNameTooLong}, {syscall.ELOOP, eLinkLoop}, {syscall.EMFILE, eTooManyFiles},
	{syscall.EPERM, eNotPermitted}, {syscall.EBUSY, eBusy}, {syscall.EXDEV, eCrossDevice},
	{syscall.EFBIG, eTooLarge}, {syscall.EDQUOT, eOverQuota}, {syscall.ETXTBSY, eTextBusy}, {syscall.ENXIO, eNoAddress},
	{fs.ErrNotExist, eNoEntry}, {fs.ErrExist, eExists}, {fs.ErrPermission, eAccess},
}

func errnoOf(err error) errno {
	if number, ok := errors.AsType[errno](err); ok {
		return number
	}
	for _, known := range hostErrors {
		if errors.Is(err, known.host) {
			return known.number
		}
	}
	return eIO
}

func (c *call) errnoLocation() memory.Address {
	self := c.self()
	if self.errno == null {
		var err error
		self.errno, err = c.thread.Allocate(memory.Allocation{Kind: memory.Global, Name: "errno", Size: intSize, Align: intSize})
		c.check(err)
	}
	return self.errno
}

func (c *call) errno() errno { return errno(c.load(c.errnoLocation(), intSize)) }

func (c *call) setErrno(err error) { c.store(c.errnoLocation(), intSize, uint64(errnoOf(err))) }

// orMinusOne returns result, or sets errno and returns -1.
func (c *call) orMinusOne(result uint64, err error) uint64 {
	if err != nil {
		c.setErrno(err)
		return minusOne
	}
	return result
}

// orNull returns result, or sets errno and returns a null pointer.
func (c *call) orNull(result memory.Address, err error) memory.Address {
	if err != nil {
		c.setErrno(err)
		return null
	}
	return result
}

func (c *call) strerror() uint64 { return c.constantString(errno(c.arg(0)).Error()) }

// gnuStrerrorR uses the buffer only for an unknown number.
func (c *call) gnuStrerrorR() uint64 {
	if _, known := errnoMessages[errno(c.arg(0))]; known {
		return c.strerror()
	}
	c.posixStrerrorR()
	return c.arg(1)
}

func (c *call) posixStrerrorR() uint64 {
	number, size := errno(c.arg(0)), c.arg(2)
	message := []byte(number.Error())
	c.writeBounded(c.arg(1), message, size)
	switch _, known := errnoMessages[number]; {
	case !known:
		return uint64(eInvalid)
	case uint64(len(message)) >= size:
		return uint64(eRange)
	default:
		return 0
	}
}

func (c *call) perror() uint64 {
	message := c.errno().Error() + "\n"
	if c.arg(0) != null && c.byteAt(c.arg(0)) != 0 {
		message = string(c.stringArg(0)) + ": " + message
	}
	c.put(c.stderr, []byte(message))
	return 0
}
