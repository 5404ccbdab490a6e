package fabric

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

const naturalAlignment = "natural"

var (
	builtInScopes = []string{ir.SystemScope: "system", ir.SingleThreadScope: "singlethread"}
	reachNames    = []string{"all", "thread"} // by NamedScope.Local
)

// list is a [Domain] in the description: its key and the names of its values.
type list struct {
	key     string
	refused *uint64
	first   uint8 // the value of names[0]
	names   []string
}

// switchKey is a truth value in the description.
type switchKey struct {
	key string
	on  *bool
}

func listOf[T ~uint8](key string, d *Domain[T], first, last T, name func(T) string) list {
	l := list{key: key, refused: &d.refused, first: uint8(first)}
	for value := first; value <= last; value++ {
		l.names = append(l.names, name(value))
	}
	return l
}

func widthList(d *Domain[Width], widest int) list {
	return listOf("widths", d, 1, Width(widest), func(w Width) string { return strconv.Itoa(8 * int(w)) })
}

func (f *Fabric) atomicLists() []list {
	a := &f.Atomics
	scopes := list{key: "scopes", refused: &a.Scopes.refused, names: slices.Clone(builtInScopes)}
	for _, scope := range f.Scopes.Scopes {
		scopes.names = append(scopes.names, scope.Name)
	}
	return []list{
		listOf("operations", &a.Operations, ir.Load, ir.Fence, ir.Kind.String),
		widthList(&a.Widths, min(f.Memory.Width(), ir.AtomicPair().Bytes())),
		listOf("kinds", &a.Kinds, ir.RMWXchg, ir.RMWUSubSat, ir.RMWKind.String),
		listOf("orderings", &a.Orderings, ir.Unordered, ir.SeqCst, ir.Ordering.String),
		scopes,
		listOf("granularities", &a.Granularities, ir.Scalar, ir.PerLane, ir.Granularity.String),
	}
}

func (m *MMIO) switches() []switchKey {
	return []switchKey{{"splits", &m.Splits}, {"replays", &m.Replays}, {"traps", &m.Traps}}
}

func (l list) bit(index int) uint64 { return 1 << (int(l.first) + index) }

// split returns the names that l accepts and those that it refuses.
func (l list) split() (accepted, refused []string) {
	for index, name := range l.names {
		if *l.refused&l.bit(index) == 0 {
			accepted = append(accepted, name)
		} else {
			refused = append(refused, name)
		}
	}
	return accepted, refused
}

func (b *builder) readScopes() {
	table := &b.fabric.Scopes
	target := cmp.Or(b.text(b.root.Get("target")), defaultTarget)
	for _, field := range b.fields(b.root.Get("scopes")) {
		table.Target, table.Scopes = target, append(table.Scopes, b.readScope(field))
		if b.failAt(field.Pos, checkScopes(*table)); b.err != nil {
			return
		}
	}
}

func (b *builder) readScope(field yamltree.Field) ir.NamedScope {
	scope := ir.NamedScope{Name: field.Key}
	if field.Value.Shape != yamltree.Map {
		scope.Local = b.choice(field.Value, "set of threads", reachNames...) == 1
		return scope
	}
	size := groupSize(&scope.Tiles)
	b.allow(field.Value, size.key)
	b.require(field.Value, size.key)
	b.numbers(field.Value, size)
	return scope
}

func describeScope(scope ir.NamedScope) *yamltree.Value {
	if scope.Tiles == 0 {
		return yamledit.Text(reachNames[arith.Bool(scope.Local)])
	}
	group := yamledit.NewMap()
	describeSettings(group, []setting{groupSize(&scope.Tiles)})
	return group
}

func (b *builder) readAtomics(v *yamltree.Value) {
	a, keys := &b.fabric.Atomics, []string{"alignment", "release", b.fabric.acknowledge().key}
	for _, l := range b.fabric.atomicLists() {
		keys = append(keys, l.key)
		b.list(v, l)
	}
	b.allow(v, keys...)
	a.Release = Visibility(b.choice(v.Get("release"), "moment", visibilityNames...))
	b.numbers(v, b.fabric.acknowledge())
	if alignment := v.Get("alignment"); alignment != nil && alignment.Text == naturalAlignment {
		a.NaturalAlignment = true
	} else {
		b.number(alignment, a.alignment())
	}
}

func (b *builder) readMMIO(v *yamltree.Value) {
	m, keys := &b.fabric.MMIO, []string{"widths"}
	b.list(v, widthList(&m.Widths, ir.WordBytes))
	for _, s := range m.switches() {
		keys = append(keys, s.key)
		*s.on = b.boolean(v.Get(s.key))
	}
	b.allow(v, keys...)
}

// list reads l from a map. Without its key, l accepts everything.
func (r *reader) list(v *yamltree.Value, l list) {
	if v.Get(l.key) == nil {
		return
	}
	*l.refused = ^uint64(0)
	for _, item := range r.items(v.Get(l.key)) {
		*l.refused &^= l.bit(r.choice(item, "member of "+l.key, l.names...))
	}
}

// describeCapabilities writes only what differs from accepting everything.
func (f *Fabric) describeCapabilities(root, memory *yamltree.Value) {
	scopes := yamledit.NewMap()
	for _, scope := range f.Scopes.Scopes {
		yamledit.Set(root, "target", yamledit.Text(f.Scopes.Target))
		yamledit.Set(scopes, scope.Name, describeScope(scope))
	}
	setUnlessEmpty(root, "scopes", scopes)
	f.Memory.describePorts(memory)
	setUnlessEmpty(memory, "atomics", f.describeAtomics())

	mmio := yamledit.NewMap()
	widthList(&f.MMIO.Widths, ir.WordBytes).describe(mmio)
	for _, s := range f.MMIO.switches() {
		if *s.on {
			yamledit.Set(mmio, s.key, yamledit.Text("true"))
		}
	}
	setUnlessEmpty(memory, "mmio", mmio)
}

func (f *Fabric) describeAtomics() *yamltree.Value {
	atomics := yamledit.NewMap()
	if f.Atomics.NaturalAlignment {
		yamledit.Set(atomics, "alignment", yamledit.Text(naturalAlignment))
	} else if f.Atomics.Alignment > 1 {
		yamledit.Set(atomics, "alignment", yamledit.Number(f.Atomics.Alignment))
	}
	for _, l := range f.atomicLists() {
		l.describe(atomics)
	}
	if f.Atomics.Release != AtLinearization {
		yamledit.Set(atomics, "release", yamledit.Text(f.Atomics.Release.String()))
	}
	if f.Atomics.Acknowledge != 0 {
		describeSettings(atomics, []setting{f.acknowledge()})
	}
	return atomics
}

func (l list) describe(into *yamltree.Value) {
	accepted, refused := l.split()
	if len(refused) == 0 {
		return
	}
	items := &yamltree.Value{Shape: yamltree.List}
	for _, name := range accepted {
		items.Items = append(items.Items, yamledit.Text(name))
	}
	yamledit.Set(into, l.key, items)
}

func setUnlessEmpty(into *yamltree.Value, key string, value *yamltree.Value) {
	if len(value.Fields) > 0 {
		yamledit.Set(into, key, value)
	}
}

// addCapabilities hashes what is refused, so that accepting everything adds nothing.
func (r *records) addCapabilities(f *Fabric) {
	for _, scope := range f.Scopes.Scopes {
		r.add(fmt.Sprintf("scope %s:%s", f.Scopes.Target, scope.Name), 1, int(arith.Bool(scope.Local)))
		r.add("scope tiles", scope.Tiles)
	}
	r.add("port_width", f.Memory.Width()-ir.WordBytes)
	r.add("acknowledge", f.Atomics.Acknowledge)
	r.add("alignment", max(f.Atomics.Alignment-1, 0))
	r.add("natural", int(arith.Bool(f.Atomics.NaturalAlignment)))
	r.add("release", int(f.Atomics.Release))
	for _, l := range f.atomicLists() {
		r.addRefused("atomic", l)
	}
	r.addRefused("mmio", widthList(&f.MMIO.Widths, ir.WordBytes))
	for _, s := range f.MMIO.switches() {
		r.add(s.key, int(arith.Bool(*s.on)))
	}
}

func (r *records) addRefused(service string, l list) {
	_, refused := l.split()
	for _, name := range refused {
		r.add(fmt.Sprintf("%s %s lack %s", service, l.key, name), 1)
	}
}
