package libc

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/sim/memory"
)

// calendarFunctions convert between seconds and dates. Local time is UTC.
func calendarFunctions() functions {
	return functions{
		"gmtime":      func(c *call) uint64 { return c.breakDown(c.sharedDate(), universalZone) },
		"gmtime_r":    func(c *call) uint64 { return c.breakDown(c.arg(1), universalZone) },
		"localtime":   func(c *call) uint64 { return c.breakDown(c.sharedDate(), c.localZone()) },
		"localtime_r": func(c *call) uint64 { return c.breakDown(c.arg(1), c.localZone()) },
		"timegm":      (*call).timegm,
		"mktime":      (*call).mktime,
		"asctime":     func(c *call) uint64 { return c.writeDateLine(c.readDate(c.arg(0)), c.sharedDateLine()) },
		"asctime_r":   func(c *call) uint64 { return c.writeDateLine(c.readDate(c.arg(0)), c.arg(1)) },
		"ctime":       func(c *call) uint64 { return c.ctime(c.sharedDateLine()) },
		"ctime_r":     func(c *call) uint64 { return c.ctime(c.arg(1)) },
		"strftime":    (*call).strftime,
		"tzset":       procedure(func(c *call) { c.localZone() }),
	}
}

const (
	universalZone   = "GMT"
	baseYear        = 1900
	dateLineBytes   = 26 // what callers of asctime_r provide
	longestDateLine = 114
)

// date is a struct tm.
type date struct {
	Second, Minute, Hour int32
	Day, Month, Year     int32 // the month counts from 0, and the year from baseYear
	Weekday, YearDay     int32
	SummerTime, _        int32
	Offset               int64
	Zone                 memory.Address
}

// localZone returns the name of the only zone there is.
func (c *call) localZone() string {
	const name = "UTC"
	value := c.getenv([]byte("TZ"))
	if value != null && !slices.Contains([]string{"", name, name + "0"}, string(c.readString(value, noLimit))) {
		c.refuse("time zones other than UTC are not supported", "leave TZ unset")
	}
	return name
}

func (c *call) sharedDate() memory.Address {
	return c.staticData("struct tm", make([]byte, binary.Size(date{})))
}

func (c *call) sharedDateLine() memory.Address {
	return c.staticData("date line", make([]byte, longestDateLine))
}

func (c *call) readDate(address memory.Address) (d date) {
	_, _ = binary.Decode(c.read(address, uint64(binary.Size(d))), binary.LittleEndian, &d) // short only after a fault
	return d
}

// dateOf fails if the year does not fit.
func dateOf(seconds int64) (date, error) {
	const farBeyond = 1 << 60 // any such year, but not beyond Go's calendar
	t := time.Unix(min(max(seconds, -farBeyond), farBeyond), 0).UTC()
	year := int64(t.Year()) - baseYear
	if year < math.MinInt32 || year > math.MaxInt32 {
		return date{}, eOverflow
	}
	return date{
		Second: int32(t.Second()), Minute: int32(t.Minute()), Hour: int32(t.Hour()),
		Day: int32(t.Day()), Month: int32(t.Month() - time.January), Year: int32(year),
		Weekday: int32(t.Weekday()), YearDay: int32(t.YearDay() - 1),
	}, nil
}

// seconds carries over whatever is out of range in a field.
func (d date) seconds() int64 {
	month := time.January + time.Month(d.Month)
	return time.Date(baseYear+int(d.Year), month, int(d.Day), int(d.Hour), int(d.Minute), int(d.Second), 0, time.UTC).Unix()
}

func (c *call) writeDate(to memory.Address, seconds int64, zone string) error {
	d, err := dateOf(seconds)
	if err != nil {
		return err
	}
	d.Zone = c.constantString(zone)
	data, _ := binary.Append(nil, binary.LittleEndian, d) // its size is fixed
	c.write(to, data)
	return nil
}

func (c *call) breakDown(to memory.Address, zone string) memory.Address {
	return c.orNull(to, c.writeDate(to, int64(c.load(c.arg(0), wordSize)), zone))
}

func (c *call) timegm() uint64 {
	seconds := c.readDate(c.arg(0)).seconds()
	return c.orMinusOne(uint64(seconds), c.writeDate(c.arg(0), seconds, universalZone))
}

// localSeconds takes summer time to be an hour ahead, even in a zone that has none.
func (d date) localSeconds() int64 {
	if d.SummerTime > 0 {
		return d.seconds() - 60*60
	}
	return d.seconds()
}

func (c *call) mktime() uint64 {
	seconds := c.readDate(c.arg(0)).localSeconds()
	return c.orMinusOne(uint64(seconds), c.writeDate(c.arg(0), seconds, c.localZone()))
}

func (c *call) ctime(to memory.Address) memory.Address {
	c.localZone()
	d, err := dateOf(int64(c.load(c.arg(0), wordSize)))
	if err != nil {
		return c.orNull(null, err)
	}
	return c.writeDateLine(d, to)
}

func (c *call) writeDateLine(d date, to memory.Address) memory.Address {
	line := fmt.Appendf(nil, "%.3s %.3s%3d %.2d:%.2d:%.2d %d\n",
		d.weekdayName("???"), d.monthName("???"), d.Day, d.Hour, d.Minute, d.Second, d.fullYear())
	if len(line) >= dateLineBytes && strings.HasSuffix(c.name, "_r") {
		return c.orNull(null, eOverflow)
	}
	c.writeString(to, line)
	return to
}

func (d date) fullYear() int { return baseYear + int(d.Year) }

func (d date) weekdayName(otherwise string) string {
	if d.Weekday < 0 || d.Weekday > 6 {
		return otherwise
	}
	return time.Weekday(d.Weekday).String()
}

func (d date) monthName(otherwise string) string {
	if d.Month < 0 || d.Month > 11 {
		return otherwise
	}
	return (time.January + time.Month(d.Month)).String()
}
