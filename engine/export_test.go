package engine

// WithTinyBatches makes a few tuples take the paths of many: several workers, and joins that pause.
func (o Options) WithTinyBatches() Options {
	o.grain, o.batchRows = 2, 3
	return o
}
