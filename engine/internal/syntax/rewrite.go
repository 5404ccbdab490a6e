package syntax

import "iter"

// Rewriter gives what takes the place of a term. It receives a copy whose parts have been
// rewritten already, and may change it.
type Rewriter func(*Term) *Term

// Rewrite returns a copy of t in which every term, at any depth, has gone through replace.
func (t *Term) Rewrite(replace Rewriter) *Term {
	if t == nil {
		return nil
	}
	copied := *t
	copied.Args, copied.Body = RewriteAll(t.Args, replace), t.Body.Rewrite(replace)
	return replace(&copied)
}

// RewriteAll is [Term.Rewrite] for several terms.
func RewriteAll(terms []*Term, replace Rewriter) []*Term {
	return mapped(terms, func(t *Term) *Term { return t.Rewrite(replace) })
}

// Rewrite is [Term.Rewrite] for the terms of a formula.
func (f *Formula) Rewrite(replace Rewriter) *Formula {
	if f == nil {
		return nil
	}
	copied := *f
	copied.Terms = RewriteAll(f.Terms, replace)
	copied.Parts = mapped(f.Parts, func(part *Formula) *Formula { return part.Rewrite(replace) })
	return &copied
}

// Rewrite is [Term.Rewrite] for the terms of a clause.
func (c Clause) Rewrite(replace Rewriter) Clause {
	c.Heads, c.Dominant, c.Body = RewriteAll(c.Heads, replace), c.Dominant.Rewrite(replace), c.Body.Rewrite(replace)
	return c
}

// All yields t and every term inside it, those of aggregates too.
func (t *Term) All() iter.Seq[*Term] {
	return func(yield func(*Term) bool) { t.each(yield) }
}

// All yields every term inside f.
func (f *Formula) All() iter.Seq[*Term] {
	return func(yield func(*Term) bool) { f.each(yield) }
}

func (t *Term) each(visit func(*Term) bool) bool {
	return visit(t) && eachOf(t.Args, visit) && t.Body.each(visit)
}

func (f *Formula) each(visit func(*Term) bool) bool {
	return f == nil || eachOf(f.Terms, visit) && eachOf(f.Parts, visit)
}

func eachOf[T interface{ each(func(*Term) bool) bool }](items []T, visit func(*Term) bool) bool {
	for _, item := range items {
		if !item.each(visit) {
			return false
		}
	}
	return true
}

// mapped keeps nil as it is.
func mapped[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
